//! The sequential test that a new model must pass to replace the incumbent.

use std::convert::Infallible;
use std::sync::Arc;

use crate::analysis::TeamStatistics;
use crate::arena::embedded::normal_time;
use crate::arena::results::Fixture;
use crate::arena::series::{MatchResult, Series, SeriesProgress, Shard, Stop, play_embedded};
use crate::arena::summary::{SequentialTest, Verdict};
use crate::team::Playbook;

/// The parameters of one round's test.
#[derive(Clone, Copy)]
pub(super) struct AcceptanceTest {
    /// The maximum number of observations.
    pub max_game_count: u32,
    /// The gain in goals per match under the alternative hypothesis.
    pub margin: f64,
    pub seed: u64,
}

/// Whether the test has shown the candidate to be better. An undecided test has not.
pub(super) fn is_accepted(test: &SeriesProgress) -> bool {
    test.verdict == Some(Verdict::Better)
}

impl AcceptanceTest {
    /// Tests the first of `teams` against the second. Without `opponents`, an observation is the
    /// goal difference of a match between them. Otherwise both play the same opponent with the same
    /// seed, and an observation is the difference of their goal differences.
    pub fn compare_teams(
        self,
        teams: &[Arc<Playbook>; 2],
        opponents: &[Arc<Playbook>],
        on_observation: impl Fn(),
    ) -> SeriesProgress {
        let (server, stop) = (normal_time(), Stop::default());
        let play_fixture = |fixture: Fixture| {
            let play_match = |teams| play_embedded(&teams, &server, fixture, None, &stop);
            // Both matches of a pair of sides have the same opponent.
            let Some(index) = (fixture.game as usize / 2).checked_rem(opponents.len()) else {
                return play_match(teams.clone());
            };
            let [candidate, incumbent] = teams.clone().map(|team| [team, opponents[index].clone()]);
            Ok(compute_aggregate_score(play_match(candidate)?, play_match(incumbent)?))
        };
        self.play_series(&stop, play_fixture, on_observation)
    }

    fn play_series(
        self,
        stop: &Stop,
        play_fixture: impl Fn(Fixture) -> MatchResult + Sync,
        on_observation: impl Fn(),
    ) -> SeriesProgress {
        let series = Series {
            game_count: self.max_game_count,
            seed: self.seed,
            job_count: rayon::current_num_threads(),
            shard: Shard::WHOLE,
            test: Some(SequentialTest { margin: self.margin }),
        };
        let Ok(progress) =
            series.play_matches::<Infallible>(Default::default(), stop, play_fixture, |_, _, _| {
                on_observation();
                Ok(())
            });
        progress
    }
}

/// One result, by side, whose goal difference is that of `candidate` minus that of `incumbent`.
fn compute_aggregate_score(
    mut candidate: [TeamStatistics; 2],
    [incumbent_left, incumbent_right]: [TeamStatistics; 2],
) -> [TeamStatistics; 2] {
    candidate[0].goals += incumbent_right.goals;
    candidate[1].goals += incumbent_left.goals;
    candidate
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_result(score: [u32; 2]) -> [TeamStatistics; 2] {
        score.map(|goals| TeamStatistics { goals, ..TeamStatistics::default() })
    }

    /// Tests a candidate whose scores against the incumbent repeat `scores`.
    fn run_test(max_game_count: u32, scores: &[[u32; 2]]) -> SeriesProgress {
        let play_fixture = |fixture: Fixture| {
            Ok(fixture.order_by_side(create_result(scores[fixture.game as usize % scores.len()])))
        };
        let test = AcceptanceTest { max_game_count, margin: 0.3, seed: 1 };
        test.play_series(&Stop::default(), play_fixture, || {})
    }

    #[test]
    fn clear_gain_is_accepted_early() {
        let test = run_test(300, &[[2, 0], [1, 1]]);
        assert!(is_accepted(&test));
        assert_eq!(test.completed_count, 20);
    }

    #[test]
    fn positive_mean_alone_is_not_accepted() {
        let mut scores = [[1, 0], [0, 1]].repeat(10);
        scores[0] = [2, 0];
        for (max_game_count, expected) in [(20, Verdict::Undecided), (300, Verdict::NotBetter)] {
            let test = run_test(max_game_count, &scores);
            assert!(test.summary.goal_differences.compute_mean() > 0.0 && !is_accepted(&test));
            assert_eq!(test.verdict, Some(expected));
        }
    }

    #[test]
    fn aggregate_score_has_the_difference_of_goal_differences() {
        let [left, right] = compute_aggregate_score(create_result([5, 1]), create_result([3, 2]));
        assert_eq!(left.goals - right.goals, (5 - 1) - (3 - 2));
    }
}
