//! Tests which data may leave the user's machine, and who may read the data that stays there.

mod local_files;
mod older_records;
mod purge;
mod settings;
mod withheld;

use serde_json::{Value, json};

use crate::support::runs;
use crate::support::sandbox::Sandbox;

/// Makes a clone that has already agreed to push to its remote, with these settings committed.
fn sharing_clone(settings: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(settings);
    repo.commit("Set the settings");
    let [clone] = repo.team(["one"]);
    clone.penta(&["trust"]).ok();
    clone.import(runs::successes("first", 0..1));
    clone.penta(&["sync", "--yes"]).ok();
    clone
}

/// Returns every object on the remote, reachable or not.
fn on_remote(clone: &Sandbox) -> String {
    clone.at("../remote").all_objects()
}

/// Builds the run of a main conversation that opens with a person's prompt.
fn conversation(prompt: &str) -> String {
    let origin = json!({"source": "claude-code", "conversation": true});
    runs::lines([
        json!({"type": "run", "id": "talk", "agent": "main", "task": prompt, "penta": origin}),
        json!({"type": "prompt", "text": format!("Again: {prompt}")}),
        json!({"type": "final_answer", "text": "Done."}),
    ])
}

fn first_id(rows: &Value) -> String {
    rows[0]["id"].as_str().unwrap().to_owned()
}

/// Records a task, a gate and a watcher finding, with `word` in every field that holds a person's
/// text.
fn record_steps_with(repo: &Sandbox, word: &str) {
    let check = format!("echo {word}-check");
    repo.penta(&["task", "add", &format!("Refund the {word}-task"), "--check", &check]).ok();

    let file = format!("{word}-file.sql");
    repo.write(&file, "DROP TABLE accounts;\n");
    repo.penta(&["gate", "run", "--task", &format!("Write the {word}-gate"), &file]).exits(3);
    let gate = first_id(&repo.json(&["gate", "status"]));
    repo.penta(&["gate", "deny", &gate, "--reason", &format!("{word}-reason")]);
    std::fs::remove_file(repo.path(&file)).unwrap();

    repo.write(&format!("wiki/{word}-page.md"), format!("# Page\n\n[x]({word}-link.md)\n"));
    repo.commit("Add a page");
    repo.penta(&["watch", "tick"]).ok();
    let finding = first_id(&repo.json(&["watch", "findings"]));
    repo.penta(&["watch", "feedback", &finding, "useful", "--note", &format!("{word}-note")]).ok();
}
