//! Tests the GitHub workflows that `penta install github` writes.

use serde_json::Value;

use super::leaves_no_trace;
use crate::support::runs;
use crate::support::sandbox::{self, Output, Sandbox, column};

const CHECK: &str = ".github/workflows/penta-check.yml";
const REFRESH: &str = ".github/workflows/penta-refresh.yml";
const NIGHTLY: &str = ".github/workflows/penta-nightly.yml";

fn installed() -> Sandbox {
    let repo = Sandbox::new();
    repo.penta(&["install", "github"]).ok();
    repo
}

fn steps(repo: &Sandbox, file: &str) -> Vec<Value> {
    let workflow: Value = serde_yaml::from_str(&repo.read(file)).unwrap();
    let jobs = workflow["jobs"].as_object().unwrap().values();
    jobs.flat_map(|job| job["steps"].as_array().unwrap().clone()).collect()
}

/// Runs a step's script as GitHub does, with `../bin` first on the PATH.
fn run_step(repo: &Sandbox, file: &str, name: &str, env: &[(&str, &str)]) -> Output {
    let steps = Value::from(steps(repo, file));
    let script = sandbox::row(&steps, "name", name)["run"].as_str().unwrap();
    let script = format!("PATH=../bin:$PATH\n{script}");
    let mut bash = repo.command("bash", &["-eo", "pipefail", "-c", &script]);
    sandbox::run(bash.env("BASE", "main").env("RUNNER_TEMP", "..").envs(env.iter().copied()), "")
}

#[test]
fn install_says_what_to_set_and_can_be_repeated_and_undone() {
    let repo = Sandbox::new();
    leaves_no_trace(&repo, || {
        let plan = repo.json(&["install", "github", "--dry-run"]);
        assert_eq!(column(&plan["steps"], "path"), [CHECK, REFRESH, NIGHTLY]);
    });
    leaves_no_trace(&repo, || {
        let output = repo.penta(&["install", "github"]).ok().says("PENTA_GIT_URL");
        output.says("PENTA_TOKEN").says("create and approve pull requests");
        repo.penta(&["install", "github"]).ok().says("Nothing was changed");
        repo.penta(&["uninstall", "github", "--dry-run"]).ok();
        repo.penta(&["uninstall", "github"]).ok().says(&format!("removed {NIGHTLY}"));
    });
}

#[test]
fn the_release_is_checked_and_is_kept_by_later_installs() {
    let repo = Sandbox::new();
    let install = |url: &str| repo.penta(&["install", "github", "--release", url]);
    leaves_no_trace(&repo, || {
        for url in ["", "dist", "http://example.invalid/v1", "file:///dist"] {
            install(url).exits(2).says("https://");
        }
        for end in ["\"\n", "${{ secrets.A }}", "?token=1", ":secret@example.invalid"] {
            install(&format!("https://example.invalid{end}")).exits(2).says("may hold only");
        }
        let for_git = ["install", "git", "--release", "https://example.invalid"];
        repo.penta(&for_git).exits(2).says("only for");
    });
    assert!(!install("https://example.invalid/v1/").ok().stdout.contains("PENTA_GIT_URL"));
    repo.penta(&["install", "github"]).ok().says("Nothing was changed");
    for file in [CHECK, REFRESH, NIGHTLY] {
        assert!(repo.read(file).contains("PENTA_RELEASE: \"https://example.invalid/v1\"\n"));
    }
}

#[test]
fn only_workflows_that_nobody_has_edited_are_replaced_or_removed() {
    let repo = installed();
    let edited = repo.read(CHECK).replace("ubuntu-latest", "self-hosted");
    repo.write(CHECK, &edited);
    repo.write(REFRESH, "name: mine\n");
    repo.write(NIGHTLY, repo.read(NIGHTLY).replace('\n', "\r\n"));
    repo.configure("review: {base: develop}");
    let plan = repo.json(&["install", "github"]);
    assert_eq!(column(&plan["steps"], "action"), ["keep", "keep", "write"]);
    assert!(repo.read(NIGHTLY).contains("BASE: \"develop\""));
    repo.penta(&["uninstall", "github"]).ok().says("has been edited");
    assert_eq!([repo.read(CHECK), repo.read(REFRESH)], [&edited, "name: mine\n"]);
    assert!(!repo.path(NIGHTLY).exists());
}

#[test]
fn the_workflows_are_for_the_default_branch_whatever_is_checked_out() {
    let repo = Sandbox::no_repository();
    repo.git(&["init", "-q", "-b", "trunk"]);
    repo.penta(&["install", "github"]).ok();
    assert!(repo.read(REFRESH).contains("branches: [\"trunk\"]"));
    repo.commit("First");
    repo.git(&["switch", "-qc", "feature"]);
    repo.penta(&["install", "github"]).ok().says("Nothing was changed");
    repo.configure("review: {base: 'c++'}");
    repo.penta(&["install", "github"]).exits(2).says("without `+`");
}

#[test]
fn a_folder_that_leads_out_of_the_repository_is_refused() {
    let repo = Sandbox::new();
    sandbox::symlink(repo.at("../outside").dir, repo.path(".github")).unwrap();
    leaves_no_trace(&repo, || drop(repo.penta(&["install", "github"]).exits(2)));
}

#[test]
fn no_expression_is_pasted_into_a_script() {
    let repo = installed();
    for step in [CHECK, REFRESH, NIGHTLY].into_iter().flat_map(|file| steps(&repo, file)) {
        assert!(!step["run"].to_string().contains("${{"), "{step}");
    }
}

#[test]
#[ignore = "needs jq; .ci/run installs it"]
fn the_nightly_steps_propose_what_is_due_and_start_its_check() {
    let [author, runner] = installed_team();
    author.import(runs::successes("a", 0..3));
    author.penta(&["sync", "--yes"]).ok();
    for name in ["Sync the journal", "Propose skill edits and promotions"] {
        run_step(&runner, NIGHTLY, name, &[]).ok();
    }
    runner.git(&["rev-parse", "--verify", "penta/stage/a"]);

    runner.write_program("../bin/gh", "#!/bin/sh\necho \"$*\"\n");
    let rows = r#"[{"branch": "penta/a'b", "pushed": true}, {"branch": "c", "pushed": false}]"#;
    for (pushed, has_token, calls) in [
        (rows, "false", "workflow run penta-check.yml --ref penta/a'b\n"),
        (rows, "true", ""),
        (r#"{"error": {}}"#, "false", ""),
    ] {
        runner.write("../pushed.json", pushed);
        let name = "Start the check on each pushed branch";
        let env = [("HAS_OWN_TOKEN", has_token)];
        assert_eq!(run_step(&runner, NIGHTLY, name, &env).ok().stdout, calls);
    }
}

fn installed_team() -> [Sandbox; 2] {
    let repo = installed();
    repo.commit("Add workflows");
    repo.team(["author", "runner"])
}

#[test]
#[ignore = "needs actionlint and shellcheck; .ci/run installs them"]
fn the_workflows_and_the_hook_are_clean_under_their_linters() {
    let repo = installed();
    repo.penta(&["install", "git"]).ok();
    sandbox::run(&mut repo.command("shellcheck", &[super::HOOK]), "").ok();
    sandbox::run(&mut repo.command("actionlint", &[CHECK, REFRESH, NIGHTLY]), "").ok();
}
