//! The contents of `see` and `see_global`.

use super::{Card, Team};
use crate::geometry::Angle;
use crate::rules::motion::Motion;
use crate::rules::{Landmark, Line, UniformNumber};

/// The quality argument of `change_view`. Only asynchronous vision has low quality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ViewQuality {
    /// Distances, directions and their changes.
    #[default]
    High,
    /// Directions only, at twice the frequency.
    Low,
}

/// A `see` message.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VisualObservation {
    /// The simulation time, in cycles.
    pub time: u32,
    /// The flags and goals inside the view cone.
    pub landmarks: Vec<SeenLandmark>,
    /// The flags and goals within `visible_distance` but outside the view cone.
    pub unnamed_landmarks: Vec<UnnamedLandmark>,
    /// The ball, if it is visible.
    pub ball: Option<SeenBall>,
    /// The visible players, in the order left 1 to 11, right 1 to 11.
    pub players: Vec<SeenPlayer>,
    /// The boundary lines that the line of sight crosses.
    pub lines: Vec<SeenLine>,
}

impl VisualObservation {
    /// Removes all objects, and keeps the allocations.
    pub(crate) fn clear(&mut self) {
        self.landmarks.clear();
        self.unnamed_landmarks.clear();
        self.ball = None;
        self.players.clear();
        self.lines.clear();
    }
}

/// An object's observed position, in polar coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PolarMeasurement {
    /// In metres, with noise.
    pub distance: f64,
    /// Relative to the head, rounded to whole degrees.
    pub direction: Angle,
}

/// The rate of change of a polar measurement. It includes the observer's own motion.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PolarRate {
    /// In metres per cycle.
    pub distance: f64,
    /// In degrees per cycle.
    pub direction: f64,
}

/// A flag or a goal inside the view cone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenLandmark {
    /// Which flag or goal it is.
    pub landmark: Landmark,
    /// Its observed position.
    pub measurement: PolarMeasurement,
    /// Present only at short range.
    pub change: Option<PolarRate>,
}

/// `(F)` or `(G)`: a flag or a goal within `visible_distance` but outside the view cone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnnamedLandmark {
    /// True for `(G)`.
    pub is_goal: bool,
    /// Its observed position.
    pub measurement: PolarMeasurement,
    /// The number of named landmarks that precede it in the message.
    pub landmark_index: usize,
}

/// The ball in a `see` message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenBall {
    /// Its observed position.
    pub measurement: PolarMeasurement,
    /// Present only at short range.
    pub change: Option<PolarRate>,
    /// False for `(B)`: within `visible_distance` but outside the view cone.
    pub in_view: bool,
}

/// A player in a `see` message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenPlayer {
    /// `None` for `(P)`, which is outside the view cone, and for `(p)`, which is too distant.
    pub team: Option<Team>,
    /// Its observed position.
    pub measurement: PolarMeasurement,
    /// Present only at short range.
    pub detail: Option<PlayerDetail>,
    /// The arm's direction, relative to the observer's head.
    pub pointing: Option<Angle>,
    /// Whether it is kicking or tackling.
    pub pose: Pose,
}

/// The attributes of a player that are visible only at short range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayerDetail {
    /// Its uniform number.
    pub uniform_number: UniformNumber,
    /// Whether it is the goalie.
    pub goalie: bool,
    /// The rate of change of its observed position.
    pub change: PolarRate,
    /// Its body direction, relative to the observer's head.
    pub body: Angle,
    /// Its head direction, relative to the observer's head.
    pub head: Angle,
}

/// The action flag that follows a player's values in `see` and `see_global`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pose {
    /// No flag.
    #[default]
    Standing,
    /// `k`: kicked in the last cycle.
    Kicking,
    /// `t`: frozen by its own tackle.
    Tackling,
    /// `f`: frozen by an opponent's foul.
    Fouled,
}

/// A boundary line in a `see` message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenLine {
    /// Which line it is.
    pub line: Line,
    /// The distance along the line of sight, and the direction of the line itself.
    pub measurement: PolarMeasurement,
}

/// A `see_global` message: the true state, in global coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GlobalObservation {
    /// The simulation time, in cycles.
    pub time: u32,
    /// The ball's position and velocity.
    pub ball: Motion,
    /// The players on the pitch, in the order left 1 to 11, right 1 to 11.
    pub players: Vec<GlobalPlayer>,
}

/// A player in a `see_global` message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GlobalPlayer {
    /// Its team, relative to the coach.
    pub team: Team,
    /// Its uniform number.
    pub uniform_number: UniformNumber,
    /// Whether it is the goalie.
    pub goalie: bool,
    /// Its position and velocity.
    pub motion: Motion,
    /// Its body direction, rounded to whole degrees.
    pub body: Angle,
    /// Its head direction relative to its body, rounded to whole degrees.
    pub neck: Angle,
    /// The direction of its arm.
    pub pointing: Option<Angle>,
    /// Whether it is kicking, tackling or fouled.
    pub pose: Pose,
    /// Its card, if any.
    pub card: Option<Card>,
}
