//! Searches for noise, within its bounds, that explains a logged step.

use std::any::Any;

use super::differences::{Difference, TOLERANCE, find_differences, get_motion, iter_objects};
use super::rounding::{LENGTH_ROUNDING_ERROR, sample_unrounded};
use super::script::NoiseScript;
use super::step_input::StepInput;
use crate::geometry::Vector;
use crate::protocol::{Frame, PlayerState, RefereeCall};
use crate::rules::motion::COLLISION_VELOCITY_FACTOR;
use crate::sim::keyed_rng::KeyedRng;
use crate::sim::{BALL_INDEX, NoisePurpose, Stadium};

/// The maximum number of corrections to the initial guess.
const REFINEMENTS: usize = 40;
/// The number of further guesses, each from a state within the log's rounding, and of corrections
/// to each.
const ATTEMPTS: u64 = 2000;
const REFINEMENTS_OF_AN_ATTEMPT: usize = 2;
/// The fraction of guesses that are sampled within the whole bounds instead of near the best guess.
const GLOBAL_SAMPLE_PROBABILITY: f64 = 0.3;
/// The samples for a step with several kicks: enough to find an outcome with a probability of 1%.
const SIMULTANEOUS_KICK_SAMPLES: u64 = 500;

/// One simulation of a step.
pub(super) struct Trial {
    pub stadium: Stadium,
    pub script: NoiseScript,
    pub frame: Frame,
    pub calls: Vec<RefereeCall>,
    pub differences: Vec<Difference>,
}

impl Trial {
    pub fn run_step(
        start: &Stadium,
        input: &StepInput,
        logged: &Frame,
        script: NoiseScript,
    ) -> Self {
        let mut stadium = start.clone();
        stadium.replace_noise_override(Some(Box::new(script)));
        input.apply_and_step(&mut stadium);
        let frame = stadium.frame();
        let script: Box<dyn Any> = stadium.replace_noise_override(None).expect("it was set above");
        Self {
            script: *script.downcast().expect("its type is unchanged"),
            calls: stadium.drain_rulings().map(|ruling| ruling.call).collect(),
            differences: find_differences(logged, &frame),
            frame,
            stadium,
        }
    }

    /// Lower is better, and `(false, 0)` is a full explanation.
    fn count_mismatches(&self, input: &StepInput) -> (bool, usize) {
        (self.calls != input.calls, self.differences.len())
    }
}

pub(super) fn has_collided(frame: &Frame, object: usize) -> bool {
    let hit_ball = |state: PlayerState| state.has_any(PlayerState::BALL_COLLIDE);
    match frame.players.get(object) {
        Some(player) => hit_ball(player.state) || player.state.has_any(PlayerState::PLAYER_COLLIDE),
        None => frame.players.iter().any(|player| hit_ball(player.state)),
    }
}

/// An object's velocity during the step, inferred from its velocity in `frame`.
pub(super) fn infer_step_velocity(stadium: &Stadium, frame: &Frame, object: usize) -> Vector {
    let rules = stadium.rules();
    let decay = frame.players.get(object).map_or(rules.server.ball_decay, |player| {
        rules.get_player_type(player.type_id).player_decay
    });
    get_motion(frame, object).velocity
        / (decay * if has_collided(frame, object) { COLLISION_VELOCITY_FACTOR } else { 1.0 })
}

/// The error of one object's motion in a trial.
#[derive(Clone, Copy)]
pub(super) struct Residual {
    /// The object's velocity during the step.
    velocity: Vector,
    pub position_error: f64,
    /// The maximum of the position error and the velocity error.
    error: f64,
}

impl Residual {
    fn from_trial(logged: &Frame, trial: &Trial, object: usize) -> Self {
        let (movement, position_error) = (
            trial.script.movement_noises[object],
            get_position_error(logged, trial, object).length(),
        );
        let [logged_velocity, trial_velocity] =
            [logged, &trial.frame].map(|frame| get_motion(frame, object).velocity);
        Self {
            velocity: movement.velocity + movement.noise,
            position_error,
            error: position_error.max(logged_velocity.distance(trial_velocity)),
        }
    }
}

/// The search for one step.
pub(super) struct Fit<'a> {
    input: &'a StepInput,
    logged: &'a Frame,
    /// The trial with the fewest mismatches.
    pub best: Trial,
    /// The objects that mismatch in every trial.
    pub unexplained: Vec<Difference>,
    /// By object.
    pub closest: [Residual; BALL_INDEX + 1],
}

impl<'a> Fit<'a> {
    /// Unless `is_exhaustive`, only the initial guess is refined.
    pub fn search_noise(
        start: &Stadium,
        input: &'a StepInput,
        logged: &'a Frame,
        is_exhaustive: bool,
    ) -> Self {
        let first =
            Trial::run_step(start, input, logged, build_initial_guess(start, input, logged));
        let mut fit = Self {
            input,
            logged,
            unexplained: first.differences.clone(),
            closest: std::array::from_fn(|object| Residual::from_trial(logged, &first, object)),
            best: first,
        };
        if !input.is_single_step() || fit.is_done() {
            return fit;
        }
        fit.refine_guess(start, build_initial_guess(start, input, logged), REFINEMENTS);
        // Small corrections lead nowhere if noise or the log's rounding decides whether the ball
        // goes out, whether two things touch, or whether the referee moves a player.
        let mut unrounded_start = start.clone();
        for attempt in 0..ATTEMPTS {
            if fit.is_done() || !is_exhaustive {
                break;
            }
            let mut guess =
                build_initial_guess(start, input, &sample_unrounded(logged, ATTEMPTS + attempt));
            if attempt % 4 != 0 {
                fit.perturb_guess(&mut guess, attempt);
            }
            unrounded_start.restore_poses(&sample_unrounded(&start.frame(), attempt));
            let start = if attempt % 2 == 0 { &unrounded_start } else { start };
            fit.refine_guess(start, guess, REFINEMENTS_OF_AN_ATTEMPT);
        }
        fit
    }

