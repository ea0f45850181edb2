//! The server's parameters, under the names and with the defaults of rcssserver 19.

/// A parameter's value as the protocol carries it: a number, with 0 and 1 for a switch.
pub(super) trait Numeric {
    fn from_number(number: f64) -> Self;
}

impl Numeric for f64 {
    fn from_number(number: f64) -> Self {
        number
    }
}

impl Numeric for i32 {
    fn from_number(number: f64) -> Self {
        number as Self
    }
}

impl Numeric for bool {
    fn from_number(number: f64) -> Self {
        number != 0.0
    }
}

/// Declares a struct whose fields can also be reached by their names on the wire.
macro_rules! parameters {
    ($(#[$note:meta])* $name:ident { $($field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$note])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// Sets the parameter called `name`, and tells whether there is one.
            pub fn set(&mut self, name: &str, value: f64) -> bool {
                match name {
                    $(stringify!($field) => {
                        self.$field = $crate::rules::parameters::Numeric::from_number(value);
                    })*
                    _ => return false,
                }
                true
            }

            /// Every parameter's name and value.
            pub fn entries(&self) -> Vec<(&'static str, f64)> {
                vec![$((stringify!($field), f64::from(self.$field)),)*]
            }
        }
    };
}
pub(super) use parameters;

parameters! {
    /// The `server_param` values that decide play. `half_time` and `extra_half_time` are seconds.
    ServerParams {
        audio_cut_dist: f64 = 50.0,
        back_dash_rate: f64 = 0.7,
        back_passes: bool = true,
        ball_accel_max: f64 = 2.7,
        ball_decay: f64 = 0.94,
        ball_rand: f64 = 0.05,
        ball_size: f64 = 0.085,
        ball_speed_max: f64 = 3.0,
        ball_stuck_area: f64 = 3.0,
        catch_ban_cycle: i32 = 5,
        catch_probability: f64 = 1.0,
        catchable_area_l: f64 = 1.2,
        catchable_area_w: f64 = 1.0,
        ckick_margin: f64 = 1.0,
        dash_angle_step: f64 = 1.0,
        dash_power_rate: f64 = 0.006,
        dist_noise_rate: f64 = 0.0125,
        drop_ball_time: i32 = 100,
        effort_dec: f64 = 0.005,
        effort_dec_thr: f64 = 0.3,
        effort_inc: f64 = 0.01,
        effort_inc_thr: f64 = 0.6,
        effort_init: f64 = 1.0,
        effort_min: f64 = 0.6,
        extra_half_time: i32 = 100,
        extra_stamina: f64 = 50.0,
        focus_dist_noise_rate: f64 = 0.0125,
        forbid_kick_off_offside: bool = true,
        foul_cycles: i32 = 5,
        foul_detect_probability: f64 = 0.5,
        foul_exponent: f64 = 10.0,
        free_kick_faults: bool = true,
        freeform_send_period: i32 = 20,
        freeform_wait_period: i32 = 600,
        goal_width: f64 = 14.02,
        goalie_max_moves: i32 = 2,
        golden_goal: bool = false,
        half_time: i32 = 300,
        inertia_moment: f64 = 5.0,
        kick_power_rate: f64 = 0.027,
        kick_rand: f64 = 0.1,
        kickable_margin: f64 = 0.7,
        land_dist_noise_rate: f64 = 0.00125,
        land_focus_dist_noise_rate: f64 = 0.00125,
        max_back_tackle_power: f64 = 0.0,
        max_catch_angle: f64 = 90.0,
        max_dash_angle: f64 = 180.0,
        max_dash_power: f64 = 100.0,
        max_tackle_power: f64 = 100.0,
        maxmoment: f64 = 180.0,
        maxneckang: f64 = 90.0,
        maxneckmoment: f64 = 180.0,
        maxpower: f64 = 100.0,
        min_catch_angle: f64 = -90.0,
        min_dash_angle: f64 = -180.0,
        min_dash_power: f64 = 0.0,
        minmoment: f64 = -180.0,
        minneckang: f64 = -90.0,
        minneckmoment: f64 = -180.0,
        minpower: f64 = -100.0,
        nr_extra_halfs: i32 = 2,
        nr_normal_halfs: i32 = 2,
        offside_active_area_size: f64 = 2.5,
        offside_kick_margin: f64 = 9.15,
        pen_before_setup_wait: i32 = 10,
        pen_dist_x: f64 = 42.5,
        pen_max_extra_kicks: i32 = 5,
        pen_max_goalie_dist_x: f64 = 14.0,
        pen_nr_kicks: i32 = 5,
        pen_ready_wait: i32 = 10,
        pen_setup_wait: i32 = 70,
        pen_taken_wait: i32 = 150,
        penalty_shoot_outs: bool = true,
        player_accel_max: f64 = 1.0,
        player_decay: f64 = 0.4,
        player_rand: f64 = 0.1,
        player_size: f64 = 0.3,
        player_speed_max: f64 = 1.05,
        player_speed_max_min: f64 = 0.75,
        point_to_ban: i32 = 5,
        point_to_duration: i32 = 20,
        quantize_step: f64 = 0.1,
        quantize_step_l: f64 = 0.01,
        recover_dec: f64 = 0.002,
        recover_dec_thr: f64 = 0.3,
        recover_init: f64 = 1.0,
        recover_min: f64 = 0.5,
        say_coach_cnt_max: i32 = 128,
        say_coach_msg_size: i32 = 128,
        say_msg_size: i32 = 10,
        side_dash_rate: f64 = 0.4,
        simulator_step: i32 = 100,
        slow_down_factor: i32 = 1,
        stamina_capacity: f64 = 130600.0,
        stamina_inc_max: f64 = 45.0,
        stamina_max: f64 = 8000.0,
        synch_mode: bool = true,
        synch_see_offset: i32 = 0,
        tackle_back_dist: f64 = 0.0,
        tackle_cycles: i32 = 10,
        tackle_dist: f64 = 2.0,
        tackle_exponent: f64 = 6.0,
        tackle_power_rate: f64 = 0.027,
        tackle_rand_factor: f64 = 2.0,
        tackle_width: f64 = 1.25,
        use_offside: bool = true,
        visible_angle: f64 = 90.0,
        visible_distance: f64 = 3.0,
    }
}

