//! Selects the neck angle, the view width and the focus point.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x16, i32x16};

use crate::geometry::simd::{FloatLanes, dispatch_simd};
use crate::geometry::{Angle, Vector};
use crate::protocol::{Command, Team};
use crate::rules::{MAX_FOCUS_DISTANCE, TEAM_SIZE, ViewWidth, pitch};
use crate::world::binary_angle::{
    BinaryAngle, HALF_TURN_UNITS, approximate_directions, truncate_lanes,
};
use crate::world::directions::{DIRECTION_ANGLES, DIRECTION_COUNT, DIRECTIONS};
use crate::world::lanes::{IndexSet, LANE_COUNT, LANE_INDICES, PointLanes, find_min_lane};
use crate::world::{KinematicState, WorldModel};

/// The spacing of the candidate neck angles, in degrees. It is wider if the neck's range would have
/// more than [`LANE_COUNT`] of them. The default range has 13.
const NECK_STEP_DEGREES: f64 = 15.0;
/// The margin inside the edge of the view cone within which an object is not counted, in degrees.
const VIEW_MARGIN_DEGREES: f64 = 7.0;
/// The margin inside `visible_distance` that allows for estimation error, in metres.
const VISIBLE_DISTANCE_MARGIN: f64 = 0.3;
/// The weight of a ball that must be observed. It exceeds the sum of all other weights.
const REQUIRED_BALL_WEIGHT: f32 = 1000.0;
/// The weight of any other ball per cycle since it was seen.
const BALL_WEIGHT_PER_AGE: f32 = 2.0;
/// The age at which the ball's weight saturates, in cycles.
const MAX_BALL_AGE: u32 = 10;
/// The fraction of the ball's weight that is given for facing towards it, as a tie-break.
const BALL_ALIGNMENT_WEIGHT: f32 = 0.01;
/// The weight of an opponent per cycle of observation age.
const OPPONENT_WEIGHT: f32 = 1.0;
/// The weight of a teammate per cycle of observation age.
const TEAMMATE_WEIGHT: f32 = 0.6;
/// The age at which a player's weight saturates, in cycles.
const MAX_PLAYER_AGE: f32 = 12.0;
/// The weight of a direction per cycle of observation age.
const DIRECTION_WEIGHT: f32 = 0.8;
/// The distance of the point that represents a direction, in metres.
const DIRECTION_PROBE_DISTANCE: f32 = 12.0;
/// The distance from the centre of attention at which weights are halved, in metres.
const HALF_WEIGHT_DISTANCE: f32 = 14.0;
/// The focus distance when the ball is out of view, in metres.
const DEFAULT_FOCUS_DISTANCE: f64 = 12.0;
/// The minimum move of the focus point that is sent, as a fraction of its distance.
const MIN_FOCUS_CHANGE: f64 = 0.15;
/// The fixed-point units per unit of weight. The weights of all players and directions sum to at
/// most 500, so their sum fits in an `i16`.
const WEIGHT_SCALE: f32 = 64.0;

/// What a behaviour needs the player to observe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attention {
    /// The age, in cycles, from which the ball must be observed. Zero keeps it in view.
    pub max_ball_observation_age: u32,
    /// The point near which players have the highest priority.
    pub centre: Vector,
}

/// The settings of the visual sensor for one cycle.
pub struct ViewPlan {
    /// The player's predicted state at the time of the observation.
    pub kinematics: KinematicState,
    /// The resulting neck angle, relative to the body.
    pub neck: Angle,
    /// The moment of `turn_neck`, in degrees, if the neck angle changes.
    pub neck_moment: Option<f64>,
    /// The new view width, if it changes.
    pub view_width: Option<ViewWidth>,
    /// The changes of the focus point's distance in metres and direction in degrees, if it moves.
    pub focus_change: Option<(f64, f64)>,
}

impl ViewPlan {
    /// Appends those of `turn_neck`, `change_view` and `change_focus` that change a setting.
    #[inline]
    pub fn append_commands(&self, commands: &mut Vec<Command>) {
        if let Some(moment) = self.neck_moment {
            commands.push(Command::TurnNeck { moment });
        }
        if let Some(width) = self.view_width {
            commands.push(Command::ChangeView(width));
        }
        if let Some((distance, direction)) = self.focus_change {
            commands.push(Command::ChangeFocus { distance, direction });
        }
    }
}

