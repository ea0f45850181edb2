//! Custom agent types in an embedded match.

use kickchain::arena::embedded::{Match, ReplaceError};
use kickchain::arena::series::{Stop, play_match};
use kickchain::protocol::{Command, Participant, Percept};
use kickchain::rules::Side;

use crate::common::create_short_match;

/// Sends one command in every cycle, and counts cycles.
#[derive(Clone, Default)]
struct ScriptedAgent {
    command: Option<Command>,
    has_joined: bool,
    cycle_count: u32,
}

impl Participant for ScriptedAgent {
    fn handle_percept(&mut self, percept: &Percept) {
        self.has_joined |= matches!(percept, Percept::Joined { .. });
    }

    fn expects_visual_observation(&self) -> bool {
        false
    }

    fn select_commands(&mut self) -> Vec<Command> {
        self.cycle_count += 1;
        self.command.iter().cloned().collect()
    }
}

fn run_cycles(game: &mut Match, cycle_count: u32) {
    (0..cycle_count).for_each(|_| game.step_cycle());
}

#[test]
fn custom_player_and_coach_play_and_are_cloned_with_the_match() {
    let mut game = create_short_match();
    let (id, _) = game.iter_players().nth(5).unwrap();
    let command = Some(Command::Turn { moment: 10.0 });
    game.replace_player(id, ScriptedAgent { command, ..ScriptedAgent::default() }).unwrap();
    game.set_coach(Side::Right, ScriptedAgent::default()).unwrap();
    assert_eq!(game.players_mut().count(), 21);
    run_cycles(&mut game, 20);

    let mut clone = game.clone();
    run_cycles(&mut clone, 10);
    for (game, expected_count) in [(&game, 20), (&clone, 30)] {
        let (_, player) = game.iter_participants::<ScriptedAgent>().next().unwrap();
        let coach = game.get_coach::<ScriptedAgent>(Side::Right).unwrap();
        assert!(player.has_joined && coach.has_joined);
        assert_eq!([player.cycle_count, coach.cycle_count], [expected_count; 2]);
        assert_eq!(game.stadium.frame().players[id.index()].counts.turn, expected_count);
    }
    assert_eq!(
        game.replace_player(id, ScriptedAgent::default()),
        Err(ReplaceError::AlreadyStarted)
    );
    let [original, cloned] = [game, clone].map(|mut game| {
        game.play_out(|_| Ok::<_, ()>(())).unwrap();
        game.stadium.frame()
    });
    assert_eq!(original, cloned);
}

#[test]
fn kickchain_team_plays_against_a_custom_team() {
    let rules = create_short_match().stadium.rules().server.clone();
    let mut game = Match::create_empty(rules, 1);
    game.add_team(Side::Left, crate::common::load_default_team());
    while game.add_participant(Side::Right, ScriptedAgent::default()).is_some() {}
    assert_eq!(game.iter_participants::<ScriptedAgent>().count(), 11);
    let [left, right] = play_match(game, None, &Stop::default()).unwrap();
    assert!(left.possession > 0 && right.possession == 0, "{left:?} {right:?}");
}
