//! One match in this process. Percepts and commands are passed as values, without text.

use std::any::Any;
use std::io;
use std::path::Path;
use std::sync::Arc;

use dyn_clone::DynClone;

use crate::protocol::log::RcgWriter;
use crate::protocol::{Command, Frame, Participant, Percept};
use crate::rules::{PlayMode, PlayerId, PlayerParams, ServerParams, Side, TEAM_SIZE};
use crate::sim::{Stadium, draw_rules};
use crate::team::{Coach, Playbook, Player};

/// The names of the left and the right team in logs.
pub const TEAM_NAMES: [&str; 2] = ["Kickchain_L", "Kickchain_R"];
/// Cycles that the teams have to move to their kick-off positions before each half.
const KICK_OFF_WAIT_CYCLES: u32 = 10;
/// The percepts of one player in one cycle for which memory is reserved.
const TYPICAL_PERCEPT_COUNT: usize = 5;
/// The same for its commands.
const TYPICAL_COMMAND_COUNT: usize = 5;

/// A [`Participant`] that a [`Match`] can own. It is implemented for every participant that is
/// `Clone + Send + Sync + 'static`.
pub trait EmbeddedParticipant: Participant + DynClone + Any + Send + Sync {}

impl<T: Participant + Clone + Any + Send + Sync> EmbeddedParticipant for T {}

dyn_clone::clone_trait_object!(EmbeddedParticipant);

/// Why a participant cannot be replaced.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplaceError {
    /// The new participant would miss [`Percept::Joined`] and the server's parameters.
    #[error("a participant can be replaced only before the first step of the match")]
    AlreadyStarted,
    /// The match has no player with this id.
    #[error("the match has no player {0:?}")]
    NoSuchPlayer(PlayerId),
}

/// A whole match as a value. A clone continues independently, participants included.
///
/// Any player or coach can be of a custom type:
///
/// ```
/// use kickchain::arena::embedded::{Match, normal_time};
/// use kickchain::protocol::Participant;
/// use kickchain::rules::{Side, TEAM_SIZE};
///
/// fn create_match(agent: impl Participant + Clone + Send + Sync + 'static) -> Match {
///     let mut game = Match::create_empty(normal_time(), 1);
///     for _ in 0..TEAM_SIZE {
///         game.add_participant(Side::Left, agent.clone());
///     }
///     game
/// }
/// ```
#[derive(Clone)]
pub struct Match {
    /// The simulator.
    pub stadium: Stadium,
    players: Vec<(PlayerId, Box<dyn EmbeddedParticipant>)>,
    coaches: Vec<(Side, Box<dyn EmbeddedParticipant>)>,
    has_started: bool,
    /// Consecutive cycles in the play mode `before_kick_off`.
    kick_off_wait: u32,
}

/// The server's default parameters, without extra time and penalty shoot-outs.
pub fn normal_time() -> ServerParams {
    ServerParams { nr_extra_halfs: 0, penalty_shoot_outs: false, ..ServerParams::default() }
}

impl Match {
    /// Two full Kickchain teams with their coaches, left then right.
    pub fn new(teams: [Arc<Playbook>; 2], server: ServerParams, seed: u64) -> Self {
        let mut game = Self::create_empty(server, seed);
        for (side, playbook) in Side::BOTH.into_iter().zip(teams) {
            game.add_team(side, playbook);
        }
        game
    }

    /// A match without participants, for scenarios and custom teams.
    pub fn create_empty(server: ServerParams, seed: u64) -> Self {
        let rules = draw_rules(server, PlayerParams::default(), seed);
        Self {
            stadium: Stadium::new(Arc::new(rules), seed),
            players: Vec::new(),
            coaches: Vec::new(),
            has_started: false,
            kick_off_wait: 0,
        }
    }

