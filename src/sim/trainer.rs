//! Direct changes of the state by a trainer or a scenario, regardless of the rules.

use super::Stadium;
use super::limits::clamp_coordinates;
use crate::geometry::{Angle, Vector};
use crate::protocol::RefereeCall;
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Stamina};

fn clamp_motion(motion: Motion) -> Motion {
    Motion {
        position: clamp_coordinates(motion.position),
        velocity: clamp_coordinates(motion.velocity),
    }
}

impl Stadium {
    /// Sets the ball's state, and releases it if a goalie holds it.
    pub fn place_ball(&mut self, motion: Motion) {
        self.ball_catcher = None;
        self.ball = clamp_motion(motion);
        self.ball_acceleration = Vector::ZERO;
    }

    /// Sets a player's state. `motion` and `body` are in the stadium's frame.
    pub fn place_player(&mut self, id: PlayerId, motion: Motion, body: Angle) {
        let player = self.get_player_mut(id);
        player.motion = clamp_motion(motion);
        if body.to_degrees().is_finite() {
            (player.body, player.next_body) = (body, body);
        }
        self.resolve_collisions();
    }

    /// Sets a player's stamina state.
    pub fn set_stamina(&mut self, id: PlayerId, stamina: Stamina) {
        self.get_player_mut(id).stamina = stamina;
    }

    /// Changes the play mode at the ball's position. At a set play the referee moves opponents
    /// away.
    pub fn set_mode(&mut self, mode: PlayMode) {
        if mode == PlayMode::DropBall {
            self.drop_ball(self.ball.position);
        } else {
            self.change_mode(mode);
        }
    }

    /// Moves `goalie` to the ball, and announces its catch and the free kick that follows.
    pub fn give_ball_to_goalie(&mut self, goalie: PlayerId) {
        let body = goalie.side.orient_vector(Vector::new(1.0, 0.0)).to_angle();
        self.place_ball(Motion::at_rest(self.ball.position));
        self.place_player(goalie, self.ball, body);
        self.announce_call(RefereeCall::GoalieCatch(goalie.side));
        self.change_mode(PlayMode::FreeKick(goalie.side));
        self.ball_catcher = Some(goalie);
    }

    /// Resets all players' stamina, effort, recovery and capacity.
    pub fn recover(&mut self) {
        for player in &mut self.players {
            player.reset_stamina(&self.rules);
        }
    }

    /// Enables or disables the referee. Without it there are no goals, offenses or half-times.
    pub fn set_referee(&mut self, is_enabled: bool) {
        self.referee.is_disabled = !is_enabled;
    }
}