parameters! {
    /// The `player_param` values: how player types are drawn, and how often they may be used.
    PlayerParams {
        allow_mult_default_type: bool = false,
        catchable_area_l_stretch_max: f64 = 1.3,
        catchable_area_l_stretch_min: f64 = 1.0,
        dash_power_rate_delta_max: f64 = 0.0,
        dash_power_rate_delta_min: f64 = 0.0,
        effort_max_delta_factor: f64 = -0.004,
        effort_min_delta_factor: f64 = -0.004,
        extra_stamina_delta_max: f64 = 50.0,
        extra_stamina_delta_min: f64 = 0.0,
        foul_detect_probability_delta_factor: f64 = 0.0,
        inertia_moment_delta_factor: f64 = 25.0,
        kick_power_rate_delta_max: f64 = 0.0,
        kick_power_rate_delta_min: f64 = 0.0,
        kick_rand_delta_factor: f64 = 1.0,
        kickable_margin_delta_max: f64 = 0.1,
        kickable_margin_delta_min: f64 = -0.1,
        new_dash_power_rate_delta_max: f64 = 0.0008,
        new_dash_power_rate_delta_min: f64 = -0.0012,
        new_stamina_inc_max_delta_factor: f64 = -6000.0,
        player_decay_delta_max: f64 = 0.1,
        player_decay_delta_min: f64 = -0.1,
        player_size_delta_factor: f64 = -100.0,
        player_speed_max_delta_max: f64 = 0.0,
        player_speed_max_delta_min: f64 = 0.0,
        player_types: i32 = 18,
        pt_max: i32 = 1,
        random_seed: i32 = -1,
        stamina_inc_max_delta_factor: f64 = 0.0,
        subs_max: i32 = 3,
    }
}

impl ServerParams {
    /// The cycles in a span that the parameters give in seconds, such as `half_time`.
    pub fn cycles_in(&self, seconds: i32) -> i32 {
        seconds.saturating_mul(1000) / self.simulator_step.max(1)
    }
}
