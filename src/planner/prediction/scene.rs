//! The players of one state, arranged for the geometric queries that the networks' inputs need.

use crate::geometry::Vector;
use crate::geometry::simd::FloatLanes;
use crate::planner::context::Context;
use crate::planner::state::UNOBSERVED_GOALIE_POSITION;
use crate::rules::motion::Motion;
use crate::rules::{TEAM_SIZE, UniformNumber, offside, pitch};
use crate::world::{PlayerTrack, TeamTracks};

/// The team size, padded to whole SIMD vectors.
const LANE_COUNT: usize = 16;
type Lanes = [f32; LANE_COUNT];
/// The position of a lane without a player.
const ABSENT_POSITION: Vector = Vector::new(-1e3, 0.0);
/// The number of teammates nearest to the opponents' goal that are described.
pub(super) const ATTACKER_COUNT: usize = 3;
/// The distance from the opponents' goal at which a player counts as one half in front of it, in
/// metres.
const GOAL_FRONT_RADIUS: f32 = 14.0;

/// The estimated or predicted state of one player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlayerEstimate {
    pub position: Vector,
    pub velocity: Vector,
    /// The body direction as a vector of length at most 1.
    pub heading: Vector,
    /// The observation age, in cycles.
    pub age: f64,
}

impl PlayerEstimate {
    const ABSENT: Self =
        Self { position: ABSENT_POSITION, velocity: Vector::ZERO, heading: Vector::ZERO, age: 0.0 };

    pub fn from_track(track: &PlayerTrack) -> Self {
        let Motion { position, velocity } = track.motion;
        Self { position, velocity, heading: track.heading, age: track.age.into() }
    }
}

/// One team. The queries cover its field players.
#[derive(Clone, Debug)]
pub(crate) struct TeamScene {
    players: [PlayerEstimate; LANE_COUNT],
    x: Lanes,
    y: Lanes,
    pub goalie: UniformNumber,
    pub centroid: Vector,
    /// The x of the field player that is nearest to our goal line.
    pub min_x: f64,
    /// The soft count of field players in front of the opponents' goal.
    pub goal_front_count: f64,
}

impl TeamScene {
    fn new(
        goalie: UniformNumber,
        get_player: impl Fn(UniformNumber) -> Option<PlayerEstimate>,
    ) -> Self {
        let mut team = Self {
            players: [PlayerEstimate::ABSENT; LANE_COUNT],
            x: [ABSENT_POSITION.x as f32; LANE_COUNT],
            y: [0.0; LANE_COUNT],
            goalie,
            centroid: Vector::ZERO,
            min_x: pitch::HALF_LENGTH,
            goal_front_count: 0.0,
        };
        let mut field_player_count = 0_u32;
        for number in UniformNumber::all() {
            let (lane, Some(player)) = (number.index(), get_player(number)) else { continue };
            team.players[lane] = player;
            if number != goalie {
                (team.x[lane], team.y[lane]) = (player.position.x as f32, player.position.y as f32);
                team.centroid += player.position;
                team.min_x = team.min_x.min(player.position.x);
                field_player_count += 1;
            }
        }
        team.centroid = team.centroid / f64::from(field_player_count.max(1));
        team.goal_front_count = team.compute_density(pitch::THEIR_GOAL, GOAL_FRONT_RADIUS);
        team
    }

    fn from_tracks(tracks: &TeamTracks) -> Self {
        Self::new(tracks.goalie, |number| {
            tracks[number].is_known().then(|| PlayerEstimate::from_track(&tracks[number]))
        })
    }

    /// The player with `number`, if it is known.
    pub fn get_player(&self, number: UniformNumber) -> Option<&PlayerEstimate> {
        Some(&self.players[number.index()]).filter(|player| player.position != ABSENT_POSITION)
    }

    /// Puts the field player with `number` at rest at `position`. The team's totals do not change.
    pub fn move_player(&mut self, number: UniformNumber, position: Vector) {
        let lane = number.index();
        self.players[lane] = PlayerEstimate { position, ..PlayerEstimate::ABSENT };
        (self.x[lane], self.y[lane]) = (position.x as f32, position.y as f32);
    }

    /// Removes the field player with `number`. The team's totals do not change.
    pub fn remove_player(&mut self, number: UniformNumber) {
        self.move_player(number, ABSENT_POSITION);
    }

    /// The player in `lane`. An empty lane gives one that is very far away.
    #[inline(always)]
    pub(super) fn get_lane(&self, lane: usize) -> &PlayerEstimate {
        &self.players[lane % LANE_COUNT]
    }

    /// Each field player's squared distance to `point`.
    #[inline(always)]
    pub(super) fn measure_to_point(&self, point: Vector) -> SquaredDistances {
        let (point_x, point_y) = (point.x as f32, point.y as f32);
        SquaredDistances::from_fn(|lane| {
            let (x, y) = (self.x[lane] - point_x, self.y[lane] - point_y);
            x * x + y * y
        })
    }