/// The ball at the time of the next observation.
#[derive(Clone, Copy)]
struct BallTarget {
    distance: f64,
    /// Relative to the body.
    bearing: Angle,
    /// Whether the ball must be observed.
    is_required: bool,
}

/// Plans the next visual observation of a player that executes `body_command` in this cycle.
pub fn plan_view(world: &WorldModel, body_command: &Command, attention: Attention) -> ViewPlan {
    let (me, server) = (&world.me, world.get_server_params());
    let kinematics = me.predict_kinematics(me.kinematics, body_command, server);
    let ball_offset = world.predict_ball(body_command).position - kinematics.motion.position;
    let ball = BallTarget {
        distance: ball_offset.length(),
        bearing: ball_offset.to_angle() - kinematics.body,
        is_required: world.ball.age >= attention.max_ball_observation_age,
    };
    let view_width = select_view_width(world, ball);
    let half_view = compute_half_view(world, view_width);
    // While the body turns in search of the ball, a moving neck could always skip one direction.
    let neck_degrees = if world.ball.is_lost() {
        0.0
    } else {
        select_neck_angle(world, &kinematics, attention.centre, ball, half_view)
    };
    let neck = Angle::from(neck_degrees);
    ViewPlan {
        kinematics,
        neck,
        neck_moment: (neck != me.neck).then_some(neck_degrees - me.neck.to_degrees()),
        view_width: (view_width != me.body_sense.view).then_some(view_width),
        focus_change: plan_focus(world, ball, neck, half_view + VIEW_MARGIN_DEGREES),
    }
}

/// Half the view angle minus [`VIEW_MARGIN_DEGREES`], in degrees.
fn compute_half_view(world: &WorldModel, width: ViewWidth) -> f64 {
    width.compute_angle(world.get_server_params()) / 2.0 - VIEW_MARGIN_DEGREES
}

/// A wider view has a longer period, so it is selected only if the neck alone cannot bring a
/// required ball into view.
fn select_view_width(world: &WorldModel, ball: BallTarget) -> ViewWidth {
    let (server, current_width) = (world.get_server_params(), world.me.body_sense.view);
    let covers_ball =
        |width| ball.bearing.abs() < server.maxneckang + compute_half_view(world, width);
    if world.visual_age > 0 && world.visual_age < current_width.get_period() {
        current_width
    } else if !ball.is_required
        || ball.distance < server.visible_distance - VISIBLE_DISTANCE_MARGIN
        || world.ball.age == 0
        || covers_ball(ViewWidth::Narrow)
    {
        ViewWidth::Narrow
    } else if covers_ball(ViewWidth::Normal) {
        ViewWidth::Normal
    } else {
        ViewWidth::Wide
    }
}

/// The neck angle, in degrees, with the greatest weight in view of a player in the state
/// `kinematics`. Weights fall with the distance from `centre`.
fn select_neck_angle(
    world: &WorldModel,
    kinematics: &KinematicState,
    centre: Vector,
    ball: BallTarget,
    half_view: f64,
) -> f64 {
    let (server, half_turn) = (world.get_server_params(), Angle::HALF_TURN.abs());
    let min_degrees = server.minneckang.max(-half_turn);
    let range = server.maxneckang.min(half_turn) - min_degrees;
    let step = NECK_STEP_DEGREES.max(range / (LANE_COUNT - 1) as f64);
    let position = kinematics.motion.position;
    let best_lane = dispatch_simd!(|simd| {
        let indices = f32x16::load_array(simd, LANE_INDICES);
        let necks = truncate_lanes(
            (indices * step as f32 + min_degrees as f32) * (HALF_TURN_UNITS / half_turn as f32),
        );
        let half_width = BinaryAngle::from_degrees(half_view.clamp(0.0, half_turn - 1.0)).0;
        let mut views = CandidateViews {
            axes: necks + BinaryAngle::from_angle(kinematics.body).0,
            half_width,
            weights: i16x16::splat(simd, 0),
        };
        let opponents = collect_players(simd, world, Team::Theirs, position, centre);
        let teammates = collect_players(simd, world, Team::Ours, position, centre);
        let direction_weights = weight_directions(simd, world, position, centre);
        views.add_targets(simd, &opponents.directions[..TEAM_SIZE], &opponents.weights);
        views.add_targets(simd, &teammates.directions[..TEAM_SIZE], &teammates.weights);
        views.add_targets(simd, &DIRECTION_ANGLES.map(|angle| angle.0), &direction_weights);

        let ball_weight = if ball.is_required {
            REQUIRED_BALL_WEIGHT
        } else {
            BALL_WEIGHT_PER_AGE * world.ball.visual_age.min(MAX_BALL_AGE) as f32
        };
        let ball_angles = convert_to_floats(necks - BinaryAngle::from_angle(ball.bearing).0).abs();
        let ball_fractions = ball_angles
            .simd_lt(f32::from(half_width))
            .select(f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0))
            + approximate_cosines(ball_angles * (1.0 / HALF_TURN_UNITS)) * BALL_ALIGNMENT_WEIGHT;
        let scores =
            convert_to_floats(views.weights) * (1.0 / WEIGHT_SCALE) + ball_fractions * ball_weight;
        find_min_lane(-scores, indices.simd_le((range / step) as f32))
    });
    best_lane.map_or(0.0, |lane| min_degrees + step * lane as f64)
}

