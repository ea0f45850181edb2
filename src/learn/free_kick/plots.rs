//! Plots of a training run, and the map of a policy's probabilities.

use std::fmt::Write;

use super::experiment::EpisodeRecord;
use crate::behavior::policy::{CELL_SIZE, PolicyChoice, SetPlayPolicy, SoftmaxPolicy};
use crate::geometry::{Vector, to_indicator};
use crate::learn::plot::{Curve, Plot};
use crate::protocol::Frame;
use crate::rules::pitch;

/// The file names of the results of [`make_plots`], in order.
pub(super) const PLOT_FILES: [&str; 3] = ["weights.svg", "rates.svg", "reward.svg"];
/// The maximum number of points on a curve.
const MAX_POINT_COUNT: usize = 100;
/// The number of moving-average windows that span a run.
const WINDOW_COUNT: usize = 10;
const PERCENT: f64 = 100.0;

/// Plots the weights, the success rates and the reward against the episode.
pub(super) fn make_plots(policy: &SetPlayPolicy, records: &[EpisodeRecord]) -> [Plot; 3] {
    let stride = records.len().div_ceil(MAX_POINT_COUNT).max(1);
    // Each point is the mean of the preceding `window` episodes.
    let make_curve = |name: &str, window: usize, get_value: &dyn Fn(&EpisodeRecord) -> f64| {
        let points = (window..=records.len()).step_by(stride).map(|end| {
            let total: f64 = records[end - window..end].iter().map(get_value).sum();
            (end as f64, total / window as f64)
        });
        Curve { name: name.to_owned(), points: points.collect() }
    };
    let make_plot = |title: String, y_label: &str, curves| Plot {
        title,
        x_label: "episode".into(),
        y_label: y_label.into(),
        curves,
    };
    let weight_curves = ["", "receiver: "]
        .into_iter()
        .take(policy.iter_policies().count())
        .flat_map(|prefix| {
            policy.method.get_feature_names().into_iter().map(move |name| format!("{prefix}{name}"))
        })
        .enumerate()
        .map(|(index, name)| make_curve(&name, 1, &|record| record.weights[index]));
    let window = (records.len() / WINDOW_COUNT).max(1);
    let rate_curves = vec![
        make_curve("pass", window, &|record| PERCENT * to_indicator(record.is_pass_completed)),
        make_curve("goal", window, &|record| PERCENT * to_indicator(record.is_goal)),
    ];
    let reward_curves = vec![make_curve("reward", window, &|record| record.reward)];
    [
        make_plot("Weights".into(), "weight", weight_curves.collect()),
        make_plot(format!("Success over the last {window} episodes"), "%", rate_curves),
        make_plot(format!("Mean reward over the last {window} episodes"), "reward", reward_curves),
    ]
}

/// An SVG image, in metres, of the probability of each target of `choice` and the objects of `frame`.
pub(super) fn draw_policy_map(
    policy: &SoftmaxPolicy,
    choice: Option<&PolicyChoice>,
    frame: Option<&Frame>,
) -> String {
    const TARGET_RADIUS: f64 = 0.4 * CELL_SIZE;
    const PLAYER_RADIUS: f64 = 0.6;
    const BALL_RADIUS: f64 = 0.35;
    /// A target's opacity at probability 0.
    const MIN_OPACITY: f64 = 0.06;
    /// The opacity added at probability 1.
    const OPACITY_SPAN: f64 = 0.8;
    /// The lowest probability with a label, which rounds to 1%.
    const MIN_LABELLED_PROBABILITY: f64 = 0.005;
    /// Of the attackers and the defenders.
    const TEAM_COLOURS: [&str; 2] = ["#1f5fbf", "#c22f2f"];
    let (goal_x, area_x, area_y) =
        (pitch::HALF_LENGTH, pitch::PENALTY_AREA_X, pitch::PENALTY_AREA_HALF_WIDTH);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="12 -30 46 60" width="552" height="720" font-family="sans-serif" font-size="1.4" text-anchor="middle">
<rect x="12" y="-30" width="46" height="60" fill="#e9f3e6"/>
<path d="M{goal_x} -30V30M{goal_x} -{area_y}H{area_x}V{area_y}H{goal_x}" fill="none" stroke="#6a8f63" stroke-width="0.15"/>
<text x="35" y="-27.5" font-size="1.8">The kicker's probability of each target, in %</text>
"##
    );
    let targets = choice.into_iter().flat_map(|choice| {
        choice.targets.iter().zip(policy.compute_probabilities(&choice.feature_rows))
    });
    for (&target, probability) in targets {
        let opacity = MIN_OPACITY + OPACITY_SPAN * probability.sqrt();
        svg += &draw_circle(target, TARGET_RADIUS, "#e07b00", opacity);
        if probability >= MIN_LABELLED_PROBABILITY {
            let (Vector { x, y }, percent) = (target, PERCENT * probability);
            // Writing to a `String` cannot fail.
            let _ = writeln!(svg, r#"<text x="{x:.2}" y="{y:.2}" dy="1.7">{percent:.0}</text>"#);
        }
    }
    if let Some(frame) = frame {
        for (id, player) in frame.iter_active_players() {
            let colour = TEAM_COLOURS[id.side.index()];
            svg += &draw_circle(player.motion.position, PLAYER_RADIUS, colour, 1.0);
        }
        svg += &draw_circle(frame.ball.position, BALL_RADIUS, "#000", 1.0);
    }
    svg + "</svg>\n"
}

fn draw_circle(Vector { x, y }: Vector, radius: f64, colour: &str, opacity: f64) -> String {
    format!(
        "<circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{radius}\" fill=\"{colour}\" \
         fill-opacity=\"{opacity:.2}\"/>\n"
    )
}
