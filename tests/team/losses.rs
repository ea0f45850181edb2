//! A player that loses some of its percepts.

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::protocol::{AudioMessage, Participant, Percept, RefereeCall};
use kickchain::rules::{PlayMode, PlayerId, Side};
use kickchain::team::Player;

use crate::common::load_default_team;

/// Runs a clone of one player without the percepts for which `is_lost` holds. Returns the fraction
/// of `play_on` cycles in which `is_correct` holds for the clone and the original.
fn measure_accuracy(
    is_lost: impl Fn(&Percept) -> bool,
    is_correct: impl Fn(&Player, &Player) -> bool,
) -> f64 {
    let mut game = Match::new([load_default_team(), load_default_team()], normal_time(), 5);
    let observed_id =
        PlayerId::all().find(|id| id.side == Side::Left && id.uniform_number.to_number() == 6);
    let clone_player = |game: &Match| {
        game.iter_players()
            .find(|(id, _)| Some(*id) == observed_id)
            .map(|(_, player)| player.clone())
    };
    let mut lossy_player = clone_player(&game).unwrap();
    let mut results = Vec::new();
    for _ in 0..1500 {
        let mode = game.stadium.mode();
        game.step_observed(|id, percepts, _| {
            if Some(id) == observed_id {
                let received = percepts.iter().filter(|percept| !is_lost(percept));
                received.for_each(|percept| lossy_player.handle_percept(percept));
                lossy_player.select_commands();
            }
        });
        if mode == PlayMode::PlayOn {
            results.push(is_correct(&lossy_player, &clone_player(&game).unwrap()));
        }
    }
    results.iter().filter(|is_correct| **is_correct).count() as f64 / results.len() as f64
}

#[test]
fn player_infers_play_on_without_referee_message() {
    let play_on = AudioMessage::Referee(RefereeCall::Mode(PlayMode::PlayOn));
    let accuracy = measure_accuracy(
        |percept| matches!(percept, Percept::Hear { message, .. } if *message == play_on),
        |lossy_player, _| lossy_player.get_world().referee.mode == PlayMode::PlayOn,
    );
    assert!(accuracy > 0.95, "{accuracy}");
}

#[test]
fn player_keeps_time_despite_lost_sense_body() {
    let accuracy = measure_accuracy(
        |percept| matches!(percept, Percept::Body(body) if body.time % 7 == 3),
        |lossy_player, original| {
            lossy_player.get_world().me.body_sense.time == original.get_world().me.body_sense.time
        },
    );
    assert!(accuracy > 0.97, "{accuracy}");
}