#[inline(always)]
fn convert_to_floats<S: Simd>(values: i16x16<S>) -> f32x16<S> {
    let (low, high) = values.widen();
    let integers: i32x16<S> = low.combine(high);
    integers.to_float()
}

/// The cubic Hermite interpolation of the cosine of 0 to 1 `half_turns`. Its error is 0.02.
#[inline(always)]
fn approximate_cosines<S: Simd>(half_turns: f32x16<S>) -> f32x16<S> {
    half_turns * half_turns * (half_turns * 4.0 - 6.0) + 1.0
}

/// `weights` in fixed point, each lowered with the distance of its position from `centre`.
#[inline(always)]
fn weight_by_proximity<S: Simd>(
    weights: f32x16<S>,
    positions: PointLanes<S>,
    centre: Vector,
) -> [i16; LANE_COUNT] {
    let scale = HALF_WEIGHT_DISTANCE * HALF_WEIGHT_DISTANCE;
    let divisors = positions.compute_squared_distances(centre) + scale;
    truncate_lanes(weights * (scale * WEIGHT_SCALE) / divisors + 0.5).to_array()
}

/// One view cone per lane. Angles are in the units of [`BinaryAngle`].
struct CandidateViews<S: Simd> {
    /// The face directions.
    axes: i16x16<S>,
    half_width: i16,
    /// The sum of the fixed-point weights in each cone.
    weights: i16x16<S>,
}

impl<S: Simd> CandidateViews<S> {
    /// Adds each of `weights` to the cones that contain the corresponding one of `directions`.
    #[inline(always)]
    fn add_targets(&mut self, simd: S, directions: &[i16], weights: &[i16]) {
        // With the cone's first edge at `i16::MIN`, one signed comparison tests both edges.
        let origins = self.axes - self.half_width + i16::MIN;
        let last_edge = i16::MIN.wrapping_add(self.half_width).wrapping_add(self.half_width);
        for (&direction, &weight) in directions.iter().zip(weights) {
            let is_in_view = (i16x16::splat(simd, direction) - origins).simd_lt(last_edge);
            self.weights += is_in_view.to_vector() & weight;
        }
    }
}

/// The directions and fixed-point weights of one team's players.
struct PlayerTargets {
    directions: [i16; LANE_COUNT],
    weights: [i16; LANE_COUNT],
}

/// The other known players of `team`, as seen from `position` and weighted by observation age.
#[inline(always)]
fn collect_players<S: Simd>(
    simd: S,
    world: &WorldModel,
    team: Team,
    position: Vector,
    centre: Vector,
) -> PlayerTargets {
    let (tracks, team_weight) = match team {
        Team::Ours => (&world.our_team, TEAMMATE_WEIGHT),
        Team::Theirs => (&world.their_team, OPPONENT_WEIGHT),
    };
    let (tracks, mut excluded) = (tracks.load_lanes(simd), IndexSet::default());
    excluded.insert_if(world.uniform_number.index(), team == Team::Ours);
    let weights = (tracks.is_known & !excluded.to_mask(simd)).select(
        (tracks.ages + 1.0).limit_to_max(MAX_PLAYER_AGE) * team_weight,
        f32x16::splat(simd, 0.0),
    );
    PlayerTargets {
        directions: approximate_directions(tracks.positions.subtract_point(position)).to_array(),
        weights: weight_by_proximity(weights, tracks.positions, centre),
    }
}

