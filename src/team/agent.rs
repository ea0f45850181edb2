//! One type for players and coaches.

use std::sync::Arc;

use super::coach::Coach;
use super::playbook::Playbook;
use super::player::Player;
use crate::protocol::{Command, Participant, Percept};

/// Any member of the team.
#[derive(Clone)]
pub enum Agent {
    /// A goalie or field player.
    Player(Box<Player>),
    /// The online coach.
    Coach(Box<Coach>),
}

impl Agent {
    /// A player of the team with `playbook`.
    pub fn new_player(playbook: Arc<Playbook>) -> Self {
        Self::Player(Box::new(Player::new(playbook)))
    }

    /// The coach of the team with `playbook`.
    pub fn new_coach(playbook: Arc<Playbook>) -> Self {
        Self::Coach(Box::new(Coach::new(playbook)))
    }

    /// Calls [`Player::declare_goalie`]. It has no effect on a coach.
    pub fn declare_goalie(&mut self, is_goalie: bool) {
        if let Self::Player(player) = self {
            player.declare_goalie(is_goalie);
        }
    }

    fn as_participant(&mut self) -> &mut dyn Participant {
        match self {
            Self::Player(player) => player.as_mut(),
            Self::Coach(coach) => coach.as_mut(),
        }
    }
}

impl Participant for Agent {
    fn handle_percept(&mut self, percept: &Percept) {
        self.as_participant().handle_percept(percept);
    }

    fn expects_visual_observation(&self) -> bool {
        matches!(self, Self::Player(player) if player.expects_visual_observation())
    }

    fn select_commands(&mut self) -> Vec<Command> {
        self.as_participant().select_commands()
    }
}
