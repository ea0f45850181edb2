//! `tools/slurm-shards`, with the environment that Slurm gives each task and `echo` as the program.

use std::path::Path;
use std::process::Command;

use crate::common::read_stderr;
use crate::support::assert_contains;

/// Runs every task of the array `task_ids`. Returns their `--shard` values, or the first error.
fn run_array(root: &Path, task_ids: &[u32], shards: Option<&str>) -> Result<Vec<String>, String> {
    let run_task = |task_id: &u32| {
        let output = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tools/slurm-shards"))
            .args(["parts", "collect"])
            .current_dir(root)
            .env("KICKCHAIN", "echo")
            .env("SHARDS", shards.unwrap_or_default())
            .env("SLURM_ARRAY_TASK_ID", task_id.to_string())
            .env("SLURM_ARRAY_TASK_MIN", task_ids[0].to_string())
            .env("SLURM_ARRAY_TASK_MAX", task_ids[task_ids.len() - 1].to_string())
            .env("SLURM_ARRAY_TASK_COUNT", task_ids.len().to_string())
            .output()
            .unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        let shard = stdout.split(' ').skip_while(|word| *word != "--shard").nth(1);
        shard.map(str::to_owned).ok_or_else(|| read_stderr(&output))
    };
    task_ids.iter().map(run_task).collect()
}

#[test]
fn every_range_covers_each_shard_once() {
    for task_ids in [[0, 1, 2], [1, 2, 3], [10, 20, 30]] {
        let directory = tempfile::tempdir().unwrap();
        assert_eq!(run_array(directory.path(), &task_ids, None).unwrap(), ["0/3", "1/3", "2/3"]);
        assert_eq!(run_array(directory.path(), &task_ids[2..], Some("3")).unwrap(), ["2/3"]);
    }
}

#[test]
fn arrays_that_would_skip_or_repeat_shards_are_refused() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    assert_contains(&run_array(root, &[1, 2, 6], None).unwrap_err(), "must be a range");
    run_array(root, &[1, 2, 3], None).unwrap();
    std::fs::write(root.join("parts/part-1.txt.gz"), "").unwrap();
    assert_contains(&run_array(root, &[2], None).unwrap_err(), "another array");
    assert_contains(&run_array(root, &[2], Some("4")).unwrap_err(), "has 3 shards");
    assert_contains(&run_array(root, &[0], Some("3")).unwrap_err(), "not in the range");
}
