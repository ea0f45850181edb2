//! Adds played matches and logs to a fitter, in parallel.

use std::path::PathBuf;
use std::sync::Arc;

use tracing::warn;

use super::fitter::Fitter;
use super::logs::read_experience;
use super::play::{play_drills, play_for_experience};
use crate::arena::scenario::Scenario;
use crate::arena::series::derive_match_seed;
use crate::learn::{Opponents, map_in_parallel};
use crate::protocol::log::LogError;
use crate::team::Playbook;

impl Fitter {
    /// Plays the matches with `game_indices` of the series with `seed`, and adds the actions of
    /// `team`. Calls `on_match_finished` after each match.
    pub fn play_matches(
        &mut self,
        team: &Arc<Playbook>,
        opponents: &Opponents,
        seed: u64,
        game_indices: std::ops::Range<u32>,
        on_match_finished: impl Fn() + Sync,
    ) {
        let drills = Scenario::parse_json(include_str!("../../../scenarios/small-sided.json"))
            .expect("the built-in scenario is valid");
        let game_indices: Vec<_> = game_indices.collect();
        let experiences = map_in_parallel(&game_indices, |game_index| {
            let seed = derive_match_seed(seed, game_index);
            let (game, sides) = opponents.create_match(team, seed);
            let mut experience = play_for_experience(game, &sides, seed);
            experience.append_episodes(play_drills(&drills, team, seed));
            on_match_finished();
            experience
        });
        for experience in experiences {
            self.add_experience(experience);
        }
    }

    /// Adds the actions in `logs`: those against the team named `defender`, or all. A log without
    /// any is skipped with a warning.
    pub fn read_logs(&mut self, logs: &[PathBuf], defender: Option<&str>) -> Result<(), LogError> {
        let indices: Vec<_> = (0..logs.len() as u32).collect();
        let experiences =
            map_in_parallel(&indices, |index| read_experience(&logs[index as usize], defender));
        for (path, experience) in logs.iter().zip(experiences) {
            let is_added = match experience {
                Err(LogError::Empty { .. }) => false,
                experience => self.add_experience(experience?),
            };
            if !is_added {
                let scope = defender.map(|name| format!(" against a team named {name:?}"));
                warn!("{}: skipped: no action{}", path.display(), scope.unwrap_or_default());
            }
        }
        Ok(())
    }
}
