//! Measures the noise of a logged step, and identically that of the step simulated with sampled
//! noise.

use super::differences::{get_motion, iter_objects};
use super::fit::{Trial, has_collided, infer_step_velocity};
use super::report::Report;
use super::script::NoiseScript;
use super::step_input::StepInput;
use crate::protocol::{Frame, PlayerState};
use crate::rules::PlayMode;
use crate::sim::{BALL_INDEX, Stadium};

/// Metres per cycle. Noise with a smaller bound is dominated by the log's rounding.
const MIN_NOISE_LIMIT: f64 = 0.02;
/// The noise of a smaller turn is dominated by the log's rounding.
const MIN_TURN_DEGREES: f64 = 5.0;

pub(super) fn sample_step_noise(
    start: &Stadium,
    input: &StepInput,
    logged: &Frame,
    report: &mut Report,
) {
    let (server, start_players) = (&start.rules().server, start.frame().players);
    if start.mode() != PlayMode::PlayOn {
        return;
    }
    let mut script = NoiseScript::from_log(logged, input);
    let plain = Trial::run_step(start, input, logged, script.clone()).script;
    script.uses_sampled_noise = true;
    let ours = Trial::run_step(start, input, logged, script).frame;
    // Outside `play_on` the referee moves objects.
    for (source, frame) in [logged, &ours].into_iter().enumerate() {
        if frame.mode != PlayMode::PlayOn {
            continue;
        }
        for object in iter_objects(logged).filter(|&object| moved_without_collision(frame, object))
        {
            let movement = plain.movement_noises[object];
            let (names, limit) = match (object, &plain.kick_noise_limits[..]) {
                (BALL_INDEX, []) => {
                    (["ball movement, size", "ball movement, direction"], movement.limit)
                }
                (BALL_INDEX, limits) => {
                    let limit = movement.limit + limits.iter().sum::<f64>();
                    (["kicks and tackles, size", "kicks and tackles, direction"], limit)
                }
                _ => (["player movement, size", "player movement, direction"], movement.limit),
            };
            if limit >= MIN_NOISE_LIMIT {
                let noise = infer_step_velocity(start, frame, object) - movement.velocity;
                let noise = noise.to_local_frame(movement.velocity.to_unit_vector());
                report.add_sample(names[0], source, noise.length() / limit);
                report.add_sample(names[1], source, noise.to_angle().to_degrees());
            }
        }
        for (id, player) in frame.iter_active_players() {
            let (commanded, before) = (plain.turns[id.index()], &start_players[id.index()]);
            if commanded.abs() >= MIN_TURN_DEGREES && server.player_rand > 0.0 {
                let error = player.body - before.body - commanded.into();
                let dashed = player.counts.dash > before.counts.dash;
                let name = if dashed { "turns by a two-legged dash" } else { "turns" };
                report.add_sample(name, source, error.to_degrees() / commanded);
            }
        }
    }
}

fn moved_without_collision(frame: &Frame, object: usize) -> bool {
    let hit_post =
        frame.players.get(object).is_some_and(|it| it.state.has_any(PlayerState::POST_COLLIDE));
    !hit_post && !has_collided(frame, object) && get_motion(frame, object).velocity.length() > 0.0
}
