//! Which players can reach the moving ball first.

use fearless_simd::prelude::*;

use super::lanes::IndexSet;
use super::path_search::{Arrival, LinearPath, MAX_TIE_BREAK, RunnerBounds};
use super::reach::{ReachModel, ReachModelBatch, compute_head_start};
use super::team_tracks::{TeamTracks, TrackLanes};
use crate::geometry::Vector;
use crate::geometry::simd::dispatch_simd;
use crate::rules::motion::Motion;
use crate::rules::{Rules, UniformNumber, pitch};

/// The number of cycles for which the ball is predicted. It has almost stopped by then.
pub const MAX_INTERCEPT_CYCLES: u32 = 45;
/// The maximum age, in cycles, of an observation from which the ball counts as kickable.
pub(super) const MAX_KICKABLE_AGE: u32 = 2;
/// The distance outside the pitch, in metres, at which the prediction of the ball ends.
const OUT_OF_PLAY_MARGIN: f64 = 1.0;
/// The start delay assumed of a teammate per cycle of observation age, in cycles.
const TEAMMATE_DELAY_PER_AGE: f64 = 0.1;
/// The upper bound of that delay, in cycles.
const MAX_TEAMMATE_DELAY: f64 = 2.0;
/// The most that inertia, a player type or catching add to the default kickable area, in metres.
const MAX_EXTRA_REACH: f64 = 1.3;

/// When and where a player can first touch the ball.
#[derive(Clone, Copy, Debug)]
pub struct InterceptEstimate {
    /// The player.
    pub uniform_number: UniformNumber,
    /// Whole cycles, minus up to 0.5 for a player with spare time, so that ties are rare.
    pub cycles: f64,
    /// The ball's position at the interception.
    pub point: Vector,
}

impl Default for InterceptEstimate {
    fn default() -> Self {
        Self { uniform_number: UniformNumber::FIRST, cycles: f64::INFINITY, point: Vector::ZERO }
    }
}

impl InterceptEstimate {
    #[inline(always)]
    fn from_arrival(path: &LinearPath, (index, arrival): (usize, Arrival)) -> Self {
        Self {
            uniform_number: UniformNumber::from_index(index),
            cycles: arrival.cycles.into(),
            point: path.get_point(arrival.step),
        }
    }

    /// The earliest interception of `ball` by any of `players`.
    pub fn from_reach_models(ball: Motion, decay: f64, players: &ReachModelBatch) -> Self {
        dispatch_simd!(|simd| {
            let path = predict_ball_path(simd, ball, decay);
            Self::from_arrival(&path, path.find_first_arrival(simd, players))
        })
    }
}

/// The path of `ball` until it leaves the pitch.
#[inline(always)]
fn predict_ball_path(simd: impl Simd, ball: Motion, decay: f64) -> LinearPath {
    let compute_exit_distance = |axis: Vector| {
        if !pitch::contains(ball.position, -OUT_OF_PLAY_MARGIN) {
            return f64::NEG_INFINITY;
        }
        let compute_axis_distance = |position: f64, direction: f64, limit: f64| {
            (limit + OUT_OF_PLAY_MARGIN - position * direction.signum()) / direction.abs()
        };
        compute_axis_distance(ball.position.x, axis.x, pitch::HALF_LENGTH)
            .min(compute_axis_distance(ball.position.y, axis.y, pitch::HALF_WIDTH))
    };
    LinearPath::new(simd, ball, decay, compute_exit_distance, MAX_INTERCEPT_CYCLES)
}

/// The search for one team's entry in an [`InterceptTable`].
struct TeamSearch<'a, S: Simd> {
    team: &'a TeamTracks,
    rules: &'a Rules,
    is_ours: bool,
    /// The players that are near enough to the ball that they may be able to kick it.
    near_players: IndexSet,
    runners: RunnerBounds<S>,
}

