//! The `say` and `attentionto` commands. A player hears only one teammate in each cycle.

use super::output::{BehaviorOutput, PassAnnouncement};
use super::phase;
use crate::protocol::{Command, Team};
use crate::rules::{PlayMode, UniformNumber};
use crate::tactics::{MAX_OBSERVATION_AGE, Message, PlayerObservation};
use crate::world::WorldModel;

/// Metres from the ball within which a player reports players to the ball holder.
const PLAYER_REPORT_RANGE: f64 = 30.0;
/// Cycles between two such reports of one player. The speakers alternate by uniform number.
const PLAYER_REPORT_PERIOD: u32 = 2;

/// The teammate who reports the ball: the first to reach it.
fn get_ball_reporter(world: &WorldModel) -> UniformNumber {
    world.intercept_table.get_our_earliest().uniform_number
}

/// All players attend to the ball's reporter, and the reporter to nobody in particular.
pub(crate) fn select_attention_command(world: &WorldModel) -> Option<Command> {
    let target =
        Some(get_ball_reporter(world)).filter(|reporter| *reporter != world.uniform_number);
    let current = world.me.body_sense.attention.map(|player| player.uniform_number);
    (target != current && world.referee.mode != PlayMode::BeforeKickOff)
        .then_some(Command::AttentionTo(target.map(|reporter| (Team::Ours, reporter))))
}

/// The message that accompanies `output`, if any.
pub(crate) fn select_message(world: &WorldModel, output: &BehaviorOutput) -> Option<Message> {
    let mode = world.referee.mode;
    if phase::is_before_kick_off(world)
        || mode == PlayMode::TimeOver
        || mode.get_penalty_taker().is_some()
    {
        return None;
    }
    if let Some(PassAnnouncement { receiver, target, is_kicked, next_receiver }) = output.pass {
        let ball = world.predict_ball(&output.command);
        return Some(if is_kicked {
            Message::Pass { receiver, ball, target, next_receiver }
        } else {
            Message::PassComing { receiver, ball, target, next_receiver }
        });
    }
    if get_ball_reporter(world) == world.uniform_number {
        let has_observed_ball = world.ball.visual_age == 0 && world.ball.velocity_age == 0;
        return (has_observed_ball || world.can_kick()).then(|| Message::Ball {
            ball: world.predict_ball(&output.command),
            player: describe_player(world, Team::Ours, world.uniform_number),
        });
    }
    let is_due = (world.cycle + u32::from(world.uniform_number.to_number()))
        .is_multiple_of(PLAYER_REPORT_PERIOD);
    (is_due && world.get_ball_distance() < PLAYER_REPORT_RANGE)
        .then(|| Message::Players(describe_neighbourhood(world)))
}

fn describe_player(
    world: &WorldModel,
    team: Team,
    uniform_number: UniformNumber,
) -> PlayerObservation {
    let tracks = if team == Team::Ours { &world.our_team } else { &world.their_team };
    let track = &tracks[uniform_number];
    let position = track.get_position() + track.motion.velocity;
    PlayerObservation { team, uniform_number, position, age: track.age }
}

/// The speaker and its two nearest recently observed opponents, who threaten a pass to it.
fn describe_neighbourhood(world: &WorldModel) -> [PlayerObservation; 3] {
    let speaker = describe_player(world, Team::Ours, world.uniform_number);
    let (mut nearest, mut second) = ((f64::INFINITY, speaker), (f64::INFINITY, speaker));
    for (uniform_number, track) in world
        .their_team
        .iter_known()
        .filter(|(_, track)| track.identified && track.age <= MAX_OBSERVATION_AGE)
    {
        let distance_squared = track.get_position().distance_squared(speaker.position);
        let entry = (distance_squared, describe_player(world, Team::Theirs, uniform_number));
        if distance_squared < nearest.0 {
            (nearest, second) = (entry, nearest);
        } else if distance_squared < second.0 {
            second = entry;
        }
    }
    [speaker, nearest.1, second.1]
}