    /// Each field player's squared distance to the segment from `start` to `end`.
    #[inline(always)]
    pub(super) fn measure_to_segment(&self, start: Vector, end: Vector) -> SquaredDistances {
        let (start_x, start_y) = (start.x as f32, start.y as f32);
        let (span_x, span_y) = ((end.x - start.x) as f32, (end.y - start.y) as f32);
        let inverse_square = 1.0 / (span_x * span_x + span_y * span_y + f32::EPSILON);
        SquaredDistances::from_fn(|lane| {
            let (x, y) = (self.x[lane] - start_x, self.y[lane] - start_y);
            let fraction =
                ((x * span_x + y * span_y) * inverse_square).limit_to_min(0.0).limit_to_max(1.0);
            let (x, y) = (x - span_x * fraction, y - span_y * fraction);
            x * x + y * y
        })
    }

    /// The soft count of field players near `point`. One at `radius` metres counts as one half.
    #[inline(always)]
    pub(super) fn compute_density(&self, point: Vector, radius: f32) -> f64 {
        let (distances, inverse_square) = (self.measure_to_point(point), 1.0 / (radius * radius));
        let mut weights = [0.0; LANE_COUNT];
        for (weight, key) in weights.iter_mut().zip(distances.0) {
            let ratio = f32::from_bits(key) * inverse_square;
            *weight = 1.0 / (1.0 + ratio * ratio);
        }
        weights[..TEAM_SIZE].iter().sum::<f32>().into()
    }
}

/// Squared distances as the bits of non-negative floats, with the lane in the lowest bits, so that
/// one integer minimum finds both the nearest player and its distance.
pub(super) struct SquaredDistances([u32; LANE_COUNT]);

impl SquaredDistances {
    const LANE_MASK: u32 = LANE_COUNT as u32 - 1;

    #[inline(always)]
    fn from_fn(measure_lane: impl Fn(usize) -> f32) -> Self {
        let mut keys = [0; LANE_COUNT];
        for (lane, key) in keys.iter_mut().enumerate() {
            *key = measure_lane(lane).to_bits() & !Self::LANE_MASK | lane as u32;
        }
        Self(keys)
    }

    #[inline(always)]
    pub fn exclude_lane(&mut self, excluded: usize) {
        for key in &mut self.0 {
            *key |= u32::from(*key & Self::LANE_MASK == excluded as u32).wrapping_neg();
        }
    }

    /// Removes the nearest player, and returns its lane and distance.
    #[inline(always)]
    pub fn pop_nearest(&mut self) -> (usize, f64) {
        let key = self.0.iter().fold(u32::MAX, |min, &key| min.min(key));
        let lane = (key & Self::LANE_MASK) as usize;
        self.exclude_lane(lane);
        (lane, f32::from_bits(key & !Self::LANE_MASK).sqrt().into())
    }
}

/// Both teams, and the quantities that all actions of a state share.
#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub our_team: TeamScene,
    pub their_team: TeamScene,
    /// The ball's velocity before the next kick; zero in a predicted state.
    pub(super) ball_velocity: Vector,
    /// The x of the opponents' last field player, or of the halfway line.
    pub(super) defence_line: f64,
    /// By lane, each teammate's distance to the nearest opposing field player.
    pub(super) marker_distances: [f64; LANE_COUNT],
    /// The lanes of the teammates nearest to the opponents' goal, with a spare for the receiver.
    pub(super) attacker_lanes: [usize; ATTACKER_COUNT + 1],
}

impl Scene {
    /// The scene that the ball holder of `context` observes.
    pub fn from_context(context: &Context) -> Self {
        let decision = context.decision;
        let mut their_team = TeamScene::from_tracks(&decision.their_team);
        if their_team.get_player(their_team.goalie).is_none() {
            their_team.players[their_team.goalie.index()].position = UNOBSERVED_GOALIE_POSITION;
        }
        Self::new(TeamScene::from_tracks(&decision.our_team), their_team, decision.ball.velocity)
    }

    /// The scene with each known player replaced by the result of `predict`, whose first argument
    /// is true for a teammate.
    pub fn map_players(
        &self,
        predict: impl Fn(bool, UniformNumber, &PlayerEstimate) -> PlayerEstimate,
    ) -> Self {
        let [our_team, their_team] = [true, false].map(|is_teammate| {
            let team = self.get_team(is_teammate);
            TeamScene::new(team.goalie, |number| {
                team.get_player(number).map(|player| predict(is_teammate, number, player))
            })
        });
        Self::new(our_team, their_team, Vector::ZERO)
    }

    /// Our team if `is_ours`, and otherwise the opponents.
    pub fn get_team(&self, is_ours: bool) -> &TeamScene {
        if is_ours { &self.our_team } else { &self.their_team }
    }

    fn new(our_team: TeamScene, their_team: TeamScene, ball_velocity: Vector) -> Self {
        let mut goal_distances = our_team.measure_to_point(pitch::THEIR_GOAL);
        let mut marker_distances = [0.0; LANE_COUNT];
        for (distance, player) in marker_distances[..TEAM_SIZE].iter_mut().zip(&our_team.players) {
            *distance = their_team.measure_to_point(player.position).pop_nearest().1;
        }
        Self {
            ball_velocity,
            defence_line: offside::estimate_line(0.0, their_team.x.into_iter().map(f64::from)),
            marker_distances,
            attacker_lanes: std::array::from_fn(|_| goal_distances.pop_nearest().0),
            our_team,
            their_team,
        }
    }
}
