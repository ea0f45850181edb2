//! Reading data in its common variants, rejecting invalid data, and writing it back.

use kickchain::rank::{self, Purpose, Ranker};
use linfa::prelude::Fit;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

fn map_lines(change: impl Fn(&str) -> String) -> String {
    CHAINS.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn all_format_variants_give_the_same_model() {
    let lines: Vec<_> = CHAINS.lines().collect();
    let scattered = [4, 0, 5, 1, 6, 2, 7, 3].map(|line| lines[line]).join("\n");
    let reversed = map_lines(|line| {
        let mut words: Vec<_> = line.split(' ').collect();
        words[1..].reverse();
        words.join(" ")
    });
    let variants = [
        format!(
            "\u{feff}# features: distance, angle and so on\r\n\r\n{}",
            CHAINS.replace('\n', " # a:1\r\n")
        ),
        CHAINS.replace('\n', "#\r"),
        CHAINS.replace(' ', "\t"),
        CHAINS.replace(' ', "\u{a0}").replace('\n', "\n\u{feff}").replace("6.5", "65e\u{2212}1"),
        CHAINS.replace(' ', "   ").trim_end().to_owned(),
        CHAINS.replace("qid:", "qid:1844674407370955161"),
        CHAINS.replace("6.5", "+65E-1").replace("2:14", "02:14."),
        map_lines(|line| format!(" +{line} 7:0 ")),
        scattered,
        reversed,
    ];
    let expected = fit_default(&read_data(CHAINS).unwrap());
    for text in variants {
        assert_eq!(fit_default(&read_data(&text).unwrap()), expected, "{text}");
    }
    let utf16 =
        format!("\u{feff}{CHAINS}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(fit_default(&read_data(utf16).unwrap()), expected);
}

#[test]
fn invalid_row_is_refused_with_file_line_and_cause() {
    for (row, cause) in [
        ("1 qid:1 1:1 2:2 1:3", "feature 1 is repeated"),
        ("1 qid:1 1:nan", "NaN"),
        ("1 qid:1 1:-inf", "infinite"),
        ("1 qid:1 1:1e999", "infinite"),
        ("NaN qid:1 1:1", "the label `NaN`"),
        ("1 qid:1 1:1 2:", "cut off"),
        ("1 qid:1 1:1 2", "cut off"),
        ("1 qid:1 1:1e", "not a number"),
        ("1 qid:1 1:1,5", "decimals with a point"),
        ("1 qid:1 cost:2 1:1", "`cost:`"),
        ("1 qid:a 1:1", "not a qid"),
        ("1 qid:1 1:1 qid:2", "two qids"),
        ("1 qid:1 -1:1", "feature index"),
        ("1 qid:1 4294967296:1", "feature index"),
        ("1 1:1", "no qid"),
        ("1 7 1:5", "the second column, `7`, is a query id without its prefix; write `qid:7`"),
        ("NULL qid:1 1:5", "the label `NULL`"),
    ] {
        assert_refused(
            read_data(format!("# note\n\n2 qid:1 1:0\n{row}\n")),
            &["data.txt: line 4", cause],
        );
    }
}

#[test]
fn only_the_last_token_is_reported_as_truncated() {
    for row in ["1 7 1:5", "1 7 5 3", "1 qid:1 x 1:5"] {
        let message = read_data(row).unwrap_err().to_string();
        assert!(!message.contains("cut off"), "{message}");
    }
}

#[test]
fn null_value_is_an_absent_feature() {
    let data = read_data(include_str!("fixtures/null.txt")).unwrap();
    let indices = [0, 1, 2].map(|row| data.records.get_row(row).indices);
    assert_eq!(indices, [[1, 3], [2, 3], [1, 2]]);
    let training = fit_default(&data).training().unwrap().clone();
    assert_eq!((training.pairs, training.rows, training.queries), (3, 3, 1));
    // The shorter last row has no line break, but is not truncated.
    read_data("2 qid:1 1:1 2:1\n1 qid:1 1:2 2:1\n0 qid:1 1:3 2:null").unwrap();
}

#[test]
fn lines_are_counted_through_a_long_file() {
    let good = "1 qid:1 1:0.5\r\n# note\r\n".repeat(30_000);
    assert_refused(
        read_data(format!("{good}0 qid:1 1:x\n{good}0 qid:1 1:y\n")),
        &["line 60001", "`x`"],
    );
    for line_break in ["\r\n", "\r", "\n"] {
        let text = format!("{good}0 1:1\r\n{good}").replace("\r\n", line_break);
        assert_refused(read_data(text), &["line 60001", "no qid"]);
    }
}

#[test]
fn file_truncated_between_features_is_refused() {
    let cut = CHAINS.strip_suffix(" 6:35\n").unwrap();
    assert_refused(read_data(cut), &["line 8", "cut off"]);
    assert_eq!(read_data(format!("{cut}\n")).unwrap().records.get_row(7).indices, [1, 2, 3, 4, 5]);
}

#[test]
fn data_without_usable_pairs_is_refused() {
    let train = |text: &str| Ranker::default().fit(&read_data(text)?);
    assert_refused(train("# nothing\n"), &["data.txt", "no rows"]);
    assert_refused(train("1 1:1\n0 1:2\n"), &["data.txt: line 1", "no qids"]);
    assert_refused(
        train("1 qid:1 1:1\n1 qid:1 1:2\n0 qid:2 1:3\n"),
        &["data.txt", "no usable pair"],
    );
    assert_refused(train("1 qid:1 1:1\n0 qid:1 1:1\n"), &["data.txt", "no feature differs"]);
}

#[test]
fn query_file_replaces_qids() {
    let directory = TestDirectory::new();
    let paths = [directory.write_file("rows", CHAINS.replace(" qid:1", "").replace(" qid:2", ""))];
    assert_eq!(rank::read(&paths, None, Purpose::Score, &|_| {}).unwrap().records.len(), 8);
    directory.write_file("rows.query", "4\r\n4\r\n\r\n");
    assert_eq!(export_text(&read_files(&paths).unwrap(), 0).unwrap(), CHAINS);
    for (sizes, cause) in [("4\n3\n", "add up to 7"), ("4\n5\n", "line 2"), ("4\nfour\n", "line 2")]
    {
        directory.write_file("rows.query", sizes);
        assert_refused(read_files(&paths), &["rows.query", cause]);
    }
}

#[test]
fn equal_qids_in_different_files_are_different_queries() {
    let directory = TestDirectory::new();
    let first = directory.write_file(
        "first",
        "# features: near far\n# labels: log\n1 qid:7 1:1 # kept\n0 qid:7 2:-0.5\n",
    );
    let second = directory
        .write_file("second", "# labels: person\n# features: near far\n-2.5 qid:7 2:3 1:1e-9\n");
    let data = read_files(&[first, second]).unwrap();
    assert_eq!(
        export_text(&data, 0).unwrap(),
        "# features: near far\n# labels: log\n\
         1 qid:1 1:1 # kept\n0 qid:1 2:-0.5\n# labels: person\n-2.5 qid:2 1:1e-9 2:3\n"
    );
    let model = fit_default(&data);
    assert_eq!(model.training().unwrap().pairs, 1);
    assert_eq!(model.label_sources(), ["log", "person"]);
}

#[test]
fn names_must_agree_and_cover_the_data() {
    let directory = TestDirectory::new();
    let first = directory.write_file("first", "# features: a b\n1 qid:1 1:1\n");
    let second = directory.write_file("second", "\n# features: a c\n1 qid:1 1:1\n");
    assert_refused(
        read_files(&[first.clone(), second]),
        &["second: line 2", "`c`", "first", "`b`"],
    );
    assert_refused(rank::read(&[first], Some(&["a"]), Purpose::Rank, &|_| {}), &["line 1", "`b`"]);
    for index in [0, 3] {
        let text = format!("# features: a b\n1 qid:1 1:1\n0 qid:1 {index}:1\n");
        assert_refused(read_data(text), &["line 3", &format!("feature {index} has no name")]);
    }
}

#[test]
fn extended_name_list_joins_its_prefix() {
    let directory = TestDirectory::new();
    let file =
        |names: &str| directory.write_file(names, format!("# features: {names}\n1 qid:1 1:1\n"));
    let (older, newer) = (file("a b"), file("a b c"));
    for files in [[older.clone(), newer.clone()], [newer, older.clone()]] {
        assert_eq!(read_files(&files).unwrap().records.get_names().unwrap(), ["a", "b", "c"]);
    }
    assert_refused(read_files(&[older, file("a b c d")]), &["different features", "`c`"]);
}

#[test]
fn indices_are_shifted_only_on_request() {
    let data = read_data("1 qid:5 0:2 3:1\n0 qid:5 0:1 3:1\n").unwrap();
    let model = fit_default(&data);
    assert!(model.get_features()[0].index == 0 && model.get_features()[0].weight > 0.0);
    assert_refused(export_text(&data, 0), &["index 0", "--shift-indices"]);
    assert_eq!(export_text(&data, 1).unwrap(), "1 qid:5 1:2 4:1\n0 qid:5 1:1 4:1\n");
}

#[test]
fn maximum_index_is_an_ordinary_feature() {
    let data = read_data("1 qid:1 1:1 4294967295:2\n0 qid:1 1:1\n").unwrap();
    let model = fit_default(&data);
    assert_eq!(model.get_features().len(), 2);
    assert_eq!(compute_accuracy(&model, &data), 1.0);
    assert_refused(export_text(&data, 1), &["limit"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn written_rows_read_back_exactly(
        values in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::ZERO | prop::num::f64::SUBNORMAL, 0..8),
        label in -1e6..1e6,
        qid: u64,
        comment in "(?s).{0,12}",
    ) {
        let mut text = Vec::new();
        rank::write_row(&mut text, label, qid, &values, &comment).unwrap();
        let data = read_data(text).unwrap();
        let expected: Vec<_> = (1..).zip(values).filter(|&(_, value)| value != 0.0).collect();
        prop_assert_eq!(data.targets.get_labels(), [label]);
        prop_assert_eq!(data.records.get_row(0).iter_features().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn values_parse_like_std(
        words in prop::collection::vec("[-+]?[0-9]{0,5}\\.?[0-9]{0,6}(e-?[0-9]{1,2})?|[-+./:0-9]{1,9}", 1..4),
    ) {
        let features: String = words.iter().zip(9..).map(|(word, index)| format!(" {index}:{word}")).collect();
        let parsed = read_data(format!("0 qid:1{features} 1000000:0\n"));
        let values = parsed.ok().map(|data| data.records.get_row(0).values[..words.len()].to_vec());
        prop_assert_eq!(values, words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>());
    }

    #[test]
    fn corrupted_file_parses_or_is_named_in_the_error(position in 0..CHAINS.len(), bytes: [u8; 2], cut: bool) {
        let mut text = CHAINS.as_bytes().to_vec();
        text.splice(position..if cut { CHAINS.len() } else { position + 1 }, bytes);
        match read_data(text).and_then(|data| Ranker::default().fit(&data)) {
            Ok(model) => prop_assert!(model.training().unwrap().converged),
            Err(error) => prop_assert!(error.to_string().contains("data.txt: ")),
        }
    }
}
