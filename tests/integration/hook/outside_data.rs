//! Replays hook payloads that were recorded from real hosts, together with their transcripts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::with_notes_and_rules;
use crate::archive::outside_data::data;
use crate::support::sandbox::Sandbox;

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path)
}

/// Rewrites each transcript path in a payload to point at the recorded copy in the folder `case`.
fn relocate(value: &mut Value, case: &Path) {
    match value {
        Value::String(path) if path.ends_with(".jsonl") => {
            let name = path.rsplit('/').next().unwrap().to_owned();
            *path = files(case)
                .find(|file| file.ends_with(&name))
                .unwrap_or_default()
                .display()
                .to_string();
        }
        Value::Object(fields) => fields.values_mut().for_each(|it| relocate(it, case)),
        _ => {}
    }
}

#[test]
#[ignore = "needs PENTA_TEST_DATA"]
fn recorded_hooks_archive_what_an_import_would_and_no_more() {
    // Skip the recordings that hold only the events after tool calls, and no whole conversation.
    let has_start = |log: &PathBuf| {
        let payloads = std::fs::read_to_string(log).unwrap();
        ["SessionStart", "pre_llm_call", "before_agent_start"]
            .iter()
            .any(|it| payloads.contains(it))
    };
    let logs: Vec<_> = ["claude-code", "codex", "hermes", "prime-agent"]
        .into_iter()
        .flat_map(|host| Vec::from_iter(files(&Path::new(&data("hosts")).join(host))))
        .filter(|it| it.to_string_lossy().ends_with("hook-payloads.jsonl"))
        .filter(has_start)
        .collect();
    assert!(logs.len() > 15);
    for log in &logs {
        let case = log.parent().unwrap();
        let repo = with_notes_and_rules();
        let imported = Sandbox::new();
        let host = case.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let mut answers = String::new();
        for line in std::fs::read_to_string(log).unwrap().lines() {
            let mut payload = serde_json::from_str(line).unwrap();
            relocate(&mut payload, case);
            answers += &repo.hook(host, &payload).to_string();
        }
        assert!(answers.contains("--set-upstream"), "{log:?}");
        let history = if host == "hermes" { log.clone() } else { case.join("transcripts") };
        let import = ["library", "import", history.to_str().unwrap()];
        imported.penta(&import).ok();
        assert_eq!(repo.archived(), imported.archived(), "{log:?}");
        assert_eq!(repo.json(&import)["added"], 0, "{log:?}");
    }
}
