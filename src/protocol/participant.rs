//! The interface between an agent and a server.

use super::{Command, Percept};

/// A player or a coach: it receives percepts, returns commands, and does no I/O.
pub trait Participant {
    /// Processes one message. The first is [`Percept::Joined`].
    fn handle_percept(&mut self, percept: &Percept);

    /// Whether a `see` message is still expected in this cycle. In real time the client waits
    /// briefly for it.
    fn expects_visual_observation(&self) -> bool;

    /// Whether a coach reads this cycle's [`Percept::GlobalVisual`]. If not, an embedded match does
    /// not compute it. A server sends it regardless, so the commands must not depend on it.
    fn reads_global_observation(&self) -> bool {
        true
    }

    /// Returns this cycle's commands. Called once per cycle, after its percepts.
    fn select_commands(&mut self) -> Vec<Command>;
}
