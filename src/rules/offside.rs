//! The offside line. Every x is in the attacking team's frame, so the defended goal is at +x.

use std::iter;

use super::PlayMode;

/// The x beyond which an attacker is offside: the maximum of the halfway line, `ball_x` and the
/// second-largest of `defender_xs`, which includes the goalie.
#[inline]
pub fn compute_line(ball_x: f64, defender_xs: impl IntoIterator<Item = f64>) -> f64 {
    // The initial zeros make the halfway line the lower bound.
    let (_, second_last_x) = defender_xs
        .into_iter()
        .fold((0.0, 0.0), |(last, second), x| (x.max(last), x.min(last).max(second)));
    ball_x.max(second_last_x)
}

/// [`compute_line`] for an agent, which assumes that the goalie is the last defender because it
/// seldom observes it. `field_player_xs` excludes the goalie.
#[inline]
pub fn estimate_line(ball_x: f64, field_player_xs: impl IntoIterator<Item = f64>) -> f64 {
    compute_line(ball_x, iter::once(f64::INFINITY).chain(field_player_xs))
}

/// Whether the receiver of a kick taken in `mode` cannot be offside.
pub fn is_exempt(mode: PlayMode) -> bool {
    matches!(mode, PlayMode::KickIn(_) | PlayMode::CornerKick(_) | PlayMode::GoalKick(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_is_the_maximum_of_halfway_line_ball_and_second_last_defender() {
        assert_eq!(compute_line(5.0, [20.0, 50.0, 30.0]), 30.0);
        assert_eq!(compute_line(35.0, [20.0, 50.0, 30.0]), 35.0);
        assert_eq!(compute_line(-5.0, [-20.0, 50.0]), 0.0);
        assert_eq!(estimate_line(5.0, [20.0, 30.0]), 30.0);
    }
}
