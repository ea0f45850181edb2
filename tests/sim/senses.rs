//! The visual and aural sensors.

use kickchain::protocol::{AudioMessage, Command, Percept, Speech, Team, VisualObservation, Wire};
use kickchain::rules::{PlayerId, Side, ViewWidth};

use crate::scenario::*;

fn find_visual_observation(scenario: &mut Scenario, id: PlayerId) -> Option<VisualObservation> {
    scenario.take_percepts(id).into_iter().find_map(|percept| match percept {
        Percept::Visual(observation) => Some(observation),
        _ => None,
    })
}

#[test]
fn wider_view_has_a_longer_period_and_a_larger_cone() {
    for (width, sights, sees_ball) in
        [(ViewWidth::Narrow, 12, false), (ViewWidth::Normal, 6, true), (ViewWidth::Wide, 4, true)]
    {
        let mut scenario = Scenario::new();
        scenario.set_player_pose(get_left_id(2), -10.0, -10.0, 0.0);
        scenario.command(get_left_id(2), &Command::ChangeView(width));
        let look = |_| {
            scenario.step();
            find_visual_observation(&mut scenario, get_left_id(2))
        };
        let seen: Vec<_> = (0..12).filter_map(look).collect();
        assert_eq!((seen.len(), seen[0].ball.is_some()), (sights, sees_ball));
    }
}

#[test]
fn focus_on_the_ball_halves_the_gaussian_error() {
    for (focus, expected) in [(0.0, 0.5), (20.0, 0.25)] {
        let mut scenario = Scenario::new();
        scenario.set_referee(false);
        scenario.set_player_pose(get_left_id(2), -20.0, 0.0, 0.0);
        scenario.command(get_left_id(2), &Command::GaussianSee);
        scenario.command(get_left_id(2), &Command::ChangeView(ViewWidth::Narrow));
        scenario.command(get_left_id(2), &Command::ChangeFocus { distance: focus, direction: 0.0 });
        let squared_error = |_| {
            scenario.step();
            (find_visual_observation(&mut scenario, get_left_id(2))
                .unwrap()
                .ball
                .unwrap()
                .measurement
                .distance
                - 20.0)
                .powi(2)
        };
        let deviation = ((0..2000).map(squared_error).sum::<f64>() / 2000.0).sqrt();
        assert!((deviation / expected - 1.0).abs() < 0.05, "{deviation}");
    }
}

#[test]
fn one_teammate_in_range_is_heard_and_attention_selects_it() {
    let mut scenario = Scenario::new();
    scenario.set_player_pose(get_left_id(5), 45.0, -20.0, 0.0);
    scenario.command(get_left_id(2), &Command::Ear { on: false, team: Some(Team::Theirs) });
    let mut speakers_heard = |attention: Option<u8>| {
        scenario.command(
            get_left_id(2),
            &Command::AttentionTo(attention.map(|it| (Team::Ours, get_left_id(it).uniform_number))),
        );
        let mut numbers = Vec::new();
        for _ in 0..20 {
            for speaker in [get_left_id(3), get_left_id(4), get_left_id(5), get_right_id(2)] {
                scenario.command(speaker, &Command::Say(Speech::from("here").unwrap()));
            }
            scenario.step();
            numbers.extend(scenario.take_percepts(get_left_id(2)).iter().filter_map(|percept| {
                match percept {
                    Percept::Hear {
                        message: AudioMessage::Teammate { uniform_number, .. },
                        ..
                    } => Some(uniform_number.to_number()),
                    Percept::Hear { message, .. } => panic!("{message:?} should not be heard"),
                    _ => None,
                }
            }));
        }
        assert_eq!(numbers.len(), 20);
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    };
    assert_eq!(speakers_heard(None), [3, 4]);
    assert_eq!(speakers_heard(Some(4)), [4]);
}

#[test]
fn percepts_equal_their_parsed_text_bit_for_bit() {
    let mut scenario = crate::whole_match::create_full_stadium(4);
    let wire = Wire::new(Side::Left, "Ants", "Bees");
    scenario.join_coach(Side::Left);
    scenario.coach_command(Side::Left, &Command::Eye(true));
    scenario.command(
        get_left_id(3),
        &Command::ChangeFocus { distance: 12.345_678, direction: 10.0 / 3.0 },
    );
    for _ in 0..150 {
        let mut percepts = Vec::new();
        scenario.command(get_left_id(4), &Command::PointTo(Some((10.0, 20.0))));
        scenario.coach_percepts(Side::Left, &mut percepts);
        percepts.extend(
            [2, 3, 4].into_iter().flat_map(|number| scenario.take_percepts(get_left_id(number))),
        );
        for percept in percepts {
            let parsed = wire.read_percept(&wire.format_percept(&percept));
            // Unlike `==`, the debug text tells -0 from 0.
            assert_eq!(format!("{parsed:?}"), format!("{:?}", Some(percept)));
        }
        crate::whole_match::step_chasing_ball(&mut scenario);
    }
}
