//! Randomness keyed by seed, cycle, purpose and object, so that no draw depends on another.

use std::convert::Infallible;

use rand::{Rng, RngExt, TryRng};

use super::noise::NoiseOverride;
pub(super) use super::noise::NoisePurpose;
use crate::geometry::{Angle, Vector};

// Bit offsets within the index of a draw. They leave 2^24 draws for each stream.
const PURPOSE_SHIFT: u32 = 56;
const OBJECT_SHIFT: u32 = 40;
const SUBJECT_SHIFT: u32 = 24;

#[derive(Clone, Debug)]
pub(crate) struct KeyedRng {
    seed: u64,
    cycle: u64,
    /// The hash of `seed` and `cycle`.
    key: u64,
    pub(super) noise_override: Option<Box<dyn NoiseOverride>>,
}

impl KeyedRng {
    pub fn new(seed: u64) -> Self {
        let mut rng = Self { seed, cycle: 0, key: 0, noise_override: None };
        rng.reseed(seed);
        rng
    }

    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        self.key = mix_bits(mix_bits(seed).wrapping_add(self.cycle.wrapping_mul(GOLDEN_GAMMA)));
    }

    pub fn next_cycle(&mut self) {
        self.cycle += 1;
        self.reseed(self.seed);
    }

    /// The number of steps simulated, including those with a stopped clock.
    pub fn get_cycle(&self) -> u64 {
        self.cycle
    }

    /// This cycle's random numbers for one object. The streams are disjoint segments of one
    /// sequence.
    pub fn get_stream(&self, purpose: NoisePurpose, object: usize) -> RandomStream {
        RandomStream(self.key)
            .skip_draws(((purpose as u64) << PURPOSE_SHIFT) | ((object as u64) << OBJECT_SHIFT))
    }

    /// A vector with a uniform direction and a length that is uniform up to `limit`.
    fn sample_noise(&self, purpose: NoisePurpose, object: usize, limit: f64) -> Vector {
        let mut stream = self.get_stream(purpose, object);
        stream.sample_direction() * (limit * stream.sample_uniform())
    }

    /// `velocity` with noise of up to `rate` times its length.
    pub fn add_movement_noise(&mut self, object: usize, velocity: Vector, rate: f64) -> Vector {
        let limit = rate * velocity.length();
        let noise = self.sample_noise(NoisePurpose::Movement, object, limit);
        match &mut self.noise_override {
            Some(noise_override) => {
                velocity + noise_override.override_movement(object, velocity, limit, noise)
            }
            None => velocity + noise,
        }
    }

    /// The noise in the acceleration of a kick or tackle by `player`.
    pub fn sample_kick_noise(&mut self, player: usize, limit: f64) -> Vector {
        let error = self.sample_noise(NoisePurpose::Kick, player, limit);
        self.noise_override
            .as_mut()
            .map_or(error, |noise_override| noise_override.override_kick(limit, error))
    }

    /// A turn by `degrees` with a relative error of up to `rate`.
    pub fn sample_turn(&mut self, player: usize, degrees: f64, rate: f64) -> Angle {
        let error =
            degrees * self.get_stream(NoisePurpose::Turn, player).sample_between(-rate, rate);
        let error = self.noise_override.as_mut().map_or(error, |noise_override| {
            noise_override.override_turn(player, degrees, rate, error)
        });
        Angle::from_degrees(degrees + error)
    }

    pub fn sample_outcome(
        &mut self,
        purpose: NoisePurpose,
        object: usize,
        probability: f64,
    ) -> bool {
        match &mut self.noise_override {
            Some(noise_override) => noise_override.override_outcome(purpose, object, probability),
            None => self.get_stream(purpose, object).sample_uniform() < probability,
        }
    }
}

/// 2^64 divided by the golden ratio. This increment and [`mix_bits`] implement SplitMix64.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

fn mix_bits(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RandomStream(u64);

impl RandomStream {
    fn skip_draws(self, draws: u64) -> Self {
        Self(self.0.wrapping_add(draws.wrapping_mul(GOLDEN_GAMMA)))
    }

    /// An independent stream for each `subject` that an object perceives.
    pub fn split_for_subject(self, subject: usize) -> Self {
        self.skip_draws((subject as u64) << SUBJECT_SHIFT)
    }

    /// Uniform from 0 up to, but not including, 1.
    #[inline]
    pub fn sample_uniform(&mut self) -> f64 {
        self.random()
    }

    #[inline]
    pub fn sample_between(&mut self, from: f64, to: f64) -> f64 {
        from + (to - from) * self.sample_uniform()
    }

    #[inline]
    pub fn sample_direction(&mut self) -> Vector {
        Angle::from_degrees(self.sample_between(-180.0, 180.0)).to_unit_vector()
    }

    #[inline]
    pub fn sample_normal(&mut self) -> f64 {
        self.sample(rand_distr::StandardNormal)
    }
}

impl TryRng for RandomStream {
    type Error = Infallible;

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        *self = self.skip_draws(1);
        Ok(mix_bits(self.0))
    }

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.next_u32() as u8);
        Ok(())
    }
}
