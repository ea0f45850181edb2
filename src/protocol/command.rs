//! The commands of players and coaches. Angles are in degrees and unclamped: the server clamps them.

use super::{Speech, Team};
use crate::geometry::Vector;
use crate::rules::motion::Leg;
use crate::rules::{UniformNumber, ViewWidth};

/// A command of a player or a coach.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// `dash`, with the same power and direction for both legs.
    Dash(Leg),
    /// The two-legged `dash` of protocol 19.
    DashLegs {
        /// The left leg's dash, if any.
        left: Option<Leg>,
        /// The right leg's dash, if any.
        right: Option<Leg>,
    },
    /// `turn`.
    Turn {
        /// The rotation in degrees, before inertia reduces it.
        moment: f64,
    },
    /// `kick`.
    Kick {
        /// From `minpower` to `maxpower`.
        power: f64,
        /// Relative to the body.
        direction: f64,
    },
    /// `tackle`.
    Tackle {
        /// The direction of the ball's acceleration, relative to the body.
        direction: f64,
        /// Whether the tackle is an intentional foul.
        foul: bool,
    },
    /// `catch`, for the goalie.
    Catch {
        /// Relative to the body.
        direction: f64,
    },
    /// `move`, to a position in the team's own coordinate frame.
    Move(Vector),
    /// `turn_neck`.
    TurnNeck {
        /// The change of the neck angle.
        moment: f64,
    },
    /// `change_view`, at high quality.
    ChangeView(ViewWidth),
    /// `change_focus`: moves the focus point.
    ChangeFocus {
        /// The change of its distance, in metres.
        distance: f64,
        /// The change of its direction.
        direction: f64,
    },
    /// `say`.
    Say(Speech),
    /// `pointto`: a distance and a direction relative to the head. `None` stops pointing.
    PointTo(Option<(f64, f64)>),
    /// `attentionto`: the player whose messages have priority. `None` clears it.
    AttentionTo(Option<(Team, UniformNumber)>),
    /// `ear`: enables or disables hearing.
    Ear {
        /// Whether messages are heard.
        on: bool,
        /// The team that the setting applies to; `None` for both.
        team: Option<Team>,
    },
    /// `clang`: the range of coach language versions that the player supports.
    CoachLanguage {
        /// The lowest supported version.
        min_version: u32,
        /// The highest supported version.
        max_version: u32,
    },
    /// `synch_see`: selects synchronous vision, the only mode from protocol 18 on.
    SynchSee,
    /// `gaussian_see`: selects Gaussian noise on distances instead of quantisation.
    GaussianSee,
    /// A coach's `eye`: enables or disables [`super::Percept::GlobalVisual`].
    Eye(bool),
    /// A coach's `change_player_type`: a substitution.
    ChangePlayerType {
        /// The player to substitute.
        uniform_number: UniformNumber,
        /// The new player type.
        type_id: usize,
    },
    /// A coach's `(say (freeform "text"))`.
    Freeform(String),
    /// `done`: ends the cycle's commands in synchronous mode.
    Done,
    /// `bye`: disconnects.
    Bye,
}
