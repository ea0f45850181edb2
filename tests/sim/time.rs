//! Halves, extra time and the shoot-out.

use kickchain::rules::PlayMode::*;
use kickchain::rules::{PlayerId, ServerParams, Side, UniformNumber};

use crate::scenario::*;

/// Halves of 20 cycles, and of 10 in extra time.
fn create_short_match() -> Scenario {
    Scenario::with_params(
        ServerParams { half_time: 2, extra_half_time: 1, ..create_noiseless_params() },
        1,
    )
}

/// Plays on, with nobody kicking, until the match is over or a shoot-out starts.
fn play_until_end(scenario: &mut Scenario) {
    while scenario.mode() != TimeOver && scenario.mode().get_penalty_taker().is_none() {
        scenario.kick_off();
        scenario.wait_for_call();
    }
}

#[test]
fn stamina_is_reset_at_half_time_but_not_for_extra_time() {
    let mut scenario = create_short_match();
    for (end, is_rested) in [(20, true), (40, false)] {
        while scenario.time() < end {
            scenario.command_and_step(get_left_id(2), DASH);
        }
        scenario.kick_off();
        assert_eq!(scenario.get_player_frame(get_left_id(2)).stamina.level == 8000.0, is_rested);
        // The step that ends the half still draws one cycle's gain from the refill.
        assert!(scenario.get_player_frame(get_left_id(2)).stamina.capacity >= 130_600.0 - 45.0);
    }
}

#[test]
fn a_lead_ends_the_match_after_two_halves() {
    let mut scenario = create_short_match();
    scenario.set_ball([52.0, 0.0], [2.0, 0.0]);
    play_until_end(&mut scenario);
    assert_eq!((scenario.time(), scenario.score()), (40, [1, 0]));
    assert!(scenario.drain_calls().ends_with(&["time_up".into(), "time_over".into()]));
}

#[test]
fn a_level_match_goes_through_extra_time_to_a_shoot_out() {
    let mut scenario = create_short_match();
    play_until_end(&mut scenario);
    let calls = scenario.drain_calls().join(" ");
    let expected = "half_time before_kick_off kick_off_r time_extended before_kick_off kick_off_l \
                    time_extended before_kick_off kick_off_r penalty_onfield_";
    assert!(calls.starts_with(expected), "{calls}");
    assert_eq!((scenario.time(), scenario.ball().position.x.abs()), (60, 10.0));
}

/// Plays a shoot-out in which one side, if any, scores every time and the other never kicks.
fn play_shoot_out(scorer: Option<Side>) -> Scenario {
    let mut scenario = create_short_match();
    play_until_end(&mut scenario);
    let mut takers = UniformNumber::all().rev();
    while scenario.mode() != TimeOver {
        if let Some(side) = scorer.filter(|&side| scenario.mode() == PenaltyReady(side)) {
            let (taker, end) = (
                PlayerId { side, uniform_number: takers.next().unwrap() },
                scenario.ball().position.x.signum(),
            );
            scenario.set_ball([50.0 * end, 5.0], [0.0; 2]);
            scenario.place_behind_ball(taker, 90.0 - 90.0 * end);
            scenario.command(taker, &build_kick(100.0));
        }
        scenario.wait_for_call();
    }
    scenario
}

#[test]
fn a_shoot_out_ends_as_soon_as_it_is_decided() {
    for side in Side::BOTH {
        let mut scenario = play_shoot_out(Some(side));
        let frame = scenario.frame();
        assert_eq!(frame.penalties_scored[side.index()], 3);
        assert_eq!(frame.penalties_missed[side.get_opponent().index()], 3);
        assert!(scenario.drain_calls().contains(&format!("penalty_winner_{}", side.to_letter())));
    }
}

#[test]
fn a_shoot_out_is_drawn_after_21_attempts() {
    let mut scenario = play_shoot_out(None);
    assert_eq!(scenario.frame().penalties_missed.iter().sum::<u32>(), 21);
    assert!(scenario.drain_calls().contains(&"penalty_draw".into()));
}
