//! The results file of `CSVSaver::save`: one row per match, in rcssserver's format.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::protocol::Frame;
use crate::rules::Side;

const HEADER: &str = "time, left team, right team, left coach, right coach, left score, \
                      right score, left pen taken, right pen taken, left pen score, \
                      right pen score, cointoss\n";
/// The value of an absent field.
const NULL: &str = "NULL";

pub struct ResultsFile {
    path: PathBuf,
    start_time: jiff::civil::DateTime,
    coach_names: [String; 2],
}

impl ResultsFile {
    /// Creates the file with its header, or checks that the existing one is a results file.
    pub fn open(path: &Path, start_time: jiff::civil::DateTime) -> io::Result<Self> {
        let results = Self { path: path.to_owned(), start_time, coach_names: Default::default() };
        results.append_text("")?;
        Ok(results)
    }

    pub fn set_coach_name(&mut self, side: Side, name: &str) {
        name.clone_into(&mut self.coach_names[side.index()]);
    }

    /// Appends the match that ended with `last_frame`, and returns the file's path.
    pub fn append_row(self, team_names: &[String; 2], last_frame: &Frame) -> io::Result<PathBuf> {
        let Frame { score, penalties_scored: scored, penalties_missed: missed, .. } = *last_frame;
        let mut fields = vec![self.start_time.strftime("%Y-%m-%d %H:%M:%S").to_string()];
        fields.extend(team_names.iter().chain(&self.coach_names).map(|name| match &**name {
            "" => NULL.to_owned(),
            name => format!("\"{}\"", name.replace('"', "\"\"")),
        }));
        fields.extend(score.map(|goals| goals.to_string()));
        let penalties = [scored[0] + missed[0], scored[1] + missed[1], scored[0], scored[1]];
        fields.extend(penalties.map(|count| {
            if last_frame.has_penalties() { count.to_string() } else { NULL.to_owned() }
        }));
        // Only `pen_random_winner`, which is not implemented, sets the coin-toss column.
        fields.push(NULL.to_owned());
        self.append_text(&(fields.join(", ") + "\n"))?;
        Ok(self.path)
    }

    fn append_text(&self, text: &str) -> io::Result<()> {
        append_under_lock(&self.path, text).map_err(|cause| {
            io::Error::other(format!("CSVSaver::filename {}: {cause}", self.path.display()))
        })
    }
}

/// Appends `text`, after the header if the file is empty. Concurrent servers may share the file.
fn append_under_lock(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let length = file.metadata()?.len();
    let mut prefix = HEADER;
    if length > 0 {
        let mut start = Vec::new();
        (&file).take(HEADER.len() as u64).read_to_end(&mut start)?;
        // A spreadsheet may have changed the separators, or added quotes or a byte-order mark.
        start.retain(u8::is_ascii_alphabetic);
        if !start.starts_with(b"timeleftteamrightteam") {
            return Err(io::Error::other("the file exists and is not a results file"));
        }
        let mut last_byte = [0];
        file.seek(io::SeekFrom::End(-1))?;
        file.read_exact(&mut last_byte)?;
        prefix = if last_byte == *b"\n" { "" } else { "\n" };
    }
    // Truncation removes a partial row after a failed write, such as on a full disk.
    file.write_all([prefix, text].concat().as_bytes()).inspect_err(|_| _ = file.set_len(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn row_has_coach_names_and_shoot_out_counts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let time = jiff::civil::date(2026, 7, 1).at(9, 30, 0, 0);
        let mut results = ResultsFile::open(file.path(), time).unwrap();
        results.set_coach_name(Side::Right, "Boss");
        let frame = Frame {
            score: [1, 1],
            penalties_scored: [4, 2],
            penalties_missed: [1, 2],
            ..Frame::default()
        };
        results.append_row(&["Blue".into(), "Red".into()], &frame).unwrap();
        let row = r#"2026-07-01 09:30:00, "Blue", "Red", NULL, "Boss", 1, 1, 5, 4, 4, 2, NULL"#;
        assert_eq!(std::fs::read_to_string(file.path()).unwrap(), format!("{HEADER}{row}\n"));
    }
}
