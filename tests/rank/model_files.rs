//! Reading and writing the model formats.

use kickchain::rank::{self, Model, SVMLIGHT_VERSION};

use crate::support::*;

fn load_model(text: &str) -> rank::Result<Model> {
    Model::load(&TestDirectory::new().write_file("model", text))
}

fn wrap_features(features: &str) -> String {
    format!(r#"{{"format": "kickchain-ranker", "version": 1, "features": [{features}]}}"#)
}

fn score_text(model: &Model, data: &str) -> rank::Result<Vec<f64>> {
    model.score_rows(&read_data(data)?.records)
}

#[test]
fn support_vectors_are_summed_and_the_threshold_is_subtracted() {
    let windows = format!("\u{feff}{}\r\n", TWO_VECTORS.replace('\n', "\r\n"));
    for text in [TWO_VECTORS, &windows, &TWO_VECTORS.replace("empty#", "#")] {
        let model = load_model(text).unwrap();
        assert_eq!(score_text(&model, "0 qid:1 1:1 2:2 3:3 9:5\n0 qid:1\n").unwrap(), [2.5, -1.5]);
    }
}

#[test]
fn other_kernels_and_broken_models_are_refused() {
    let load_modified = |from, to| load_model(&TWO_VECTORS.replace(from, to));
    assert_refused(load_modified("0 # kernel type", "2 # kernel type"), &["model: line 2", "RBF"]);
    assert_refused(load_modified("1.5 #", "nan #"), &["line 11", "threshold"]);
    assert_refused(load_modified("3:4", "3:x"), &["line 12", "not a number"]);
    assert_refused(load_model(CHAINS), &["not a model"]);
    for length in 0..TWO_VECTORS.trim_end().len() {
        assert_refused(load_model(&TWO_VECTORS[..length]), &["model: line"]);
    }
}

#[test]
fn both_formats_keep_scores_and_names() {
    let directory = TestDirectory::new();
    let model = fit_default(&read_data(CHAINS).unwrap())
        .with_names(&["a", "b", "c", "d", "e", "f"])
        .unwrap();
    model.save(&directory.get_path("json")).unwrap();
    assert_eq!(Model::load(&directory.get_path("json")).unwrap(), model);
    for model in [model, load_model(TWO_VECTORS).unwrap()] {
        model.save_svmlight(&directory.get_path("svm"), SVMLIGHT_VERSION, 0).unwrap();
        let loaded = Model::load(&directory.get_path("svm")).unwrap();
        assert!(loaded.named_weights().eq(model.named_weights()));
        assert_eq!(score_text(&loaded, CHAINS).unwrap(), score_text(&model, CHAINS).unwrap());
    }
}

#[test]
fn minimal_json_model_loads_and_matches_by_name() {
    let model = load_model(&wrap_features(
        r#"{"name": "a", "weight": 3, "scale": 2}, {"name": "b", "weight": -1}"#,
    ))
    .unwrap();
    let same = Model::from_named_weights([("a", 1.5), ("b", -1.0)]).unwrap();
    assert!(model.named_weights().eq(same.named_weights()));
    assert_eq!(score_text(&model, "0 qid:1 1:2 2:1\n").unwrap(), [2.0]);
    assert_eq!(score_text(&model, "# features: b c a\n0 qid:1 1:2 2:9 3:4\n").unwrap(), [4.0]);
    assert_refused(score_text(&model, "# features: a c\n0 qid:1 1:2\n"), &["`b`"]);
    assert_refused(score_text(&model, "0 qid:1 3:2\n"), &["names 1 to 2"]);
    assert_refused(score_text(&model, "0 qid:1 1:1.7e308\n"), &["overflows"]);
    assert_refused(model.with_names(&["a", "c"]), &["feature 2 (b)"]);
}

#[test]
fn invalid_json_models_are_refused() {
    for (features, cause) in [
        (r#"{"name": "a", "wieght": 1}"#, "wieght"),
        (r#"{"weight": 1, "scale": 0}"#, "scale above 0"),
        (r#"{"name": "a", "weight": 1}, {"name": "a", "weight": 1}"#, "repeats a name"),
        (r#"{"weight": 1}, {"index": 1, "weight": 1}"#, "repeats an index"),
        (r#"{"name": "a", "weight": 1}, {"weight": 1}"#, "every feature or none"),
        (r#"{"weight": 1},"#, "line 1"),
    ] {
        assert_refused(load_model(&wrap_features(features)), &["model: ", cause]);
    }
    assert_refused(
        load_model(r#"{"format": "kickchain-ranker", "version": 2, "trees": []}"#),
        &["version 2"],
    );
}

#[test]
fn version_1_model_loads_completely() {
    let model = load_model(include_str!("fixtures/model-version-1.json")).unwrap();
    let expected = include_str!("fixtures/model-version-1.scores").lines();
    let expected: Vec<f64> = expected.map(|score| score.parse().unwrap()).collect();
    assert_eq!(score_text(&model, CHAINS).unwrap(), expected);
    assert_eq!(model.get_features()[0].name.as_deref(), Some("ball_to_goal"));
    assert_eq!(model.training().unwrap().pairs, 12);
}

const LIBLINEAR: &str = include_str!("fixtures/liblinear.model");
const RANKLIB: &str = include_str!("fixtures/ranklib.model");
const TWO_ROWS: &str = "1 qid:1 1:2 2:1 3:4\n0 qid:1 1:1 2:3\n";

#[test]
fn liblinear_and_ranklib_models_give_their_tools_scores() {
    let with_labels = |labels| LIBLINEAR.replace("nr_feature", &format!("{labels}\nnr_feature"));
    for (text, expected) in [
        (LIBLINEAR.to_owned(), [1.0, -2.5]),
        (LIBLINEAR.replace('\n', "\r\n"), [1.0, -2.5]),
        (LIBLINEAR.replace("bias -1", "bias 2") + "1.5\n", [4.0, 0.5]),
        (LIBLINEAR.replace("bias -1", "bias -1\nrho 1"), [0.0, -3.5]),
        (with_labels("label 1 -1"), [1.0, -2.5]),
        (with_labels("label 0 1"), [-1.0, 2.5]),
        (RANKLIB.to_owned(), [1.75, -0.25]),
        ("## AdaRank\n2:1 1:0.5 2:0.5".to_owned(), [2.5, 5.0]),
        ("## Linear Regression\n## Lambda = 1.0E-10\n0:3 1:1 2:2.0E-1".to_owned(), [5.2, 4.6]),
    ] {
        assert_eq!(score_text(&load_model(&text).unwrap(), TWO_ROWS).unwrap(), expected, "{text}");
    }
}

#[test]
fn nonlinear_and_truncated_foreign_models_are_refused() {
    for (text, cause) in [
        (LIBLINEAR.replace("nr_class 2", "nr_class 3"), "multi-class"),
        (LIBLINEAR.replace("0.25 \n", ""), "declares 3 weights but 2 follow"),
        (LIBLINEAR.replace("nr_feature 3", "nr_feature 4294967295"), "but 3 follow"),
        (LIBLINEAR.replace("0.25", "nan"), "line 8"),
        ("solver_type L2R_LR\nnr_class 2\n".to_owned(), "cut off"),
        ("## LambdaMART\n<ensemble>".to_owned(), "LambdaMART is not supported"),
        ("## Coordinate Ascent\n".to_owned(), "cut off"),
        (RANKLIB.replace("3:0.25", "3:"), "line 3"),
        (format!("## Coordinate Ascent\n{TWO_ROWS}"), "not a model"),
    ] {
        assert_refused(load_model(&text), &["model: ", cause]);
    }
}
