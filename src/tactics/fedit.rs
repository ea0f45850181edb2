//! The formation formats of librcsc and its editor fedit2: JSON, CSV, and text versions 1 to 3.

use serde_json::Value;

use super::error::FormationError;
use super::formation::{FormationSample, HomePositions};
use crate::geometry::Vector;
use crate::rules::{TEAM_SIZE, UniformNumber};

/// The x and y of every player.
const PLAYER_VALUE_COUNT: usize = 2 * TEAM_SIZE;
/// The x and y of the ball, and then of every player.
const SAMPLE_VALUE_COUNT: usize = 2 + PLAYER_VALUE_COUNT;

#[derive(PartialEq)]
enum Method {
    Delaunay,
    /// A single sample.
    Static,
}

/// A non-empty line, split into at least one field.
struct Line {
    /// From 1.
    number: usize,
    fields: Vec<String>,
}

impl Line {
    fn create_error(&self, expected: impl ToString) -> FormationError {
        FormationError::Syntax { line: self.number, expected: expected.to_string() }
    }

    fn starts_with(&self, keyword: &str) -> bool {
        self.fields[0] == keyword
    }

    /// Parses the fields from index `start`, which must be exactly `N` numbers.
    fn parse_numbers<const N: usize>(&self, start: usize) -> Result<[f64; N], FormationError> {
        let fields = self.fields.iter().skip(start);
        let numbers: Option<Vec<f64>> = fields.map(|field| field.parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.ok_or_else(|| self.create_error(format!("{N} numbers from field {}", start + 1)))
    }

    /// Parses the last two fields, which follow the first, as x and y.
    fn parse_point(&self) -> Result<Vector, FormationError> {
        self.parse_numbers(self.fields.len().saturating_sub(2).max(1)).map(Vector::from)
    }

    /// Parses the ball and the players from the fields from index `start`.
    fn parse_sample(&self, start: usize) -> Result<FormationSample, FormationError> {
        let [x, y, players @ ..] = self.parse_numbers::<SAMPLE_VALUE_COUNT>(start)?;
        Ok(FormationSample { ball: Vector::new(x, y), players: to_positions(players) })
    }
}

fn to_positions(values: [f64; PLAYER_VALUE_COUNT]) -> HomePositions {
    std::array::from_fn(|index| Vector::new(values[2 * index], values[2 * index + 1]))
}

fn parse_method(name: &str) -> Result<Method, FormationError> {
    match name {
        "DelaunayTriangulation" => Ok(Method::Delaunay),
        "Static" => Ok(Method::Static),
        _ => Err(FormationError::Method(name.to_owned())),
    }
}

/// Parses the samples of the JSON format.
pub(super) fn parse_json(file: &Value) -> Result<Vec<FormationSample>, FormationError> {
    parse_method(file["method"].as_str().unwrap_or_default())?;
    let entries = file["data"].as_array();
    let entries = entries.ok_or_else(|| FormationError::MissingValue("\"data\" array".into()))?;
    let parse_entry = |(index, entry): (usize, &Value)| {
        let parse_point = |key: &str| {
            // Some versions of fedit2 write numbers as strings.
            let parse_coordinate = |axis: &str| {
                let value = &entry[key][axis];
                value.as_f64().or_else(|| value.as_str()?.parse().ok())
            };
            let point = parse_coordinate("x").zip(parse_coordinate("y"));
            point.map(|(x, y)| Vector::new(x, y)).ok_or_else(|| {
                FormationError::MissingValue(format!("x or y of {key:?} in data entry {index}"))
            })
        };
        let mut players = [Vector::ZERO; TEAM_SIZE];
        for uniform_number in UniformNumber::all() {
            players[uniform_number.index()] = parse_point(&uniform_number.to_string())?;
        }
        Ok(FormationSample { ball: parse_point("ball")?, players })
    };
    entries.iter().enumerate().map(parse_entry).collect()
}

/// Parses the samples of the text and CSV formats. `text` has LF line ends and no comments.
pub(super) fn parse_text(text: &str) -> Result<Vec<FormationSample>, FormationError> {
    let is_csv = text.trim_start().trim_start_matches('"').starts_with("Method");
    let lines = if is_csv { split_csv(text) } else { split_words(text) };
    let Some((header, body)) = lines.split_first() else {
        return Err(FormationError::UnknownFormat);
    };
    let method = match &header.fields[..] {
        [keyword, name, ..] if is_csv || keyword == "Formation" => parse_method(name)?,
        _ => return Err(FormationError::UnknownFormat),
    };
    // Both versions 1 and 2 occur without a number, and only the later ones have sections.
    let is_version_1 = match header.fields.get(2) {
        Some(version) => version == "1",
        None => !body.iter().any(|line| line.starts_with("Begin") || line.starts_with("Ball")),
    };
    match method {
        Method::Static => {
            let players = if is_csv {
                to_positions(find_line(body, "Position")?.parse_numbers(1)?)
            } else {
                parse_player_lines(body)?
            };
            Ok(vec![FormationSample { ball: Vector::ZERO, players }])
        }
        Method::Delaunay if is_csv => parse_csv_samples(body),
        Method::Delaunay if is_version_1 => parse_sample_rows(body),
        Method::Delaunay => parse_sample_blocks(body),
    }
}

fn split_words(text: &str) -> Vec<Line> {
    let lines = (1..).zip(text.lines()).map(|(number, line)| Line {
        number,
        fields: line.split_whitespace().map(str::to_owned).collect(),
    });
    lines.filter(|line| !line.fields.is_empty()).collect()
}

/// Also accepts what spreadsheets save: quotes, padded rows, and semicolons or tabs as the
/// delimiter, with decimal commas.
fn split_csv(text: &str) -> Vec<Line> {
    let delimiter = text.trim_start().bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    // A flexible reader cannot fail on UTF-8 in memory.
    let lines = reader.records().flatten().filter_map(|record| {
        let mut fields: Vec<_> = record.iter().map(|field| field.replace(',', ".")).collect();
        fields.truncate(fields.iter().rposition(|field| !field.is_empty())? + 1);
        // A record's position precedes the blank lines that the reader skipped.
        let position = record.position()?;
        let skipped = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n');
        Some(Line { number: position.line() as usize + skipped.count(), fields })
    });
    lines.collect()
}

fn find_line<'a>(lines: &'a [Line], keyword: &str) -> Result<&'a Line, FormationError> {
    let line = lines.iter().find(|line| line.starts_with(keyword));
    line.ok_or_else(|| FormationError::Truncated(format!("a {keyword:?} line")))
}