impl<'a, S: Simd> TeamSearch<'a, S> {
    /// `own_number` is this player's uniform number if `team` is its own.
    #[inline(always)]
    fn new(
        simd: S,
        team: &'a TeamTracks,
        own_number: Option<UniformNumber>,
        ball: Vector,
        rules: &'a Rules,
    ) -> Self {
        let Rules { server, player, .. } = rules;
        let TrackLanes { positions, ages, is_known } = team.load_lanes(simd);
        let default_reach = rules.get_player_type(0).compute_kickable_area(server);
        let max_reach = (default_reach + MAX_EXTRA_REACH) as f32;
        let max_speed = (server.player_speed_max + player.player_speed_max_delta_max) as f32;
        let is_near = positions.compute_squared_distances(ball).simd_lt(max_reach * max_reach);
        let mut near_players = IndexSet::from_mask(is_near & is_known);
        let (mut excluded, mut head_start_speed) = (IndexSet::default(), max_speed);
        if let Some(number) = own_number {
            near_players.remove(number.index());
            excluded.insert(number.index());
            excluded.insert(team.goalie.index());
            head_start_speed = 0.0;
        }
        let runners = RunnerBounds {
            positions,
            is_present: is_known & !excluded.to_mask(simd),
            max_reaches: compute_head_start(ages) * head_start_speed + max_reach,
            max_speed,
        };
        Self { team, rules, is_ours: own_number.is_some(), near_players, runners }
    }

    /// The observation age delays a teammate, and gives an opponent a head start.
    #[inline(always)]
    fn build_model(&self, index: usize) -> ReachModel {
        let number = UniformNumber::from_index(index);
        let (mut model, age) =
            (ReachModel::from_team_member(self.team, number, self.rules), self.team[number].age);
        if self.is_ours {
            model.delay += (TEAMMATE_DELAY_PER_AGE * f64::from(age)).min(MAX_TEAMMATE_DELAY);
        } else {
            model.add_head_start(age);
        }
        model
    }

    /// The team's earliest interception of the ball on `path`, given a `guess` of the first runner.
    #[inline(always)]
    fn find_earliest(
        mut self,
        simd: S,
        path: &LinearPath,
        guess: (usize, Arrival),
    ) -> InterceptEstimate {
        let ball = path.get_point(0);
        let holder = self.near_players.find(|&index| {
            let track = &self.team.tracks[index];
            let reach = track.get_player_type(self.rules).compute_kickable_area(&self.rules.server);
            (track.get_position().distance_squared(ball) < reach * reach)
                & (track.age <= MAX_KICKABLE_AGE)
                & (track.frozen_cycles == 0)
        });
        let arrival = match holder {
            // No other estimate is lower.
            Some(index) => (index, Arrival { step: 0, cycles: -MAX_TIE_BREAK }),
            None => path.improve_guess(
                simd,
                &self.runners,
                guess,
                #[inline(always)]
                |index| self.build_model(index),
            ),
        };
        InterceptEstimate::from_arrival(path, arrival)
    }
}

/// The earliest interceptions by this player, its teammates and the opponents.
#[derive(Clone, Copy, Debug, Default)]
pub struct InterceptTable {
    /// This player's.
    pub me: InterceptEstimate,
    /// The fastest teammate's. The goalie counts only if it can kick the ball now.
    pub teammate: InterceptEstimate,
    /// The fastest opponent's.
    pub opponent: InterceptEstimate,
}

impl InterceptTable {
    /// The table of the player of `our_team` with `own_number`.
    pub(super) fn from_tracks(
        ball: Motion,
        own_number: UniformNumber,
        our_team: &TeamTracks,
        their_team: &TeamTracks,
        rules: &Rules,
    ) -> Self {
        dispatch_simd!(|simd| {
            let path = predict_ball_path(simd, ball, rules.server.ball_decay);
            // Each search is a long dependency chain. Interleaved, their latencies overlap.
            let ours = TeamSearch::new(simd, our_team, Some(own_number), ball.position, rules);
            let theirs = TeamSearch::new(simd, their_team, None, ball.position, rules);
            let teammate_index = path.guess_first_runner(&ours.runners);
            let opponent_index = path.guess_first_runner(&theirs.runners);
            let own_model = ReachModel::from_track(&our_team[own_number], rules);
            let teammate_model = ours.build_model(teammate_index);
            let opponent_model = theirs.build_model(opponent_index);
            let me = (own_number.index(), path.find_arrival(simd, &own_model));
            let teammate = (teammate_index, path.find_arrival(simd, &teammate_model));
            let opponent = (opponent_index, path.find_arrival(simd, &opponent_model));
            Self {
                me: InterceptEstimate::from_arrival(&path, me),
                teammate: ours.find_earliest(simd, &path, teammate),
                opponent: theirs.find_earliest(simd, &path, opponent),
            }
        })
    }

    /// The cycles until any player reaches the ball.
    pub(super) fn get_min_cycles(&self) -> f64 {
        self.me.cycles.min(self.teammate.cycles).min(self.opponent.cycles)
    }

    /// Lowers all times by one cycle, or by less if the earliest would become negative.
    pub(super) fn advance_cycle(&mut self) {
        let cycles = self.get_min_cycles().clamp(0.0, 1.0);
        for estimate in [&mut self.me, &mut self.teammate, &mut self.opponent] {
            estimate.cycles -= cycles;
        }
    }

