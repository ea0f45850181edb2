//! Saving, replacing, undoing and redoing labels, through the page's HTTP requests.

use std::fs;

use kickchain::rank::Model;
use serde_json::json;

use crate::common::run_kickchain;
use crate::support::{CYCLE_COUNT, LABEL_FILE, Viewer, load_labels, read_label_text, send_request};

#[test]
fn labels_survive_sigkill_and_qids_continue() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let request = viewer.open_tab("a").save_label(0, &[2, 1]);
    drop(viewer);

    let viewer = Viewer::start_embedded(directory.path());
    let tab = viewer.open_tab("a");
    let candidates = tab.get_candidates(&request);
    assert_eq!([0, 1, 2].map(|index| candidates[index]["grade"].clone()), [0.0, 1.0, 2.0]);
    tab.assert_post_fails("undo", &json!({}), (400, "no label change to undo"));
    tab.save_label(1, &[1]);
    assert_eq!(tab.list_qids(), [1, 2]);
    run_kickchain(directory.path(), &format!("train {LABEL_FILE} -o model.json")).unwrap();
    let model = Model::load(&directory.path().join("model.json")).unwrap();
    assert_eq!(model.label_sources(), ["person"]);
    assert!(model.is_named());
}

#[test]
fn concurrent_viewers_keep_every_confirmed_label() {
    const LABELS_PER_VIEWER: usize = 10;
    let directory = tempfile::tempdir().unwrap();
    let viewers = [(); 2].map(|()| Viewer::start_embedded(directory.path()));
    let barrier = &std::sync::Barrier::new(viewers.len());
    std::thread::scope(|scope| {
        for (index, viewer) in viewers.iter().enumerate() {
            let tab = viewer.open_tab("a");
            let ranks = index * LABELS_PER_VIEWER..(index + 1) * LABELS_PER_VIEWER;
            let requests: Vec<_> = ranks.map(|rank| tab.build_label(rank, &[1])).collect();
            scope.spawn(move || {
                barrier.wait();
                for request in &requests {
                    tab.post_json("label", request);
                }
            });
        }
    });
    let expected_qids: Vec<_> = (1..=2 * LABELS_PER_VIEWER as u64).collect();
    assert_eq!(load_labels(directory.path()).len(), expected_qids.len());
    for viewer in &viewers {
        assert_eq!(viewer.open_tab("b").list_qids(), expected_qids);
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 1, "a lock file remains");
}

#[test]
fn undo_and_redo_affect_only_own_tab() {
    let directory = tempfile::tempdir().unwrap();
    let viewers = [(); 2].map(|()| Viewer::start_embedded(directory.path()));
    let tabs = [viewers[0].open_tab("a"), viewers[0].open_tab("b"), viewers[1].open_tab("a")];
    for (rank, tab) in tabs.iter().enumerate() {
        tab.save_label(rank, &[1]);
    }
    let first_label = load_labels(directory.path()).remove(0);
    tabs[0].post_empty("undo");
    tabs[0].assert_post_fails("undo", &json!({}), (400, "no label change to undo"));
    tabs[1].assert_post_fails("redo", &json!({}), (400, "no label change to redo"));
    assert_eq!(tabs[2].list_qids(), [2, 3]);

    tabs[0].save_label(3, &[1]);
    tabs[0].post_empty("redo");
    assert_eq!(tabs[2].list_qids(), [2, 3, 4, 5]);
    assert_eq!(load_labels(directory.path())[3].chains, first_label.chains);
}

#[test]
fn undo_restores_replaced_or_removed_label() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let tab = viewer.open_tab("a");
    tab.save_label(0, &[1]);
    let expected = read_label_text(directory.path());
    tab.save_label(0, &[2]);
    assert_eq!(tab.list_qids(), [2]);
    tab.post_empty("undo");
    assert_eq!(read_label_text(directory.path()), expected);

    let removal = json!({"revision": tab.get_json("status")["labels"][0]["revision"]});
    tab.post_json("remove", &removal);
    assert!(load_labels(directory.path()).is_empty());
    tab.assert_post_fails("remove", &removal, (400, "already replaced or removed"));
    tab.post_empty("undo");
    assert_eq!(read_label_text(directory.path()), expected);
}

