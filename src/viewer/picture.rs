//! One cycle, with trails of the cycles before it, as an SVG file. Lengths are in metres.

use std::ops::RangeInclusive;
use std::path::Path;

use super::annotations::{ChainStep, build_steps, list_estimated_players};
use super::error::ViewerError;
use super::options::ReplayOptions;
use super::replay::{DecisionPoint, Replay};
use super::snapshot::FrameSnapshot;
use super::svg::{self, HALF_SIZE, render_circle, render_group, render_polyline, render_text};
use crate::files::{self, FileError, FileKind};
use crate::geometry::{Angle, Vector};
use crate::learn::labels::{ModelPlanner, describe_chain, describe_player};
use crate::planner::{Chain, select_diverse_chains};
use crate::rules::{PlayerId, Side};

const PIXELS_PER_METRE: f64 = 10.0;
/// Players and the ball are drawn larger than their physical size.
const PLAYER_RADIUS: f64 = 1.15;
const BALL_RADIUS: f64 = 0.5;
const BALL_HOLDER_RADIUS: f64 = PLAYER_RADIUS * 1.6;
/// The triangle that shows the body direction, in player radii, for a player who faces +x.
const BODY_DIRECTION_POINTS: [Vector; 3] =
    [Vector::new(0.8, 0.5), Vector::new(1.5, 0.0), Vector::new(0.8, -0.5)];
const ARROW_HEAD_LENGTH: f64 = 1.0;
const LINE_HEIGHT: f64 = 2.6;
const LEGEND_INDENT: f64 = 1.0;
/// From the centre of a short text down to its baseline.
const BASELINE_OFFSET: Vector = Vector::new(0.0, 0.52);
/// From a mark on the ball's trail to the baseline of its cycle number.
const MARK_CAPTION_OFFSET: Vector = Vector::new(0.0, -0.78);
/// A longer displacement in one frame is a repositioning, and interrupts a trail.
const MAX_STEP_DISTANCE: f64 = 4.0;
/// The ball's trail is marked at each cycle that is a multiple of this.
const MARK_INTERVAL: u32 = 10;
const LEGEND_STYLE: &str = ".background { fill: #fff; } \
    .legend { fill: #14201a; font: 1.7px sans-serif; white-space: pre; }";

/// What [`save_picture`] draws.
pub struct PictureOptions {
    /// The match and the model.
    pub replay: ReplayOptions,
    /// The last cycle is drawn, and the others are trails. Only these are kept in memory.
    pub cycles: RangeInclusive<u32>,
    /// How many diverse chains to draw, if the last cycle has a decision.
    pub chain_count: usize,
}

/// Saves an SVG picture at `output`, which is checked before the match is loaded.
pub fn save_picture(options: &PictureOptions, output: &Path) -> Result<(), ViewerError> {
    files::check_output(output, FileKind::Svg, options.replay.iter_inputs())?;
    let (replay, model) = options.replay.load_replay(options.cycles.clone())?;
    let (cycle, chain_count) = (*options.cycles.end(), options.chain_count);
    let last_index = replay.find_frame(cycle);
    if replay.frames[last_index].cycle != cycle {
        let [first, last] = replay.cycle_bounds;
        return Err(ViewerError::MissingCycle { name: replay.source, cycle, first, last });
    }
    let decision =
        replay.decisions.iter().find(|point| chain_count > 0 && point.frame_index == last_index);
    if chain_count > 0
        && decision.is_none()
        && let Some(nearest) = replay.find_nearest_decision_cycle(cycle)
    {
        tracing::info!("no chains: cycle {cycle} has no decision; the nearest is in {nearest}");
    }
    let frames = replay.find_frame(*options.cycles.start())..=last_index;
    let svg =
        Picture { replay: &replay, frames, decision, model: &model, chain_count }.render_svg();
    Ok(files::write_atomically(output, |out| out.write_all(svg.as_bytes()))
        .map_err(FileError::with_path(output))?)
}

pub(super) struct Picture<'a> {
    pub replay: &'a Replay,
    /// Frame indices. The last frame is drawn, and the others are trails.
    pub frames: RangeInclusive<usize>,
    /// A decision in the last frame.
    pub decision: Option<&'a DecisionPoint>,
    pub model: &'a ModelPlanner,
    pub chain_count: usize,
}

impl Picture<'_> {
    pub fn render_svg(&self) -> String {
        let frames = &self.replay.frames[self.frames.clone()];
        let last = &self.replay.frames[*self.frames.end()];
        let mut legend = vec![self.format_title(&frames[0], last)];
        let mut drawing = svg::render_markings(&self.replay.rules.server);
        drawing += &render_trails(frames, last);
        let mut captions = String::new();
        if let Some(decision) = self.decision {
            drawing += &render_belief(decision, last);
            let chains = self.model.plan_chains(&decision.state, &self.replay.rules);
            let basis = if decision.played.is_some() { "its belief" } else { "the true state" };
            let (player, side) = (describe_player(decision.player), decision.player.side);
            legend.push(format!("Chains of {player}, from {basis}, by {}", self.model.name));
            for (number, chain) in (1..).zip(select_diverse_chains(&chains, self.chain_count)) {
                let steps = build_steps(chain, side);
                drawing += &render_chain(&steps, number == 1);
                captions += &render_caption(&steps[0], number);
                legend.push(format_legend_line(number, chain, side));
            }
        }
        drawing += &render_players(last);
        drawing += &render_circle("ball", last.ball, BALL_RADIUS);
        render_document(&(drawing + &captions), &legend)
    }

    fn format_title(&self, first: &FrameSnapshot, last: &FrameSnapshot) -> String {
        let ([left, right], [left_score, right_score]) = (&self.replay.names, last.score);
        let cycles = if first.cycle == last.cycle {
            format!("cycle {}", last.cycle)
        } else {
            format!("cycles {} to {}", first.cycle, last.cycle)
        };
        format!("{left} {left_score} - {right_score} {right}    {cycles}    {}", last.mode)
    }
}

