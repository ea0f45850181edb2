//! A stadium for test scenarios. Unused players stand along the bottom touchline.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use kickchain::geometry::Vector;
use kickchain::protocol::{Command, Percept, PlayerFrame};
use kickchain::rules::motion::{Leg, Motion};
use kickchain::rules::{PlayMode, PlayerId, PlayerParams, ServerParams, Side, UniformNumber};
use kickchain::sim::{Stadium, draw_rules};
use proptest::test_runner::{Config, RngSeed};

pub const DASH: Command = Command::Dash(Leg { power: 100.0, direction: 0.0 });
pub const CATCH: Command = Command::Catch { direction: 0.0 };

pub fn get_left_id(number: u8) -> PlayerId {
    PlayerId { side: Side::Left, uniform_number: UniformNumber::new(number).unwrap() }
}

pub fn get_right_id(number: u8) -> PlayerId {
    PlayerId { side: Side::Right, ..get_left_id(number) }
}

pub fn build_kick(power: f64) -> Command {
    Command::Kick { power, direction: 0.0 }
}

pub fn create_seeded_config() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
pub fn assert_near(point: Vector, x: f64, y: f64) {
    assert!(point.distance(Vector::new(x, y)) < 1e-3, "{point:?} is not ({x}, {y})");
}

pub fn create_noiseless_params() -> ServerParams {
    ServerParams { player_rand: 0.0, ball_rand: 0.0, kick_rand: 0.0, ..ServerParams::default() }
}

#[derive(Clone)]
pub struct Scenario(Stadium);

impl Scenario {
    /// Two full teams before the kick-off.
    pub fn with_full_teams(server: ServerParams, player: PlayerParams, seed: u64) -> Self {
        let mut scenario = Self(Stadium::new(Arc::new(draw_rules(server, player, seed)), seed));
        for id in PlayerId::all() {
            assert_eq!(scenario.join(id.side, id.uniform_number == UniformNumber::FIRST), Some(id));
            scenario.set_player_pose(
                id,
                -id.side.get_sign() * (10.0 + f64::from(id.uniform_number.to_number())),
                33.0,
                0.0,
            );
        }
        scenario
    }

    /// Open play between players of the standard type.
    pub fn with_params(server: ServerParams, seed: u64) -> Self {
        let player = PlayerParams { allow_mult_default_type: true, ..PlayerParams::default() };
        let mut scenario = Self::with_full_teams(server, player, seed);
        scenario.kick_off();
        scenario.set_mode(PlayMode::PlayOn);
        scenario.step();
        scenario.drain_calls();
        for id in PlayerId::all() {
            scenario.take_percepts(id);
        }
        scenario
    }

    pub fn new() -> Self {
        Self::with_params(create_noiseless_params(), 1)
    }

    pub fn set_player_pose(&mut self, id: PlayerId, x: f64, y: f64, body: f64) {
        self.place_player(id, Motion::at_rest(Vector::new(x, y)), body.into());
    }

    pub fn set_ball(&mut self, position: [f64; 2], velocity: [f64; 2]) {
        self.place_ball(Motion { position: position.into(), velocity: velocity.into() });
    }

    /// Puts a player who faces `body` just behind the ball.
    pub fn place_behind_ball(&mut self, id: PlayerId, body: f64) {
        let position = self.ball().position - Vector::from_polar(0.5, body.into());
        self.set_player_pose(id, position.x, position.y, body);
    }

    pub fn get_player_frame(&self, id: PlayerId) -> PlayerFrame {
        self.frame().players[id.index()]
    }

    /// One command, then one step.
    pub fn command_and_step(&mut self, id: PlayerId, command: Command) {
        self.command(id, &command);
        self.step();
    }

    pub fn step_cycles(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.step());
    }

    /// Steps until the mode changes, and returns the number of steps.
    pub fn wait_for_call(&mut self) -> u32 {
        let mode = self.mode();
        let changes = |_: &u32| {
            self.step();
            self.mode() != mode
        };
        (1..1000).find(changes).expect("the referee makes no call")
    }

    /// The referee's calls since the last drain.
    pub fn drain_calls(&mut self) -> Vec<String> {
        self.drain_rulings().map(|ruling| ruling.call.to_string()).collect()
    }

    pub fn take_percepts(&mut self, id: PlayerId) -> Vec<Percept> {
        let mut percepts = Vec::new();
        self.percepts(id, &mut percepts);
        percepts
    }
}

impl Deref for Scenario {
    type Target = Stadium;
    fn deref(&self) -> &Stadium {
        &self.0
    }
}

impl DerefMut for Scenario {
    fn deref_mut(&mut self) -> &mut Stadium {
        &mut self.0
    }
}
