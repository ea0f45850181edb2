//! Reading and writing rcg and rcl logs.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use kickchain::files::write_atomically;
use kickchain::protocol::log::{
    LogError, RcgReader, RcgVersion, RcgWriter, RclEntry, RclEvent, RclReader, RclWriter, Sender,
    format_show_json,
};
use kickchain::protocol::{Frame, RefereeCall};
use kickchain::rules::{PlayMode, Rules, UniformNumber};
use proptest::prelude::*;

use crate::common::{create_short_match, seeded_config};
use crate::support::get_fixture_path;

static MATCH: LazyLock<(Rules, Vec<Frame>)> = LazyLock::new(|| {
    let (mut game, mut frames) = (create_short_match(), Vec::new());
    let result = game.play_out(|game| {
        frames.push(game.stadium.frame());
        Ok::<_, ()>(())
    });
    result.unwrap();
    (Rules::clone(game.stadium.rules()), frames)
});

fn format_rcg(frames: &[Frame]) -> String {
    let mut writer = RcgWriter::new(Vec::new(), &MATCH.0, ["Blue", "Red team"]).unwrap();
    frames.iter().for_each(|frame| writer.write_frame(frame).unwrap());
    String::from_utf8(writer.into_inner()).unwrap()
}

fn format_json(frames: &[Frame]) -> String {
    let shows: Vec<_> =
        frames.iter().map(|frame| format_show_json(frame, &Default::default())).collect();
    format!(
        r#"[
{{"version":"19.0.0"}},
{{"server_param":{{"ball_decay":0.5,"use_offside":false,"team_l_start":"}}\"{{"}}}},
{{"playmode":{{"time":1,"mode":"play_on"}}}},
{{"team":{{"time":1,"l":{{"name":"A","score":2}},"r":{{"name":null,"score":0}}}}}},
{}
]"#,
        shows.join(",\n")
    )
}

fn with_file<T>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("log");
    fs::write(&path, bytes).unwrap();
    read(&path)
}

fn read_frames(bytes: impl AsRef<[u8]>) -> Result<Vec<Frame>, LogError> {
    with_file(bytes, |path| RcgReader::open(path)?.collect())
}

#[test]
fn rcg_round_trips_with_any_line_end() {
    let (rules, frames) = &*MATCH;
    let text = format_rcg(frames);
    let reader = with_file(&text, RcgReader::open).unwrap();
    assert_eq!(reader.get_rules(), rules);
    assert_eq!(reader.get_team_names(), &["Blue", "Red_team"]);
    let parsed = read_frames(&text).unwrap();
    assert_eq!(format_rcg(&parsed), text);
    assert_eq!(parsed.len(), frames.len());
    for (actual, expected) in parsed.iter().zip(frames) {
        assert_eq!(
            (actual.time, actual.mode, actual.score),
            (expected.time, expected.mode, expected.score)
        );
        for (actual, expected) in actual.players.iter().zip(&expected.players) {
            assert!(actual.motion.position.distance(expected.motion.position) < 1e-4);
            assert_eq!((actual.counts, actual.state), (expected.counts, expected.state));
        }
    }
    for line_end in ["\r\n", "\r"] {
        let variant = format!("\u{feff}{}", text.replace('\n', line_end));
        assert_eq!(read_frames(variant).unwrap(), parsed);
    }
}

#[test]
fn version_4_has_no_capacity_and_no_focus_point() {
    let text = "ULG4\n(playmode 1 play_on)\n(team 1 A B 1 1 3 1 2 2)\n(msg 1 1 \"(\")\n\
        (show 1 ((b) 1 2 3 4) ((r 2) 5 0x1 6 7 0 0 90 -10 8 9 (v h 90) (s 4000 1 0.9) (f l 3) \
        (c 1 2 3 4 5 6 7 8 9 10 11)))\n(show 1 ((b) 1 2 0 0))\n";
    let frames = read_frames(text).unwrap();
    let player = frames[0].players[12];
    assert_eq!((player.type_id, player.stamina.level, player.counts.attention_to), (5, 4000.0, 11));
    assert_eq!((frames[0].penalties_scored, frames[0].penalties_missed), ([3, 2], [1, 2]));
    assert_eq!((frames[1].mode, frames[1].stoppage), (PlayMode::PlayOn, 1));
}

