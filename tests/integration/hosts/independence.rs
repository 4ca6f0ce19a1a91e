//! Uses `strace` to test that penta's core commands never look for Hermes, even where Hermes is
//! installed.

use serde_json::json;

use crate::mcp::session_of;
use crate::support::runs::with_three_lessons;
use crate::support::sandbox::{Output, Sandbox, column, run};

/// A repository on a simulated machine that has Hermes's folder, environment variable and program.
struct Probe {
    repo: Sandbox,
}

impl Probe {
    fn new() -> Self {
        let repo = Sandbox::empty();
        for home in ["../home/.hermes", "../moved-hermes"] {
            repo.write(&format!("{home}/config.yaml"), "plugins: {enabled: []}\n");
            repo.write(&format!("{home}/memories/MEMORY.md"), "Not penta's.\n");
            repo.write(&format!("{home}/skills/other/SKILL.md"), "---\nname: other\n---\n");
            let db = rusqlite::Connection::open(repo.path(&format!("{home}/state.db"))).unwrap();
            db.execute_batch("CREATE TABLE sessions (id, started_at)").unwrap();
        }
        repo.write_program("../bin/hermes", "#!/bin/sh\n");
        Self { repo }
    }

    /// Runs a program under `strace`. Returns its output, and the system calls that mention Hermes
    /// in the program or its child processes.
    fn trace(&self, words: &[&str], input: &str) -> (Output, Vec<String>) {
        // `%file` selects every system call that takes a path, including `execve`.
        let options = ["--follow-forks", "--trace=%file", "--output=../calls"];
        let mut command = self.repo.command("strace", &[&options, words].concat());
        let path = command.get_envs().find_map(|(name, value)| value.filter(|_| name == "PATH"));
        let path = format!("{}:{}", self.repo.path("../bin").display(), path.unwrap().display());
        command.env("PATH", path).env("HERMES_HOME", self.repo.path("../moved-hermes"));
        let output = run(&mut command, input).ok();
        let calls = self.repo.read("../calls");
        // Remove the checkout's own path, which might happen to contain the host's name.
        let calls = calls.replace(env!("CARGO_MANIFEST_DIR"), "");
        // The repository's own instruction files can hold rules, whichever host they are named after.
        let calls = calls.replace("repo/.hermes.md", "").replace("repo/HERMES.md", "");
        let named = calls.lines().filter(|call| call.to_lowercase().contains("hermes"));
        (output, named.map(str::to_owned).collect())
    }

    #[track_caller]
    fn assert_ignores_hermes(&self, command: &str, input: &str) -> Output {
        let words: Vec<_> = ["penta"].into_iter().chain(command.split(' ')).collect();
        let (output, calls) = self.trace(&words, input);
        assert!(calls.is_empty(), "`penta {command}` made these calls: {calls:#?}");
        output
    }
}

#[test]
#[ignore = "needs strace; .ci/run installs it"]
fn the_core_commands_touch_no_file_or_program_of_hermes() {
    let probe = Probe::new();
    probe.repo.write("../runs.jsonl", with_three_lessons());
    probe.assert_ignores_hermes("init", "");
    probe.repo.commit("Set up penta");
    for command in [
        "library import ../runs.jsonl",
        "library list",
        "library stats",
        "library search make",
        "cluster list",
        "cluster promote builder",
        "review list",
        "review accept penta/stage/builder",
        "cluster route task",
        "memory add Builds-need-make --agent builder",
        "memory show builder",
        "memory status",
        "wiki new deploys",
        "wiki status",
        "wiki show deploys",
        "search make",
        "context builder --task make --from builder",
        "gepa run",
        "check",
        "status",
        "gepa candidates",
        "gepa impact",
    ] {
        probe.assert_ignores_hermes(command, "");
    }
    let pending = probe.assert_ignores_hermes("gepa pending --json", "").json();
    probe.assert_ignores_hermes(&format!("gepa apply {}", column(&pending, "id")[0]), "");
    let calls = [("context", json!({"agent": "builder"})), ("record_run", json!({"agent": "a"}))];
    probe.assert_ignores_hermes("mcp", &session_of(calls)).says("Builds-need-make").says("added");
}

#[test]
#[ignore = "needs strace; .ci/run installs it"]
fn the_probe_sees_a_folder_that_is_read_and_a_program_that_is_started() {
    let probe = Probe::new();
    let (_, calls) = probe.trace(&["penta", "library", "import"], "");
    assert!(calls.iter().any(|call| call.contains("moved-hermes/state.db")), "{calls:#?}");
    let (_, calls) = probe.trace(&["sh", "-c", "hermes; true"], "");
    let starts = |call: &String| call.contains("execve(") && call.contains("bin/hermes");
    assert!(calls.iter().any(starts), "{calls:#?}");
}
