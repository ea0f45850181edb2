//! The protocol versions, and what each one added.

/// The latest protocol version, which the team uses.
pub const PROTOCOL_VERSION: u32 = 19;
/// The earliest protocol version that the server accepts.
pub const MIN_PROTOCOL_VERSION: u32 = 7;

/// A part of the protocol that earlier versions lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProtocolFeature {
    /// Parameters as `(name value)` pairs instead of a list of values.
    NamedParameters,
    /// The state of `pointto`, `attentionto` and `tackle` in sensor messages.
    ArmAndTackle,
    /// Players' messages arrive in the next cycle and name the speaker's team, instead of at once.
    QueuedAudio,
    /// A coach is told the coach language versions of its players.
    CoachLanguageVersions,
    /// `fullstate` has command counts, and objects named as in `see`.
    DetailedFullstate,
    /// Collisions in `sense_body`.
    Collisions,
    /// The argument of `tackle` is a direction instead of a power.
    TackleDirection,
    /// The stamina capacity in `sense_body` and `fullstate`.
    StaminaCapacity,
    /// The `k` flag on a player who has kicked.
    KickFlag,
    /// `(ok look ...)` has the arm direction and the `t` flag.
    DetailedLook,
    /// Fouls and cards in sensor messages.
    FoulsAndCards,
    /// `fullstate` has the goalie's player type.
    GoalieType,
    /// The focus point in `sense_body` and `fullstate`.
    FocusPoint,
    /// Vision is synchronous without `(synch_see)`.
    SynchronousVision,
}

impl ProtocolFeature {
    /// Returns the protocol version that introduced the feature.
    pub(super) fn get_first_version(self) -> u32 {
        match self {
            Self::NamedParameters
            | Self::ArmAndTackle
            | Self::QueuedAudio
            | Self::CoachLanguageVersions
            | Self::DetailedFullstate => 8,
            Self::Collisions | Self::TackleDirection => 12,
            Self::StaminaCapacity | Self::KickFlag | Self::DetailedLook => 13,
            Self::FoulsAndCards | Self::GoalieType => 14,
            Self::FocusPoint | Self::SynchronousVision => 18,
        }
    }
}
