use std::fs;
use std::path::Path;

use kickchain::learn::ValueFunction;

use crate::common::run_kickchain;
use crate::support::{assert_contains, create_workspace, read_json};

fn load_shipped() -> ValueFunction {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("models/prospect.json");
    ValueFunction::load(&path).unwrap()
}

#[test]
fn stored_value_function_round_trips_unchanged() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("copy.json");
    load_shipped().save(&path).unwrap();
    assert_eq!(ValueFunction::load(&path).unwrap(), load_shipped());
    for (text, expected) in [
        (r#"{"version": 2, "layers": []}"#, "copy.json: prospect version 2"),
        (r#"{"version": 1, "weights": {"bal": 1}}"#, r#"unknown features: ["bal"]"#),
    ] {
        fs::write(&path, text).unwrap();
        assert_contains(&ValueFunction::load(&path).unwrap_err().to_string(), expected);
    }
}

#[test]
fn prospect_replaces_an_earlier_value_function_with_the_fitted_one() {
    let workspace = create_workspace();
    let path = workspace.path().join("fitted.json");
    load_shipped().save(&path).unwrap();
    run_kickchain(workspace.path(), "prospect --model team --games 2 -o fitted.json").unwrap();
    assert_ne!(ValueFunction::load(&path).unwrap(), load_shipped());
    // The shot features are nearly collinear, so only their total has a stable sign.
    let stored = read_json(&path);
    let weights = stored["weights"].as_object().unwrap().iter();
    let shot_weights = weights.filter(|(name, _)| name.starts_with("shot"));
    assert!(shot_weights.map(|(_, weight)| weight.as_f64().unwrap()).sum::<f64>() > 0.0);
}
