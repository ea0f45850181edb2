//! Restores a logged frame, and gives access to the state that a frame does not record.

use std::sync::Arc;

use super::Stadium;
use super::player::Player;
use crate::protocol::{Card, Frame, PlayerFrame, PlayerState, VisualObservation};
use crate::rules::{PlayerId, Rules, Side, ViewWidth};

impl Stadium {
    /// A copy that has the referee's memory of `other`, such as the last touch.
    pub(crate) fn clone_with_referee_of(&self, other: &Self) -> Self {
        Self { referee: other.referee.clone(), ..self.clone() }
    }

    /// A copy that is simulated under `rules`.
    pub(crate) fn clone_with_rules(&self, rules: Arc<Rules>) -> Self {
        Self { rules, ..self.clone() }
    }

    /// What the player would see now, whether or not an observation is due.
    pub(crate) fn sample_visual_observation(&self, id: PlayerId) -> VisualObservation {
        self.observe_with_view_angle(id, self.get_player(id).view.compute_angle(&self.rules.server))
    }

    /// Whether the player has sent `gaussian_see`, which a frame does not record.
    pub(crate) fn has_gaussian_vision(&self, id: PlayerId) -> bool {
        self.get_player(id).has_gaussian_vision
    }

    /// Copies the positions, velocities and angles of `frame`.
    pub(crate) fn restore_poses(&mut self, frame: &Frame) {
        self.ball = frame.ball;
        for (player, logged) in self.players.iter_mut().zip(&frame.players) {
            player.motion = logged.motion;
            (player.body, player.next_body) = (logged.body, logged.body);
            (player.neck, player.next_neck) = (logged.neck, logged.neck);
        }
    }

    /// Copies everything else that `frame` records, and keeps unrecorded state such as the
    /// referee's.
    pub(crate) fn restore_frame(&mut self, frame: &Frame) {
        if self.mode != frame.mode {
            self.change_mode(frame.mode);
        }
        (self.time, self.stoppage, self.score) = (frame.time, frame.stoppage, frame.score);
        // A held ball touches the goalie, so a more distant ball has been released.
        self.ball_catcher = self.ball_catcher.filter(|&id| {
            let reach = self.get_player_type(id).compute_kickable_area(&self.rules.server);
            frame.players[id.index()].motion.position.distance(frame.ball.position) < reach
        });
        for (player, logged) in self.players.iter_mut().zip(&frame.players) {
            player.restore_frame(logged, &self.rules);
        }
        for (id, _) in frame.iter_active_players() {
            let joined_count = &mut self.rosters[id.side.index()].joined_count;
            *joined_count = (id.uniform_number.index() + 1).max(*joined_count);
        }
        for side in Side::BOTH {
            self.coach_mail(side, &mut Vec::new());
        }
        self.rulings.clear();
    }
}

impl Player {
    fn restore_frame(&mut self, logged: &PlayerFrame, rules: &Rules) {
        self.is_present = logged.state.has_any(PlayerState::STAND);
        self.is_goalie |= logged.state.has_any(PlayerState::GOALIE);
        self.card = [(PlayerState::RED_CARD, Card::Red), (PlayerState::YELLOW_CARD, Card::Yellow)]
            .into_iter()
            .find_map(|(bit, card)| logged.state.has_any(bit).then_some(card));
        self.set_type(logged.type_id, rules);
        (self.stamina, self.counts) = (logged.stamina, logged.counts);
        (self.focus, self.attention) = (logged.focus, logged.attention);
        if let (Some((position, _)), Some(logged_spot)) = (&mut self.arm, logged.pointing_at) {
            *position = logged_spot;
        }
        self.view = [ViewWidth::Narrow, ViewWidth::Normal, ViewWidth::Wide]
            .into_iter()
            .find(|width| width.compute_angle(&rules.server) == logged.view_degrees)
            .unwrap_or(self.view);
        self.last_cycle_events = logged.state;
        self.pending_percepts.clear();
    }
}