/// CSV: a `Size` line, an `idx` header, and then one indexed row per sample.
fn parse_csv_samples(lines: &[Line]) -> Result<Vec<FormationSample>, FormationError> {
    let (size_line, header) = (find_line(lines, "Size")?, find_line(lines, "idx")?);
    let rows = lines.iter().filter(|line| line.number > header.number);
    let samples = rows.map(|row| row.parse_sample(1)).collect::<Result<Vec<_>, _>>()?;
    let ([size], count) = (size_line.parse_numbers(1)?, samples.len());
    if size != count as f64 {
        return Err(size_line.create_error(format!("Size to equal the row count, {count}")));
    }
    Ok(samples)
}

/// Text version 1: a line of roles, and then one row per sample. As in librcsc, `End` is optional.
fn parse_sample_rows(lines: &[Line]) -> Result<Vec<FormationSample>, FormationError> {
    let rows = lines.iter().enumerate().filter_map(|(index, line)| {
        let is_role_line = index == 0 && line.fields[0].parse::<f64>().is_err();
        (!is_role_line).then_some(line)
    });
    rows.take_while(|row| !row.starts_with("End")).map(|row| row.parse_sample(0)).collect()
}

/// Text versions 2 and 3: for each sample, a `Ball X Y` line and then the player lines.
fn parse_sample_blocks(lines: &[Line]) -> Result<Vec<FormationSample>, FormationError> {
    let mut samples = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.starts_with("Ball") {
            let players = parse_player_lines(&lines[index + 1..])?;
            samples.push(FormationSample { ball: line.parse_point()?, players });
        } else if line.fields == ["End", "Samples"] {
            return Ok(samples);
        }
    }
    Err(FormationError::Truncated("\"End Samples\"".into()))
}

/// Parses the first eleven of `lines`, each `UNIFORM_NUMBER [ROLE] X Y`.
fn parse_player_lines(lines: &[Line]) -> Result<HomePositions, FormationError> {
    let mut positions = [Vector::ZERO; TEAM_SIZE];
    for uniform_number in UniformNumber::all() {
        let describe = || format!("the position of player {uniform_number}");
        let line = lines.get(uniform_number.index());
        let line = line.ok_or_else(|| FormationError::Truncated(describe()))?;
        if !line.starts_with(&uniform_number.to_string()) {
            return Err(line.create_error(describe()));
        }
        positions[uniform_number.index()] = line.parse_point()?;
    }
    Ok(positions)
}
