//! Offside. Each touch marks the teammates who stand offside; a marked player may not play the ball.

use super::areas::{self, Area};
use crate::geometry::Vector;
use crate::rules::{PlayMode, PlayerId, Side, offside, pitch};
use crate::sim::Stadium;

/// The offenders' minimum distance from the offense during the pause, in metres.
const OFFSIDE_CLEARANCE: f64 = 2.5;

impl Stadium {
    /// A kick or tackle has missed the ball.
    pub(in crate::sim) fn handle_missed_kick(&mut self, id: PlayerId) {
        let gap = self.get_player(id).get_position().distance(self.ball.position);
        if let Some(position) = self.referee.offside.find_mark(id)
            && gap < self.rules.server.offside_active_area_size
        {
            self.call_offside(position);
        }
    }

    pub(super) fn check_offside(&mut self, id: PlayerId, strength: f64) {
        if !self.rules.server.use_offside {
            return;
        }
        let (offside, cycle) = (&mut self.referee.offside, self.rng.get_cycle());
        if offside.last_touch_cycle.replace(cycle) == Some(cycle) {
            offside.kicker_side = None;
            return offside.clear_marks();
        }
        if strength > 0.0 {
            offside.kicker_side = Some(id.side);
        }
        if let Some(position) = offside.find_mark(id) {
            return self.call_offside(position);
        }
        offside.clear_marks();
        if !offside::is_exempt(self.mode) {
            self.mark_teammates(id);
        }
    }

    fn mark_teammates(&mut self, passer: PlayerId) {
        let advance = |point: Vector| point.x * passer.side.get_sign();
        let defender_xs =
            self.iter_team(passer.side.get_opponent()).map(|player| advance(player.get_position()));
        let line = offside::compute_line(advance(self.ball.position), defender_xs);
        for player in &self.players {
            let teammate =
                player.is_present && player.id.side == passer.side && player.id != passer;
            if teammate && advance(player.get_position()) > line {
                let position = Vector::new(line * passer.side.get_sign(), player.get_position().y);
                self.referee.offside.marks.push((player.id, position));
            }
        }
    }

    fn call_offside(&mut self, position: Vector) {
        let Some(offender) = self.referee.offside.kicker_side else { return };
        self.referee.offside.position = position;
        let goal_area = areas::get_goal_area(areas::get_defending_side(position));
        let inner_pitch = Area::PITCH.expand_by(-self.rules.server.ckick_margin);
        let position = if position.x.abs() > pitch::HALF_LENGTH || goal_area.contains(position) {
            goal_area.get_front_corner(position)
        } else if inner_pitch.contains(position) {
            position
        } else {
            inner_pitch.project_to_edge(position)
        };
        self.award_at_position(PlayMode::Offside(offender), position);
        self.clamp_players_to_bounds();
    }

    /// During the pause, moves offenders who are beyond the line or off the pitch to
    /// `offside_kick_margin` behind the line.
    pub(super) fn move_offenders_onside(&mut self, offender: Side) {
        let position = self.referee.offside.position;
        let onside =
            Area::from_goal_line(offender, offender.orient_vector(position).x, pitch::HALF_WIDTH);
        let setback =
            offender.orient_vector(Vector::new(self.rules.server.offside_kick_margin, 0.0));
        self.reposition_team(offender, |player| {
            let mut point = player.get_position();
            if point.distance(position) <= OFFSIDE_CLEARANCE {
                point = areas::project_to_circle(point, position, OFFSIDE_CLEARANCE);
            }
            if onside.contains(point) { point } else { onside.project_to_end(point) - setback }
        });
    }
}