#[test]
fn json_parsing_ignores_whitespace() {
    let frames = &MATCH.1[100..103];
    let text = format_json(frames);
    let reader = with_file(&text, RcgReader::open).unwrap();
    assert_eq!(
        (reader.get_rules().server.ball_decay, reader.get_rules().server.use_offside),
        (0.5, false)
    );
    assert_eq!(reader.get_team_names(), &["A", ""]);
    let parsed = read_frames(&text).unwrap();
    assert_eq!((parsed.len(), parsed[2].time, parsed[2].score), (3, frames[2].time, [2, 0]));
    assert!(
        parsed[2].players[7].motion.position.distance(frames[2].players[7].motion.position) < 1e-4
    );
    let pretty = format!("{:#}", serde_json::from_str::<serde_json::Value>(&text).unwrap());
    assert_eq!(read_frames(pretty).unwrap(), parsed);
}

#[test]
fn truncated_log_is_read_to_its_last_complete_frame() {
    let (text, json) = (format_rcg(&MATCH.1[..200]), format_json(&MATCH.1[..200]));
    let compressed = with_file("", |path| {
        let path = path.with_extension("gz");
        write_atomically(&path, |out| out.write_all(text.as_bytes())).unwrap();
        fs::read(path).unwrap()
    });
    for bytes in [text.as_bytes(), json.as_bytes(), &compressed] {
        let mut reader = with_file(&bytes[..bytes.len() / 2], RcgReader::open).unwrap();
        let frames: Vec<_> = reader.by_ref().map(Result::unwrap).collect();
        assert!(reader.is_truncated() && frames.len() > 50, "{}", frames.len());
        assert_eq!(frames, read_frames(bytes).unwrap()[..frames.len()]);
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let long = format!("ULG6\n{}", "(".repeat(2 << 20));
    for (text, message) in [
        ("", "log: the file is empty"),
        ("ULG3\n", "log:1: only rcg versions 4 to 6"),
        ("1 qid:1 1:0.5\n", "log:1: not an rcg log"),
        ("ULG6\n\n(show 1 ((b) 0 x 0 0))\n(show 2)\n", "log:3: malformed"),
        ("ULG6\n(player_type (id 2000000000))\n", "id must be"),
        ("ULG6\n(server_param (goal_width -1))\n", "log:2: goal_width"),
        ("ULG6\n(player_type (id 1)(player_decay 2))\n", "log:2: player_decay"),
        ("[\n{\"server_param\":{\"ball_decay\":1}}]", "log:2: ball_decay"),
        ("ULG6\r\r(show 1 ((b) 0 x 0 0))\r(show 2)\r", "log:3: malformed"),
        ("[\n{\"show\":\n{\"time\":\"x\"}}]", "log:3: invalid type"),
        (&long, "log:2: a record is longer"),
    ] {
        let error = read_frames(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn rcl_round_trips_with_any_line_end() {
    let sender =
        Sender::Player { team: "A_b".into(), uniform_number: UniformNumber::new(10).unwrap() };
    let mut writer = RclWriter(Vec::new());
    writer.write_datagram((3, 1), &sender.to_label(), "(turn 1)\n(done)").unwrap();
    writer.write_call((4, 0), &RefereeCall::HalfTime).unwrap();
    let entries = |bytes: &[u8]| {
        with_file(bytes, |path| RclReader::open(path)?.collect::<Result<Vec<_>, _>>())
    };
    let event = RclEvent::Received { sender, text: "(turn 1) (done)".into() };
    let call = RclEntry { time: 4, stoppage: 0, event: RclEvent::Referee(RefereeCall::HalfTime) };
    let expected = [RclEntry { time: 3, stoppage: 1, event }, call];
    for line_end in ["\n", "\r\n", "\r"] {
        let text = String::from_utf8_lossy(&writer.0).replace('\n', line_end);
        assert_eq!(entries(text.as_bytes()).unwrap(), expected);
    }
    let embedded =
        entries(b"1,0\t(referee play_on)\n1,0\tRecv A_1: (say a\rb)\n2,0\t(referee play_on)\n");
    assert_eq!(embedded.unwrap().len(), 3);
    let error = entries(b"1,0\t(referee play_on)\nx\n2,0\t(referee play_on)\n").unwrap_err();
    assert!(error.to_string().contains("log:2: the line does not start with TIME"));
}

proptest! {
    #![proptest_config(seeded_config())]

    #[test]
    fn corrupt_log_yields_frames_or_a_line_error(is_json: bool, index: proptest::sample::Index, byte: u8) {
        let frames = &MATCH.1[..3];
        let mut bytes = if is_json { format_json(frames) } else { format_rcg(frames) }.into_bytes();
        *index.get_mut(&mut bytes) = byte;
        match read_frames(&bytes) {
            Ok(actual) => prop_assert!(actual.len() <= frames.len()),
            Err(error) => prop_assert!(matches!(error, LogError::Line { .. }), "{}", error),
        }
    }
}

#[test]
fn writer_emits_only_the_fields_of_its_version() {
    let (rules, frames) = &*MATCH;
    for (number, stamina_count, counter_count) in [(4, 3, 11), (5, 4, 11), (6, 4, 12)] {
        let version = RcgVersion::from_number(number).unwrap();
        let mut writer = RcgWriter::with_version(Vec::new(), rules, ["A", "B"], version).unwrap();
        writer.write_frame(&frames[100]).unwrap();
        let text = String::from_utf8(writer.into_inner()).unwrap();
        let count_values = |prefix: &str| {
            let values = text.split_once(prefix).unwrap().1.split_once(')').unwrap().0;
            values.split_whitespace().count()
        };
        assert!(text.starts_with(&format!("ULG{number}\n")));
        assert_eq!((count_values("(s "), count_values("(c ")), (stamina_count, counter_count));
        assert_eq!(text.contains("(fp "), number == 6);
        assert_eq!(read_frames(&text).unwrap()[0].time, frames[100].time);
    }
    assert_eq!(RcgVersion::from_number(3), None);
}

#[test]
fn tagged_json_of_rcssserver_17_and_18_is_read() {
    let text = fs::read_to_string(get_fixture_path("json-log.rcg")).unwrap();
    let parameters = r#"[
        {"type":"server_param","params":{"ball_decay":0.5,"use_offside":false}},
        {"type":"player_type","id":1,"params":{"player_decay":0.25}},
        {"type":"team_graphic","side":"l","x":0,"y":0,"xpm":["8 8 1 1"]},"#;
    for header in ["ULG6", "JSON"] {
        let text = text.replacen("JSON", header, 1).replacen('[', parameters, 1);
        let mut reader = with_file(text, RcgReader::open).unwrap();
        let rules = reader.get_rules();
        assert_eq!((rules.server.ball_decay, rules.types[1].player_decay), (0.5, 0.25));
        assert_eq!(reader.get_team_names(), &["Amber", "Cobalt"]);
        let frame = reader.nth(2).unwrap().unwrap();
        assert_eq!(
            (frame.time, frame.mode, frame.players[6].counts.kick),
            (3, PlayMode::PlayOn, 1)
        );
    }
}

#[test]
fn log_length_is_unlimited() {
    let shows: String =
        (1..=60_000).map(|time| format!("(show {time} ((b) -30 0 0 0))\n")).collect();
    let reader = with_file(format!("ULG5\n{shows}"), RcgReader::open).unwrap();
    assert_eq!(reader.last().unwrap().unwrap().time, 60_000);
}

#[test]
fn log_written_by_version_1_opens_whole() {
    let mut reader = RcgReader::open(&get_fixture_path("version-1.rcg.gz")).unwrap();
    assert_eq!(reader.get_rules().types.len(), 18);
    let frames: Vec<_> = reader.by_ref().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames[0].iter_active_players().count()), (3, 22));
    assert!(!reader.is_truncated());
}
