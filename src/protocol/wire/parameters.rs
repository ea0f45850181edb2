//! `server_param`, `player_param` and `player_type` in each protocol version.

use super::codec::Wire;
use super::versions::ProtocolFeature;
use crate::protocol::print::MessageWriter;
use crate::rules::ServerParams;

/// The numeric parameters that each protocol version added to `server_param` and `player_param`.
/// All others are in version 7.
const ADDED_PARAMETERS: [(u32, &str); 11] = [
    (
        8,
        "port coach_port olcoach_port clang_del_win clang_rule_win verbose synch_mode synch_offset \
         synch_micro_sleep slowness_on_top_for_left_team slowness_on_top_for_right_team send_comms \
         text_logging game_logging game_log_version text_log_fixed game_log_fixed text_log_dated \
         game_log_dated log_times record_messages text_log_compression game_log_compression \
         profile point_to_ban point_to_duration tackle_dist tackle_back_dist tackle_width \
         tackle_exponent tackle_cycles tackle_power_rate freeform_wait_period \
         freeform_send_period free_kick_faults back_passes proper_goal_kicks stopped_ball_vel \
         max_goal_kicks random_seed new_dash_power_rate_delta_min new_dash_power_rate_delta_max \
         new_stamina_inc_max_delta_factor",
    ),
    (
        9,
        "recover_init auto_mode kick_off_wait connect_wait game_over_wait keepaway \
         keepaway_length keepaway_width keepaway_logging keepaway_log_fixed keepaway_log_dated \
         keepaway_start nr_normal_halfs nr_extra_halfs penalty_shoot_outs pen_before_setup_wait \
         pen_setup_wait pen_ready_wait pen_taken_wait pen_nr_kicks pen_max_extra_kicks pen_dist_x \
         pen_random_winner pen_max_goalie_dist_x pen_allow_mult_kicks pen_coach_moves_players",
    ),
    (11, "ball_stuck_area"),
    (
        12,
        "max_tackle_power max_back_tackle_power player_speed_max_min extra_stamina \
         synch_see_offset allow_mult_default_type",
    ),
    (
        13,
        "extra_half_time stamina_capacity max_dash_angle min_dash_angle dash_angle_step \
         side_dash_rate back_dash_rate max_dash_power min_dash_power",
    ),
    (
        14,
        "tackle_rand_factor foul_detect_probability foul_exponent foul_cycles golden_goal \
         kick_power_rate_delta_min kick_power_rate_delta_max foul_detect_probability_delta_factor \
         catchable_area_l_stretch_min catchable_area_l_stretch_max",
    ),
    (15, "red_card_probability"),
    (
        16,
        "illegal_defense_duration illegal_defense_number illegal_defense_dist_x \
         illegal_defense_width",
    ),
    (17, "max_catch_angle min_catch_angle"),
    (19, "dist_noise_rate focus_dist_noise_rate land_dist_noise_rate land_focus_dist_noise_rate"),
    (u32::MAX, "max_monitors"),
];
/// The names that each protocol version added to `player_type`.
const PLAYER_TYPE_ADDITIONS: [(u32, &str); 3] = [
    (14, "kick_power_rate foul_detect_probability catchable_area_l_stretch"),
    (
        18,
        "unum_far_length unum_too_far_length team_far_length team_too_far_length \
         player_max_observation_length ball_vel_far_length ball_vel_too_far_length \
         ball_max_observation_length flag_chg_far_length flag_chg_too_far_length \
         flag_max_observation_length",
    ),
    (19, "dist_noise_rate focus_dist_noise_rate land_dist_noise_rate land_focus_dist_noise_rate"),
];

/// The order of the values in protocol 7's `server_param`. `-` is a retired parameter.
const SERVER_PARAMETER_ORDER: &str = "goal_width inertia_moment player_size player_decay \
    player_rand player_weight player_speed_max player_accel_max stamina_max stamina_inc_max \
    recover_init recover_dec_thr recover_min recover_dec effort_init effort_dec_thr effort_min \
    effort_dec effort_inc_thr effort_inc kick_rand team_actuator_noise prand_factor_l \
    prand_factor_r kick_rand_factor_l kick_rand_factor_r ball_size ball_decay ball_rand \
    ball_weight ball_speed_max ball_accel_max dash_power_rate kick_power_rate kickable_margin \
    control_radius control_radius_width maxpower minpower maxmoment minmoment maxneckmoment \
    minneckmoment maxneckang minneckang visible_angle visible_distance wind_dir wind_force \
    wind_ang wind_rand kickable_area catchable_area_l catchable_area_w catch_probability \
    goalie_max_moves ckick_margin offside_active_area_size wind_none wind_random \
    say_coach_cnt_max say_coach_msg_size clang_win_size clang_define_win clang_meta_win \
    clang_advice_win clang_info_win clang_mess_delay clang_mess_per_cycle half_time_cycles \
    simulator_step send_step recv_step sense_body_step lcm_step say_msg_size hear_max hear_inc \
    hear_decay catch_ban_cycle slow_down_factor use_offside forbid_kick_off_offside \
    offside_kick_margin audio_cut_dist quantize_step quantize_step_l - - - - - - - coach \
    coach_w_referee old_coach_hear send_vi_step start_goal_l start_goal_r fullstate_l \
    fullstate_r drop_ball_time";
