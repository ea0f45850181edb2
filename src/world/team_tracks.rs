//! The tracks of one team's players, and the association of observations with them.

use std::ops::{Index, IndexMut};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use serde::{Deserialize, Serialize};

use super::lanes::{IndexSet, LANE_COUNT, PointLanes, find_min_lane};
use super::observer::{MeasurementBatch, Observer, PositionMeasurement};
use super::track::{EXPIRY_AGE, PlayerTrack};
use crate::geometry::Vector;
use crate::geometry::simd::{FloatLanes, dispatch_simd};
use crate::protocol::SeenPlayer;
use crate::rules::motion::Motion;
use crate::rules::{Rules, TEAM_SIZE, UniformNumber, offside, pitch};

/// Added to the age of a track that was in the view cone but not observed, in cycles.
const MISSED_DETECTION_AGE: u32 = 12;
/// The growth of a track's position error per cycle of age, in metres, for detecting a miss.
const ERROR_RADIUS_PER_AGE: f32 = 0.5;
/// The age, in cycles, at which that error saturates.
const MAX_ERROR_RADIUS_AGE: f32 = 8.0;
/// The association cost per cycle of age, in metres: an old track is consistent with any
/// observation, and so is weak evidence.
const ASSOCIATION_COST_PER_AGE: f32 = 0.3;
/// The `max_mismatch` of an observation that can belong to the track.
const MAX_MISMATCH: f64 = 1.0;
/// The variance of a position that a teammate reports, in m².
const REPORTED_POSITION_VARIANCE: f64 = 0.3;
/// The distance within which an unidentified track matches a reported player, in metres.
const REPORT_MATCH_RADIUS: f64 = 2.5;

/// A copy of a team's positions and ages for SIMD, by the index of the uniform number.
#[derive(Clone, Copy)]
pub(crate) struct TrackLanes<S: Simd> {
    pub positions: PointLanes<S>,
    /// Valid only in the lanes of `is_known`.
    pub ages: f32x16<S>,
    pub is_known: mask32x16<S>,
}

/// One team's players in a visual observation.
pub(super) struct TeamObservation<'a> {
    /// The observed players of both teams.
    pub players: &'a [SeenPlayer],
    /// The measured position of each of `players`.
    pub measurements: &'a MeasurementBatch,
    /// The indices in `players` of this team's players with a uniform number.
    pub identified: IndexSet,
    /// The indices of those without one.
    pub unidentified: IndexSet,
}

/// The tracks of one team, indexed by uniform number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamTracks {
    /// The tracks in order of uniform number. An observation that is too distant to show a number
    /// is assigned to the best-matching track.
    pub tracks: [PlayerTrack; TEAM_SIZE],
    /// The goalie's uniform number: 1 unless there is evidence for another.
    pub goalie: UniformNumber,
}

impl Default for TeamTracks {
    fn default() -> Self {
        Self { tracks: Default::default(), goalie: UniformNumber::FIRST }
    }
}

impl Index<UniformNumber> for TeamTracks {
    type Output = PlayerTrack;

    fn index(&self, uniform_number: UniformNumber) -> &PlayerTrack {
        &self.tracks[uniform_number.index()]
    }
}

impl IndexMut<UniformNumber> for TeamTracks {
    fn index_mut(&mut self, uniform_number: UniformNumber) -> &mut PlayerTrack {
        &mut self.tracks[uniform_number.index()]
    }
}

impl TeamTracks {
    /// The players whose positions are known, by ascending uniform number.
    #[inline]
    pub fn iter_known(&self) -> impl Iterator<Item = (UniformNumber, &PlayerTrack)> + Clone {
        UniformNumber::all().zip(&self.tracks).filter(|(_, track)| track.is_known())
    }

    #[inline(always)]
    pub(crate) fn load_lanes<S: Simd>(&self, simd: S) -> TrackLanes<S> {
        let (mut ages, mut sent_off) = ([EXPIRY_AGE as i32; LANE_COUNT], [0; LANE_COUNT]);
        for (index, track) in self.tracks.iter().enumerate() {
            (ages[index], sent_off[index]) = (track.age as i32, track.sent_off.into());
        }
        let ages = i32x16::load_array(simd, ages);
        TrackLanes {
            positions: PointLanes::from_items(simd, &self.tracks, PlayerTrack::get_position),
            ages: ages.to_float(),
            is_known: ages.simd_lt(EXPIRY_AGE as i32)
                & i32x16::load_array(simd, sent_off).simd_eq(0),
        }
    }

    /// The known player nearest to `point`, and its distance.
    pub fn find_nearest(&self, point: Vector) -> Option<(UniformNumber, f64)> {
        self.iter_known()
            .map(|(number, track)| (number, track.get_position().distance_squared(point)))
            .min_by(|(_, left), (_, right)| left.total_cmp(right))
            .map(|(number, squared_distance)| (number, squared_distance.sqrt()))
    }

    /// The distance from `point` to the nearest known player; infinite if there is none.
    pub fn compute_nearest_distance(&self, point: Vector) -> f64 {
        self.find_nearest(point).map_or(f64::INFINITY, |(_, distance)| distance)
    }

