//! Substitutions. The coach cannot see stamina, so a tired player raises its arm while play is stopped.

use super::playbook::Playbook;
use super::player_types::{score_type, select_type};
use crate::protocol::{Command, GlobalObservation, Team};
use crate::rules::{PlayMode, Rules, UniformNumber};
use crate::tactics::{TypeWeights, get_formation_index};
use crate::world::WorldModel;

/// The distance in metres and the direction at which a tired player points. Neither has a meaning.
const SIGNAL_TARGET: (f64, f64) = (10.0, 0.0);

/// Whether the team makes substitutions in `mode` at `time`.
pub(super) fn is_window_open(
    playbook: &Playbook,
    rules: &Rules,
    mode: PlayMode,
    time: u32,
) -> bool {
    // Stamina is restored at the start of a half in any case.
    (mode.get_awarded_side().is_some() || matches!(mode, PlayMode::Goal(_)))
        && (playbook.match_plan.substitution)
            .is_some_and(|rule| rule.covers_time(rules.server.count_cycles_left(time)))
}

/// The command with which the player asks to be replaced, if it is due.
pub(super) fn select_signal(playbook: &Playbook, world: &WorldModel) -> Option<Command> {
    let body_sense = &world.me.body_sense;
    let is_due = is_window_open(playbook, &world.rules, world.referee.mode, body_sense.time)
        && playbook.match_plan.substitution?.covers_capacity(body_sense.capacity)
        && world.get_server_params().stamina_capacity >= 0.0
        && body_sense.arm.expires_in == 0
        && !world.is_goalie();
    is_due.then_some(Command::PointTo(Some(SIGNAL_TARGET)))
}

/// The coach's record of the types that the team has used.
#[derive(Clone, Debug, Default)]
pub(super) struct SubstitutionHistory {
    used_types: Vec<usize>,
    /// A replaced player's arm stays raised for a while, so each number is replaced only once.
    replaced_players: Vec<UniformNumber>,
}

impl SubstitutionHistory {
    /// Records a confirmed substitution of a player that had `old_type_id`.
    pub fn record_change(&mut self, player: UniformNumber, old_type_id: usize) {
        self.used_types.push(old_type_id);
        self.replaced_players.push(player);
    }

    /// The substitution of one player that asks for it, while the players have `current_types`.
    /// The weakest type goes first, since the substitutes have weaker types than the starters.
    pub fn select_command(
        &self,
        playbook: &Playbook,
        rules: &Rules,
        observation: &GlobalObservation,
        current_types: &[usize],
    ) -> Option<Command> {
        if self.replaced_players.len() as i32 >= rules.player.subs_max {
            return None;
        }
        let ours = observation.players.iter().filter(|player| player.team == Team::Ours);
        let goalie = ours.clone().find(|player| player.goalie);
        let goalie = goalie.map_or(UniformNumber::FIRST, |player| player.uniform_number);
        let score_player = |number: &UniformNumber| {
            let player_type = rules.types.get(current_types[number.index()]);
            player_type.map_or(0.0, |it| score_type(it, rules, TypeWeights::default()))
        };
        let uniform_number = (ours.filter(|player| player.pointing.is_some()))
            .map(|player| player.uniform_number)
            .filter(|number| !self.replaced_players.contains(number))
            .min_by(|left, right| score_player(left).total_cmp(&score_player(right)))?;
        let role = playbook.tactics.settings.roles[get_formation_index(uniform_number, goalie)];
        let type_id =
            select_type(playbook, rules, role, &[current_types, &self.used_types].concat())?;
        Some(Command::ChangePlayerType { uniform_number, type_id })
    }
}
