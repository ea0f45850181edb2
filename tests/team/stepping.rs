//! Helpers that advance a match.

use kickchain::arena::embedded::Match;
use kickchain::geometry::Vector;
use kickchain::rules::PlayMode;
use kickchain::rules::motion::Motion;

/// Steps until `condition` holds. Returns false if it does not within `timeout` cycles.
pub fn step_until(game: &mut Match, timeout: u32, condition: impl Fn(&Match) -> bool) -> bool {
    (0..timeout).any(|_| {
        game.step_cycle();
        condition(game)
    })
}

pub fn step_cycles(game: &mut Match, cycle_count: u32) {
    (0..cycle_count).for_each(|_| game.step_cycle());
}

/// Steps until play is on, which must happen within 150 cycles.
pub fn step_until_play_on(game: &mut Match) {
    assert!(step_until(game, 150, |game| game.stadium.mode() == PlayMode::PlayOn));
}

/// Places the ball and starts the set play `mode`. Earlier rulings are discarded.
pub fn start_set_play(game: &mut Match, mode: PlayMode, ball: Vector) {
    game.stadium.place_ball(Motion::at_rest(ball));
    game.stadium.set_mode(mode);
    game.stadium.drain_rulings().for_each(drop);
}
