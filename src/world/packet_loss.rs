//! Infers the percepts that the network has dropped.

use super::model::WorldModel;
use super::self_state::SentCommands;
use crate::protocol::{BodySense, Collisions, Command, RefereeCall};
use crate::rules::{PlayMode, Side, free_kick, pitch};

/// The maximum number of consecutive cycles that are predicted. After a longer gap, as on
/// connecting, the model relies on the next visual observation.
const MAX_PREDICTED_CYCLES: u32 = 5;
/// The cycles after a referee's call in which percepts may still describe the previous play mode.
const MODE_TRANSITION_CYCLES: u32 = 2;
/// The speed above which a ball that should be at rest has been kicked, in metres per cycle.
const MIN_KICKED_SPEED: f64 = 0.6;
/// The allowance for the error of a distant observation of the ball, in metres.
const PENALTY_AREA_MARGIN: f64 = 3.0;

impl WorldModel {
    /// Starts each cycle up to `time` whose `sense_body` message has not arrived.
    pub(super) fn predict_missed_cycles(&mut self, time: u32) {
        while (1..=MAX_PREDICTED_CYCLES).contains(&time.saturating_sub(self.me.body_sense.time)) {
            let body_sense = self.predict_body_sense();
            self.begin_cycle(&body_sense);
        }
    }

    /// The next `sense_body` message if the last command is executed and there is no collision.
    fn predict_body_sense(&self) -> BodySense {
        let (me, SentCommands { body_command, neck, .. }) = (&self.me, &self.sent_commands);
        let kinematics =
            me.predict_kinematics(me.kinematics, body_command, self.get_server_params());
        let mut body_sense = BodySense {
            time: me.body_sense.time + 1,
            speed: kinematics.motion.velocity.length(),
            speed_direction: kinematics.motion.velocity.to_angle() - kinematics.body - *neck,
            neck: *neck,
            tackle_cycles: me.body_sense.tackle_cycles.saturating_sub(1),
            foul_cycles: me.body_sense.foul_cycles.saturating_sub(1),
            collisions: Collisions::default(),
            ..me.body_sense.clone()
        };
        let command_count = match body_command {
            Command::Kick { .. } => &mut body_sense.counts.kick,
            Command::Dash(_) | Command::DashLegs { .. } => &mut body_sense.counts.dash,
            Command::Turn { .. } => &mut body_sense.counts.turn,
            _ => return body_sense,
        };
        *command_count = command_count.wrapping_add(1);
        body_sense
    }

    /// Handles an advance of the clock to `time`. In a play mode that stops the clock, it implies
    /// that the call of the set play was lost.
    pub(super) fn infer_missed_set_play(&mut self, time: u32) {
        let set_play = match self.referee.mode {
            _ if self.referee.mode_age < MODE_TRANSITION_CYCLES => return,
            PlayMode::BeforeKickOff => {
                let half = time
                    / self
                        .get_server_params()
                        .convert_to_cycles(self.get_server_params().half_time)
                        .max(1) as u32;
                PlayMode::KickOff(if half.is_multiple_of(2) { Side::Left } else { Side::Right })
            }
            PlayMode::Goal(scorer) => PlayMode::KickOff(scorer.get_opponent()),
            mode => match mode.get_awarded_side().filter(|_| mode.stops_clock()) {
                Some(taker) if self.is_indirect(taker) => PlayMode::IndirectFreeKick(taker),
                Some(taker) => PlayMode::FreeKick(taker),
                None => return,
            },
        };
        self.referee.apply_call(&RefereeCall::Mode(set_play));
    }

    /// Whether the offence of the current play mode gives `taker` an indirect free kick.
    fn is_indirect(&self, taker: Side) -> bool {
        let attack_sign = if taker == self.side { 1.0 } else { -1.0 };
        let is_in_area = pitch::is_in_penalty_area(self.ball.get_position() * attack_sign, 0.0);
        free_kick::is_indirect(self.referee.mode, is_in_area)
    }

    /// Handles an observation of the ball. A moving ball during a set play implies that the
    /// `play_on` call was lost.
    pub(super) fn infer_missed_play_on(&mut self) {
        let (mode, ball) = (self.referee.mode, self.ball.motion);
        let motion_implies_play_on = match mode {
            PlayMode::GoalKick(_) => {
                let is_in_area = |point| pitch::is_in_penalty_area(point, -PENALTY_AREA_MARGIN);
                !is_in_area(ball.position) && !is_in_area(-ball.position)
            }
            _ => mode.get_set_play_taker().is_some(),
        };
        if motion_implies_play_on
            && self.referee.mode_age > MODE_TRANSITION_CYCLES
            && self.ball.velocity_age == 0
            && ball.velocity.length() > MIN_KICKED_SPEED
        {
            self.referee.apply_call(&RefereeCall::Mode(PlayMode::PlayOn));
        }
    }
}
