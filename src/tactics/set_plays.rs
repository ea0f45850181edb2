//! A team's formation and routine for each restart, and their storage in a directory.

use std::path::Path;
use std::sync::Arc;

use super::error::TacticsError;
use super::file_names::TacticsFiles;
use super::formation::Formation;
use super::formation_file::{load_formation, save_formation};
use super::restart::Restart;
use super::routine::Routine;
use crate::files;

macro_rules! include_routines {
    ($($name:literal,)*) => {
        [$(($name, include_str!(concat!("../../tactics/set-plays/", $name, "-routine.json")))),*]
    };
}

/// The routines of the default team, by the name of their restart.
const BUILT_IN_ROUTINES: [(&str, &str); 6] = include_routines![
    "corner-for",
    "corner-against",
    "kick-in-for",
    "kick-in-against",
    "free-kick-against",
    "indirect-free-kick-against",
];

/// What a team does at one restart. With neither part, it keeps its open-play formation.
#[derive(Clone, Debug, Default)]
pub struct SetPlay {
    /// The positions as a function of the ball's position.
    pub formation: Option<Formation>,
    /// Timing, runs and learned changes.
    pub routine: Option<Arc<Routine>>,
}

/// A [`SetPlay`] for each [`Restart`]. The default has no formation and no routine.
// The `Debug` output is part of the checksum in results files.
#[derive(Clone, Debug, Default)]
pub struct SetPlays([SetPlay; Restart::COUNT]);

impl std::ops::Index<Restart> for SetPlays {
    type Output = SetPlay;

    fn index(&self, restart: Restart) -> &SetPlay {
        &self.0[restart.to_index()]
    }
}

impl std::ops::IndexMut<Restart> for SetPlays {
    fn index_mut(&mut self, restart: Restart) -> &mut SetPlay {
        &mut self.0[restart.to_index()]
    }
}

impl SetPlays {
    /// The set plays of the default team. They assume the built-in formations.
    pub fn create_built_in() -> Self {
        let mut set_plays = Self::default();
        for (name, text) in BUILT_IN_ROUTINES {
            let restart = Restart::iter_all().find(|restart| restart.get_name() == name);
            let restart = restart.expect("built-in routines are named after restarts");
            let routine = Routine::parse_json(text, restart.is_ours);
            set_plays[restart].routine =
                Some(Arc::new(routine.expect("built-in routines are valid")));
        }
        set_plays
    }

    /// Whether no restart has a formation or a routine.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|set_play| set_play.formation.is_none() && set_play.routine.is_none())
    }

    /// Replaces the set play of each restart for which `selected` has a file of `directory`. A
    /// formation alone drops the routine, whose shifts were learned for other positions.
    pub(crate) fn load_files(
        &mut self,
        directory: &Path,
        selected: &TacticsFiles,
    ) -> Result<(), TacticsError> {
        for restart in Restart::iter_all() {
            if let Some(file_name) = selected.get_restart_formation(restart) {
                let formation = Some(load_formation(&directory.join(file_name))?);
                self[restart] = SetPlay { formation, routine: None };
            }
            if selected.routines.contains(&restart) {
                let path = directory.join(restart.get_routine_file());
                let routine = files::parse_small_file(&path, |text| {
                    Routine::parse_json(text, restart.is_ours)
                })?;
                self[restart].routine = Some(Arc::new(routine));
            }
        }
        Ok(())
    }

    /// Writes each formation and routine to `directory`.
    pub(crate) fn save_files(&self, directory: &Path) -> Result<(), TacticsError> {
        for restart in Restart::iter_all() {
            if let Some(formation) = &self[restart].formation {
                save_formation(formation, &directory.join(restart.get_formation_file()))?;
            }
            if let Some(routine) = &self[restart].routine {
                routine.save(&directory.join(restart.get_routine_file()))?;
            }
        }
        Ok(())
    }
}
