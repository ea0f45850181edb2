//! The messages that players and coaches receive, with exactly the values of the wire format.

use super::{BodySense, GlobalObservation, RefereeCall, Speech, VisualObservation};
use crate::geometry::Angle;
use crate::rules::{PlayMode, PlayerParams, PlayerType, Rules, ServerParams, Side, UniformNumber};

/// One message from the server.
#[derive(Clone, Debug, PartialEq)]
pub enum Percept {
    /// The reply to `init` or `reconnect`.
    Joined {
        /// The client's side.
        side: Side,
        /// `None` for a coach, and in the reply to `reconnect`.
        uniform_number: Option<UniformNumber>,
        /// The current play mode. A coach's reply has none, and gets the default.
        mode: PlayMode,
    },
    /// `server_param`.
    ServerParams(Box<ServerParams>),
    /// `player_param`.
    PlayerParams(Box<PlayerParams>),
    /// `player_type`.
    PlayerType(Box<PlayerType>),
    /// `change_player_type`: a substitution.
    TypeChange {
        /// The substituted player.
        uniform_number: UniformNumber,
        /// `None` for an opponent, whose type is hidden.
        type_id: Option<usize>,
    },
    /// `sense_body`. A player gets one in every cycle, also while the clock is stopped.
    Body(BodySense),
    /// `see`.
    Visual(VisualObservation),
    /// `see_global`. A coach gets one in every cycle after `(eye on)`.
    GlobalVisual(GlobalObservation),
    /// `hear`.
    Hear {
        /// The simulation time, in cycles.
        time: u32,
        /// The sender and the content.
        message: AudioMessage,
    },
    /// `think`: ends the cycle's percepts in synchronous mode.
    Think,
    /// `(ok TEXT)`.
    Ok(String),
    /// `(warning TEXT)`.
    Warning(String),
    /// `(error TEXT)`.
    Error(String),
}

impl Percept {
    /// Copies the parameters or the player type in this percept, if any, into `rules`.
    pub fn apply_parameters(&self, rules: &mut Rules) {
        match self {
            Self::ServerParams(parameters) => rules.server.clone_from(parameters),
            Self::PlayerParams(parameters) => rules.player.clone_from(parameters),
            Self::PlayerType(player_type) => _ = rules.add_type(player_type.as_ref().clone()),
            _ => {}
        }
    }
}

/// The sender and the content of a `hear` message.
#[derive(Clone, Debug, PartialEq)]
pub enum AudioMessage {
    /// An announcement by the referee.
    Referee(RefereeCall),
    /// A teammate's `say`.
    Teammate {
        /// The speaker's direction, relative to the listener's body.
        direction: Angle,
        /// The speaker.
        uniform_number: UniformNumber,
        /// The content.
        speech: Speech,
    },
    /// An opponent's `say`.
    Opponent {
        /// The speaker's direction, relative to the listener's body.
        direction: Angle,
        /// The content.
        speech: Speech,
    },
    /// The listener's own `say`.
    Own(Speech),
    /// A coach's freeform message.
    Coach {
        /// The coach's side.
        side: Side,
        /// The content.
        text: String,
    },
}
