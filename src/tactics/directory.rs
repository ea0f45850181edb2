//! A team's settings and formations, and their storage in a directory.

use std::path::Path;

use super::error::TacticsError;
use super::file_names::{FORMATION_NAMES, SETTINGS_FILE, TacticsFiles};
use super::formation::Formation;
use super::formation_file::{load_formation, parse_formation, save_formation};
use super::settings::Settings;
use crate::files;

/// In the order of [`FORMATION_NAMES`].
const BUILT_IN_FORMATIONS: [&str; 4] = [
    include_str!("../../tactics/attack.json"),
    include_str!("../../tactics/defence.json"),
    include_str!("../../tactics/kick-off.json"),
    include_str!("../../tactics/siege.json"),
];

/// A team's settings and formations. `team::loader` loads and saves them.
// The `Debug` output is part of the checksum in results files, so the field names are fixed.
#[derive(Clone, Debug)]
pub struct Tactics {
    /// The parameters of the behaviours and of the search.
    pub settings: Settings,
    /// The formation in possession.
    pub attack: Formation,
    /// The formation out of possession.
    pub defence: Formation,
    /// The formation before a kick-off.
    pub kick_off: Formation,
    /// The formation for a free kick near the opponent's goal. A player whose home position is in
    /// our half stays back.
    pub siege: Formation,
}

impl Default for Tactics {
    fn default() -> Self {
        let [attack, defence, kick_off, siege] = BUILT_IN_FORMATIONS
            .map(|text| parse_formation(text).expect("built-in formations are valid"));
        Self { settings: Settings::default(), attack, defence, kick_off, siege }
    }
}

impl Tactics {
    /// Reads the `selected` files of `directory`. An absent file keeps its default.
    pub(crate) fn load_files(
        directory: &Path,
        selected: &TacticsFiles,
    ) -> Result<Self, TacticsError> {
        let mut tactics = Self::default();
        let Self { settings, attack, defence, kick_off, siege } = &mut tactics;
        if selected.has_settings {
            let path = directory.join(SETTINGS_FILE);
            let text = files::read_small_file(&path)
                .map_err(|cause| TacticsError::Io(path.clone(), cause))?;
            *settings =
                Settings::from_json(&text).map_err(|cause| TacticsError::Settings(path, cause))?;
        }
        let formations = [attack, defence, kick_off, siege];
        for (formation, file_name) in formations.into_iter().zip(&selected.formations) {
            let Some(file_name) = file_name else { continue };
            *formation = load_formation(&directory.join(file_name))?;
        }
        Ok(tactics)
    }

    /// Writes the settings and each formation to `directory`.
    pub(crate) fn save_files(&self, directory: &Path) -> Result<(), TacticsError> {
        let formations = [&self.attack, &self.defence, &self.kick_off, &self.siege];
        for (names, formation) in FORMATION_NAMES.iter().zip(formations) {
            save_formation(formation, &directory.join(format!("{}.json", names.own)))?;
        }
        let path = directory.join(SETTINGS_FILE);
        files::write_json(&path, &self.settings).map_err(|cause| TacticsError::Io(path, cause))
    }
}
