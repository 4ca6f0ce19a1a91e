//! Tests `penta eval`. This file has the helpers that write cases and run them.

mod against;
mod cases;
mod checks;
mod run;

use serde_json::Value;

use crate::support::sandbox::{Output, Sandbox, row};

const SKILL: &str = "skills/sql/SKILL.md";

/// Makes a repository whose kernel is this shell script. The script gets its prompt on stdin.
fn with_kernel(script: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("../kernel.sh", script);
    let script = repo.path("../kernel.sh");
    let kernels = format!("{{definitions: {{sh: {{command: [sh, {script:?}]}}}}}}");
    repo.configure(&format!("kernels: {kernels}\neval: {{kernel: sh}}"));
    repo.commit("Name a kernel");
    repo
}

fn write_case(repo: &Sandbox, name: &str, yaml: &str) {
    repo.write(&format!(".penta/evals/{name}.md"), format!("---\n{yaml}\n---\nDo {name}.\n"));
}

fn write_skill(repo: &Sandbox, rule: &str) {
    repo.write(SKILL, format!("---\nname: sql\ndescription: Queries\n---\n{rule}\n"));
}

fn eval(repo: &Sandbox, args: &[&str]) -> Output {
    repo.penta(&[&["--trust", "eval", "run"], args].concat())
}

/// Returns the result of the named case from the JSON report of `eval run`.
#[track_caller]
fn case<'a>(report: &'a Value, name: &str) -> &'a Value {
    row(&report["cases"], "name", name)
}
