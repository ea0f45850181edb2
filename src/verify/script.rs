//! The noise override of a replay. It moves each draw towards a target, within the draw's bounds,
//! and records the bounds.

use super::step_input::StepInput;
use crate::geometry::{Angle, Vector};
use crate::protocol::{Frame, PlayerState, RefereeCall};
use crate::rules::{PlayMode, PlayerId, Side};
use crate::sim::{NoiseOverride, NoisePurpose, PLAYER_COUNT, get_pair_index};

/// One object's movement noise.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MovementNoise {
    /// The velocity before the noise.
    pub velocity: Vector,
    pub limit: f64,
    pub noise: Vector,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NoiseScript {
    /// Uses the simulator's sampled noise, and overrides only success or failure.
    pub(super) uses_sampled_noise: bool,
    /// By object: the target velocity. `None` means zero noise, as in `target_turns`.
    pub(super) target_velocities: [Option<Vector>; PLAYER_COUNT + 1],
    pub(super) target_turns: [Option<Angle>; PLAYER_COUNT],
    pub(super) target_kick_noise: Vector,
    successes: Vec<(NoisePurpose, usize)>,

    pub(super) movement_noises: [MovementNoise; PLAYER_COUNT + 1],
    /// By player: the noise-free turn in degrees.
    pub(super) turns: [f64; PLAYER_COUNT],
    pub(super) kick_noise_limits: Vec<f64>,
    /// Each draw with a probability strictly between 0 and 1, with that probability and its
    /// outcome.
    pub(super) uncertain_outcomes: Vec<(NoisePurpose, f64, bool)>,
}

impl NoiseScript {
    /// Zero noise, with the logged outcomes of tackles, catches, fouls and tosses.
    pub(super) fn from_log(logged: &Frame, input: &StepInput) -> Self {
        let mut successes = Vec::new();
        for (id, player) in PlayerId::all().zip(&logged.players) {
            let outcomes = [
                (NoisePurpose::Tackle, !player.state.has_any(PlayerState::TACKLE_FAULT)),
                (NoisePurpose::Catch, !player.state.has_any(PlayerState::CATCH_FAULT)),
            ];
            let succeeded = outcomes.into_iter().filter(|&(_, succeeded)| succeeded);
            successes.extend(succeeded.map(|(purpose, _)| (purpose, id.index())));
        }
        for fouler in &input.foulers {
            successes.extend(
                (0..PLAYER_COUNT)
                    .map(|victim| (NoisePurpose::Foul, get_pair_index(fouler.index(), victim))),
            );
        }
        let tosses = [
            RefereeCall::PenaltyOnField(Side::Right),
            RefereeCall::Mode(PlayMode::PenaltySetup(Side::Right)),
        ];
        let won = tosses.iter().enumerate().filter(|(_, call)| input.calls.contains(call));
        successes.extend(won.map(|(toss, _)| (NoisePurpose::Toss, toss)));
        Self { successes, ..Self::default() }
    }
}

impl NoiseOverride for NoiseScript {
    fn override_movement(
        &mut self,
        object: usize,
        velocity: Vector,
        limit: f64,
        sampled: Vector,
    ) -> Vector {
        let target =
            self.target_velocities[object].map_or(Vector::ZERO, |target| target - velocity);
        let noise = if self.uses_sampled_noise { sampled } else { target.clamp_length(limit) };
        self.movement_noises[object] = MovementNoise { velocity, limit, noise };
        noise
    }

    fn override_kick(&mut self, limit: f64, sampled: Vector) -> Vector {
        self.kick_noise_limits.push(limit.abs());
        if self.uses_sampled_noise {
            sampled
        } else {
            self.target_kick_noise.clamp_length(limit.abs())
        }
    }

    fn override_turn(&mut self, player: usize, degrees: f64, rate: f64, sampled: f64) -> f64 {
        self.turns[player] = degrees;
        let target =
            self.target_turns[player].map_or(0.0, |turn| (turn - degrees.into()).to_degrees());
        let limit = (rate * degrees).abs();
        if self.uses_sampled_noise { sampled } else { target.max(-limit).min(limit) }
    }

    fn override_outcome(&mut self, purpose: NoisePurpose, object: usize, probability: f64) -> bool {
        if probability <= 0.0 || probability >= 1.0 {
            return probability >= 1.0;
        }
        let succeeded = self.successes.contains(&(purpose, object));
        self.uncertain_outcomes.push((purpose, probability, succeeded));
        succeeded
    }
}