fn format_legend_line(number: usize, chain: &Chain, side: Side) -> String {
    let (actions, percent) = (describe_chain(&chain.actions, side), 100.0 * chain.outlook.chance);
    format!("{number}.  {actions}    score {:.4}, probability {percent:.0}%", chain.score)
}

fn render_document(drawing: &str, legend: &[String]) -> String {
    let bottom_right = HALF_SIZE + Vector::new(0.0, LINE_HEIGHT * (legend.len() as f64 + 0.5));
    let size = bottom_right + HALF_SIZE;
    let mut background = svg::render_rectangle("background", -HALF_SIZE, bottom_right);
    for (row, line) in (1..).zip(legend) {
        let y = HALF_SIZE.y + LINE_HEIGHT * f64::from(row);
        background += &render_text("legend", Vector::new(LEGEND_INDENT - HALF_SIZE.x, y), line);
    }
    let (pixels, style) = (size * PIXELS_PER_METRE, svg::STYLE);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.0}\" height=\"{:.0}\" \
         viewBox=\"{} {} {} {:.2}\">\n<style>{style}{LEGEND_STYLE}</style>\n\
         {background}\n{drawing}</svg>\n",
        pixels.x, pixels.y, -HALF_SIZE.x, -HALF_SIZE.y, size.x, size.y
    )
}

fn render_trail(class: &str, positions: impl Iterator<Item = Vector>) -> String {
    let positions: Vec<_> = positions.collect();
    let segments = positions.chunk_by(|a, b| a.distance(*b) < MAX_STEP_DISTANCE);
    let segments = segments.filter(|segment| segment.len() > 1);
    segments.map(|segment| render_polyline(class, segment.iter().copied())).collect()
}

fn render_trails(frames: &[FrameSnapshot], last: &FrameSnapshot) -> String {
    let mut drawing = String::new();
    for (id, _) in last.iter_players() {
        let positions = frames.iter().filter_map(|frame| frame.get_player_position(id.index()));
        drawing += &render_group(id.side.get_name(), &render_trail("trail", positions));
    }
    drawing += &render_trail("trail of-ball", frames.iter().map(|frame| frame.ball));
    let mut mark = last.ball;
    for frame in frames.iter().rev().filter(|frame| frame.cycle.is_multiple_of(MARK_INTERVAL)) {
        if frame.ball.distance(mark) > MAX_STEP_DISTANCE {
            mark = frame.ball;
            let cycle = frame.cycle.to_string();
            drawing += &render_circle("ball", mark, BALL_RADIUS / 2.0);
            drawing += &render_text("caption later", mark + MARK_CAPTION_OFFSET, &cycle);
        }
    }
    drawing
}

fn render_players(frame: &FrameSnapshot) -> String {
    let groups = frame.iter_players().map(|(id, player)| {
        let centre = player.get_position();
        let x_axis =
            Angle::from_degrees(player.body_degrees.into()).to_unit_vector() * PLAYER_RADIUS;
        let points = BODY_DIRECTION_POINTS
            .map(|point| centre + x_axis * point.x + x_axis.to_perpendicular() * point.y);
        let content = render_polyline("body-direction", points)
            + &render_circle("body", centre, PLAYER_RADIUS)
            + &render_text(
                "uniform-number",
                centre + BASELINE_OFFSET,
                &id.uniform_number.to_string(),
            );
        let role = if player.is_goalie { " goalie" } else { "" };
        render_group(&format!("{}{role}", id.side.get_name()), &content)
    });
    groups.collect()
}

/// A circle around the ball holder, and each estimated position with a line to the true one.
fn render_belief(decision: &DecisionPoint, frame: &FrameSnapshot) -> String {
    let mut drawing = String::new();
    if let Some(position) = frame.get_player_position(decision.player.index()) {
        drawing += &render_circle("ball-holder", position, BALL_HOLDER_RADIUS);
    }
    for estimate in list_estimated_players(decision) {
        let points = [Some(estimate.position), frame.get_player_position(estimate.player)];
        let content = render_polyline("estimate", points.into_iter().flatten())
            + &render_circle("estimate", estimate.position, PLAYER_RADIUS);
        drawing += &render_group(PlayerId::from_index(estimate.player).side.get_name(), &content);
    }
    drawing
}

fn render_chain(steps: &[ChainStep], is_best: bool) -> String {
    let arrows = steps.iter().enumerate().map(|(index, step)| {
        let head_axis = (step.from - step.to).clamp_length(ARROW_HEAD_LENGTH);
        let (base, half_width) = (step.to + head_axis, head_axis.to_perpendicular() / 2.0);
        let shaft = render_polyline(&format!("step {}", step.stroke), [step.from, base]);
        let head = render_polyline("head", [base + half_width, step.to, base - half_width]);
        render_group(if index == 0 { "first" } else { "later" }, &(shaft + &head))
    });
    render_group(if is_best { "chain best" } else { "chain" }, &arrows.collect::<String>())
}

/// A chain's number, beyond the tip of its first arrow.
fn render_caption(step: &ChainStep, number: usize) -> String {
    let centre =
        step.to + (step.to - step.from).to_unit_vector() * (PLAYER_RADIUS + ARROW_HEAD_LENGTH);
    render_text("caption", centre + BASELINE_OFFSET, &number.to_string())
}
