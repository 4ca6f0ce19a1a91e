//! Runs the shell steps of the Action, the check workflow and the GitLab job on a pull request from
//! a fork, which has no variables and no secrets.

use serde_json::Value;

use super::{Release, SOURCE, source};
use crate::support::runs;
use crate::support::sandbox::{Output, Sandbox, row, run};

fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&source(path).replace("!reference", "")).unwrap()
}

/// Lists the shell lines that a GitLab job has itself, without those that it inherits.
fn lines_of_job(job: &Value) -> Vec<&str> {
    let lists = ["before_script", "script"].into_iter().filter_map(|key| job[key].as_array());
    lists.flatten().filter_map(Value::as_str).collect()
}

/// Creates a project with a journal, and a fork of it at `../fork` that has none. The fork's branch
/// `earned` promotes an agent on the strength of that journal, and `unearned` claims a stage.
fn project_and_fork() -> (Sandbox, Sandbox) {
    let [author] = Sandbox::new().team(["author"]);
    author.import(runs::successes("a", 0..3));
    author.penta(&["sync", "--yes"]).ok();
    let project = author.at("../remote");
    let fork = project.clone_as("fork", &["--bare"]);
    author.penta(&["cluster", "promote", "a"]).ok();
    author.git(&["switch", "-qc", "unearned"]);
    author.write(".memory/agents/b.md", "---\nstage: permanent\n---\n");
    author.commit("Claim a stage");
    author.git(&["push", "-q", "../fork", "penta/stage/a:earned", "unearned"]);
    (project, fork)
}

/// Checks out a fork's branch as `actions/checkout` does: from a ref of the project, and detached.
fn check_out(project: &Sandbox, branch: &str, options: &[&str]) -> Sandbox {
    let pull = format!("refs/pull/{branch}/merge");
    project.git(&["fetch", "-q", "../fork", &format!("{branch}:{pull}")]);
    let runner = project.at(&format!("../runner-{branch}"));
    runner.git(&["init", "-q"]);
    runner.git(&["remote", "add", "origin", &format!("file://{}", project.dir.display())]);
    runner.git(&[&["fetch", "-q", "origin", &pull], options].concat());
    runner.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
    runner
}

/// Runs scripts in one shell that stops at the first failure, and has no penta on its PATH.
fn run_scripts(runner: &Sandbox, scripts: &[&str], env: &[(&str, &str)]) -> Output {
    let script = format!("PATH=${{PATH#*:}}\n{}", scripts.join("\n"));
    let mut bash = runner.command("bash", &["-eo", "pipefail", "-c", &script]);
    run(bash.envs(env.iter().copied()), "")
}

/// Runs the named steps as GitHub does: each in the workspace, and with the folders that earlier
/// steps added to the PATH.
fn run_steps(runner: &Sandbox, steps: &Value, names: &[&str], env: &[(&str, &str)]) -> Output {
    let start =
        r#"export RUNNER_TEMP=$(mktemp -d); GITHUB_PATH=$(mktemp); GITHUB_OUTPUT=../output"#;
    let step = |name: &&str| {
        let script = row(steps, "name", name)["run"].as_str().unwrap();
        format!("(\n{script}\n)\nwhile read -r it; do PATH=$it:$PATH; done <\"$GITHUB_PATH\"")
    };
    run_scripts(runner, &[start, &names.iter().map(step).collect::<Vec<_>>().join("\n")], env)
}

fn assert_only_the_earned_stage_passes(check: impl Fn(&str) -> Output) {
    check("earned").ok().says("Installed penta");
    check("unearned").exits(1).says("unearned-stage");
}

#[test]
fn the_action_downloads_penta_and_checks_a_shallow_checkout() {
    let (release, (project, _)) = (Release::new(), project_and_fork());
    let action = yaml("action.yml");
    let run_action = |runner: &Sandbox, checksum: &str| {
        let names = ["Download penta", "Put penta on the PATH", "Check the change"];
        let env = [
            ("GITHUB_ACTION_PATH", SOURCE),
            ("GITHUB_BASE_REF", "main"),
            ("RELEASE", release.url.as_str()),
            ("SHA256", checksum),
        ];
        run_steps(runner, &action["runs"]["steps"], &names, &env)
    };
    run_action(&project, &"0".repeat(64)).exits(1).says("Nothing was installed");
    assert_only_the_earned_stage_passes(|branch| {
        run_action(&check_out(&project, branch, &["--depth=1"]), "")
    });
}

#[test]
fn the_check_workflow_needs_no_variable_once_it_names_a_release() {
    let (release, (project, _)) = (Release::new(), project_and_fork());
    let author = project.at("../author");
    author.penta(&["install", "github", "--release", &release.url]).ok();
    let workflow = author.read(".github/workflows/penta-check.yml");
    let workflow: Value = serde_yaml::from_str(&workflow).unwrap();
    let env = workflow["env"].as_object().unwrap().iter();
    let env: Vec<_> = env.map(|(name, value)| (name.as_str(), value.as_str().unwrap())).collect();
    let names = [
        "Choose a penta",
        "Download penta",
        "Tell git who commits, and which branch is the default",
        "Fetch the journal",
        "Check the change",
    ];
    assert_only_the_earned_stage_passes(|branch| {
        let runner = check_out(&project, branch, &["+refs/heads/*:refs/remotes/origin/*"]);
        run_steps(&runner, &workflow["jobs"]["check"]["steps"], &names, &env)
    });
    assert!(project.read("../output").starts_with("from=release\n"));
}

#[test]
fn the_gitlab_job_reads_the_projects_journal_from_a_forks_pipeline() {
    let (release, (project, fork)) = (Release::new(), project_and_fork());
    let jobs = yaml("packaging/gitlab-ci.yml");
    let scripts = [lines_of_job(&jobs[".penta"]), lines_of_job(&jobs["penta-check"])].concat();
    project.clone_as("project.git", &["--mirror"]);
    let url = format!("file://{}", project.path("../project").display());
    let env = [
        ("PENTA_RELEASE", release.url.as_str()),
        ("CI_PROJECT_URL", "the fork"),
        ("CI_MERGE_REQUEST_PROJECT_URL", url.as_str()),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
    ];
    assert_only_the_earned_stage_passes(|branch| {
        let runner = fork.clone_as(branch, &["--branch", branch]);
        runner.git(&["checkout", "-q", "--detach"]);
        run_scripts(&runner, &scripts, &env)
    });
}

#[test]
#[ignore = "needs shellcheck; .ci/run installs it"]
fn the_scripts_of_the_action_and_the_gitlab_jobs_are_clean_under_shellcheck() {
    let (action, jobs) = (yaml("action.yml"), yaml("packaging/gitlab-ci.yml"));
    let of_action = action["runs"]["steps"].as_array().unwrap().iter().map(|step| &step["run"]);
    let of_jobs = jobs.as_object().unwrap().values().flat_map(lines_of_job);
    let script: Vec<_> = of_action.filter_map(Value::as_str).chain(of_jobs).collect();
    let mut shellcheck =
        Sandbox::no_repository().command("shellcheck", &["--shell=bash", "--exclude=SC2016", "-"]);
    run(shellcheck.current_dir(SOURCE), format!("set -e\n{}", script.join("\n"))).ok();
}