    /// Fills `side` with Kickchain players, and adds a Kickchain coach if it has no coach.
    pub fn add_team(&mut self, side: Side, playbook: Arc<Playbook>) {
        for _ in 0..TEAM_SIZE {
            self.add_player(side, playbook.clone());
        }
        if self.coaches.iter().all(|(coach_side, _)| *coach_side != side) {
            self.join_coach(side, Coach::new(playbook));
        }
    }

    /// Adds a Kickchain player, as [`Self::add_participant`] does.
    pub fn add_player(&mut self, side: Side, playbook: Arc<Playbook>) -> Option<PlayerId> {
        self.add_participant(side, Player::new(playbook))
    }

    /// Adds a player of any type with the next uniform number of `side`. The first is the goalie.
    /// Returns `None` if the team is full.
    pub fn add_participant(
        &mut self,
        side: Side,
        player: impl EmbeddedParticipant,
    ) -> Option<PlayerId> {
        let is_goalie = self.players.iter().all(|(id, _)| id.side != side);
        let id = self.stadium.join(side, is_goalie)?;
        self.players.push((id, Box::new(player)));
        Some(id)
    }

    /// Replaces a player by one of any type, before the first step.
    pub fn replace_player(
        &mut self,
        id: PlayerId,
        player: impl EmbeddedParticipant,
    ) -> Result<(), ReplaceError> {
        if self.has_started {
            return Err(ReplaceError::AlreadyStarted);
        }
        let entry = self.players.iter_mut().find(|(player_id, _)| *player_id == id);
        entry.ok_or(ReplaceError::NoSuchPlayer(id))?.1 = Box::new(player);
        Ok(())
    }

    /// Adds a coach of any type. An existing coach of `side` is replaced, before the first step.
    pub fn set_coach(
        &mut self,
        side: Side,
        coach: impl EmbeddedParticipant,
    ) -> Result<(), ReplaceError> {
        match self.coaches.iter_mut().find(|(coach_side, _)| *coach_side == side) {
            Some(_) if self.has_started => return Err(ReplaceError::AlreadyStarted),
            Some((_, existing)) => *existing = Box::new(coach),
            None => self.join_coach(side, coach),
        }
        Ok(())
    }

    fn join_coach(&mut self, side: Side, coach: impl EmbeddedParticipant) {
        self.stadium.join_coach(side);
        self.coaches.push((side, Box::new(coach)));
    }

    /// The Kickchain players.
    pub fn iter_players(&self) -> impl Iterator<Item = (PlayerId, &Player)> {
        self.iter_participants()
    }

    /// The Kickchain players, mutably.
    pub fn players_mut(&mut self) -> impl Iterator<Item = (PlayerId, &mut Player)> {
        self.iter_participants_mut()
    }

    /// The players of type `T`.
    pub fn iter_participants<T: Any>(&self) -> impl Iterator<Item = (PlayerId, &T)> {
        (self.players.iter())
            .filter_map(|(id, player)| Some((*id, (&**player as &dyn Any).downcast_ref()?)))
    }

    /// The players of type `T`, mutably.
    pub fn iter_participants_mut<T: Any>(&mut self) -> impl Iterator<Item = (PlayerId, &mut T)> {
        (self.players.iter_mut())
            .filter_map(|(id, player)| Some((*id, (&mut **player as &mut dyn Any).downcast_mut()?)))
    }

    /// The coach of `side`, if it is of type `T`.
    pub fn get_coach<T: Any>(&self, side: Side) -> Option<&T> {
        let (_, coach) = self.coaches.iter().find(|(coach_side, _)| *coach_side == side)?;
        (&**coach as &dyn Any).downcast_ref()
    }

    /// Whether the play mode is `time_over`.
    pub fn is_over(&self) -> bool {
        self.stadium.mode() == PlayMode::TimeOver
    }

    /// Plays one cycle.
    pub fn step_cycle(&mut self) {
        self.step_observed(|_, _, _| {});
    }

