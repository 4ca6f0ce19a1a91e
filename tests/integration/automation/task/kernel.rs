//! Tests what a kernel's command is given: its input, its environment and its worktree.

use serde_json::{Value, json};

use super::{add, show, with_script_kernel, work};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, pick};

/// A change that fails this test also breaks kernels that users have written. Either keep the old
/// data, or raise the contract's version.
#[test]
fn a_command_gets_the_request_and_environment_of_contract_1() {
    let repo = with_script_kernel("");
    repo.penta(&["memory", "add", "Use pnpm", "--pin"]).ok();
    repo.commit("Add a note");
    let script =
        r#"cp "$PENTA_REQUEST" "$HOME/request"; env | grep ^PENTA_ | sort | sed 's,=/.*/,=,'"#;
    let id = add(&repo, "Look", script, &["--agent", "builder", "--timeout", "600"]);
    work(&repo, &[]).ok();

    let environment = "PENTA_AGENT=builder\nPENTA_CONTRACT=1\nPENTA_INTERNAL=1\nPENTA_REQUEST=request.json\nPENTA_TRACE=trace.jsonl";
    assert_eq!(show(&repo, &id)["answer"], environment);
    let request: Value = serde_json::from_str(&repo.read("../home/request")).unwrap();
    let keys: Vec<_> = request.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        ["contract", "id", "agent", "task", "context", "folder", "scratch", "timeout_seconds"]
    );
    let task = format!("Look\n$ {script}");
    let context = request["context"].as_str().unwrap();
    assert_eq!(
        pick(&request, &["contract", "agent", "task", "timeout_seconds"]),
        json!([1, "builder", task, 600])
    );
    assert!(context.contains("Use pnpm"));
    assert_eq!(
        repo.read("../home/prompts"),
        format!("{}\n\n# Your task\n\n{task}\n", context.trim())
    );
}

#[test]
fn a_trace_gives_the_steps_and_the_sub_agents_but_not_the_outcome() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    let own = runs::run("anyone", "anything", "success", &["make => no rule", "make all"]);
    repo.write("../home/trace", own + &runs::run("scout", "Look around", "success", &["ls"]));
    let id = add(&repo, "Build", r#"cp "$HOME/trace" "$PENTA_TRACE""#, &["--check", "false"]);
    work(&repo, &[]).exits(1);
    let run = repo.json(&["library", "show", show(&repo, &id)["run"].as_str().unwrap()]);
    assert_eq!(
        pick(&run, &["agent", "outcome", "tool_calls", "tool_errors"]),
        json!(["general-purpose", "failure", 2, 1])
    );
    assert!(column(&repo.json(&["library", "list"]), "agent").contains(&"scout"));
}

#[test]
fn a_kernel_that_cannot_be_used_says_why_and_costs_no_attempt() {
    let repo = Sandbox::new();
    repo.configure(
        "kernels: {definitions: {next: {command: 'true', contract: 2}, gone: {command: [no-such-program]}, \
         shell: {command: no-such-program}}}",
    );
    let id = add(&repo, "Anything", "", &[]);
    work(&repo, &[]).exits(2).says("no kernel is chosen");
    work(&repo, &["--kernel", "gone"]).exits(2).says("is not trusted in this clone");
    work(&repo, &["--kernel", "next", "--trust"]).exits(2).says("written for contract 2");
    work(&repo, &["--kernel", "gone", "--trust"])
        .exits(2)
        .says("could not start `no-such-program`");
    work(&repo, &["--kernel", "shell", "--trust"]).exits(2).says("installed and on the PATH");
    assert_eq!(pick(&show(&repo, &id), &["state", "attempts"]), json!(["queued", 0]));
}

#[test]
fn git_works_in_the_worktree_and_reaches_nothing_of_the_users() {
    let origin = with_script_kernel("");
    origin.write(".gitignore", "built\n");
    origin.write("deep/file.txt", "one\n");
    origin.commit("Add files");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for (name, options) in
        [("shallow", ["--depth=1"].as_slice()), ("partial", &["--filter=blob:none", "--sparse"])]
    {
        let repo = origin.clone_as(name, options);
        repo.write(".penta/config.md", origin.read(".penta/config.md"));
        let script = "set -e; git status --short; git log -1 --format=%s; git remote; git switch -qc mine; \
                      echo two >> deep/file.txt; git commit -qam Mine; touch built loose; git tag v9";
        let id = add(&repo, "Use git", script, &[]);
        work(&repo, &["--trust"]).ok();
        assert_eq!(show(&repo, &id)["answer"], "Add files");
        assert_eq!(
            repo.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]),
            "deep/file.txt\nloose"
        );
        assert_eq!(repo.git(&["for-each-ref", "refs/tags", "refs/heads/mine"]), "");
    }
}

#[test]
fn a_task_is_delivered_in_a_sha256_repository() {
    let repo = Sandbox::with_git_options(&["--object-format=sha256"]);
    repo.configure("kernels: {definitions: {k: {command: 'git log -1 --format=%s > log.txt'}}}");
    let id = add(&repo, "Write", "", &["--kernel", "k"]);
    work(&repo, &["--trust"]).ok();
    assert_eq!(repo.git(&["show", &format!("penta/task/{id}:log.txt")]), "Set up penta");
}

#[test]
fn the_adapter_has_at_most_ten_entry_points() {
    let read = |name| {
        let path = format!("{}/src/hosts/{name}.rs", env!("CARGO_MANIFEST_DIR"));
        std::fs::read_to_string(path).unwrap()
    };
    let mod_rs = read("kernel/mod");
    assert!(!mod_rs.contains("pub mod"));
    // These two files define the types that `kernel/mod.rs` re-exports.
    assert_eq!(mod_rs.matches("pub use ").count(), 2);
    let public = [mod_rs, read("kernel/settings"), read("common/kernel/contract")].concat();
    assert!((1..=10).contains(&public.matches("pub fn ").count()), "{public}");
}

#[test]
fn a_repository_that_the_agent_makes_is_delivered_as_files() {
    let repo = with_script_kernel("");
    let script =
        "git init -q new; echo a > new/a; git clone -q . new/copy; git -C new/copy rm -qr .";
    let id = add(&repo, "Scaffold", &format!("{script}; echo b > new/copy/b"), &[]);
    work(&repo, &[]).ok();
    assert_eq!(
        repo.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]),
        "new/a\nnew/copy/b"
    );
}
