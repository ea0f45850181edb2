//! Samples the initial positions of an episode, in the attackers' frame.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::{IteratorRandom, SliceRandom};

use super::scenario::{PlayerSetup, Scenario};
use crate::behavior::policy::get_pitch_cells;
use crate::geometry::Vector;
use crate::rules::{TEAM_SIZE, pitch};
use crate::team::Playbook;

/// The attackers' and the defenders' positions, by uniform number. `None` is an absent player.
pub(super) type TeamPositions = [Vec<Option<Vector>>; 2];

/// Returns the ball's position and the players'. `teams` are the attackers and the defenders.
pub(super) fn sample_positions(
    scenario: &Scenario,
    teams: &[Arc<Playbook>; 2],
    rng: &mut impl RngExt,
) -> (Vector, TeamPositions) {
    /// Metres outside the penalty area, inside which no direct free kick is given.
    const PENALTY_AREA_MARGIN: f64 = 0.5;
    let [corner, opposite_corner] = scenario.ball_area;
    let mut ball = sample_point(corner, opposite_corner, rng);
    if pitch::is_in_penalty_area(ball, 0.0) {
        ball.x = pitch::PENALTY_AREA_X - PENALTY_AREA_MARGIN;
    }
    let players = match scenario.player_setup {
        PlayerSetup::Defenders(count) => sample_cell_positions(count, ball, rng),
        PlayerSetup::FullTeams => sample_formation_positions(teams, ball, rng),
    };
    (ball, players)
}

/// A uniform sample of the rectangle with opposite corners `from` and `to`.
fn sample_point(from: Vector, to: Vector, rng: &mut impl RngExt) -> Vector {
    from + Vector::new((to.x - from.x) * rng.random::<f64>(), (to.y - from.y) * rng.random::<f64>())
}

/// The paper's arrangement. The attackers' goalie is absent.
fn sample_cell_positions(
    defender_count: usize,
    ball: Vector,
    rng: &mut impl RngExt,
) -> TeamPositions {
    /// Metres from the ball within which the referee would move a defender, plus a margin.
    const MIN_DEFENDER_DISTANCE: f64 = pitch::SET_PLAY_DISTANCE + 0.5;
    /// The goalie's maximum x, in metres: just in front of the goal line.
    const MAX_GOALIE_X: f64 = pitch::HALF_LENGTH - 0.5;
    /// Metres behind its cell's centre that the receiver stands, since a cell can be level with the
    /// offside line.
    const RECEIVER_ONSIDE_MARGIN: f64 = 1.0;
    let mut cells: Vec<_> = get_pitch_cells().collect();
    cells.shuffle(rng);
    let mut remaining_count = defender_count;
    let (defenders, free_cells): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| {
        let is_occupied = remaining_count > 0 && cell.distance(ball) > MIN_DEFENDER_DISTANCE;
        remaining_count -= usize::from(is_occupied);
        is_occupied
    });
    let goalie = sample_point(
        Vector::new(pitch::GOAL_AREA_X, -pitch::GOAL_AREA_HALF_WIDTH),
        Vector::new(MAX_GOALIE_X, pitch::GOAL_AREA_HALF_WIDTH),
        rng,
    );
    let max_x = defenders.iter().map(|cell| cell.x).fold(ball.x, f64::max).min(goalie.x);
    let onside_cell = free_cells.into_iter().filter(|cell| cell.x <= max_x).choose(rng);
    let receiver = onside_cell
        .unwrap_or(Vector::new(max_x, -ball.y.signum() * pitch::SET_PLAY_DISTANCE))
        - Vector::new(RECEIVER_ONSIDE_MARGIN, 0.0);
    [
        vec![None, Some(ball), Some(receiver)],
        std::iter::once(goalie).chain(defenders).map(Some).collect(),
    ]
}

fn sample_formation_positions(
    [attackers, defenders]: &[Arc<Playbook>; 2],
    ball: Vector,
    rng: &mut impl RngExt,
) -> TeamPositions {
    /// Metres in x and in y by which a player is displaced from its home position, at most.
    const MAX_OFFSET: f64 = 3.0;
    /// Metres inside the pitch's boundary.
    const PITCH_INSET: f64 = 1.0;
    let max_offset = Vector::new(MAX_OFFSET, MAX_OFFSET);
    let mut displace = |position: Vector| {
        pitch::clamp_point(position + sample_point(-max_offset, max_offset, rng), PITCH_INSET)
    };
    let defenders: [Vector; TEAM_SIZE] =
        defenders.tactics.defence.get_home_positions(-ball).map(|position| displace(-position));
    let [_goalie, field_players @ ..] = defenders;
    let offside_line = field_players.iter().map(|position| position.x).fold(ball.x, f64::max);
    let attackers = attackers.tactics.attack.get_home_positions(ball).map(|position| {
        displace(Vector::new(position.x.min(offside_line - MAX_OFFSET), position.y))
    });
    [attackers, defenders].map(|positions| positions.map(Some).to_vec())
}
