//! Tests the task queue and its workers, with a shell script as the kernel.

mod gates;
mod kept;
mod kernel;
mod moving_refs;
mod presets;
mod queue;
mod rpc;
mod secrets;
mod team;
mod templates;
mod trust;
mod work;

use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::sandbox::{Output, PENTA, Sandbox};

/// A kernel script that runs each line of its prompt that starts with `$ `, and appends the prompt
/// to `$HOME/prompts`.
const KERNEL: &str = r#"prompt=$(cat)
printf '%s\n' "$prompt" >> "$HOME/prompts"
eval "$(printf '%s\n' "$prompt" | sed -n 's/^[$] //p')"
"#;

/// Creates a repository with the given settings, whose default kernel is the trusted [`KERNEL`]
/// script.
pub fn with_script_kernel(settings: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("../home/kernel.sh", KERNEL);
    let kernels =
        r#"kernels: {default: script, definitions: {script: {command: 'sh "$HOME/kernel.sh"'}}}"#;
    repo.configure(&format!("{kernels}\n{settings}"));
    repo.commit("Add a kernel");
    repo.penta(&["trust"]).ok();
    repo
}

/// Queues a task whose kernel runs `script`, and returns the task's id.
#[track_caller]
fn add(repo: &Sandbox, title: &str, script: &str, options: &[&str]) -> String {
    let text = format!("{title}\n$ {script}");
    repo.json(&[&["task", "add", &text], options].concat())["id"].as_str().unwrap().into()
}

#[track_caller]
fn show(repo: &Sandbox, id: &str) -> Value {
    repo.json(&["task", "show", id])
}

fn work(repo: &Sandbox, options: &[&str]) -> Output {
    repo.penta(&[&["task", "work"], options].concat())
}

/// A task script that creates `$HOME/started`, and then waits until `$HOME/go` exists.
const PAUSED: &str =
    r#"touch "$HOME/started"; until [ -e "$HOME/go" ]; do sleep 0.05; done; echo done > f.txt"#;

/// Starts a worker, and returns it once it has begun a [`PAUSED`] task.
fn paused_worker(repo: &Sandbox) -> Child {
    let worker = repo.command(PENTA, &["task", "work", "--yes"]).spawn().unwrap();
    wait_until(|| std::fs::remove_file(repo.home().join("started")).is_ok());
    worker
}

/// Polls a condition until it is true, and fails the test after five minutes.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(300), "the condition never became true");
        std::thread::sleep(Duration::from_millis(30));
    }
}
