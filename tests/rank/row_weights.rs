//! LightGBM's `.weight` files.

use kickchain::rank::{Metrics, Scoring};

use crate::support::*;

/// Two interleaved queries that rank feature 1 in opposite directions.
const ROWS: &str = "1 qid:2 1:1\n1 qid:1 1:0\n0 qid:2 1:0\n0 qid:1 1:1\n";

fn create_weighted_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("rows", ROWS);
    directory.write_file("rows.weight", "4\r\n1.5\r\n2\r\n0.5\r\n\r\n");
    directory.write_file("plain", "1 qid:1 1:1\n");
    directory
}

#[test]
fn weights_align_with_rows_and_default_to_one() {
    let directory = create_weighted_directory();
    let paths = ["plain", "rows", "plain"].map(|name| directory.get_path(name));
    let data = read_files(&paths).unwrap();
    assert_eq!(data.targets.row_weights().unwrap(), [1.0, 4.0, 1.5, 2.0, 0.5, 1.0]);
    assert_eq!(read_data(ROWS).unwrap().targets.row_weights(), None);
}

#[test]
fn invalid_weight_file_is_refused() {
    let directory = create_weighted_directory();
    for (weights, cause) in [
        ("1\n1\n", "2 weights, but the data has 4 rows"),
        ("1\n1\n1\n1\n1\n", "5 weights"),
        ("1\n-1\n1\n1\n", "line 2"),
        ("1\n1\nnan\n1\n", "line 3"),
    ] {
        directory.write_file("rows.weight", weights);
        assert_refused(read_files(&[directory.get_path("rows")]), &["rows.weight", cause]);
    }
}

#[test]
fn metrics_weight_each_query_by_its_mean_row_weight() {
    let data = read_files(&[create_weighted_directory().get_path("rows")]).unwrap();
    let metrics = Metrics::new(&data.targets, &[1.0, 0.0, 0.0, 1.0], Scoring::default()).unwrap();
    assert_close(metrics.pair_accuracy, 0.75, 1e-12);
    assert_close(metrics.top1_agreement, 0.75, 1e-12);
    assert_close(metrics.ndcg, 0.75 + 0.25 / 3f64.log2(), 1e-12);
}

#[test]
fn export_writes_weights_in_output_order_or_fails() {
    let directory = create_weighted_directory();
    directory.write_file("other.weight", "9\n");
    for _ in 0..2 {
        directory.run_command("export rows -o out").unwrap();
    }
    for (command, cause) in [
        ("export rows -o -", "row weights"),
        ("export rows -o other", "other.weight: the output's row weights would overwrite"),
        ("export plain -o out", "out.weight: these weights would apply"),
    ] {
        let message = directory.run_command(command).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(
        directory.read_text("out"),
        "# Exported by Kickchain\n1 qid:1 1:0\n0 qid:1 1:1\n1 qid:2 1:1\n0 qid:2 1:0\n"
    );
    assert_eq!(directory.read_text("out.weight"), "1.5\n0.5\n4\n2\n");
    assert_eq!(directory.read_text("other.weight"), "9\n");
}
