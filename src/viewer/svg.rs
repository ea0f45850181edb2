//! The pitch markings and the SVG primitives of pictures. Lengths are in metres.

use crate::geometry::Vector;
use crate::rules::ServerParams;
use crate::rules::pitch::{
    GOAL_AREA_HALF_WIDTH, GOAL_AREA_X, HALF_LENGTH, HALF_WIDTH, PENALTY_AREA_HALF_WIDTH,
    PENALTY_AREA_X, SET_PLAY_DISTANCE,
};

pub(super) const STYLE: &str = include_str!("pitch.css");
/// The area that is drawn outside the goal lines and touch lines.
const MARGIN: Vector = Vector::new(4.0, 3.0);
pub(super) const HALF_SIZE: Vector = Vector::new(HALF_LENGTH + MARGIN.x, HALF_WIDTH + MARGIN.y);
const GOAL_DEPTH: f64 = 2.44;
const STRIPE_COUNT: u32 = 14;

/// The field, the lines and the goals.
pub(super) fn render_markings(server: &ServerParams) -> String {
    let render_area = |class: &str, from_x: f64, to_x: f64, half_width: f64| {
        let min = Vector::new(from_x.min(to_x), -half_width);
        render_rectangle(class, min, Vector::new(from_x.max(to_x), half_width))
    };
    let mut svg = render_area("field", -HALF_SIZE.x, HALF_SIZE.x, HALF_SIZE.y);
    let get_stripe_x =
        |index: u32| HALF_LENGTH * (2.0 * f64::from(index) / f64::from(STRIPE_COUNT) - 1.0);
    for index in (0..STRIPE_COUNT).step_by(2) {
        svg += &render_area("stripe", get_stripe_x(index), get_stripe_x(index + 1), HALF_WIDTH);
    }
    for sign in [-1.0, 1.0] {
        let goal_x = sign * HALF_LENGTH;
        svg += &render_area("marking", 0.0, goal_x, HALF_WIDTH);
        svg += &render_area("marking", sign * PENALTY_AREA_X, goal_x, PENALTY_AREA_HALF_WIDTH);
        svg += &render_area("marking", sign * GOAL_AREA_X, goal_x, GOAL_AREA_HALF_WIDTH);
        svg += &render_area("goal", goal_x, goal_x + sign * GOAL_DEPTH, server.goal_width / 2.0);
    }
    svg + &render_circle("marking", Vector::ZERO, SET_PLAY_DISTANCE)
}

/// The markings without a style sheet, which the page imports.
pub(super) fn render_markings_document(server: &ServerParams) -> String {
    let (Vector { x, y }, markings) = (HALF_SIZE, render_markings(server));
    let view_box = format!("{} {} {} {}", -x, -y, 2.0 * x, 2.0 * y);
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view_box}">{markings}</svg>"#)
}

pub(super) fn render_rectangle(class: &str, min: Vector, max: Vector) -> String {
    let (Vector { x, y }, Vector { x: width, y: height }) = (min, max - min);
    format!(
        r#"<rect class="{class}" x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}"/>"#
    )
}

pub(super) fn render_circle(class: &str, Vector { x, y }: Vector, radius: f64) -> String {
    format!(r#"<circle class="{class}" cx="{x:.2}" cy="{y:.2}" r="{radius}"/>"#)
}

pub(super) fn render_polyline(class: &str, points: impl IntoIterator<Item = Vector>) -> String {
    let points: Vec<_> =
        points.into_iter().map(|Vector { x, y }| format!("{x:.2},{y:.2}")).collect();
    format!(r#"<polyline class="{class}" points="{}"/>"#, points.join(" "))
}

/// Escapes `content`.
pub(super) fn render_text(class: &str, Vector { x, y }: Vector, content: &str) -> String {
    // XML cannot represent these characters.
    let content = content.replace(|c: char| c.is_control() || "\u{fffe}\u{ffff}".contains(c), " ");
    let content = html_escape::encode_text(&content);
    format!(r#"<text class="{class}" x="{x:.2}" y="{y:.2}">{content}</text>"#)
}

pub(super) fn render_group(class: &str, content: &str) -> String {
    format!("<g class=\"{class}\">{content}</g>\n")
}
