//! The referee's memory between steps.

use crate::geometry::Vector;
use crate::rules::{PlayMode, PlayerId, Side, TEAM_SIZE, free_kick};

#[derive(Clone, Debug, Default)]
pub(in crate::sim) struct Referee {
    pub is_disabled: bool,
    /// The time at which play last resumed.
    pub play_on_since: u32,
    /// The duration of the current pause or set play, in steps.
    pub(super) elapsed_cycles: u32,
    pub(super) halves_played: u32,
    pub(super) set_play: SetPlayState,
    pub(super) stuck: StuckBall,
    pub(super) touches: TouchHistory,
    pub(super) offside: OffsideState,
    pub(super) kick_history: KickHistory,
    pub(super) illegal_defense: IllegalDefenseState,
    pub(super) shoot_out: Option<ShootOut>,
}

impl Referee {
    pub fn get_last_toucher(&self) -> Option<PlayerId> {
        self.touches.last.map(|touch| touch.player)
    }

    /// The scored and the missed shoot-out attempts, each by side.
    pub fn get_penalty_counts(&self) -> ([u32; 2], [u32; 2]) {
        self.shoot_out.as_ref().map_or_else(Default::default, |state| (state.scored, state.missed))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct SetPlayState {
    /// The set play's taker and its dash count at the kick, until another player touches the ball.
    pub taker: Option<(PlayerId, u32)>,
}

impl SetPlayState {
    pub fn clear_taker(&mut self) {
        self.taker = None;
    }
}

/// The position near which the ball has stayed, and for how many cycles.
#[derive(Clone, Debug, Default)]
pub(super) struct StuckBall {
    pub position: Vector,
    pub cycles: i32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub player: PlayerId,
    pub time: u32,
    pub strength: f64,
}

/// No goal counts from an indirect free kick until a second player has touched the ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum IndirectKickState {
    #[default]
    No,
    Untaken,
    TakenBy(PlayerId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct TouchHistory {
    pub last: Option<Touch>,
    pub indirect: IndirectKickState,
}

impl TouchHistory {
    /// Handles a change to a `mode` other than `play_on`.
    pub fn handle_stoppage(&mut self, mode: PlayMode) {
        self.last = None;
        match mode {
            _ if !free_kick::allows_direct_goal(mode) => self.indirect = IndirectKickState::Untaken,
            PlayMode::DropBall => {}
            _ => self.indirect = IndirectKickState::No,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct OffsideState {
    /// Each player in an offside position, with its projection onto the offside line.
    pub marks: Vec<(PlayerId, Vector)>,
    /// The cycle of the last touch.
    pub last_touch_cycle: Option<u64>,
    /// The side that last kicked or tackled; `None` after two touches in one cycle. rcssserver
    /// calls the offense against this side, even if a later collision set the marks.
    pub kicker_side: Option<Side>,
    /// The position of the last offense.
    pub position: Vector,
}

impl OffsideState {
    pub fn clear_marks(&mut self) {
        self.marks.clear();
    }

    pub fn find_mark(&self, id: PlayerId) -> Option<Vector> {
        self.marks.iter().find(|&&(marked, _)| marked == id).map(|&(_, position)| position)
    }
}

/// The last two different players to have kicked or tackled the ball.
#[derive(Clone, Debug, Default)]
pub(super) struct KickHistory {
    /// With the time of its last kick.
    pub last: Option<(PlayerId, u32)>,
    pub previous: Option<PlayerId>,
    /// By side: whether it has touched the ball in this cycle.
    pub touched: [bool; 2],
}

impl KickHistory {
    pub fn clear_kickers(&mut self) {
        (self.last, self.previous) = (None, None);
    }

    pub fn next_cycle(&mut self) {
        self.touched = [false; 2];
    }

    /// A ball that both sides touch in one cycle cannot be a back pass.
    pub fn record_touch(&mut self, side: Side) {
        self.touched[side.index()] = true;
        if self.touched == [true; 2] {
            self.clear_kickers();
        }
    }

    pub fn record_kick(&mut self, id: PlayerId, time: u32) {
        let last = self.last.replace((id, time)).map(|(last, _)| last);
        if last != Some(id) {
            self.previous = last;
        }
        self.record_touch(id.side);
    }

    /// The teammate, or the goalie itself, whose kick makes a catch a back pass.
    pub fn find_back_passer(&self, goalie: PlayerId, time: u32, held: bool) -> Option<PlayerId> {
        let (passer, passed_at) = self.last.filter(|(passer, _)| passer.side == goalie.side)?;
        let side_before = self.previous.map(|previous| previous.side);
        let follows_opponent_kick =
            passer == goalie && side_before == Some(goalie.side.get_opponent());
        let simultaneous = passed_at == time && !(held && side_before == Some(goalie.side));
        (!follows_opponent_kick && !simultaneous).then_some(passer)
    }
}

/// Other stoppages do not reset this state, as on rcssserver.
#[derive(Clone, Debug, Default)]
pub(super) struct IllegalDefenseState {
    /// The time of the last kick or tackle, and its side; `None` if both sides kicked in that cycle.
    pub last_kick: Option<(u32, Option<Side>)>,
    /// By side: consecutive `play_on` cycles with too many defenders in the zone.
    pub violation_cycles: [i32; 2],
}

impl IllegalDefenseState {
    pub fn record_kick(&mut self, side: Side, time: u32) {
        let is_contested =
            self.last_kick.is_some_and(|last| last.0 == time && last.1 != Some(side));
        self.last_kick = Some((time, (!is_contested).then_some(side)));
    }
}

#[derive(Clone, Debug)]
pub(super) struct ShootOut {
    /// The side that defended the goal in use.
    pub goal_side: Side,
    /// The taker of the current attempt, once it has kicked.
    pub taker: Option<PlayerId>,
    /// By side and uniform number: whether the player has taken an attempt since all eleven last
    /// had.
    pub has_kicked: [[bool; TEAM_SIZE]; 2],
    pub scored: [u32; 2],
    pub missed: [u32; 2],
    pub is_decided: bool,
}

impl ShootOut {
    pub fn has_taken_attempt(&self, id: PlayerId) -> bool {
        self.has_kicked[id.side.index()][id.uniform_number.index()]
    }

    /// Mirrors `point` from the goal at +x to the goal in use.
    pub fn mirror_to_goal(&self, point: Vector) -> Vector {
        Vector::new(-self.goal_side.get_sign() * point.x, point.y)
    }
}
