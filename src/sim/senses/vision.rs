//! `see`: sets up a player's visual sensor and collects what it observes.

use super::measurement::Viewpoint;
use super::visual_sensor::VisualSensor;
use crate::geometry::simd::dispatch_simd;
use crate::geometry::{Angle, Vector};
use crate::protocol::VisualObservation;
use crate::rules::PlayerId;
use crate::sim::Stadium;
use crate::sim::keyed_rng::NoisePurpose;
use crate::sim::player::Player;

impl Stadium {
    /// Fills the empty `observation` with what `observer` sees under synchronous vision.
    pub(in crate::sim) fn write_visual_observation(
        &self,
        observer: &Player,
        observation: &mut VisualObservation,
    ) {
        let view_degrees = observer.view.compute_angle(&self.rules.server);
        self.run_visual_sensor(observer, view_degrees, observation);
    }

    /// Returns what a player sees in a view cone whose full angle is `view_degrees`.
    pub(crate) fn observe_with_view_angle(
        &self,
        id: PlayerId,
        view_degrees: f64,
    ) -> VisualObservation {
        let mut observation = VisualObservation::default();
        self.run_visual_sensor(self.get_player(id), view_degrees, &mut observation);
        observation
    }

    fn run_visual_sensor(
        &self,
        observer: &Player,
        view_degrees: f64,
        observation: &mut VisualObservation,
    ) {
        observation.time = self.time;
        dispatch_simd!(|simd| {
            let cosine = Angle::from_degrees(view_degrees / 2.0).to_unit_vector().x;
            let (head, focus) = (observer.get_head_angle(), observer.focus);
            let sensor = VisualSensor {
                observer,
                player_type: self.get_player_type(observer.id),
                server: &self.rules.server,
                viewpoint: Viewpoint {
                    motion: observer.motion,
                    axis: head.to_unit_vector(),
                    focus_point: Vector::from_polar(focus.distance, focus.direction),
                },
                head,
                cone_threshold: (cosine * cosine.abs()) as f32,
                stream: self.rng.get_stream(NoisePurpose::Vision, observer.id.index()),
            };
            sensor.observe_lines(simd, &mut observation.lines);
            sensor.observe_objects(simd, &self.players, &self.ball, observation);
        })
    }
}
