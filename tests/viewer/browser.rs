//! The page in a real browser: `cargo test --release --test viewer -- --ignored`.

use crate::chromium::Chromium;
use crate::support::{
    CYCLE_COUNT, LABEL_FILE, MARKUP, Viewer, load_labels, read_label_text, write_long_log,
    write_match_log,
};

/// WebDriver's key codes.
const ENTER: &str = "\u{e007}";
const END: &str = "\u{e010}";
const RIGHT: &str = "\u{e014}";
const SHIFT_U: &str = "\u{e008}u";

/// Presses N, and waits until the suggested decision is displayed.
fn go_to_next_suggestion(page: &Chromium) {
    page.evaluate_script("$('#candidates').replaceChildren()");
    page.press_keys("n");
    page.wait_until("$$('#candidates li').length > 2");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn picked_chain_rises_after_retraining() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let (tab, page) = (viewer.open_tab("a"), Chromium::open_page(&viewer.url));
    go_to_next_suggestion(&page);
    let decision = tab.build_label(0, &[])["decision"].as_u64().unwrap() as usize;
    let frame = tab.get_json("match")["decisions"][decision][0].take();
    page.wait_until(&format!(
        "$('#seek').value === '{frame}' && $('#features tr') && $('#overlay .estimate')"
    ));

    // The default model's scores differ only in the third decimal.
    page.wait_until("new Set($$('#candidates .score').map((cell) => cell.textContent)).size > 4");

    let get_pick_index = || {
        page.wait_until("$('#candidates .picked')");
        page.evaluate_script("Number($('#candidates .picked').dataset.chain)").as_u64().unwrap()
    };
    page.click_element("#candidates li:nth-child(3)");
    let initial_index = get_pick_index();
    page.wait_until("$$('#overlay circle.prediction').length > 15");
    page.press_keys(ENTER);
    page.wait_for_message(&format!("Saved in {LABEL_FILE}"));
    page.click_element("#retrain");
    page.wait_for_message("Saved viewer-model.json");
    assert!(get_pick_index() < initial_index);
    page.wait_until("$('#candidates .picked .tag.up')");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn held_undo_key_undoes_once_and_redo_restores() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let page = Chromium::open_page(&viewer.url);
    for count in 1..=2 {
        go_to_next_suggestion(&page);
        page.press_keys("2");
        page.press_keys(ENTER);
        page.wait_until(&format!("parseInt($('#labels').textContent) === {count}"));
        page.wait_for_message("Saved in");
    }
    let expected = read_label_text(directory.path());
    page.press_keys("u");
    for _ in 0..5 {
        page.repeat_key("u");
    }
    page.wait_for_message("Undid");
    assert_eq!(load_labels(directory.path()).len(), 1);
    page.press_keys(SHIFT_U);
    page.wait_for_message("Redid");
    assert!(read_label_text(directory.path()) == expected);

    page.press_keys("l");
    page.click_element("#label-list .remove");
    page.wait_for_message("Removed");
    assert_eq!(load_labels(directory.path()).len(), 1);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn page_reports_conflict_and_restarted_viewer() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let page = Chromium::open_page(&viewer.url);
    go_to_next_suggestion(&page);
    page.press_keys("1");
    viewer.open_tab("other").save_label(0, &[2]);
    let other_label = read_label_text(directory.path());
    page.press_keys(ENTER);
    page.wait_for_message("The label was not saved: another tab or viewer changed");
    page.repeat_key("Enter");
    page.wait_until("$('#save').textContent === 'Replace label' && !$('#saved-label').hidden");
    page.wait_for_message("Save again");
    assert!(read_label_text(directory.path()) == other_label);
    page.press_keys(ENTER);
    page.wait_for_message("U restores the replaced label");
    let own_label = read_label_text(directory.path());
    assert!(own_label != other_label);

    let _viewer =
        viewer.restart_with(directory.path(), &format!("--cycles {CYCLE_COUNT} --seed 2"));
    page.press_keys(ENTER);
    page.wait_for_message("The label was not saved: the viewer was restarted");
    assert!(read_label_text(directory.path()) == own_label);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn page_reports_failed_write_and_keeps_picks() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_with_file_size_limit(directory.path(), 1024);
    let page = Chromium::open_page(&viewer.url);
    go_to_next_suggestion(&page);
    page.press_keys("2");
    page.press_keys(ENTER);
    page.wait_for_message(&format!("The label was not saved: {LABEL_FILE}: "));
    page.wait_until("$('#message.error') && $('#candidates .picked')");
    assert_eq!(page.evaluate_script("$('#labels').textContent"), "0 labels");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn log_plays_from_link_and_markup_is_escaped() {
    let directory = tempfile::tempdir().unwrap();
    write_match_log(&directory.path().join("match.rcg.gz"), 1);
    let viewer = Viewer::start_with(directory.path(), "--port 0 match.rcg.gz --compare baseline");
    let tab = viewer.open_tab("a");
    let mut request = tab.build_label(0, &[1]);
    request["comment"] = MARKUP.into();
    tab.post_json("label", &request);

    let page = Chromium::open_page(&format!("{}#cycle=40", viewer.url));
    page.wait_until("$('#cycle').value === '40'");
    assert_eq!(page.evaluate_script("$('#left-name').textContent"), MARKUP);
    let frame = page.evaluate_script("$('#seek').valueAsNumber").as_u64().unwrap();
    page.press_keys(RIGHT);
    assert_eq!(page.evaluate_script("$('#seek').valueAsNumber"), frame + 1);
    page.press_keys(" ");
    page.wait_until("$('#cycle').valueAsNumber > 43");
    page.press_keys("x");
    page.wait_until("$('#comparison-result').textContent.startsWith('It prefers')");
    page.wait_until("$('#overlay .comparison') && location.hash === '#cycle=' + $('#cycle').value");
    page.press_keys("l");
    assert_eq!(page.evaluate_script("$('#label-list i').textContent"), MARKUP);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn long_log_plays_across_chunks_and_seeks_to_end() {
    let directory = tempfile::tempdir().unwrap();
    write_long_log(&directory.path().join("long.rcg"));
    let viewer = Viewer::start_with(directory.path(), "--port 0 long.rcg");
    let page = Chromium::open_page(&format!("{}#cycle=20998", viewer.url));
    page.wait_until("$('#cycle').value === '20998'");
    page.press_keys(" ");
    page.wait_until("$('#cycle').valueAsNumber > 21002");
    page.press_keys(END);
    page.wait_until("$('#cycle').value === '50500'");
    let transform = page.evaluate_script("$('#objects .ball').getAttribute('transform')");
    assert_eq!(transform, "translate(20,0)");
}
