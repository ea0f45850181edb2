//! The state of a match, and its accessors. Sibling files add the methods that change it.

use std::sync::Arc;

use super::keyed_rng::KeyedRng;
use super::noise::NoiseOverride;
use super::objects::PLAYER_COUNT;
use super::player::Player;
use super::referee::Referee;
use super::senses::SpeechQueue;
use super::team_state::{Coach, Roster};
use crate::geometry::Vector;
use crate::protocol::{AudioMessage, Frame, Percept, RefereeCall, VisualObservation};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, PlayerType, Rules, Side};

/// One match: the ball, the players, their coaches and the referee.
#[derive(Clone, Debug)]
pub struct Stadium {
    pub(super) rules: Arc<Rules>,
    pub(super) rng: KeyedRng,
    pub(super) time: u32,
    pub(super) stoppage: u32,
    pub(super) mode: PlayMode,
    pub(super) score: [u32; 2],
    pub(super) ball: Motion,
    /// The total acceleration from this cycle's kicks and tackles.
    pub(super) ball_acceleration: Vector,
    /// The goalie who has caught the ball and not yet kicked it.
    pub(super) ball_catcher: Option<PlayerId>,
    pub(super) players: [Player; PLAYER_COUNT],
    pub(super) rosters: [Roster; 2],
    pub(super) coaches: [Coach; 2],
    pub(super) voices: SpeechQueue,
    pub(super) referee: Referee,
    pub(super) rulings: Vec<Ruling>,
    /// Empty observations, whose allocations the next ones reuse.
    pub(super) spare_observations: Vec<VisualObservation>,
    /// Prevents recursion: a call caused by a collision may move players, which resolves collisions
    /// again.
    pub(super) is_resolving_collisions: bool,
}

/// A referee call with its timestamp.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    /// The match time.
    pub time: u32,
    /// The cycles since the clock stopped at `time`.
    pub stoppage: u32,
    /// The call.
    pub call: RefereeCall,
}

impl Stadium {
    /// An empty stadium before the kick-off.
    pub fn new(rules: Arc<Rules>, seed: u64) -> Self {
        Self {
            rng: KeyedRng::new(seed),
            time: 0,
            stoppage: 0,
            mode: PlayMode::BeforeKickOff,
            score: [0; 2],
            ball: Motion::default(),
            ball_acceleration: Vector::ZERO,
            ball_catcher: None,
            players: std::array::from_fn(|index| Player::new(PlayerId::from_index(index), &rules)),
            rosters: Default::default(),
            coaches: Default::default(),
            voices: Default::default(),
            referee: Default::default(),
            rulings: Vec::new(),
            spare_observations: Vec::new(),
            is_resolving_collisions: false,
            rules,
        }
    }

    /// Changes all future noise. Clones with equal seeds give each object the same noise in each
    /// cycle, whatever commands they receive.
    pub fn reseed(&mut self, seed: u64) {
        self.rng.reseed(seed);
    }

    /// Installs or removes an override of the physical noise, and returns the previous one.
    pub fn replace_noise_override(
        &mut self,
        noise_override: Option<Box<dyn NoiseOverride>>,
    ) -> Option<Box<dyn NoiseOverride>> {
        std::mem::replace(&mut self.rng.noise_override, noise_override)
    }

    /// The parameters and player types.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The current play mode.
    pub fn mode(&self) -> PlayMode {
        self.mode
    }

    /// The match time in cycles.
    pub fn time(&self) -> u32 {
        self.time
    }

    /// The number of cycles for which the clock has been stopped at [`Self::time`].
    pub fn stoppage(&self) -> u32 {
        self.stoppage
    }

    /// Left, then right, without the shoot-out.
    pub fn score(&self) -> [u32; 2] {
        self.score
    }

    /// The ball's true state.
    pub fn ball(&self) -> Motion {
        self.ball
    }

    /// The last player to kick, tackle or collide with the ball since the last stoppage.
    pub fn get_last_toucher(&self) -> Option<PlayerId> {
        self.referee.get_last_toucher()
    }

    /// The true state, with the players' events of the last step.
    pub fn frame(&self) -> Frame {
        let (penalties_scored, penalties_missed) = self.referee.get_penalty_counts();
        Frame {
            time: self.time,
            stoppage: self.stoppage,
            mode: self.mode,
            score: self.score,
            penalties_scored,
            penalties_missed,
            ball: self.ball,
            players: std::array::from_fn(|index| {
                self.players[index].build_frame(&self.rules.server)
            }),
        }
    }

    /// The referee's calls since they were last drained.
    pub fn drain_rulings(&mut self) -> impl Iterator<Item = Ruling> {
        self.rulings.drain(..)
    }

    pub(super) fn announce_call(&mut self, call: RefereeCall) {
        let time = self.time;
        self.broadcast_percept(|_| Percept::Hear {
            time,
            message: AudioMessage::Referee(call.clone()),
        });
        self.rulings.push(Ruling { time, stoppage: self.stoppage, call });
    }

    /// Queues `percept(side)` for every player and coach of each side.
    pub(super) fn broadcast_percept(&mut self, percept: impl Fn(Side) -> Percept) {
        for player in self.players.iter_mut().filter(|player| player.is_present) {
            player.pending_percepts.push(percept(player.id.side));
        }
        for side in Side::BOTH {
            self.coaches[side.index()].queue_percept(percept(side));
        }
    }

    pub(super) fn get_player(&self, id: PlayerId) -> &Player {
        &self.players[id.index()]
    }

    pub(super) fn get_player_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.players[id.index()]
    }

    pub(super) fn get_player_type(&self, id: PlayerId) -> &PlayerType {
        self.rules.get_player_type(self.get_player(id).type_id)
    }

    /// The players on the pitch.
    pub(super) fn iter_present_players(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.is_present)
    }

    /// The players of one side who are on the pitch.
    pub(super) fn iter_team(&self, side: Side) -> impl Iterator<Item = &Player> {
        self.iter_present_players().filter(move |player| player.id.side == side)
    }
}
