//! One start state of a scenario: its constraints, and the sampling of its positions.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::error::{ScenarioError, check_range};
use super::placement::{Anchor, Placement, Spread, TeamPlacement};
use crate::geometry::{Angle, Vector};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, ServerParams, Side, UniformNumber, offside, pitch};
use crate::team::Playbook;

/// The largest offset or spread, in metres: the length of the pitch.
const MAX_OFFSET: f64 = 2.0 * pitch::HALF_LENGTH;
/// The largest magnitude of a body direction, in degrees. Both conventions for angles fit.
const MAX_BODY_DEGREES: f64 = 360.0;

/// The play mode, the ball and the players at the start of an episode, in the stadium's frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartState {
    /// Free text, such as the log and the cycle that the state is from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// `play_on`, or a set play.
    #[serde(default = "get_default_mode")]
    pub mode: PlayMode,
    /// Whether the goalie of the side that has the free kick holds the ball.
    #[serde(default, rename = "caught", skip_serializing_if = "std::ops::Not::not")]
    pub is_caught: bool,
    /// The side that can lose possession. `None` means the taker of the set play, or else the side
    /// of the player nearest to the ball.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attacker: Option<Side>,
    /// The spread of each player that has none of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
    /// The ball.
    pub ball: Placement,
    /// The team that attacks +x.
    #[serde(default)]
    pub left: TeamPlacement,
    /// The team that attacks -x.
    #[serde(default)]
    pub right: TeamPlacement,
}

fn get_default_mode() -> PlayMode {
    PlayMode::PlayOn
}

/// Whether an episode can start in `mode`.
pub(super) fn is_start_mode(mode: PlayMode) -> bool {
    mode == PlayMode::PlayOn || mode.get_set_play_taker().is_some()
}

/// A sample of one player's [`Placement`].
pub(super) struct SampledPlayer {
    pub id: PlayerId,
    pub motion: Motion,
    pub body: Angle,
    pub stamina: Option<f64>,
}

/// A sample of a [`StartState`].
pub(super) struct SampledStart {
    pub mode: PlayMode,
    pub is_caught: bool,
    pub attacker: Side,
    pub ball: Motion,
    pub players: Vec<SampledPlayer>,
}

impl StartState {
    /// The players who are present.
    pub fn iter_players(&self) -> impl Iterator<Item = (PlayerId, &Placement)> {
        Side::BOTH.into_iter().zip([&self.left, &self.right]).flat_map(|(side, team)| {
            (team.0.iter()).map(move |(&uniform_number, placement)| {
                (PlayerId { side, uniform_number }, placement)
            })
        })
    }

    /// Checks the mode, and the range of every number.
    pub(super) fn check_values(&self) -> Result<(), ScenarioError> {
        let server = ServerParams::default();
        if !is_start_mode(self.mode) {
            let reason =
                format!("{} is not play_on or a set play such as corner_kick_l", self.mode);
            return Err(ScenarioError::new_invalid("mode", reason));
        }
        let taker = self.mode.get_set_play_taker();
        if !self.iter_players().any(|(id, _)| taker.is_none_or(|side| side == id.side)) {
            let reason = format!("{} requires at least one player", self.mode);
            return Err(ScenarioError::new_invalid(taker.unwrap_or(Side::Left).get_name(), reason));
        }
        let Placement { anchor: Anchor::Position(_), body: None, stamina: None, .. } = self.ball
        else {
            let reason = "expected a position, and optionally a velocity and a spread";
            return Err(ScenarioError::new_invalid("ball", reason));
        };
        check_spread(self.spread)?;
        self.check_catch()?;
        check_placement(&self.ball, 0.0, server.ball_speed_max, &server)
            .map_err(|error| error.add_parent_key("ball"))?;
        self.iter_players().try_for_each(|(id, placement)| {
            check_placement(placement, pitch::MARGIN, server.player_speed_max, &server).map_err(
                |error| {
                    error.add_parent_key(&format!("{}.{}", id.side.get_name(), id.uniform_number))
                },
            )
        })
    }

    /// A caught ball requires a free kick, its side's goalie, and a position in its penalty area.
    fn check_catch(&self) -> Result<(), ScenarioError> {
        let (centre, spread) = self.get_ball_area();
        let is_valid = |side: Side| {
            let own = side.get_opponent().orient_vector(centre);
            let corner = Vector::new(own.x - spread.x, own.y.abs() + spread.y);
            self.iter_players()
                .any(|(id, _)| id.side == side && id.uniform_number == UniformNumber::FIRST)
                && pitch::is_in_penalty_area(corner, 0.0)
        };
        if !self.is_caught || matches!(self.mode, PlayMode::FreeKick(side) if is_valid(side)) {
            return Ok(());
        }
        let reason =
            "requires a free_kick mode, that side's number 1, and the ball in its penalty area";
        Err(ScenarioError::new_invalid("caught", reason))
    }

    /// The centre of the ball's positions, and their greatest distance from it in x and y.
    pub fn get_ball_area(&self) -> (Vector, Vector) {
        let (Anchor::Position(centre) | Anchor::FromBall(centre)) = self.ball.anchor else {
            unreachable!("`check_values` requires a position for the ball");
        };
        (centre, self.ball.spread.map_or(Vector::ZERO, Spread::to_vector))
    }

