//! Format detection for formation files, and Kickchain's own JSON format.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::error::{FormationError, TacticsError};
use super::fedit;
use super::formation::{Formation, FormationSample, MirrorMap, SampleSource};
use crate::files::{self, FormatHeader};
use crate::geometry::Vector;

const VERSION: u32 = 1;
const HEADER: FormatHeader = FormatHeader::new("formation", VERSION);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FormationFile {
    #[serde(rename = "version")]
    _version: u32,
    /// If present, the samples need to cover only one wing.
    mirror: Option<MirrorMap>,
    samples: Vec<FormationSample>,
}

pub(super) fn load_formation(path: &Path) -> Result<Formation, TacticsError> {
    let text =
        files::read_small_file(path).map_err(|cause| TacticsError::Io(path.to_owned(), cause))?;
    parse_formation(&text).map_err(|cause| TacticsError::Formation(path.to_owned(), cause))
}

pub(super) fn save_formation(formation: &Formation, path: &Path) -> Result<(), TacticsError> {
    files::write_atomically(path, |out| out.write_all(format_formation(formation).as_bytes()))
        .map_err(|cause| TacticsError::Io(path.to_owned(), cause))
}

/// Parses a formation in any supported format.
pub(super) fn parse_formation(text: &str) -> Result<Formation, FormationError> {
    // Comment lines become blank, which preserves line numbers.
    let is_comment =
        |line: &str| ["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark));
    let lines: Vec<_> = (text.lines().flat_map(|line| line.split('\r')))
        .map(|line| if is_comment(line) { "" } else { line })
        .collect();
    let text = lines.join("\n");
    if !text.trim_start().starts_with('{') {
        return Formation::from_samples(&fedit::parse_text(&text)?);
    }
    let value: Value = serde_json::from_str(&text)?;
    if value.get("method").is_some() {
        return Formation::from_samples(&fedit::parse_json(&value)?);
    }
    HEADER.check_value(&value)?;
    let FormationFile { mirror, samples, .. } = serde_json::from_str(&text)?;
    match mirror {
        Some(mirror) => Formation::from_mirrored_samples(&samples, mirror),
        None => Formation::from_samples(&samples),
    }
}

/// Serializes `formation` with one sample per line. Computed positions are rounded to 0.01 m, and
/// all others are exact.
pub(super) fn format_formation(formation: &Formation) -> String {
    let format_point = |Vector { x, y }| match formation.source {
        SampleSource::Transformed => format!("[{x:.2}, {y:.2}]"),
        _ => format!("[{x}, {y}]"),
    };
    let format_sample = |sample: &FormationSample| {
        let players = sample.players.map(format_point).join(", ");
        format!(r#"    {{"ball": {}, "players": [{players}]}}"#, format_point(sample.ball))
    };
    let (mirror, samples) = match formation.source {
        SampleSource::Mirrored { mirror, original_count } => (
            format!("  \"mirror\": {:?},\n", mirror.map(u8::from)),
            &formation.get_samples()[..original_count],
        ),
        _ => (String::new(), formation.get_samples()),
    };
    let lines = samples.iter().map(format_sample).collect::<Vec<_>>().join(",\n");
    format!("{{\n  \"version\": {VERSION},\n{mirror}  \"samples\": [\n{lines}\n  ]\n}}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join_players(format_player: impl Fn(u8) -> String, separator: &str) -> String {
        (1..=11).map(format_player).collect::<Vec<_>>().join(separator)
    }

    #[test]
    fn all_formats_give_the_same_home_positions() {
        let own = join_players(|number| format!("[-{number}, 2]"), ",");
        let json =
            join_players(|number| format!(r#""{number}": {{"x": -{number}, "y": "2"}}"#), ",");
        let json =
            format!(r#"{{"method": "Static", "data": [{{"ball": {{"x": 0, "y": 0}}, {json}}}]}}"#);
        let lines = join_players(|number| format!("{number} -{number} 2"), "\r\n");
        let role_lines = join_players(|number| format!("{number} Role -{number} 2"), "\n");
        let row = join_players(|number| format!("-{number},2"), ",");
        let (words, roles) = (row.replace(',', " "), "Role 0 ".repeat(11));
        for text in [
            format!(r#"{{"version": 1, "samples": [{{"ball": [0, 0], "players": [{own}]}}]}}"#),
            format!("# 20220309-171849\n{json}"),
            json,
            format!("Formation DelaunayTriangulation 1\n{roles}\n0 0 {words}\nEnd"),
            format!("Formation DelaunayTriangulation\n{roles}\n0 0 {words}"),
            format!(
                "Formation DelaunayTriangulation 2\nBegin Samples 2 1\n----- 0 -----\nBall 0 0\n{lines}\nEnd Samples\nEnd"
            ),
            format!(
                "Formation DelaunayTriangulation\nBegin Samples\nBall 0 0\n{lines}\nEnd Samples"
            ),
            format!("# kick-off\nFormation Static\n{role_lines}").replace('\n', "\r"),
            format!("Method,Static\nRoleNumber,1\n#PositionIdx\nPosition,{row}"),
            format!("\"Method\";\"Static\";;\n;;;\nPosition;{}", row.replace(',', ",0;")),
            format!("Method,DelaunayTriangulation,,\nSampleData,,\nSize,1,\nidx\n0,0,0,{row}"),
        ] {
            let positions =
                parse_formation(&text).unwrap().get_home_positions(Vector::new(9.0, 9.0));
            assert_eq!(positions[6], Vector::new(-7.0, 2.0), "{text}");
        }
    }

    #[test]
    fn errors_name_the_cause() {
        let row = "0,".repeat(25);
        for (text, cause) in [
            (
                "Formation Static\n1 Goalie -50 0\n3 Back 0 0",
                "line 3: expected the position of player 2",
            ),
            ("Formation NGNet", "\"NGNet\""),
            ("Formation DelaunayTriangulation 2\nBall 0 0\n1 0 0", "truncated"),
            ("Formation DelaunayTriangulation 1\nRole 0\n1 2 3", "line 3: expected 24 numbers"),
            (&format!("Method,DelaunayTriangulation\nSize,2\nidx\n{row}"), "line 2: expected Size"),
            (r#"{"version": 2, "samples": []}"#, "version 2"),
            ("", "not a formation"),
        ] {
            let error = parse_formation(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
