//! Selection of the settings, formation and routine files among a directory's files.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::restart::{RESTART_NAMES, Restart};

pub(super) const SETTINGS_FILE: &str = "settings.json";
/// Extensions of formation files, by decreasing priority. The content determines the format.
const EXTENSIONS: [&str; 3] = ["json", "conf", "csv"];

/// The file stems under which one formation is found, by decreasing priority.
pub(super) struct FormationNames {
    /// The stem that Kickchain writes.
    pub own: &'static str,
    /// The stem that HELIOS base uses. Teams derived from it may add a prefix, such as `F433_`.
    helios: Option<&'static str>,
}

/// Attack, defence, kick-off and siege.
pub(super) const FORMATION_NAMES: [FormationNames; 4] = [
    FormationNames { own: "attack", helios: Some("offense-formation") },
    FormationNames { own: "defence", helios: Some("defense-formation") },
    FormationNames { own: "kick-off", helios: Some("before-kick-off") },
    FormationNames { own: "siege", helios: None },
];

const FORMATION_COUNT: usize = FORMATION_NAMES.len() + Restart::COUNT;

/// [`FORMATION_NAMES`], and then the names of each restart's formation.
fn iter_formation_names() -> impl Iterator<Item = FormationNames> {
    let restarts =
        RESTART_NAMES.map(|names| FormationNames { own: names.stem, helios: names.helios });
    FORMATION_NAMES.into_iter().chain(restarts)
}

/// A file that can supply one formation.
struct Candidate<'a> {
    file_name: &'a str,
    /// The index in [`iter_formation_names`].
    formation_index: usize,
    /// Normalized; empty if there is none.
    prefix: String,
    /// Orders the files of one prefix: the smallest is used.
    priority: (bool, bool, usize),
}

impl<'a> Candidate<'a> {
    /// Matches `file_name` regardless of case, with `_` equal to `-`. A HELIOS file may supply
    /// several formations.
    fn list_for_file(file_name: &'a str) -> Option<Vec<Self>> {
        let normalized = file_name.to_ascii_lowercase().replace('_', "-");
        let (stem, extension) = normalized.rsplit_once('.')?;
        let extension_index = EXTENSIONS.iter().position(|known| *known == extension)?;
        let candidates =
            iter_formation_names().enumerate().filter_map(|(formation_index, names)| {
                let is_helios = stem != names.own;
                let prefix = if is_helios { stem.strip_suffix(names.helios?)? } else { "" };
                // fedit2 writes `.conf`, so that extension comes first under a HELIOS name.
                let extension_rank =
                    if is_helios && extension == "conf" { 0 } else { extension_index + 1 };
                let priority = (normalized != file_name, is_helios, extension_rank);
                Some(Self { file_name, formation_index, prefix: prefix.to_owned(), priority })
            });
        Some(candidates.collect::<Vec<_>>()).filter(|candidates| !candidates.is_empty())
    }
}

/// The roles of a directory's files in its tactics.
#[derive(Debug, Default)]
pub(crate) struct TacticsFiles {
    pub(super) has_settings: bool,
    /// In the order of [`iter_formation_names`].
    pub(super) formations: [Option<String>; FORMATION_COUNT],
    /// The restarts that have a routine.
    pub routines: Vec<Restart>,
    /// Each formation file that is not used, with the file that is used in its stead.
    pub shadowed: Vec<(String, String)>,
    /// Files that are no settings, formation or routine by name.
    pub unmatched: Vec<String>,
}

impl TacticsFiles {
    /// Selects one file for each formation. Names without a prefix come first. Among prefixes, the
    /// one that covers the most formations comes first, and then the alphabetically first.
    pub fn from_file_names(file_names: &[String]) -> Self {
        let mut files = Self::default();
        let mut candidates = Vec::new();
        for file_name in file_names {
            let routine =
                Restart::iter_all().find(|restart| restart.get_routine_file() == file_name);
            match Candidate::list_for_file(file_name) {
                Some(found) => candidates.extend(found),
                None if let Some(restart) = routine => files.routines.push(restart),
                None if file_name == SETTINGS_FILE => files.has_settings = true,
                None => files.unmatched.push(file_name.clone()),
            }
        }
        let count_formations = |prefix: &str| {
            let matching = candidates.iter().filter(|candidate| candidate.prefix == prefix);
            matching.map(|candidate| candidate.formation_index).collect::<BTreeSet<_>>().len()
        };
        let mut ranked: Vec<_> = candidates.iter().collect();
        ranked.sort_by_cached_key(|Candidate { prefix, priority, file_name, .. }| {
            (!prefix.is_empty(), Reverse(count_formations(prefix)), prefix, priority, file_name)
        });
        for Candidate { file_name, formation_index, .. } in ranked {
            match &mut files.formations[*formation_index] {
                Some(selected) => files.shadowed.push((file_name.to_string(), selected.clone())),
                vacant => *vacant = Some(file_name.to_string()),
            }
        }
        let is_used = |name: &String| files.formations.iter().flatten().any(|used| used == name);
        files.shadowed.retain(|(name, _)| !is_used(name));
        files.shadowed.sort();
        files.shadowed.dedup_by(|left, right| left.0 == right.0);
        files
    }

    pub(super) fn get_restart_formation(&self, restart: Restart) -> Option<&str> {
        self.formations[FORMATION_NAMES.len() + restart.to_index()].as_deref()
    }

    /// Whether there is an attack or a defence formation.
    pub fn has_open_play_formation(&self) -> bool {
        let [attack, defence, ..] = &self.formations;
        attack.is_some() || defence.is_some()
    }

    /// Whether there is no settings file, no formation and no routine.
    pub fn is_empty(&self) -> bool {
        !self.has_settings
            && self.routines.is_empty()
            && self.formations.iter().all(Option::is_none)
    }

    /// Whether `stem`, in lower case, is the stem of a tactics file.
    pub fn is_known_stem(stem: &str) -> bool {
        SETTINGS_FILE.strip_suffix(".json") == Some(stem)
            || iter_formation_names().any(|names| names.own == stem.trim_end_matches("-routine"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select_files(file_names: &str) -> TacticsFiles {
        TacticsFiles::from_file_names(&file_names.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn own_names_shadow_helios_and_prefixed_names() {
        let files = select_files(
            "F433_offense-formation.conf attack.conf attack.json offense-formation.conf",
        );
        assert_eq!(files.formations[0].as_deref(), Some("attack.json"));
        assert_eq!(files.shadowed.len(), 3);
    }

    #[test]
    fn prefix_that_covers_most_formations_is_selected() {
        let files = select_files(
            "A_offense-formation.conf B_offense-formation.conf B_defense_formation.conf old_attack.json",
        );
        assert_eq!(files.formations[0].as_deref(), Some("B_offense-formation.conf"));
        assert_eq!(files.formations[1].as_deref(), Some("B_defense_formation.conf"));
        assert_eq!(files.unmatched, ["old_attack.json"]);
    }
}
