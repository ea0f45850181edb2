//! The kinds of restart, and the names of their files in a team directory.

use crate::rules::{PlayMode, Side, free_kick};

/// A kind of set play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestartKind {
    /// At the centre mark.
    KickOff,
    /// From a touch line.
    KickIn,
    /// A corner kick.
    Corner,
    /// From the goal area.
    GoalKick,
    /// The goalie's kick after a catch.
    GoalieCatch,
    /// A direct free kick.
    FreeKick,
    /// A free kick from which no goal counts without a second touch.
    IndirectFreeKick,
}

/// A kind of set play, for or against a team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Restart {
    /// The kind.
    pub kind: RestartKind,
    /// Whether the team takes it.
    pub is_ours: bool,
}

/// The file names of one restart.
pub(super) struct RestartNames {
    pub stem: &'static str,
    formation: &'static str,
    routine: &'static str,
    /// The stem of the formation that HELIOS base uses at this restart.
    pub helios: Option<&'static str>,
}

macro_rules! define_names {
    ($($stem:literal => $helios:expr,)*) => {
        [$(RestartNames {
            stem: $stem,
            formation: concat!($stem, ".json"),
            routine: concat!($stem, "-routine.json"),
            helios: $helios,
        }),*]
    };
}

/// In the order of [`Restart::to_index`].
pub(super) const RESTART_NAMES: [RestartNames; Restart::COUNT] = define_names![
    "kick-off-against" => None,
    "kick-off-for" => None,
    "kick-in-against" => Some("setplay-opp-formation"),
    "kick-in-for" => Some("kickin-our-formation"),
    "corner-against" => Some("setplay-opp-formation"),
    "corner-for" => Some("kickin-our-formation"),
    "goal-kick-against" => Some("goal-kick-opp"),
    "goal-kick-for" => Some("goal-kick-our"),
    "goalie-catch-against" => Some("goalie-catch-opp"),
    "goalie-catch-for" => Some("goalie-catch-our"),
    "free-kick-against" => Some("setplay-opp-formation"),
    "free-kick-for" => Some("setplay-our-formation"),
    "indirect-free-kick-against" => Some("indirect-freekick-opp-formation"),
    "indirect-free-kick-for" => Some("indirect-freekick-our-formation"),
];

impl RestartKind {
    const ALL: [Self; 7] = [
        Self::KickOff,
        Self::KickIn,
        Self::Corner,
        Self::GoalKick,
        Self::GoalieCatch,
        Self::FreeKick,
        Self::IndirectFreeKick,
    ];

    /// The restart that is due in `mode` or follows its pause, and the side that takes it.
    /// `is_caught` is whether a goalie holds the ball, and `is_in_penalty_area` whether the ball is
    /// in the penalty area of the side that does not take the restart.
    pub fn from_play_mode(
        mode: PlayMode,
        is_caught: bool,
        is_in_penalty_area: bool,
    ) -> Option<(Self, Side)> {
        let kind = match mode {
            PlayMode::KickOff(_) => Self::KickOff,
            PlayMode::KickIn(_) => Self::KickIn,
            PlayMode::CornerKick(_) => Self::Corner,
            PlayMode::GoalKick(_) => Self::GoalKick,
            PlayMode::FreeKick(_) if is_caught => Self::GoalieCatch,
            PlayMode::FreeKick(_) => Self::FreeKick,
            PlayMode::IndirectFreeKick(_) => Self::IndirectFreeKick,
            _ if free_kick::is_indirect(mode, is_in_penalty_area) => Self::IndirectFreeKick,
            _ => Self::FreeKick,
        };
        Some((kind, mode.get_awarded_side()?))
    }
}

impl Restart {
    pub(super) const COUNT: usize = 2 * RestartKind::ALL.len();

    /// Every kind, against and then for the team.
    pub fn iter_all() -> impl Iterator<Item = Self> {
        (RestartKind::ALL.into_iter())
            .flat_map(|kind| [false, true].map(|is_ours| Self { kind, is_ours }))
    }

    pub(super) fn to_index(self) -> usize {
        2 * self.kind as usize + usize::from(self.is_ours)
    }

    /// A name such as `corner-for`.
    pub fn get_name(self) -> &'static str {
        RESTART_NAMES[self.to_index()].stem
    }

    /// The name under which the restart's formation is saved.
    pub fn get_formation_file(self) -> &'static str {
        RESTART_NAMES[self.to_index()].formation
    }

    /// The name of the restart's routine.
    pub fn get_routine_file(self) -> &'static str {
        RESTART_NAMES[self.to_index()].routine
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_play_mode_selects_the_files_of_its_restart() {
        use PlayMode::{BackPass, CornerKick, FoulCharge, FreeKick, GoalKick, KickIn, KickOff};
        let (ours, theirs) = (Side::Left, Side::Right);
        for (mode, is_caught, is_in_area, expected) in [
            (KickOff(theirs), false, false, "kick-off-against"),
            (KickIn(ours), false, false, "kick-in-for"),
            (CornerKick(theirs), false, false, "corner-against"),
            (GoalKick(ours), false, false, "goal-kick-for"),
            (FreeKick(ours), true, false, "goalie-catch-for"),
            (FreeKick(theirs), false, false, "free-kick-against"),
            (FoulCharge(theirs), false, false, "free-kick-for"),
            (FoulCharge(theirs), false, true, "indirect-free-kick-for"),
            (BackPass(ours), false, true, "indirect-free-kick-against"),
        ] {
            let (kind, side) = RestartKind::from_play_mode(mode, is_caught, is_in_area).unwrap();
            assert_eq!(Restart { kind, is_ours: side == ours }.get_name(), expected, "{mode}");
        }
        assert_eq!(RestartKind::from_play_mode(PlayMode::PlayOn, false, false), None);
    }
}
