//! Gates 1 and 2, with a scripted model on loopback, and with commands as reviewers.

mod admission;
mod approval;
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
const FLAWED: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
const SOUND: &str = "def mean(xs):\n    return sum(xs) / max(len(xs), 1)\n";

/// A repository with `mean.py` to deliver, and a model that reviews it.
struct Desk {
    repo: Sandbox,
    server: ModelServer,
}

impl Desk {
    /// `purposes` is what the model is used for, and `gate` the settings of that section.
    fn new(
        purposes: &str,
        gate: &str,
        respond: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let (repo, server) = (Sandbox::new(), ModelServer::new(respond));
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

    /// Its model always says this, and repairs nothing.
    fn saying(gate: &str, reply: Response) -> Self {
        Self::new("review: m", gate, move |_| reply.clone())
    }

    fn gate(&self, task: &str, args: &[&str]) -> Output {
        submit(&self.repo, task, args)
    }

    fn reviews_of_round(&self, round: usize) -> Vec<String> {
        let prompts = self.server.requests().into_iter().map(|it| it.prompt().to_owned());
        prompts.filter(|it| it.contains(&format!("in round {round}."))).collect()
    }
}

/// Makes a repository whose one reviewer is this command, which it trusts.
#[cfg(unix)]
fn reviewed_by(command: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write(".penta/gate/roles/suite.md", format!("---\ncommand: {}\n---\n", json!(command)));
    repo.commit("Review with a command");
    repo.penta(&["trust"]).ok();
    repo
}

fn submit(repo: &Sandbox, task: &str, args: &[&str]) -> Output {
    repo.penta(&[&["gate", "run", "--json", "--task", task], args].concat())
}

fn found(findings: Value) -> Response {
    Response::says(&json!({"findings": findings}).to_string())
}

fn nothing() -> Response {
    found(json!([]))
}

fn finding(severity: &str) -> Response {
    found(
        json!([{"severity": severity, "problem": "An empty list divides by zero", "quote": "sum(xs) /"}]),
    )
}

fn is_repair(request: &Request) -> bool {
    request.prompt().contains("You are the solver")
}

fn id(report: &Value) -> &str {
    report["id"].as_str().unwrap()
}
