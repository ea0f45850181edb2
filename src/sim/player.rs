//! One player's physical state and its commands in the current cycle.

use crate::geometry::{Angle, Vector};
use crate::protocol::{Card, CommandCounts, Focus, Percept, PlayerFrame, PlayerState, Pose};
use crate::rules::motion::{Leg, Motion};
use crate::rules::{PlayerId, Rules, ServerParams, Stamina, ViewWidth, pitch};

/// Metres between inactive players, and from them to the touchline.
const SIDELINE_SPACING: f64 = 3.0;

#[derive(Clone, Debug)]
pub(super) struct Player {
    pub id: PlayerId,
    pub is_present: bool,
    pub is_goalie: bool,
    pub type_id: usize,
    /// The radius of the player's type, cached for the overlap tests.
    pub size: f64,
    pub card: Option<Card>,
    pub motion: Motion,
    pub body: Angle,
    pub neck: Angle,
    pub stamina: Stamina,

    /// Turns take effect in the next step.
    pub next_body: Angle,
    pub next_neck: Angle,
    pub legs: [Option<Leg>; 2],
    pub acceleration: Vector,
    /// Whether this cycle's one dash, turn, kick, tackle, catch or move has been executed.
    pub has_body_command: bool,
    /// Whether that was a turn, a tackle or a move.
    pub are_legs_used: bool,
    pub has_turned_neck: bool,
    pub dashed_last_cycle: bool,
    pub tackle_cycles: u32,
    pub foul_cycles: u32,
    pub catch_ban: u32,
    pub moves_since_catch: i32,
    pub counts: CommandCounts,
    /// The events of the current cycle.
    pub events: PlayerState,
    /// The events of the last completed cycle.
    pub last_cycle_events: PlayerState,

    pub view: ViewWidth,
    pub focus: Focus,
    pub has_gaussian_vision: bool,
    /// Zero in a cycle with a visual observation.
    pub cycles_since_vision: u32,
    /// The last `pointto` target, and its age in cycles.
    pub arm: Option<(Vector, i32)>,
    pub attention: Option<PlayerId>,
    /// Indexed by the speaker's side.
    pub listens_to: [bool; 2],
    pub supports_freeform: bool,
    /// Replies and referee calls that have not been collected.
    pub pending_percepts: Vec<Percept>,
}

impl Player {
    pub fn new(id: PlayerId, rules: &Rules) -> Self {
        let player_type = rules.get_player_type(0);
        Self {
            id,
            is_present: false,
            is_goalie: false,
            type_id: 0,
            size: player_type.player_size,
            card: None,
            motion: Self::get_sideline_motion(id),
            body: Angle::ZERO,
            neck: Angle::ZERO,
            stamina: Stamina::new_full(&rules.server, player_type),
            next_body: Angle::ZERO,
            next_neck: Angle::ZERO,
            legs: [None; 2],
            acceleration: Vector::ZERO,
            has_body_command: false,
            are_legs_used: false,
            has_turned_neck: false,
            dashed_last_cycle: false,
            tackle_cycles: 0,
            foul_cycles: 0,
            catch_ban: 0,
            moves_since_catch: 0,
            counts: CommandCounts::default(),
            events: PlayerState::default(),
            last_cycle_events: PlayerState::default(),
            view: ViewWidth::default(),
            focus: Focus::default(),
            has_gaussian_vision: false,
            cycles_since_vision: 0,
            arm: None,
            attention: None,
            listens_to: [true; 2],
            supports_freeform: false,
            pending_percepts: Vec::new(),
        }
    }

    /// The position of a player who is not in the match.
    pub fn get_sideline_motion(id: PlayerId) -> Motion {
        let x = -SIDELINE_SPACING * f64::from(id.uniform_number.to_number()) * id.side.get_sign();
        Motion::at_rest(Vector::new(x, -pitch::HALF_WIDTH - SIDELINE_SPACING))
    }

    pub fn get_position(&self) -> Vector {
        self.motion.position
    }

    pub fn get_head_angle(&self) -> Angle {
        self.body + self.neck
    }

    pub fn is_frozen(&self) -> bool {
        self.tackle_cycles > 0 || self.foul_cycles > 0
    }

    pub fn is_dashing(&self) -> bool {
        self.legs != [None; 2]
    }

    pub fn set_event(&mut self, event: PlayerState) {
        self.events.0 |= event.0;
    }

    pub fn reset_stamina(&mut self, rules: &Rules) {
        self.stamina = Stamina::new_full(&rules.server, rules.get_player_type(self.type_id));
    }

    pub fn set_type(&mut self, type_id: usize, rules: &Rules) {
        self.type_id = type_id;
        self.size = rules.get_player_type(type_id).player_size;
    }

    pub fn get_point_target(&self, server: &ServerParams) -> Option<Vector> {
        self.arm.filter(|&(_, age)| age < server.point_to_duration).map(|(position, _)| position)
    }

    /// The pose that other players observe. Only a coach observes that a player was fouled.
    pub fn get_pose(&self) -> Pose {
        if self.tackle_cycles > 0 {
            Pose::Tackling
        } else if self.last_cycle_events.has_any(PlayerState::KICK) {
            Pose::Kicking
        } else {
            Pose::Standing
        }
    }

    /// Resets the command flags and advances the timers for the next cycle.
    pub fn reset_command_state(&mut self) {
        self.dashed_last_cycle = self.is_dashing();
        self.legs = [None; 2];
        self.has_body_command = false;
        self.are_legs_used = false;
        self.has_turned_neck = false;
        self.tackle_cycles = self.tackle_cycles.saturating_sub(1);
        self.foul_cycles = self.foul_cycles.saturating_sub(1);
        if let Some((_, age)) = &mut self.arm {
            *age = age.saturating_add(1);
        }
    }

    pub fn end_cycle(&mut self, rules: &Rules) {
        self.stamina.update_for_cycle(&rules.server, rules.get_player_type(self.type_id));
        self.catch_ban = self.catch_ban.saturating_sub(1);
        self.cycles_since_vision += 1;
        if self.cycles_since_vision >= self.view.get_period() {
            self.cycles_since_vision = 0;
        }
        self.last_cycle_events = self.events;
        self.events.0 &= combine_state_bits(&[
            (self.tackle_cycles > 0, PlayerState::TACKLE),
            (self.tackle_cycles > 0, PlayerState::TACKLE_FAULT),
            (self.foul_cycles > 0, PlayerState::FOUL_CHARGED),
        ]);
    }

    #[inline(always)]
    pub fn build_frame(&self, server: &ServerParams) -> PlayerFrame {
        let state = combine_state_bits(&[
            (self.is_present, self.last_cycle_events),
            (self.is_present, PlayerState::STAND),
            (self.is_present && self.is_goalie, PlayerState::GOALIE),
            (self.card == Some(Card::Yellow), PlayerState::YELLOW_CARD),
            (self.card == Some(Card::Red), PlayerState::RED_CARD),
            (self.card == Some(Card::Red), PlayerState::DISCARD),
        ]);
        PlayerFrame {
            type_id: self.type_id,
            state: PlayerState(state),
            motion: self.motion,
            body: self.body,
            neck: self.neck,
            pointing_at: self.get_point_target(server),
            view_degrees: self.view.compute_angle(server),
            focus: self.focus,
            stamina: self.stamina,
            attention: self.attention,
            counts: self.counts,
        }
    }
}

/// The union of those states whose condition holds.
fn combine_state_bits(states: &[(bool, PlayerState)]) -> u32 {
    states.iter().filter(|(holds, _)| *holds).fold(0, |bits, (_, state)| bits | state.0)
}