    /// For a team that defends +x, the x of its deepest known field player, and at least 0.
    pub fn estimate_defense_line(&self) -> f64 {
        offside::estimate_line(0.0, self.iter_field_player_xs())
    }

    pub(super) fn iter_field_player_xs(&self) -> impl Iterator<Item = f64> {
        let field_players = self.iter_known().filter(|(number, _)| *number != self.goalie);
        field_players.map(|(_, track)| track.get_position().x)
    }

    #[inline]
    pub(super) fn advance_cycle(&mut self) {
        dispatch_simd!(self.tracks.iter_mut().for_each(PlayerTrack::advance_cycle));
    }

    /// Updates the tracks with `observation`. `own_number` is the observer's uniform number if this
    /// is its team; its track is not changed.
    pub(super) fn apply_observation(
        &mut self,
        observation: &TeamObservation,
        own_number: Option<UniformNumber>,
        observer: &Observer,
        rules: &Rules,
    ) {
        dispatch_simd!(|simd| {
            let mut assigned = IndexSet::default();
            own_number.inspect(|number| assigned.insert(number.index()));
            let mut refuted_goalie = None;
            for player_index in observation.identified {
                let player = &observation.players[player_index];
                let Some(detail) = &player.detail else { continue };
                let (measurement, number) =
                    (observation.measurements.get_measurement(player_index), detail.uniform_number);
                // Another track may have followed this player under the wrong number.
                if !(self[number].is_consistent(&measurement, MAX_MISMATCH)
                    & self[number].is_known())
                    && let Some(index) = self.find_match(&measurement, assigned, MAX_MISMATCH)
                {
                    self.swap_tracks(index, number.index());
                }
                assigned.insert(number.index());
                if detail.goalie {
                    self.goalie = number;
                } else if number == self.goalie {
                    refuted_goalie = Some(number);
                }
                let track = &mut self[number];
                track.update_position(&measurement);
                track.identified = true;
                track.motion.velocity = observer.measure_velocity(&measurement, detail.change);
                track.heading = (observer.face_direction + detail.body).to_unit_vector();
                track.update_pose(player.pose, rules);
            }
            // From here only assigned tracks change, so the lanes of the others stay valid.
            let lanes = self.load_lanes(simd);
            let (mut updated, mut player_indices) = (IndexSet::default(), [0; TEAM_SIZE]);
            for player_index in observation.unidentified {
                let measurement = observation.measurements.get_measurement(player_index);
                let matched_index =
                    self.find_match_in_lanes(simd, &lanes, &measurement, assigned, MAX_MISMATCH);
                if let Some(index) = matched_index.or_else(|| self.find_oldest(assigned)) {
                    assigned.insert(index);
                    updated.insert(index);
                    player_indices[index] = player_index;
                    let track = &mut self.tracks[index];
                    track.identified &=
                        matched_index.is_some() & (track.age < MISSED_DETECTION_AGE);
                }
            }
            // The updates are independent, so in a loop of their own their latencies overlap.
            for index in updated {
                let (track, player_index) = (&mut self.tracks[index], player_indices[index]);
                track.update_position(&observation.measurements.get_measurement(player_index));
                track.update_pose(observation.players[player_index].pose, rules);
            }
            if own_number.is_none() && refuted_goalie == Some(self.goalie) {
                self.goalie = self.guess_opponent_goalie();
            }
            let radii = lanes.ages.limit_to_max(MAX_ERROR_RADIUS_AGE) * ERROR_RADIUS_PER_AGE;
            let is_expected = observer.compute_view_mask(lanes.positions, radii) & lanes.is_known;
            for index in IndexSet::from_mask(is_expected).subtract(assigned) {
                self.tracks[index].age += MISSED_DETECTION_AGE;
            }
        })
    }

    /// The index of the oldest track that is neither `excluded` nor sent off.
    fn find_oldest(&self, excluded: IndexSet) -> Option<usize> {
        (0..TEAM_SIZE)
            .filter(|&index| !excluded.contains(index) && !self.tracks[index].sent_off)
            .max_by_key(|&index| self.tracks[index].age)
    }

    /// The most likely goalie after the assumed one was seen without the goalie flag: an
    /// unidentified player in the penalty area, else an untracked one, else the deepest.
    fn guess_opponent_goalie(&self) -> UniformNumber {
        let is_unidentified = |track: &PlayerTrack| !track.is_known() || !track.identified;
        let get_depth = |track: &PlayerTrack| {
            if track.is_known() { track.get_position().x } else { pitch::PENALTY_AREA_X }
        };
        UniformNumber::all()
            .zip(&self.tracks)
            .filter(|(number, track)| *number != self.goalie && !track.sent_off)
            .max_by(|(_, left), (_, right)| {
                let by_identity = is_unidentified(left).cmp(&is_unidentified(right));
                by_identity.then(get_depth(left).total_cmp(&get_depth(right)))
            })
            .map_or(self.goalie, |(number, _)| number)
    }