    /// Samples the positions. The random offsets depend on `seed` alone, and not on `teams`.
    pub(super) fn sample_positions(&self, teams: &[Arc<Playbook>; 2], seed: u64) -> SampledStart {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let ball = self.sample_ball(&mut rng);
        let attacker = self.find_attacker(ball);
        let mut players: Vec<_> = (self.iter_players())
            .map(|(id, placement)| {
                let centre = match placement.anchor {
                    Anchor::Position(position) => position,
                    Anchor::FromBall(offset) => ball + offset,
                    Anchor::Formation => {
                        get_home_position(&teams[id.side.index()], id, ball, attacker)
                    }
                };
                let position = centre + sample_offset(placement.spread.or(self.spread), &mut rng);
                let position = pitch::clamp_point(position, -pitch::MARGIN);
                SampledPlayer {
                    id,
                    motion: Motion { position, velocity: placement.velocity },
                    body: placement.body.map_or((ball - position).to_angle(), Angle::from_degrees),
                    stamina: placement.stamina,
                }
            })
            .collect();
        self.move_formation_onside(&mut players, ball, attacker);
        let ball = Motion { position: ball, velocity: self.ball.velocity };
        SampledStart { mode: self.mode, is_caught: self.is_caught, attacker, ball, players }
    }

    fn sample_ball(&self, rng: &mut Xoshiro256PlusPlus) -> Vector {
        let (centre, _) = self.get_ball_area();
        pitch::clamp_point(centre + sample_offset(self.ball.spread, rng), 0.0)
    }

    /// The attacker of the positions that [`Self::sample_positions`] gives for `seed`.
    pub(super) fn sample_attacker(&self, seed: u64) -> Side {
        self.find_attacker(self.sample_ball(&mut Xoshiro256PlusPlus::seed_from_u64(seed)))
    }

    /// Players in formation and spreads do not count, so that the result is the same for all teams.
    fn find_attacker(&self, ball: Vector) -> Side {
        let distances = self.iter_players().filter_map(|(id, placement)| match placement.anchor {
            Anchor::Position(position) => Some((id.side, position.distance(ball))),
            Anchor::FromBall(offset) => Some((id.side, offset.length())),
            Anchor::Formation => None,
        });
        let nearest = distances.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(side, _)| side);
        self.attacker.or(self.mode.get_set_play_taker()).or(nearest).unwrap_or(Side::Left)
    }

    /// Moves the attackers who are placed by formation behind the offside line, as they are in play.
    fn move_formation_onside(&self, players: &mut [SampledPlayer], ball: Vector, attacker: Side) {
        /// Metres behind the offside line.
        const ONSIDE_MARGIN: f64 = 1.0;
        let sign = attacker.get_sign();
        let defenders = players.iter().filter(|player| player.id.side != attacker);
        let defender_xs = defenders.map(|player| sign * player.motion.position.x);
        let max_x = offside::compute_line(sign * ball.x, defender_xs) - ONSIDE_MARGIN;
        for (player, (id, placement)) in players.iter_mut().zip(self.iter_players()) {
            if id.side == attacker && placement.anchor == Anchor::Formation {
                player.motion.position.x = sign * (sign * player.motion.position.x).min(max_x);
            }
        }
    }
}

fn sample_offset(spread: Option<Spread>, rng: &mut Xoshiro256PlusPlus) -> Vector {
    let half_widths = spread.map_or(Vector::ZERO, Spread::to_vector);
    let [x, y] = [(); 2].map(|()| rng.random_range(-1.0..1.0));
    Vector::new(x * half_widths.x, y * half_widths.y)
}

fn get_home_position(team: &Playbook, id: PlayerId, ball: Vector, attacker: Side) -> Vector {
    let formation = if id.side == attacker { &team.tactics.attack } else { &team.tactics.defence };
    let positions = formation.get_home_positions(id.side.orient_vector(ball));
    id.side.orient_vector(positions[id.uniform_number.index()])
}

fn check_vector(key: &str, vector: Vector, min: Vector, max: Vector) -> Result<(), ScenarioError> {
    check_range(&format!("{key}.x"), vector.x, min.x..=max.x)?;
    check_range(&format!("{key}.y"), vector.y, min.y..=max.y)
}

fn check_spread(spread: Option<Spread>) -> Result<(), ScenarioError> {
    let half_widths = spread.map_or(Vector::ZERO, Spread::to_vector);
    check_vector("spread", half_widths, Vector::ZERO, Vector::new(MAX_OFFSET, MAX_OFFSET))
}

/// `margin` is the distance that the object may be outside the pitch's lines.
fn check_placement(
    placement: &Placement,
    margin: f64,
    max_speed: f64,
    server: &ServerParams,
) -> Result<(), ScenarioError> {
    let check_magnitude = |key, vector, max: Vector| check_vector(key, vector, -max, max);
    match placement.anchor {
        Anchor::Position(position) => {
            check_magnitude("position", position, pitch::CORNER + Vector::new(margin, margin))?;
        }
        Anchor::FromBall(offset) => {
            check_magnitude("from_ball", offset, Vector::new(MAX_OFFSET, MAX_OFFSET))?;
        }
        Anchor::Formation => {}
    }
    check_magnitude("velocity", placement.velocity, Vector::new(max_speed, max_speed))?;
    check_spread(placement.spread)?;
    check_range("body", placement.body.unwrap_or(0.0), -MAX_BODY_DEGREES..=MAX_BODY_DEGREES)?;
    check_range("stamina", placement.stamina.unwrap_or(0.0), 0.0..=server.stamina_max)
}