/// The order of the values in protocol 7's `player_param`.
const PLAYER_PARAMETER_ORDER: &str = "player_types subs_max pt_max player_speed_max_delta_min \
    player_speed_max_delta_max stamina_inc_max_delta_factor player_decay_delta_min \
    player_decay_delta_max inertia_moment_delta_factor dash_power_rate_delta_min \
    dash_power_rate_delta_max player_size_delta_factor kickable_margin_delta_min \
    kickable_margin_delta_max kick_rand_delta_factor extra_stamina_delta_min \
    extra_stamina_delta_max effort_max_delta_factor effort_min_delta_factor";
/// The order of the values in protocol 7's `player_type`.
const PLAYER_TYPE_ORDER: &str = "id player_speed_max stamina_inc_max player_decay inertia_moment \
    dash_power_rate player_size kickable_margin kick_rand extra_stamina effort_max effort_min";

/// What protocol 7 sends for a parameter that has no value.
const MISSING_VALUE: f64 = -1.0;
/// The least common multiple of the default periods of rcssserver's timers, in milliseconds.
const TIMER_PERIOD_MILLISECONDS: u64 = 300;

/// A parameter's name and value.
type Entry<'a> = (&'a str, f64);

fn remove_later_additions<'a>(
    mut entries: Vec<Entry<'a>>,
    additions: &[(u32, &str)],
    protocol_version: u32,
) -> Vec<Entry<'a>> {
    for (_, names) in additions.iter().filter(|&&(version, _)| version > protocol_version) {
        entries.retain(|&(name, _)| names.split_ascii_whitespace().all(|added| added != name));
    }
    entries
}

impl Wire {
    /// Appends a `server_param` message, without its closing parenthesis.
    pub(crate) fn write_server_parameters<'a>(
        &self,
        mut entries: Vec<Entry>,
        out: &'a mut String,
    ) -> &'a mut String {
        if !self.has_feature(ProtocolFeature::NamedParameters) {
            entries.extend(derive_server_parameters(&entries));
        }
        self.write_entries("server_param", entries, &ADDED_PARAMETERS, SERVER_PARAMETER_ORDER, out)
    }

    /// Appends a `player_param` message, without its closing parenthesis.
    pub(super) fn write_player_parameters<'a>(
        &self,
        entries: Vec<Entry>,
        out: &'a mut String,
    ) -> &'a mut String {
        self.write_entries("player_param", entries, &ADDED_PARAMETERS, PLAYER_PARAMETER_ORDER, out)
    }

    /// Appends a `player_type` message, without its closing parenthesis.
    pub(super) fn write_player_type<'a>(
        &self,
        entries: Vec<Entry>,
        out: &'a mut String,
    ) -> &'a mut String {
        self.write_entries("player_type", entries, &PLAYER_TYPE_ADDITIONS, PLAYER_TYPE_ORDER, out)
    }

    fn write_entries<'a>(
        &self,
        message_name: &str,
        entries: Vec<Entry>,
        additions: &[(u32, &str)],
        positional_order: &str,
        out: &'a mut String,
    ) -> &'a mut String {
        out.append_text("(").append_text(message_name);
        if self.has_feature(ProtocolFeature::NamedParameters) {
            let entries = remove_later_additions(entries, additions, self.protocol_version);
            return out.append_text(" ").append_parameters(&entries);
        }
        for name in positional_order.split_ascii_whitespace() {
            out.append_real(find_value(&entries, name).unwrap_or(MISSING_VALUE));
        }
        out
    }
}

fn find_value(entries: &[Entry], name: &str) -> Option<f64> {
    entries.iter().find(|&&(entry_name, _)| entry_name == name).map(|&(_, value)| value)
}

/// Computes the values that only protocol 7's `server_param` has.
fn derive_server_parameters(entries: &[Entry]) -> [Entry<'static>; 4] {
    let mut server = ServerParams::default();
    for &(name, value) in entries {
        server.set(name, value);
    }
    let control_radius = find_value(entries, "control_radius");
    let step = u64::from(server.simulator_step.max(1).unsigned_abs());
    let lcm_step = (1..=TIMER_PERIOD_MILLISECONDS)
        .map(|factor| factor * step)
        .find(|period| period.is_multiple_of(TIMER_PERIOD_MILLISECONDS));
    [
        ("control_radius_width", control_radius.map_or(MISSING_VALUE, |r| r - server.player_size)),
        ("kickable_area", server.player_size + server.ball_size + server.kickable_margin),
        ("half_time_cycles", server.convert_to_cycles(server.half_time).into()),
        ("lcm_step", lcm_step.map_or(MISSING_VALUE, |period| period as f64)),
    ]
}