    /// Plays one cycle, and passes each player's percepts and commands to `observe`.
    pub fn step_observed(&mut self, mut observe: impl FnMut(PlayerId, &[Percept], &[Command])) {
        self.step_filtered(|id, percepts, commands| observe(id, percepts, commands));
    }

    /// Plays one cycle, and lets `filter` edit each player's commands before they are executed.
    pub fn step_filtered(
        &mut self,
        mut filter: impl FnMut(PlayerId, &[Percept], &mut Vec<Command>),
    ) {
        self.has_started = true;
        // Each stage runs for all players before the next, so its code stays in the processor's
        // caches. Players share nothing, so the order does not affect the result.
        let mut percepts = Vec::with_capacity(self.players.len() * TYPICAL_PERCEPT_COUNT);
        let mut commands = Vec::with_capacity(self.players.len() * TYPICAL_COMMAND_COUNT);
        let mut command_ranges = Vec::with_capacity(self.players.len());
        let mut present_players = Vec::with_capacity(self.players.len());
        for (id, player) in &mut self.players {
            if self.stadium.is_present(*id) {
                let start = percepts.len();
                self.stadium.percepts(*id, &mut percepts);
                present_players.push((*id, player, start..percepts.len()));
            }
        }
        // A player's visual observation is its last percept.
        for is_visual_stage in [false, true] {
            for (_, player, range) in &mut present_players {
                for percept in &percepts[range.clone()] {
                    if matches!(percept, Percept::Visual(_)) == is_visual_stage {
                        player.handle_percept(percept);
                    }
                }
            }
        }
        for (id, player, range) in present_players {
            let mut selected = player.select_commands();
            filter(id, &percepts[range], &mut selected);
            command_ranges.push((id, commands.len()..commands.len() + selected.len()));
            commands.append(&mut selected);
        }
        self.stadium.recycle_percepts(&mut percepts);
        for (side, coach) in &mut self.coaches {
            percepts.clear();
            self.stadium.coach_mail(*side, &mut percepts);
            percepts.iter().for_each(|percept| coach.handle_percept(percept));
            if self.stadium.is_coach_watching(*side) && coach.reads_global_observation() {
                let observation = self.stadium.observe_global_state(*side);
                coach.handle_percept(&Percept::GlobalVisual(observation));
            }
            for command in coach.select_commands() {
                self.stadium.coach_command(*side, &command);
            }
        }
        // Ball contacts are resolved in order of arrival, so the order alternates between cycles.
        if self.stadium.time().is_multiple_of(2) {
            command_ranges.reverse();
        }
        for (id, range) in command_ranges {
            commands[range].iter().for_each(|command| self.stadium.command(id, command));
        }
        self.kick_off_wait =
            if self.stadium.mode() == PlayMode::BeforeKickOff { self.kick_off_wait + 1 } else { 0 };
        if self.kick_off_wait > KICK_OFF_WAIT_CYCLES {
            self.stadium.kick_off();
        }
        self.stadium.step();
    }

    /// Plays to the end, and calls `after_cycle` after each cycle that has a frame in an rcg log.
    pub fn play_out<E>(
        &mut self,
        mut after_cycle: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        while !self.is_over() {
            self.step_cycle();
            if self.stadium.mode() != PlayMode::BeforeKickOff {
                after_cycle(self)?;
            }
        }
        Ok(())
    }

    /// Plays to the end and passes every frame to `on_frame`. `log` is the path of an rcg log to
    /// write, and the names of the left and the right team.
    pub fn play_recorded(
        &mut self,
        log: Option<(&Path, [&str; 2])>,
        mut on_frame: impl FnMut(&Self, &Frame) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some((path, names)) = log else {
            return self.play_out(|game| on_frame(game, &game.stadium.frame()));
        };
        crate::files::write_atomically(path, |out| {
            let mut log = RcgWriter::new(out, self.stadium.rules(), names)?;
            self.play_out(|game| {
                let frame = game.stadium.frame();
                on_frame(game, &frame)?;
                log.write_frame(&frame)
            })
        })
    }
}
