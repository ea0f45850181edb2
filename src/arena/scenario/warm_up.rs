//! Puts a match into a start state, with world models as they would be in play.
//!
//! The ball and the players move along their velocities, extrapolated backwards, and arrive at the
//! start state. Meanwhile the players look, listen and speak, and their body commands are discarded.

use super::start::SampledStart;
use crate::arena::embedded::Match;
use crate::protocol::{Command, Participant, Percept};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Side, Stamina, UniformNumber, pitch};
use crate::sim::Stadium;
use crate::tactics::OpponentTypes;

/// Cycles in `before_kick_off` that the coaches need to assign the player types.
const TYPE_ASSIGNMENT_CYCLES: u32 = 2;
/// Cycles in `play_on` before the start state.
const APPROACH_CYCLES: u32 = 7;
/// Metres from the ball within which a player is muted, since it may announce a discarded kick.
const MUTE_RADIUS: f64 = 2.0;

/// Warms up `game`, which has two full teams and has not been stepped, and leaves it in `start`.
pub(super) fn warm_up_match(game: &mut Match, start: &SampledStart) {
    for id in PlayerId::all().filter(|&id| start.players.iter().all(|player| player.id != id)) {
        game.stadium.leave(id);
    }
    game.stadium.set_referee(false);
    for _ in 0..TYPE_ASSIGNMENT_CYCLES {
        step_without_body_commands(game, start, APPROACH_CYCLES);
    }
    announce_opponent_types(&mut game.stadium);
    step_without_body_commands(game, start, APPROACH_CYCLES);
    place_objects(&mut game.stadium, start, APPROACH_CYCLES);
    observe_all_directions(game);
    game.stadium.set_mode(PlayMode::PlayOn);
    for remaining_cycles in (1..=APPROACH_CYCLES).rev() {
        step_without_body_commands(game, start, remaining_cycles);
    }
    game.players_mut().for_each(|(_, player)| player.reset_behaviors());
    place_objects(&mut game.stadium, start, 0);
    let frame = game.stadium.frame();
    for player in &start.players {
        if let Some(level) = player.stamina {
            let stamina = Stamina { level, ..frame.players[player.id.index()].stamina };
            game.stadium.set_stamina(player.id, stamina);
        }
    }
    game.stadium.set_referee(true);
    if start.is_caught
        && let Some(side) = start.mode.get_set_play_taker()
    {
        game.stadium.give_ball_to_goalie(PlayerId { side, uniform_number: UniformNumber::FIRST });
    } else if start.mode != PlayMode::PlayOn {
        game.stadium.set_mode(start.mode);
    }
}

/// Gives each Kickchain player one observation of the full circle. It stands for the scans of
/// earlier play, which a player with a fixed body cannot repeat in a few cycles.
fn observe_all_directions(game: &mut Match) {
    const FULL_CIRCLE_DEGREES: f64 = 360.0;
    let stadium = game.stadium.clone();
    for (id, player) in game.players_mut().filter(|(id, _)| stadium.is_present(*id)) {
        let observation = stadium.observe_with_view_angle(id, FULL_CIRCLE_DEGREES);
        player.handle_percept(&Percept::Visual(observation));
    }
}

/// Sends each team the message that its coach sends at the first stoppage of a match.
fn announce_opponent_types(stadium: &mut Stadium) {
    let frame = stadium.frame();
    for side in Side::BOTH {
        let mut types = OpponentTypes::default();
        for (id, player) in frame.iter_active_players().filter(|(id, _)| id.side != side) {
            types.0[id.uniform_number.index()] = Some(player.type_id);
        }
        stadium.coach_command(side, &Command::Freeform(types.to_text()));
    }
}

/// Plays the cycle that is `remaining_cycles` before the start state.
fn step_without_body_commands(game: &mut Match, start: &SampledStart, remaining_cycles: u32) {
    place_objects(&mut game.stadium, start, remaining_cycles);
    let frame = game.stadium.frame();
    game.step_filtered(|id, _, commands| {
        let ball_distance = frame.players[id.index()].motion.position.distance(frame.ball.position);
        commands.retain(|command| match command {
            Command::Dash(_)
            | Command::DashLegs { .. }
            | Command::Turn { .. }
            | Command::Kick { .. }
            | Command::Tackle { .. }
            | Command::Catch { .. }
            | Command::Move(_) => false,
            Command::Say(_) => ball_distance > MUTE_RADIUS,
            _ => true,
        });
    });
}

/// Sets the ball and the players to their state `remaining_cycles` before the start state.
fn place_objects(stadium: &mut Stadium, start: &SampledStart, remaining_cycles: u32) {
    let (mut frame, rules) = (stadium.frame(), stadium.rules());
    frame.ball = start.ball;
    for _ in 0..remaining_cycles {
        let velocity = frame.ball.velocity / rules.server.ball_decay;
        let position = frame.ball.position - velocity;
        // The ball was at rest until the earliest cycle in which it can have been kicked.
        let is_possible =
            velocity.length() <= rules.server.ball_speed_max && pitch::contains(position, 0.0);
        frame.ball = if is_possible {
            Motion { position, velocity }
        } else {
            Motion::at_rest(frame.ball.position)
        };
    }
    for player in &start.players {
        let current = &mut frame.players[player.id.index()];
        let step = player.motion.velocity / rules.get_player_type(current.type_id).player_decay;
        let position = player.motion.position - step * f64::from(remaining_cycles);
        current.motion.position = pitch::clamp_point(position, -pitch::MARGIN);
        (current.motion.velocity, current.body) = (player.motion.velocity, player.body);
    }
    stadium.restore_poses(&frame);
}
