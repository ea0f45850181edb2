//! The online coach: it assigns our player types, replaces tired players, and tells
//! the players the opponents' types.

use std::sync::Arc;

use super::playbook::Playbook;
use super::player_types::{DEFAULT_TYPE_ID, assign_types};
use super::substitution::{SubstitutionHistory, is_window_open};
use crate::protocol::{
    AudioMessage, Command, GlobalObservation, Participant, Percept, RefereeCall, Team,
};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, Rules, TEAM_SIZE, UniformNumber};
use crate::tactics::OpponentTypes;

/// Cycles before a request that the server has not confirmed is repeated.
const RETRY_INTERVAL: u32 = 5;

/// The team's online coach.
#[derive(Clone)]
pub struct Coach {
    playbook: Arc<Playbook>,
    rules: Arc<Rules>,
    mode: PlayMode,
    cycle: u32,
    /// The time of the referee's last call.
    call_time: u32,
    last_observation: Option<GlobalObservation>,
    /// The type of each of our players that the server has confirmed.
    confirmed_types: [Option<usize>; TEAM_SIZE],
    /// The cycle of the last type request for each of our players.
    request_cycles: [Option<u32>; TEAM_SIZE],
    substitutions: SubstitutionHistory,
    /// The cycle of the last substitution request, until the server confirms it.
    substitution_cycle: Option<u32>,
    inferred_types: OpponentTypes,
    announced_types: OpponentTypes,
}

impl Coach {
    /// The coach of the team with `playbook`.
    pub fn new(playbook: Arc<Playbook>) -> Self {
        Self {
            playbook,
            rules: Arc::default(),
            mode: PlayMode::BeforeKickOff,
            cycle: 0,
            call_time: 0,
            last_observation: None,
            confirmed_types: [None; TEAM_SIZE],
            request_cycles: [None; TEAM_SIZE],
            substitutions: SubstitutionHistory::default(),
            substitution_cycle: None,
            inferred_types: OpponentTypes::default(),
            announced_types: OpponentTypes::default(),
        }
    }

    fn infer_opponent_types(&mut self, observation: &GlobalObservation) {
        let Some(previous) = &self.last_observation else { return };
        if previous.time + 1 < observation.time {
            return;
        }
        for player in observation.players.iter().filter(|player| player.team == Team::Theirs) {
            let type_id = &mut self.inferred_types.0[player.uniform_number.index()];
            if type_id.is_none() {
                *type_id = previous
                    .players
                    .iter()
                    .find(|other| {
                        (other.team, other.uniform_number) == (Team::Theirs, player.uniform_number)
                    })
                    .and_then(|before| infer_type(before.motion, player.motion, &self.rules));
            }
        }
    }

    /// The `change_player_type` commands that are due for the players who have joined.
    fn request_types(&mut self, joined: &[UniformNumber], goalie: UniformNumber) -> Vec<Command> {
        let mut commands = Vec::new();
        for (player, type_id) in assign_types(&self.playbook, &self.rules, goalie) {
            let request_cycle = &mut self.request_cycles[player.index()];
            if request_cycle.is_none_or(|cycle| self.cycle >= cycle + RETRY_INTERVAL)
                && joined.contains(&player)
                && self.confirmed_types[player.index()] != Some(type_id)
                && (type_id != DEFAULT_TYPE_ID || joined.len() == TEAM_SIZE)
            {
                *request_cycle = Some(self.cycle);
                commands.push(Command::ChangePlayerType { uniform_number: player, type_id });
            }
        }
        commands
    }

    fn makes_substitutions(&self) -> bool {
        is_window_open(&self.playbook, &self.rules, self.mode, self.call_time)
    }

    /// The substitution that is due. The next waits for its confirmation, which uses up a type.
    fn request_substitution(&mut self) -> Option<Command> {
        let is_pending =
            self.substitution_cycle.is_some_and(|cycle| self.cycle < cycle + RETRY_INTERVAL);
        let observation =
            self.last_observation.as_ref().filter(|_| self.makes_substitutions() && !is_pending)?;
        let types = self.confirmed_types.map(|type_id| type_id.unwrap_or(DEFAULT_TYPE_ID));
        let command =
            self.substitutions.select_command(&self.playbook, &self.rules, observation, &types)?;
        self.substitution_cycle = Some(self.cycle);
        Some(command)
    }
}

/// A player's velocity is its last step times its decay, and the decay differs between types.
fn infer_type(previous: Motion, current: Motion, rules: &Rules) -> Option<usize> {
    /// Metres below which a step does not identify the decay.
    const MIN_STEP_LENGTH: f64 = 0.5;
    /// Metres of rounding error in a step, given six significant digits.
    const MAX_STEP_ERROR: f64 = 2e-4;
    let step = current.position - previous.position;
    let mut candidates = rules.types.iter().enumerate().filter_map(|(type_id, player_type)| {
        (step.distance(current.velocity / player_type.player_decay) < MAX_STEP_ERROR)
            .then_some(type_id)
    });
    candidates.next().filter(|_| step.length() > MIN_STEP_LENGTH && candidates.next().is_none())
}

impl Participant for Coach {
    fn handle_percept(&mut self, percept: &Percept) {
        match percept {
            Percept::ServerParams(_) | Percept::PlayerParams(_) | Percept::PlayerType(_) => {
                percept.apply_parameters(Arc::make_mut(&mut self.rules));
            }
            &Percept::TypeChange { uniform_number: player, type_id: Some(type_id) } => {
                let old_type_id = self.confirmed_types[player.index()].replace(type_id);
                if self.substitution_cycle.take().is_some() {
                    self.substitutions
                        .record_change(player, old_type_id.unwrap_or(DEFAULT_TYPE_ID));
                }
            }
            &Percept::TypeChange { uniform_number: opponent, type_id: None } => {
                self.inferred_types.0[opponent.index()] = None;
            }
            &Percept::Hear { message: AudioMessage::Referee(RefereeCall::Mode(mode)), time } => {
                (self.mode, self.call_time) = (mode, time);
            }
            &Percept::Hear {
                message: AudioMessage::Referee(RefereeCall::Goal { side, .. }),
                time,
            } => {
                (self.mode, self.call_time) = (PlayMode::Goal(side), time);
            }
            Percept::GlobalVisual(observation) => {
                if self.mode == PlayMode::PlayOn {
                    self.infer_opponent_types(observation);
                }
                self.last_observation = Some(observation.clone());
            }
            _ => {}
        }
    }

    fn expects_visual_observation(&self) -> bool {
        false
    }

    fn reads_global_observation(&self) -> bool {
        self.mode == PlayMode::BeforeKickOff
            || self.inferred_types.0.contains(&None)
            || self.makes_substitutions()
    }

    fn select_commands(&mut self) -> Vec<Command> {
        self.cycle += 1;
        let Some(observation) = &self.last_observation else { return vec![Command::Eye(true)] };
        if observation.time == 0 && self.mode == PlayMode::BeforeKickOff {
            let mut ours = observation.players.iter().filter(|player| player.team == Team::Ours);
            let joined: Vec<_> = ours.clone().map(|player| player.uniform_number).collect();
            let goalie = ours.find(|player| player.goalie);
            self.request_types(
                &joined,
                goalie.map_or(UniformNumber::FIRST, |player| player.uniform_number),
            )
        } else if self.mode != PlayMode::PlayOn && self.inferred_types != self.announced_types {
            self.announced_types = self.inferred_types;
            vec![Command::Freeform(self.inferred_types.to_text())]
        } else {
            self.request_substitution().into_iter().collect()
        }
    }
}
