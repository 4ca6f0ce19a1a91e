//! Tests `penta gate`, with a scripted model on loopback or a command as the reviewer. This file
//! has the helpers that the other files of the folder share.

mod admission;
mod approval;
#[cfg(unix)]
mod checks;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod denials;
mod pruning;
mod restarts;
mod rounds;
#[cfg(unix)]
mod staleness;
#[cfg(unix)]
mod unreadable;

use serde_json::{Value, json};

use crate::support::model_server::{ModelServer, Request, Response};
use crate::support::sandbox::{Output, Sandbox};

const TASK: &str = "Write a function that returns the mean of a list, and handle an empty list";
/// A solution to [`TASK`] that divides by zero for an empty list.
const FLAWED: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
/// A correct solution to [`TASK`].
const CORRECT: &str = "def mean(xs):\n    return sum(xs) / max(len(xs), 1)\n";

/// A repository with a flawed `mean.py` to deliver, and the scripted model that reviews the file.
struct Fixture {
    repo: Sandbox,
    server: ModelServer,
}

impl Fixture {
    /// Sets up the repository and its model. `purposes` is the content of the setting `models.use`,
    /// and `gate` is the content of the `gate` settings. No exempt work is sampled unless `gate`
    /// asks for it.
    fn new(
        purposes: &str,
        gate: &str,
        respond: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let repo = Sandbox::new();
        let server = ModelServer::new(respond);
        let sample = if gate.contains("sample") { "" } else { "sample: 0, " };
        let backend = server.backend("retries: 0");
        repo.configure(&format!(
            "gate: {{{sample}{gate}}}\nmodels: {{backends: {{m: {backend}}}, use: {{{purposes}}}}}"
        ));
        repo.commit("Add a model");
        repo.penta(&["trust"]).ok();
        repo.write("mean.py", FLAWED);
        Self { repo, server }
    }

    /// Sets up a model that gives this reply to every review, and is not used for repairs.
    fn with_reply(gate: &str, reply: Response) -> Self {
        Self::new("review: m", gate, move |_| reply.clone())
    }

    fn gate(&self, task: &str, args: &[&str]) -> Output {
        submit(&self.repo, task, args)
    }

    /// Returns the prompts that the model got for the reviews of one round.
    fn reviews_of_round(&self, round: usize) -> Vec<String> {
        let prompts = self.server.requests().into_iter().map(|it| it.prompt().to_owned());
        prompts.filter(|it| it.contains(&format!("in round {round}."))).collect()
    }
}

/// Makes a repository in which this trusted command is the only reviewer that can run.
#[cfg(unix)]
fn reviewed_by(command: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write(".penta/gate/roles/suite.md", format!("---\ncommand: {}\n---\n", json!(command)));
    repo.commit("Review with a command");
    repo.penta(&["trust"]).ok();
    repo
}

/// Submits work for a task with `gate run --json`.
fn submit(repo: &Sandbox, task: &str, args: &[&str]) -> Output {
    repo.penta(&[&["gate", "run", "--json", "--task", task], args].concat())
}

/// Returns a reviewer's reply with these findings.
fn reply_with(findings: Value) -> Response {
    Response::says(&json!({"findings": findings}).to_string())
}

fn no_findings() -> Response {
    reply_with(json!([]))
}

/// Returns a reviewer's reply with one finding of this severity, about the division in `mean.py`.
fn one_finding(severity: &str) -> Response {
    reply_with(
        json!([{"severity": severity, "problem": "An empty list divides by zero", "quote": "sum(xs) /"}]),
    )
}

fn is_repair(request: &Request) -> bool {
    request.prompt().contains("You are the solver")
}

fn id(report: &Value) -> &str {
    report["id"].as_str().unwrap()
}