    /// The earlier of this player's interception and its fastest teammate's.
    pub fn get_our_earliest(&self) -> InterceptEstimate {
        if self.me.cycles <= self.teammate.cycles { self.me } else { self.teammate }
    }

    /// The point at which any player will next touch the ball.
    pub fn get_next_touch_point(&self) -> Vector {
        let our_earliest = self.get_our_earliest();
        if our_earliest.cycles <= self.opponent.cycles {
            our_earliest.point
        } else {
            self.opponent.point
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::world::PlayerTrack;

    const DECAY: f64 = 0.94;

    /// The interception of `ball` by a player at (`x`, `y`) that faces -x and runs 1 m per cycle.
    fn intercept_from(x: f64, y: f64, ball: Motion) -> InterceptEstimate {
        let mut players =
            ReachModelBatch::from_opponents(&TeamTracks::default(), &Rules::default());
        let (position, heading) = (Vector::new(x, y), Vector::new(-1.0, 0.0));
        let model = ReachModel { position, heading, speed: 1.0, reach: 0.0, delay: -0.65 };
        players.set_model(UniformNumber::FIRST, &model);
        InterceptEstimate::from_reach_models(ball, DECAY, &players)
    }

    #[test]
    fn search_finds_the_first_feasible_step() {
        // The ball is at x = 2 (1 - 0.94^n) / 0.06: 14.24 after 9 steps and 15.38 after 10. A
        // player at x = 25 that runs 1 m per cycle needs 10.76 and 9.62 cycles.
        let ball = Motion { position: Vector::ZERO, velocity: Vector::new(2.0, 0.0) };
        let estimate = intercept_from(25.0, 0.0, ball);
        assert_eq!(estimate.cycles.ceil(), 10.0);
        assert!((estimate.point.x - 15.38).abs() < 0.01, "{estimate:?}");
    }

    #[test]
    fn prediction_ends_when_the_ball_leaves_the_pitch() {
        let ball = Motion { position: Vector::new(0.0, 33.0), velocity: Vector::new(0.0, 3.0) };
        let estimate = intercept_from(6.0, 36.0, ball);
        assert!((estimate.cycles - 6.0).abs() < 0.01, "{estimate:?}");
        assert_eq!(estimate.point, Vector::new(0.0, 36.0));
    }

    /// The fastest of `players` at the first feasible step, by testing every player at every step.
    fn search_exhaustively(mut ball: Motion, players: &ReachModelBatch) -> (UniformNumber, Vector) {
        let mut step = 0;
        loop {
            let (number, cycles) = players.find_fastest(ball.position, 0.0);
            if cycles <= f64::from(step)
                || step == MAX_INTERCEPT_CYCLES
                || !pitch::contains(ball.position, -OUT_OF_PLAY_MARGIN)
            {
                return (number, ball.position);
            }
            (ball, step) = (ball.apply_inertia(DECAY), step + 1);
        }
    }

    #[test]
    fn pruned_search_equals_the_exhaustive_search() {
        let (mut rng, rules) = (Xoshiro256PlusPlus::seed_from_u64(1), Rules::default());
        let mut sample_vector =
            |x: f64, y: f64| Vector::new(rng.random_range(-x..x), rng.random_range(-y..y));
        for case in 0..3000 {
            let mut team = TeamTracks::default();
            for (index, track) in (0..).zip(&mut team.tracks[..1 + case % 11]) {
                let motion = Motion {
                    position: sample_vector(50.0, 30.0),
                    velocity: sample_vector(0.3, 0.3),
                };
                *track = PlayerTrack::from_exact_state(motion, sample_vector(0.7, 0.7), None);
                track.age = MAX_KICKABLE_AGE + 1 + index % 5;
            }
            let ball =
                Motion { position: sample_vector(55.0, 36.0), velocity: sample_vector(2.1, 2.1) };
            let players = ReachModelBatch::from_opponents(&team, &rules);
            let (expected_number, expected_point) = search_exhaustively(ball, &players);
            let table =
                InterceptTable::from_tracks(ball, UniformNumber::FIRST, &team, &team, &rules);
            for estimate in
                [table.opponent, InterceptEstimate::from_reach_models(ball, DECAY, &players)]
            {
                assert_eq!(estimate.uniform_number, expected_number, "case {case}");
                assert!(estimate.point.distance(expected_point) < 1e-3, "case {case}");
            }
        }
    }
}
