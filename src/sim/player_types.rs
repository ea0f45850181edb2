//! Samples the player types of a match.

use super::keyed_rng::{KeyedRng, RandomStream};
use super::noise::NoisePurpose;
use super::senses::round_to_wire_precision;
use crate::rules::{PlayerParams, PlayerType, Rules, ServerParams};

/// The number of rejected samples after which the default type is used.
const ATTEMPTS: usize = 1000;

/// The rules of a match, with player types sampled from `seed`, or from `player.random_seed` if
/// that is not negative. The types are rounded to the precision of the protocol.
pub fn draw_rules(server: ServerParams, player: PlayerParams, seed: u64) -> Rules {
    let rng = KeyedRng::new(u64::try_from(player.random_seed).unwrap_or(seed));
    let types = (0..player.player_types.clamp(1, Rules::TYPE_LIMIT as i32)).map(|id| {
        let mut stream = rng.get_stream(NoisePurpose::PlayerType, id as usize);
        let mut player_type =
            std::iter::repeat_with(|| sample_player_type(&server, &player, &mut stream))
                .take(if id == 0 { 0 } else { ATTEMPTS })
                .find(|player_type| is_playable(player_type, &server))
                .unwrap_or_else(|| build_default_type(&server));
        player_type.id = id;
        for (name, value) in player_type.entries() {
            player_type.set(name, round_to_wire_precision(value));
        }
        player_type
    });
    Rules { types: types.collect(), server, player }
}

fn build_default_type(server: &ServerParams) -> PlayerType {
    PlayerType {
        player_speed_max: server.player_speed_max,
        stamina_inc_max: server.stamina_inc_max,
        player_decay: server.player_decay,
        inertia_moment: server.inertia_moment,
        dash_power_rate: server.dash_power_rate,
        player_size: server.player_size,
        kickable_margin: server.kickable_margin,
        kick_rand: server.kick_rand,
        extra_stamina: server.extra_stamina,
        effort_max: server.effort_init,
        effort_min: server.effort_min,
        kick_power_rate: server.kick_power_rate,
        foul_detect_probability: server.foul_detect_probability,
        dist_noise_rate: server.dist_noise_rate,
        focus_dist_noise_rate: server.focus_dist_noise_rate,
        land_dist_noise_rate: server.land_dist_noise_rate,
        land_focus_dist_noise_rate: server.land_focus_dist_noise_rate,
        ..PlayerType::default()
    }
}

/// Each sampled offset improves one parameter and worsens another.
fn sample_player_type(
    server: &ServerParams,
    ranges: &PlayerParams,
    stream: &mut RandomStream,
) -> PlayerType {
    let mut player_type = build_default_type(server);
    let mut draw = |from, to| stream.sample_between(from, to);

    player_type.player_speed_max +=
        draw(ranges.player_speed_max_delta_min, ranges.player_speed_max_delta_max);
    player_type.player_size += ranges.player_size_delta_factor
        * draw(ranges.dash_power_rate_delta_min, ranges.dash_power_rate_delta_max);
    player_type.catchable_area_l_stretch =
        draw(ranges.catchable_area_l_stretch_min, ranges.catchable_area_l_stretch_max);

    let decay_delta = draw(ranges.player_decay_delta_min, ranges.player_decay_delta_max);
    player_type.player_decay += decay_delta;
    player_type.inertia_moment += decay_delta * ranges.inertia_moment_delta_factor;

    let dash_rate_delta =
        draw(ranges.new_dash_power_rate_delta_min, ranges.new_dash_power_rate_delta_max);
    player_type.dash_power_rate += dash_rate_delta;
    player_type.stamina_inc_max += dash_rate_delta * ranges.new_stamina_inc_max_delta_factor;

    let margin_delta = draw(ranges.kickable_margin_delta_min, ranges.kickable_margin_delta_max);
    player_type.kickable_margin += margin_delta;
    player_type.kick_rand += margin_delta * ranges.kick_rand_delta_factor;

    let stamina_delta = draw(ranges.extra_stamina_delta_min, ranges.extra_stamina_delta_max);
    player_type.extra_stamina += stamina_delta;
    player_type.effort_max += stamina_delta * ranges.effort_max_delta_factor;
    player_type.effort_min += stamina_delta * ranges.effort_min_delta_factor;

    let kick_rate_delta = draw(ranges.kick_power_rate_delta_min, ranges.kick_power_rate_delta_max);
    player_type.kick_power_rate += kick_rate_delta;
    player_type.foul_detect_probability +=
        kick_rate_delta * ranges.foul_detect_probability_delta_factor;
    player_type
}

fn is_playable(player_type: &PlayerType, server: &ServerParams) -> bool {
    let max_speed = server.maxpower * player_type.dash_power_rate * player_type.effort_max
        / (1.0 - player_type.player_decay);
    let positive = [
        player_type.stamina_inc_max,
        player_type.player_decay,
        player_type.dash_power_rate,
        player_type.player_size,
        player_type.kickable_margin,
        player_type.effort_max,
        player_type.effort_min,
    ];
    (server.player_speed_max_min..=player_type.player_speed_max).contains(&max_speed)
        && positive.iter().all(|&value| value > 0.0)
        && player_type.validate().is_ok()
}
