//! The rules on which source files may import which.

mod imports;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use imports::{ImportGraph, build_import_graph};

/// A top-level module may use only those before it.
const LAYERS: [&str; 19] = [
    "files", "rank", "geometry", "rules", "protocol", "sim", "verify", "analysis", "tactics",
    "world", "skills", "planner", "behavior", "team", "net", "arena", "learn", "viewer", "cli",
];
/// These may not use the simulator: an agent knows only what it perceives.
const AGENT_LAYERS: [&str; 6] = ["tactics", "world", "skills", "planner", "behavior", "team"];

fn get_layer(module: &str) -> &str {
    module.split("::").next().unwrap()
}

fn get_level(module: &str) -> usize {
    LAYERS.iter().position(|layer| *layer == get_layer(module)).expect(module)
}

fn find_reachable<'a>(graph: &'a ImportGraph, start: &'a str) -> BTreeSet<&'a str> {
    let (mut reachable, mut stack) = (BTreeSet::new(), vec![start]);
    while let Some(module) = stack.pop() {
        let targets = graph[module].iter().map(String::as_str);
        stack.extend(targets.filter(|target| reachable.insert(*target)));
    }
    reachable
}

/// The imports that are part of a cycle.
fn find_cyclic_imports(graph: &ImportGraph) -> Vec<String> {
    let imports = graph
        .iter()
        .flat_map(|(module, targets)| targets.iter().map(move |target| (module, target)));
    imports
        .filter(|(module, target)| find_reachable(graph, target).contains(module.as_str()))
        .map(|(module, target)| format!("{module} -> {target}"))
        .collect()
}

#[test]
fn modules_use_only_lower_layers() {
    let graph = build_import_graph(Path::new("src"));
    assert!(graph.values().map(BTreeSet::len).sum::<usize>() > graph.len());
    for (module, targets) in graph.iter().filter(|(module, _)| !module.is_empty()) {
        for target in targets {
            assert!(get_level(target) <= get_level(module), "{module} uses {target}");
            let is_agent = AGENT_LAYERS.contains(&get_layer(module));
            assert!(!(is_agent && get_layer(target) == "sim"), "{module} uses {target}");
        }
    }
}

#[test]
fn imports_have_no_cycle() {
    let cyclic_imports = find_cyclic_imports(&build_import_graph(Path::new("src")));
    assert!(cyclic_imports.is_empty(), "import cycles:\n{}", cyclic_imports.join("\n"));
}

#[test]
fn cycle_through_reexport_and_macro_is_detected() {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::First; pub use b::*;"),
        ("a.rs", "pub struct First; fn f() { dbg!(crate::Second); }"),
        ("b.rs", "use super::{First, c}; pub struct Second(c::Third);"),
        ("c.rs", "pub struct Third; mod tests { use crate::First; }"),
    ] {
        fs::write(directory.path().join(name), text).unwrap();
    }
    assert_eq!(find_cyclic_imports(&build_import_graph(directory.path())), ["a -> b", "b -> a"]);
}