/// The fixed-point weight of a probe in each direction from `position`, by observation age. A probe
/// outside the pitch has a lower weight.
#[inline(always)]
fn weight_directions<S: Simd>(
    simd: S,
    world: &WorldModel,
    position: Vector,
    centre: Vector,
) -> [i16; LANE_COUNT] {
    let axes = PointLanes::from_items(simd, &DIRECTIONS, |direction| *direction);
    let probes = PointLanes {
        x: axes.x * DIRECTION_PROBE_DISTANCE + position.x as f32,
        y: axes.y * DIRECTION_PROBE_DISTANCE + position.y as f32,
    };
    let overshoots = PointLanes {
        x: (probes.x.abs() - pitch::HALF_LENGTH as f32).limit_to_min(0.0),
        y: (probes.y.abs() - pitch::HALF_WIDTH as f32).limit_to_min(0.0),
    };
    let inside_distances =
        (-overshoots.compute_squared_lengths().sqrt() + DIRECTION_PROBE_DISTANCE).limit_to_min(0.0);
    let mut ages = [0; LANE_COUNT];
    ages[..DIRECTION_COUNT].copy_from_slice(&world.direction_ages.get_ages().map(i16::from));
    let weights = convert_to_floats(i16x16::load_array(simd, ages))
        * inside_distances
        * (DIRECTION_WEIGHT / DIRECTION_PROBE_DISTANCE);
    weight_by_proximity(weights, probes, centre)
}

/// The change that moves the focus point to the ball if it is observable with the angle `neck`, and
/// otherwise to the default distance.
fn plan_focus(
    world: &WorldModel,
    ball: BallTarget,
    neck: Angle,
    half_view: f64,
) -> Option<(f64, f64)> {
    let (focus, bearing) = (world.me.body_sense.focus, (ball.bearing - neck).to_degrees());
    let (distance, direction) = if bearing.abs() < half_view
        || ball.distance < world.get_server_params().visible_distance
    {
        (ball.distance.min(MAX_FOCUS_DISTANCE), bearing.max(-half_view).min(half_view))
    } else {
        (DEFAULT_FOCUS_DISTANCE, 0.0)
    };
    let (distance, direction) =
        (distance - focus.distance, direction - focus.direction.to_degrees());
    let change = distance.abs() / focus.distance.max(1.0) + direction.abs().to_radians();
    (change > MIN_FOCUS_CHANGE).then_some((distance, direction))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::motion::Motion;
    use crate::skills::test_support::build_world;
    use crate::world::PlayerTrack;

    #[test]
    fn required_ball_takes_priority_over_a_stale_opponent() {
        let mut world = build_world(0.0, 10.0);
        world.ball.visual_age = 0;
        let opponent = PlayerTrack::from_exact_state(
            Motion::at_rest(Vector::new(0.0, -10.0)),
            Vector::ZERO,
            None,
        );
        world.their_team.tracks[1] = PlayerTrack { age: 8, ..opponent };
        let plan_neck = |max_age| {
            let attention = Attention { max_ball_observation_age: max_age, centre: Vector::ZERO };
            plan_view(&world, &Command::Done, attention).neck.to_degrees()
        };
        assert_eq!((plan_neck(0), plan_neck(3)), (90.0, -90.0));
    }

    #[test]
    fn view_widens_only_as_far_as_a_required_ball_needs() {
        let mut world = build_world(0.0, 0.0);
        world.ball.age = 2;
        // With the neck at 90°, the three widths cover bearings up to 113°, 143° and 173°.
        let select_width = |degrees: f64, is_required| {
            select_view_width(
                &world,
                BallTarget { distance: 10.0, bearing: degrees.into(), is_required },
            )
        };
        let widths = [110.0, 140.0, 170.0].map(|degrees| select_width(degrees, true));
        assert_eq!(widths, [ViewWidth::Narrow, ViewWidth::Normal, ViewWidth::Wide]);
        assert_eq!(select_width(180.0, false), ViewWidth::Narrow);
    }
}
