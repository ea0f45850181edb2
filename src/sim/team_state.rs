//! The per-team state of the roster and of the coach.

use std::collections::VecDeque;

use crate::protocol::Percept;
use crate::rules::TEAM_SIZE;

/// One team's joined players and player-type assignments.
#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    /// The number of uniform numbers assigned.
    pub joined_count: usize,
    /// By uniform number: whether a coach or trainer has set the player's type.
    pub has_assigned_type: [bool; TEAM_SIZE],
    /// Each type used since the kick-off, once per player.
    pub used: Vec<usize>,
    pub substitution_count: i32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Coach {
    pub is_present: bool,
    pub is_eye_on: bool,
    pub message_count: i32,
    /// Undelivered messages, each with the time at which it was sent.
    pub queue: VecDeque<(u32, String)>,
    pub pending_percepts: Vec<Percept>,
}

impl Coach {
    pub fn queue_percept(&mut self, percept: Percept) {
        if self.is_present {
            self.pending_percepts.push(percept);
        }
    }
}
