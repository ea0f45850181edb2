//! Joining, player types, substitutions and the coach's messages.

use kickchain::protocol::{AudioMessage, Command, Percept};
use kickchain::rules::PlayMode::*;
use kickchain::rules::Side::Left;
use kickchain::sim::draw_rules;

use crate::scenario::*;

fn create_coached_scenario() -> Scenario {
    let mut scenario = Scenario::with_full_teams(create_noiseless_params(), Default::default(), 1);
    assert!(scenario.join_coach(Left) && !scenario.join_coach(Left));
    scenario
}

/// The text of the reply to a command of the left coach.
fn send_coach_command(scenario: &mut Scenario, command: Command) -> String {
    scenario.coach_command(Left, &command);
    let mut mail = Vec::new();
    scenario.coach_mail(Left, &mut mail);
    match mail.pop() {
        Some(Percept::Ok(text) | Percept::Warning(text) | Percept::Error(text)) => text,
        other => panic!("{other:?} is no reply"),
    }
}

fn request_substitution(scenario: &mut Scenario, number: u8, type_id: usize) -> String {
    send_coach_command(
        scenario,
        Command::ChangePlayerType { uniform_number: get_left_id(number).uniform_number, type_id },
    )
}

#[test]
fn sampled_types_differ_and_reach_the_minimum_speed() {
    let rules = draw_rules(Default::default(), Default::default(), 5);
    assert_eq!((rules.types.len(), &rules.types[0]), (18, &Default::default()));
    assert!(
        rules.types.iter().all(|player_type| player_type.compute_max_speed(&rules.server) >= 0.75)
    );
    assert!(rules.types.windows(2).all(|pair| pair[0].player_decay != pair[1].player_decay));
    assert_ne!(rules, draw_rules(Default::default(), Default::default(), 6));
}

#[test]
fn full_team_rejects_join_and_accepts_rejoin() {
    let mut scenario = create_coached_scenario();
    assert_eq!(scenario.join(Left, false), None);
    scenario.command(get_left_id(4), &Command::Bye);
    assert_eq!(scenario.frame().iter_active_players().count(), 21);
    assert_eq!(scenario.rejoin(get_left_id(4)), Ok(()));
    let percepts = scenario.take_percepts(get_left_id(4));
    let uniform_number = Some(get_left_id(4).uniform_number);
    assert_eq!(percepts[0], Percept::Joined { side: Left, uniform_number, mode: BeforeKickOff });
    assert_eq!(percepts.iter().filter(|it| matches!(it, Percept::PlayerType(_))).count(), 18);
}

#[test]
fn unassigned_players_get_the_lowest_free_types() {
    let mut scenario = create_coached_scenario();
    assert_eq!(request_substitution(&mut scenario, 11, 1), "change_player_type 11 1");
    assert_eq!(request_substitution(&mut scenario, 10, 1), "max_of_that_type_on_field");
    scenario.kick_off();
    assert_eq!(
        [1, 2, 10, 11].map(|number| scenario.get_player_frame(get_left_id(number)).type_id),
        [0, 2, 10, 1]
    );
    let uniform_number = get_left_id(11).uniform_number;
    assert!(
        scenario
            .take_percepts(get_left_id(2))
            .contains(&Percept::TypeChange { uniform_number, type_id: Some(1) })
    );
    assert!(
        scenario
            .take_percepts(get_right_id(2))
            .contains(&Percept::TypeChange { uniform_number, type_id: None })
    );
}

#[test]
fn three_substitutions_are_allowed_outside_play_on() {
    let mut scenario = create_coached_scenario();
    scenario.kick_off();
    scenario.command_and_step(get_left_id(2), DASH);
    assert_eq!(request_substitution(&mut scenario, 2, 5), "no_left_of_that_type");
    assert_eq!(request_substitution(&mut scenario, 2, 18), "out_of_range_player_type");
    for type_id in 11..14 {
        assert_eq!(
            request_substitution(&mut scenario, 2, type_id),
            format!("change_player_type 2 {type_id}")
        );
    }
    assert_eq!(scenario.get_player_frame(get_left_id(2)).stamina.level, 8000.0);
    assert_eq!(request_substitution(&mut scenario, 2, 14), "no_subs_left");
    scenario.set_mode(PlayOn);
    assert_eq!(request_substitution(&mut scenario, 2, 14), "cannot_sub_while_playon");
}

#[test]
fn freeform_in_play_on_needs_its_window_and_is_delayed_50_cycles() {
    let mut scenario = create_coached_scenario();
    scenario.command(get_left_id(2), &Command::CoachLanguage { min_version: 7, max_version: 8 });
    scenario.set_referee(false);
    scenario.set_mode(PlayOn);
    let message = Command::Freeform("press".into());
    scenario.step_cycles(600);
    assert_eq!(
        send_coach_command(&mut scenario, message.clone()),
        "cannot_say_freeform_while_playon"
    );
    scenario.step();
    assert_eq!(send_coach_command(&mut scenario, message), "say");
    scenario.step_cycles(60);
    let heard = Percept::Hear {
        time: 651,
        message: AudioMessage::Coach { side: Left, text: "press".into() },
    };
    assert!(scenario.take_percepts(get_left_id(2)).contains(&heard));
    assert!(!scenario.take_percepts(get_left_id(3)).contains(&heard));
}