    /// If several players kicked the ball, simulates the step with other seeds.
    pub fn resample_simultaneous_kicks(&self, start: &Stadium) -> impl Iterator<Item = Trial> {
        let sample_count = if self.best.script.kick_noise_limits.len() > 1 {
            SIMULTANEOUS_KICK_SAMPLES
        } else {
            0
        };
        (0..sample_count).map(move |seed| {
            let (mut start, mut script) =
                (start.clone(), NoiseScript::from_log(self.logged, self.input));
            start.reseed(seed);
            script.uses_sampled_noise = true;
            Trial::run_step(&start, self.input, self.logged, script)
        })
    }

    fn is_done(&self) -> bool {
        self.unexplained.is_empty() && self.best.calls == self.input.calls
    }

    /// Samples noise near the best guess for each unexplained object, and within the whole bounds
    /// for the ball if the calls differ.
    fn perturb_guess(&self, guess: &mut NoiseScript, seed: u64) {
        let recorded = &self.best.script;
        let ball = (self.best.calls != self.input.calls).then_some(BALL_INDEX);
        for object in self.unexplained.iter().map(|difference| difference.object).chain(ball) {
            let kick_limit =
                if object == BALL_INDEX { recorded.kick_noise_limits.iter().sum() } else { 0.0 };
            let width = 2.0 * (recorded.movement_noises[object].limit + kick_limit);
            let closest = self.closest[object];
            let mut stream = KeyedRng::new(seed).get_stream(NoisePurpose::Movement, object);
            let is_global =
                ball == Some(object) || stream.sample_uniform() < GLOBAL_SAMPLE_PROBABILITY;
            let step_size = if is_global { width } else { (2.0 * closest.error).min(width) };
            guess.target_velocities[object] = Some(
                closest.velocity
                    + stream.sample_direction() * (step_size * stream.sample_uniform()),
            );
        }
    }

    /// Iteratively corrects `guess` by the residual between its outcome and the log.
    fn refine_guess(&mut self, start: &Stadium, mut guess: NoiseScript, rounds: usize) {
        for _ in 0..rounds {
            let trial = Trial::run_step(start, self.input, self.logged, guess.clone());
            let changed = correct_guess(&mut guess, &trial, self.logged);
            self.unexplained
                .retain(|old| trial.differences.iter().any(|new| new.object == old.object));
            for (object, closest) in self.closest.iter_mut().enumerate() {
                let residual = Residual::from_trial(self.logged, &trial, object);
                if residual.error < closest.error {
                    *closest = residual;
                }
            }
            if trial.count_mismatches(self.input) < self.best.count_mismatches(self.input) {
                self.best = trial;
            }
            if self.is_done() || !changed {
                break;
            }
        }
    }
}

fn get_position_error(logged: &Frame, trial: &Trial, object: usize) -> Vector {
    get_motion(logged, object).position - get_motion(&trial.frame, object).position
}

/// Targets the logged velocities and turns, which determine the positions.
fn build_initial_guess(start: &Stadium, input: &StepInput, logged: &Frame) -> NoiseScript {
    let mut guess = NoiseScript::from_log(logged, input);
    if !input.is_single_step() {
        return guess;
    }
    // The velocity of an object that the referee has stopped carries no information.
    for object in iter_objects(logged) {
        if get_motion(logged, object).velocity.length() > 2.0 * LENGTH_ROUNDING_ERROR {
            guess.target_velocities[object] = Some(infer_step_velocity(start, logged, object));
        }
    }
    let start_players = start.frame().players;
    for (id, player) in logged.iter_active_players() {
        guess.target_turns[id.index()] = Some(player.body - start_players[id.index()].body);
    }
    guess
}

/// Returns false if `guess` is unchanged.
fn correct_guess(guess: &mut NoiseScript, trial: &Trial, logged: &Frame) -> bool {
    let recorded = &trial.script;
    let before = (guess.target_velocities, guess.target_kick_noise);
    // The part of the error that exceeds the ball's movement noise is attributed to the kicks.
    let ball = recorded.movement_noises[BALL_INDEX];
    let velocity_error =
        guess.target_velocities[BALL_INDEX].map_or(Vector::ZERO, |target| target - ball.velocity);
    if let Some(max_limit) = recorded.kick_noise_limits.iter().copied().reduce(f64::max) {
        let error_per_kick = velocity_error / recorded.kick_noise_limits.len() as f64;
        guess.target_kick_noise =
            (guess.target_kick_noise + error_per_kick).clamp_length(max_limit);
    }
    for object in iter_objects(logged) {
        let movement = recorded.movement_noises[object];
        let position_error = get_position_error(logged, trial, object);
        let kick_is_pending = object == BALL_INDEX
            && guess.target_kick_noise != before.1
            && velocity_error.length() > movement.limit;
        if position_error.length() > TOLERANCE / 2.0 && !kick_is_pending {
            guess.target_velocities[object] =
                Some(movement.velocity + movement.noise + position_error);
        }
    }
    before != (guess.target_velocities, guess.target_kick_noise)
}