#[test]
fn label_that_tab_has_not_seen_is_not_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let viewers = [(); 2].map(|()| Viewer::start_embedded(directory.path()));
    let first = viewers[0].open_tab("a");
    for (rank, second) in viewers.iter().map(|viewer| viewer.open_tab("b")).enumerate() {
        let stale_request = second.build_label(rank, &[2]);
        first.save_label(rank, &[1]);
        let expected = read_label_text(directory.path());
        second.assert_post_fails("label", &stale_request, (409, "another tab or viewer changed"));
        assert_eq!(read_label_text(directory.path()), expected);

        // The second tab confirms the same picks. That label is now its own.
        second.save_label(rank, &[1]);
        first.assert_post_fails("undo", &json!({}), (409, "another tab or viewer changed"));
        assert_eq!(load_labels(directory.path()).len(), rank + 1);
    }
}

#[test]
fn tab_of_previous_match_is_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let stale_tab = viewer.open_tab("a");
    let viewer = viewer.restart_with(directory.path(), &format!("--cycles {CYCLE_COUNT} --seed 2"));
    let valid_request = viewer.open_tab("b").build_label(0, &[1]);
    stale_tab.assert_post_fails("label", &valid_request, (410, "reload the page"));
    assert_eq!(send_request(&stale_tab.build_url("decision/0"), &[], None).0, 410);
    assert!(!directory.path().join(LABEL_FILE).exists());
}

#[test]
fn failed_write_is_reported_and_loses_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let tab = viewer.open_tab("a");
    tab.save_label(0, &[1]);
    tab.save_label(1, &[1]);
    let expected = read_label_text(directory.path());
    drop(viewer);

    let viewer = Viewer::start_with_file_size_limit(directory.path(), expected.len() + 2048);
    let tab = viewer.open_tab("a");
    tab.assert_post_fails("label", &tab.build_label(2, &[1]), (500, LABEL_FILE));
    assert_eq!(read_label_text(directory.path()), expected);
    assert_eq!(directory.path().read_dir().unwrap().count(), 1, "a temporary file remains");
    assert_eq!(tab.list_qids(), [1, 2]);
    assert_eq!(tab.get_json("status")["can_undo"], false);
}

#[test]
fn failed_undo_can_be_retried() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let (tab, path) = (viewer.open_tab("a"), directory.path().join(LABEL_FILE));
    tab.save_label(0, &[1]);
    let valid_text = read_label_text(directory.path());
    fs::write(&path, "notes\n").unwrap();
    tab.assert_post_fails("undo", &json!({}), (400, "not a label file"));
    assert_eq!(read_label_text(directory.path()), "notes\n");
    fs::write(&path, valid_text).unwrap();
    tab.post_empty("undo");
    assert!(load_labels(directory.path()).is_empty());
}

#[test]
fn invalid_and_cross_origin_requests_save_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let tab = viewer.open_tab("a");
    let valid = tab.build_label(0, &[1]);
    for (field, value, expected) in [
        ("order", json!([]), "no chain is picked"),
        ("order", json!([1, 1]), "picked twice"),
        ("order", json!([1_000_000]), "no chain 1000000"),
        ("decision", json!(1_000_000), "no decision 1000000"),
        ("generation", json!(u64::MAX), "changed the model"),
        ("comment", json!("x".repeat(501)), "exceeds 500"),
    ] {
        let mut invalid = valid.clone();
        invalid[field] = value;
        tab.assert_post_fails("label", &invalid, (400, expected));
    }
    for header in [
        ("origin", "http://elsewhere.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("host", "elsewhere.example"),
        ("sec-fetch-site", "cross-site"),
    ] {
        for (path, body) in [("label", Some(&valid)), ("status", None)] {
            assert_eq!(send_request(&tab.build_url(path), &[header], body).0, 403, "{header:?}");
        }
    }
    assert!(!directory.path().join(LABEL_FILE).exists());
}