    /// The index of the known track that best matches `measurement` and is not `excluded`, if
    /// it is consistent within `max_mismatch`.
    #[inline(never)]
    fn find_match(
        &self,
        measurement: &PositionMeasurement,
        excluded: IndexSet,
        max_mismatch: f64,
    ) -> Option<usize> {
        dispatch_simd!(|simd| {
            let lanes = self.load_lanes(simd);
            self.find_match_in_lanes(simd, &lanes, measurement, excluded, max_mismatch)
        })
    }

    /// [`Self::find_match`] with the tracks already in `lanes`.
    #[inline(always)]
    fn find_match_in_lanes<S: Simd>(
        &self,
        simd: S,
        lanes: &TrackLanes<S>,
        measurement: &PositionMeasurement,
        excluded: IndexSet,
        max_mismatch: f64,
    ) -> Option<usize> {
        let costs = lanes.positions.compute_distances(measurement.position)
            + lanes.ages * ASSOCIATION_COST_PER_AGE;
        let index = find_min_lane(costs, lanes.is_known & !excluded.to_mask(simd))?;
        self.tracks[index].is_consistent(measurement, max_mismatch).then_some(index)
    }

    /// Exchanges two estimates. The player types stay with their uniform numbers.
    fn swap_tracks(&mut self, first: usize, second: usize) {
        let type_ids = (self.tracks[first].type_id, self.tracks[second].type_id);
        self.tracks.swap(first, second);
        (self.tracks[first].type_id, self.tracks[second].type_id) = type_ids;
        (self.tracks[first].identified, self.tracks[second].identified) = (false, false);
    }

    /// Updates the track that matches an observed player of unknown team, if one matches within
    /// `max_mismatch`. Returns whether one did.
    pub(super) fn try_associate(
        &mut self,
        measurement: &PositionMeasurement,
        own_number: Option<UniformNumber>,
        max_mismatch: f64,
    ) -> bool {
        let mut excluded = IndexSet::default();
        own_number.inspect(|number| excluded.insert(number.index()));
        for (index, track) in self.tracks.iter().enumerate() {
            excluded.insert_if(index, track.age == 0);
        }
        let matched_index = self.find_match(measurement, excluded, max_mismatch);
        matched_index.inspect(|&index| self.tracks[index].update_position(measurement)).is_some()
    }

    /// Applies a teammate's report of a player, if its `age` is lower than the track's.
    pub(super) fn apply_report(&mut self, number: UniformNumber, position: Vector, age: u32) {
        if self[number].age <= age {
            return;
        }
        let is_match = |track: &PlayerTrack| {
            track.is_known()
                & (track.get_position().distance_squared(position) < REPORT_MATCH_RADIUS.powi(2))
        };
        if !is_match(&self[number])
            && let Some(index) =
                self.tracks.iter().position(|track| !track.identified & is_match(track))
        {
            self.swap_tracks(index, number.index());
        }
        let track = &mut self[number];
        if track.age > age {
            track.identified = true;
            track.motion = Motion::at_rest(position);
            (track.age, track.variance) = (age, REPORTED_POSITION_VARIANCE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A team with uniform numbers 1, 2, ... on the x axis at `xs`.
    fn build_team(xs: &[f64]) -> TeamTracks {
        let mut team = TeamTracks::default();
        for (index, &x) in xs.iter().enumerate() {
            let motion = Motion::at_rest(Vector::new(x, 0.0));
            team.tracks[index] = PlayerTrack::from_exact_state(motion, Vector::ZERO, Some(index));
        }
        team
    }

    #[test]
    fn defense_line_excludes_the_goalie_and_sent_off_players() {
        let mut team = build_team(&[50.0, 30.0, 20.0]);
        assert_eq!(team.estimate_defense_line(), 30.0);
        team.tracks[1].sent_off = true;
        assert_eq!(team.estimate_defense_line(), 20.0);
        assert_eq!(build_team(&[50.0, -10.0]).estimate_defense_line(), 0.0);
    }

    #[test]
    fn report_replaces_only_an_older_estimate() {
        let (mut team, reported) = (build_team(&[50.0]), Vector::new(40.0, 0.0));
        team.tracks[0].age = 3;
        team.apply_report(UniformNumber::FIRST, reported, 3);
        assert_eq!(team.tracks[0].get_position().x, 50.0);
        team.apply_report(UniformNumber::FIRST, reported, 2);
        assert_eq!((team.tracks[0].get_position(), team.tracks[0].age), (reported, 2));
    }

    #[test]
    fn report_renumbers_an_unidentified_track_and_keeps_the_player_types() {
        let mut team = build_team(&[50.0, 30.0, 10.0]);
        (team.tracks[1].age, team.tracks[2].identified) = (9, false);
        team.apply_report(UniformNumber::from_index(1), Vector::new(11.0, 0.0), 1);
        let get_summary =
            |index: usize| (team.tracks[index].get_position().x, team.tracks[index].type_id);
        assert_eq!([1, 2].map(get_summary), [(10.0, Some(1)), (30.0, Some(2))]);
    }
}
