//! The `say` messages of this cycle and of the previous one.

use crate::protocol::Speech;
use crate::rules::PlayerId;

#[derive(Clone, Copy, Debug)]
pub(super) struct Utterance {
    pub speaker: PlayerId,
    pub speech: Speech,
    /// One bit per player index, set for each other player who was in range with its ear on.
    pub listener_mask: u32,
}

#[derive(Clone, Debug, Default)]
pub(in crate::sim) struct SpeechQueue {
    /// The messages said in this cycle.
    pub(super) pending: Vec<Utterance>,
    /// The messages said in the previous cycle, which are heard in this one.
    pub(super) audible: Vec<Utterance>,
}

impl SpeechQueue {
    /// Makes the pending messages audible.
    pub fn advance_cycle(&mut self) {
        std::mem::swap(&mut self.pending, &mut self.audible);
        self.pending.clear();
    }
}
