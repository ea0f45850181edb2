//! The `# features:` and `# labels:` headers, in separate and in concatenated files.

use kickchain::rank::{self, Model, Purpose};

use crate::support::*;

const AB: &str = "# features: a b\n1 qid:1 1:1 2:0\n0 qid:1 1:0 2:1\n";
const BA_ROWS: &str = "1 qid:1 1:0 2:1\n0 qid:1 1:1 2:0\n";

#[test]
fn name_lists_with_other_separators_are_matched_by_name() {
    let model = Model::from_named_weights([("a", 1.0), ("b", -1.0)]).unwrap();
    for header in [
        "# features: b a",
        "# features: b, a",
        "#Features:b;a;",
        "## features : ['b', 'a']",
        "# features: 2=a, 1=b",
    ] {
        let data = read_data(format!("{header}\n{BA_ROWS}")).unwrap();
        assert_eq!(model.score_rows(&data.records).unwrap(), [1.0, -1.0], "{header}");
    }
}

#[test]
fn unnamed_rows_join_named_rows_only_with_explicit_names() {
    let directory = TestDirectory::new();
    let named = directory.write_file("ab.txt", AB);
    let unnamed = directory.write_file("headerless.txt", BA_ROWS);
    for paths in [[named.clone(), unnamed.clone()], [unnamed, named]] {
        assert_refused(read_files(&paths), &["ab.txt", "headerless.txt", "--features"]);
        let data = rank::read(&paths, Some(&["a", "b"]), Purpose::Rank, &|_| {}).unwrap();
        assert_eq!(data.targets.query_count(), 2);
    }
    assert_refused(read_data(format!("{BA_ROWS}{AB}")), &["line 3", "without feature names"]);
}

#[test]
fn concatenated_files_read_like_separate_files() {
    let texts = [
        format!("# labels: rollout\n{AB}"),
        format!("\u{feff}# features: b a\n{}", BA_ROWS.trim_end()),
        format!("# features: a b\n# labels: person\n{BA_ROWS}"),
    ];
    let directory = TestDirectory::new();
    let paths = [0, 1, 2].map(|index| directory.write_file(&index.to_string(), &texts[index]));
    let expected = "# features: a b\n\
                    # labels: rollout\n1 qid:1 1:1 2:0\n0 qid:1 1:0 2:1\n\
                    # labels: unknown\n1 qid:2 1:1 2:0\n0 qid:2 1:0 2:1\n\
                    # labels: person\n1 qid:3 1:0 2:1\n0 qid:3 1:1 2:0\n";
    for data in [read_files(&paths), read_data(texts.concat()), read_data(expected)] {
        let data = data.unwrap();
        assert_eq!(export_text(&data, 0).unwrap(), expected);
        assert_eq!(fit_default(&data).label_sources(), ["person", "rollout"]);
    }
}

#[test]
fn repeated_header_starts_new_queries_at_any_offset() {
    // The file spans several parser chunks.
    let data = read_data(AB.repeat(20_000)).unwrap();
    assert_eq!(data.targets.query_count(), 20_000);
    assert_eq!(fit_default(&data).training().unwrap().pairs, 20_000);
}

#[test]
fn indices_are_checked_against_the_header_above_them() {
    let text = format!("# features: a b c\n1 qid:1 3:1\n{AB}0 qid:1 3:1\n");
    assert_refused(read_data(text), &["line 6", "feature 3 has no name", "line 3"]);
}

#[test]
fn distinct_headers_are_limited_in_size() {
    let name = "x".repeat(1 << 20);
    let text: String = (0..17).map(|index| format!("# labels: {name}{index}\n1 qid:1\n")).collect();
    assert_refused(read_data(text), &["data.txt: line", "limit of 16 MiB"]);
}

#[cfg(target_os = "linux")]
#[test]
fn gzip_of_repeated_headers_is_read_in_constant_memory() {
    /// Storing each header's names would take 450 MB.
    const MEMORY_LIMIT_KIB: u32 = 100_000;
    let directory = TestDirectory::new();
    let names: Vec<_> = (0..200).map(|index| format!("f{index}")).collect();
    let header = format!("# features: {}\n# labels: log\n", names.join(" "));
    let text = format!("{}{}", header.repeat(500), format!("{header}{BA_ROWS}").repeat(500));
    let path = directory.get_path("data.gz");
    kickchain::files::write_atomically(&path, |out| out.write_all(text.as_bytes())).unwrap();
    std::fs::write(&path, std::fs::read(&path).unwrap().repeat(40)).unwrap();
    let script = format!("ulimit -d {MEMORY_LIMIT_KIB} && exec \"$0\" export data.gz -o out");
    let output = std::process::Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_kickchain")])
        .env("RAYON_NUM_THREADS", "2")
        .current_dir(directory.0.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(directory.read_text("out").ends_with("0 qid:20000 1:1 2:0\n"));
}
