//! Decides whether the goalie's catch could be called as a back pass.

use crate::protocol::Team;
use crate::world::{PlayerTrack, WorldModel};

/// Metres from the ball's path within which a player can have kicked or tackled it.
const TOUCH_RADIUS: f64 = 2.5;
/// Metres of the path behind the ball that are searched, since a distant touch is noticed late.
const PATH_LENGTH: f64 = 5.0;
/// Cycles of lead over the opponents with which the goalie can safely kick the ball instead.
const SAFE_LEAD: f64 = 3.0;

/// Remembers whether the last touch could have been a teammate's. The world model attributes a touch
/// to the nearest player, which is wrong when a teammate tackles from further away.
#[derive(Clone, Debug, Default)]
pub(super) struct BackPassGuard {
    is_touch_ambiguous: bool,
}

impl BackPassGuard {
    pub fn observe_touch(&mut self, world: &WorldModel) {
        let ball = world.ball.get_position();
        let path_start = ball - world.ball.motion.velocity.to_unit_vector() * PATH_LENGTH;
        let is_near_path = |track: &PlayerTrack| {
            let position = track.get_position();
            position.project_onto_segment(path_start, ball).distance(position) < TOUCH_RADIUS
        };
        let iter_teammates = || {
            let others = world.our_team.iter_known().filter(|it| it.0 != world.uniform_number);
            others.map(|(_, track)| track)
        };
        // A tackle may have missed the ball, so only a kick clears the doubt.
        let is_opponent_kick = |track: &PlayerTrack| {
            track.touched_ball && track.frozen_cycles == 0 && is_near_path(track)
        };
        if iter_teammates().any(|track| track.touched_ball && is_near_path(track)) {
            self.is_touch_ambiguous = true;
        } else if world.their_team.iter_known().any(|(_, track)| is_opponent_kick(track)) {
            self.is_touch_ambiguous = false;
        } else if world.ball.was_deflected {
            self.is_touch_ambiguous = iter_teammates().any(is_near_path);
        }
    }

    /// Whether the goalie may catch. In doubt it does so only for a shot or a contested ball.
    pub fn allows_catch(&self, world: &WorldModel, is_shot: bool) -> bool {
        let table = &world.intercept_table;
        let is_needed = is_shot || table.opponent.cycles < table.me.cycles.max(0.0) + SAFE_LEAD;
        world.last_kicker_team != Some(Team::Ours) && (is_needed || !self.is_touch_ambiguous)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Vector;
    use crate::rules::UniformNumber;
    use crate::rules::motion::Motion;

    #[test]
    fn ambiguous_touch_forbids_only_an_unneeded_catch() {
        let place_player = |x, y| {
            PlayerTrack::from_exact_state(Motion::at_rest(Vector::new(x, y)), Vector::ZERO, None)
        };
        let (mut world, mut guard) = (WorldModel::default(), BackPassGuard::default());
        let number = UniformNumber::from_index(2);
        world.ball.motion =
            Motion { position: Vector::new(-38.0, -14.0), velocity: Vector::new(-1.7, 0.5) };
        world.our_team[number] = place_player(-35.0, -13.2);
        world.their_team[number] = place_player(-35.5, -14.8);
        (world.ball.was_deflected, world.last_kicker_team) = (true, Some(Team::Theirs));
        (world.intercept_table.me.cycles, world.intercept_table.opponent.cycles) = (7.0, 14.0);
        guard.observe_touch(&world);
        assert!(!guard.allows_catch(&world, false) && guard.allows_catch(&world, true));

        let mut contested = world.clone();
        contested.intercept_table.opponent.cycles = 8.0;
        assert!(guard.allows_catch(&contested, false));

        world.their_team[number].touched_ball = true;
        guard.observe_touch(&world);
        assert!(guard.allows_catch(&world, false));
    }
}
