//! The checksum by which a results file detects that a team has changed.
//!
//! The hashed text is part of the results format: changing it stops existing series from resuming.

use serde_json::Value;

use crate::team::Playbook;

/// A CRC-32 of the team's weights, tactics, set plays, match plan and free-kick policy, and of its
/// predictors and positioning policy if it uses them.
pub fn compute_checksum(playbook: &Playbook) -> u32 {
    let weights: Vec<_> = playbook.planner.get_evaluator().weights().collect();
    let policy = serde_json::to_value(&playbook.free_kick_policy).expect("a policy is valid JSON");
    let mut crc = flate2::Crc::new();
    crc.update(format!("{weights:?}{:?}{}", playbook.tactics, format_policy(&policy)).as_bytes());
    if playbook.planner.get_evaluator().uses_predictions() {
        crc.update(&playbook.planner.predictors.compute_checksum().to_le_bytes());
        for weight in playbook.positioning_policy.to_parameters() {
            crc.update(&weight.to_le_bytes());
        }
    }
    if !playbook.set_plays.is_empty() {
        crc.update(format!("{:?}", playbook.set_plays).as_bytes());
    }
    if !playbook.match_plan.is_empty() {
        crc.update(playbook.match_plan.to_json().to_string().as_bytes());
    }
    crc.sum()
}

/// Formats a free-kick policy from its stored keys, so that renaming its types changes nothing.
fn format_policy(policy: &Value) -> String {
    let list_items = |array: &Value| array.as_array().cloned().unwrap_or_default();
    let format_softmax = |softmax: &Value| {
        let weights: Vec<_> =
            list_items(&softmax["weights"]).iter().flat_map(Value::as_f64).collect();
        let temperature = softmax["temperature"].as_f64().unwrap_or_default();
        format!("Policy {{ weights: {weights:?}, temperature: {temperature:?} }}")
    };
    let mut method = policy["method"].as_str().unwrap_or_default().to_owned();
    if let Some(initial) = method.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    let names = list_items(&policy["heuristics"]);
    let names: Vec<_> = names.iter().flat_map(Value::as_str).collect();
    let receiver = match &policy["receiver"] {
        Value::Null => "None".to_owned(),
        softmax => format!("Some({})", format_softmax(softmax)),
    };
    format!(
        "Routine {{ version: {}, method: {method}, heuristics: {names:?}, kicker: {}, \
         receiver: {receiver} }}",
        policy["version"],
        format_softmax(&policy["kicker"])
    )
}
