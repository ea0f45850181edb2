//! Heterogeneous player types.

use super::ServerParams;
use super::parameter_table::declare_parameters;
use super::ranges::*;

declare_parameters! {
    /// One `player_type` message. The default is type 0.
    PlayerType {
        id: i32 = 0 => (0..=999),
        player_speed_max: f64 = 1.05 => SPEED,
        stamina_inc_max: f64 = 45.0 => STAMINA,
        player_decay: f64 = 0.4 => DECAY,
        inertia_moment: f64 = 5.0 => FACTOR,
        dash_power_rate: f64 = 0.006 => POWER_RATE,
        player_size: f64 = 0.3 => SIZE,
        kickable_margin: f64 = 0.7 => SIZE,
        kick_rand: f64 = 0.1 => FACTOR,
        extra_stamina: f64 = 50.0 => STAMINA,
        effort_max: f64 = 1.0 => MAX_EFFORT,
        effort_min: f64 = 0.6 => FACTOR,
        kick_power_rate: f64 = 0.027 => POWER_RATE,
        foul_detect_probability: f64 = 0.5 => FRACTION,
        catchable_area_l_stretch: f64 = 1.0 => POSITIVE_FACTOR,
        unum_far_length: f64 = 20.0 => DISTANCE,
        unum_too_far_length: f64 = 40.0 => DISTANCE,
        team_far_length: f64 = 125.096 => DISTANCE,
        team_too_far_length: f64 = 125.096 => DISTANCE,
        player_max_observation_length: f64 = 125.096 => DISTANCE,
        ball_vel_far_length: f64 = 20.0 => DISTANCE,
        ball_vel_too_far_length: f64 = 40.0 => DISTANCE,
        ball_max_observation_length: f64 = 125.096 => DISTANCE,
        flag_chg_far_length: f64 = 20.0 => DISTANCE,
        flag_chg_too_far_length: f64 = 40.0 => DISTANCE,
        flag_max_observation_length: f64 = 125.096 => DISTANCE,
        dist_noise_rate: f64 = 0.0125 => FACTOR,
        focus_dist_noise_rate: f64 = 0.0125 => FACTOR,
        land_dist_noise_rate: f64 = 0.00125 => FACTOR,
        land_focus_dist_noise_rate: f64 = 0.00125 => FACTOR,
    }
    ordered {}
}

impl PlayerType {
    /// The maximum distance between centres at which the ball is kickable.
    pub fn compute_kickable_area(&self, server: &ServerParams) -> f64 {
        self.player_size + server.ball_size + self.kickable_margin
    }

    /// The acceleration of a forward dash at full power and effort.
    pub fn compute_max_acceleration(&self, server: &ServerParams) -> f64 {
        (server.max_dash_power * self.dash_power_rate * self.effort_max)
            .min(server.player_accel_max)
    }

    /// The terminal speed of repeated full-power dashes, in metres per cycle.
    pub fn compute_max_speed(&self, server: &ServerParams) -> f64 {
        (self.compute_max_acceleration(server) / (1.0 - self.player_decay))
            .min(self.player_speed_max)
    }
}
