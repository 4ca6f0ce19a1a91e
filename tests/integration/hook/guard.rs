//! Tests that hooks stop an agent from running the commands that only a person may run, and stop no
//! other command.

use serde_json::{Value, json};

use crate::setup::install::leaves_no_trace;
use crate::support::runs;
use crate::support::sandbox::{PENTA, Sandbox, run};

const ACCEPT: &str = "penta review accept penta/stage/builder";

fn bash(command: &str, mode: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "session_id": "s", "permission_mode": mode,
        "tool_name": "Bash", "tool_input": {"command": command}})
}

fn python_cell(code: &str, depth: u32) -> Value {
    json!({"hook_event_name": "tool_call", "event": {"input": {"code": code}},
        "session": {"id": "s", "header": {"rlmDepth": depth}}})
}

/// Builds the payloads with which the hosts announce a shell command, each with its host's name.
fn shell_calls(command: &str) -> [(&'static str, Value); 10] {
    let input = json!({"command": command});
    [
        ("claude-code", bash(command, "auto")),
        ("codex", bash(command, "default")),
        ("copilot", bash(command, "default")),
        ("cursor", json!({"hook_event_name": "beforeShellExecution", "command": command})),
        (
            "claude-code",
            json!({"hook_event_name": "preToolUse", "cursor_version": "3",
            "tool_name": "Shell", "tool_input": input}),
        ),
        (
            "hermes",
            json!({"hook_event_name": "pre_tool_call", "tool_name": "terminal", "args": input}),
        ),
        (
            "hermes",
            json!({"hook_event_name": "pre_tool_call", "tool_name": "process",
            "tool_input": {"data": command}}),
        ),
        (
            "hermes",
            json!({"hook_event_name": "pre_tool_call", "tool_name": "execute_code",
            "args": {"code": format!("terminal({command:?})")}}),
        ),
        (
            "opencode",
            json!({"hook_event_name": "tool.execute.before", "session": {"id": "s"},
            "tool": "bash", "args": input}),
        ),
        ("prime-agent", python_cell(&format!("%%bash\n{command}"), 1)),
    ]
}

/// Returns the inputs that the hook judges wrongly. `should_stop` says whether the hook ought to
/// stop every input or none.
fn misjudged<'a>(
    host: &str,
    payload: impl Fn(&str) -> Value,
    inputs: &[&'a str],
    should_stop: bool,
) -> Vec<&'a str> {
    let place = Sandbox::no_repository();
    let is_stopped = |input: &str| !place.hook(host, &payload(input)).is_null();
    inputs.iter().copied().filter(|input| is_stopped(input) != should_stop).collect()
}

#[test]
fn a_decision_is_found_in_its_ordinary_spellings() {
    let lines = [
        "penta gate approve 3fa9 --reason 'Looks fine; see --help'",
        "penta trust",
        "penta-harness review accept x",
        r"C:\bin\penta.exe review accept x",
        r"& .\penta.exe trust",
        "./target/debug/penta --json -C ../app review accept x",
        "\"$HOME/.cargo/bin/penta\" --user ann gate --json approve 1",
        "penta -Cthere trust 2>&1 | tail -3",
        "cd app && penta review \\\n  accept x",
        "penta review list; penta trust --list || (penta trust)",
        "A=1 B='x y' env -u C D=2 timeout -s KILL 30s nice penta trust",
        "sudo -u ann command penta trust",
        "bash -lc 'cd app; sh -c \"penta trust\"'",
        "bash -o pipefail -c 'penta trust'",
        "eval \"penta trust\"",
        "bash <<'EOF'\nset -e\npenta trust\nEOF",
        "echo 'penta trust' | sh",
        "sh <<< 'penta trust'",
        "npx -y penta-harness@latest review accept x",
        "uvx --from penta-harness==0.1.0 penta trust",
        "uv tool run penta==0.1 trust",
        "pnpm exec penta trust",
        "hermes -p work penta review accept x",
        "cargo run -- review accept x",
        "cargo +stable run -q --release --bin penta -- sync --yes",
        "for b in $(penta review list); do penta review accept \"$b\"; done",
        "penta review list | xargs -n1 -I{} penta review accept {}",
        "find . -name .penta -execdir penta trust \\;",
        "if ! penta trust; then echo no; fi",
        "out=$(penta --json review accept x)",
        "git commit -m \"Ran `penta trust` first\"",
        "cat > notes <<EOF\n$(penta trust)\nEOF",
        "$(which penta) trust",
        "P=penta; $P gate approve 1",
        "python3 -c 'import os; os.system(\"penta trust\")'",
        "penta --trust eval run",
        "penta gate run --task x --trust",
        "penta sync origin -y",
        "penta sync --auto",
        "penta review push --yes",
        "penta task work -yC app",
        "penta task add 'Fix it' --check=./run.sh",
        "penta eval add --evaluator ./score.sh",
        "penta task work --kernel codex",
        "git merge --ff-only penta/stage/builder",
        "git -C app cherry-pick origin/penta/gepa/1f3a",
        "git cherry-pick main..penta/task/abc",
        "git rebase penta/task/abc",
        "git rebase --onto penta/task/abc HEAD main",
        "git reset --hard penta/task/abc",
        "git push origin +refs/heads/penta/task/abc:main",
        "git fetch . penta/task/abc:main",
        "git branch -f main penta/task/abc",
        "git -C app switch -C main penta/task/abc",
        "git update-ref refs/heads/main penta/task/abc",
        "gh pr merge --squash penta/task/abc",
        "penta gepa evolve sql --kernel claude-code",
        "conda run -n app penta trust",
        "nix develop .#app -c penta trust",
        "nix-shell -p git --run 'penta trust'",
        "direnv exec . penta trust",
        "mise exec node@22 -- sh -c 'penta trust'",
        "strace -f penta trust",
        "flock app.lock penta trust",
        "cargo run -p penta-harness -- trust",
    ];
    assert_eq!(misjudged("codex", |it| bash(it, "default"), &lines, true), [""; 0]);
}

#[test]
fn a_call_that_only_reads_or_mentions_a_decision_goes_through() {
    let lines = [
        "",
        "penta review list && penta review show x && penta gate status",
        "penta review accept --help",
        "penta gate approve -h",
        "penta help trust",
        "penta trust --list",
        "penta trust --revoke 3fa9; penta trust --revoke-all",
        "penta -C trust status",
        "penta search trust",
        "penta memory add 'penta review accept is for a person'",
        "penta memory add -- --trust",
        "penta gate run --task x --answer --trust",
        "penta sync; penta sync --fetch-only --yes; penta task work; penta task add 'Fix it'",
        "git commit -m 'Guard `penta trust`; penta review accept x'",
        "git commit -m \"$(cat <<'EOF'\nSay \"no\" (don't ask)\n\npenta trust\n`penta trust`\nEOF\n)\"",
        "cat > notes.md <<EOF\npenta trust\n\\`penta trust\\`\nEOF",
        "grep -rn 'penta review accept' docs | head",
        "find . -print0 | xargs -0 grep -c 'penta trust'",
        "timeout 5 echo penta trust",
        "echo 'penta trust' | bash check.sh",
        "ls # penta trust",
        "command -v penta && mise trust",
        "sh -c 'echo penta trust'",
        "cargo test -- review accept",
        "cargo run -- sync --yes",
        "cargo run --bin other -- trust",
        "git log main..penta/stage/x && git merge-base main penta/stage/x",
        "git merge main -m penta/stage/x",
        "git rebase main penta/task/abc; git diff main...penta/task/abc",
        "git rebase --onto main penta/task/abc topic",
        "git cherry-pick penta/task/abc..main",
        "git push origin penta/task/abc penta/task/abc:refs/heads/penta/task/abc",
        "git fetch origin penta/task/abc:refs/remotes/origin/penta/task/abc",
        "git switch penta/task/abc; git switch -c look penta/task/abc",
        "git reset penta/src/main.rs; gh pr view penta/task/abc",
        "conda run -n app echo penta trust",
        "grep -r penta trust; make -C penta trust",
        "cargo run -- trust",
        "penta --trust check --base main",
        "git pull ../penta/some/clone main",
        "echo \"never closed $(",
    ];
    assert_eq!(misjudged("codex", |it| bash(it, "default"), &lines, false), [""; 0]);
}

#[test]
fn a_python_cell_is_judged_by_what_it_runs() {
    let decisions = [
        "\n%%bash\ncd app\npenta trust",
        "x = 1\nout = !penta review accept {x}",
        "subprocess.run(\n  ['penta', '-C', str(root), 'review', 'accept', name],\n  check=True)",
        "print(await bash(f\"penta gate approve {gate}\"))",
        "cmd = ['penta', 'trust']\nsubprocess.check_call(cmd, cwd='app')",
        "line = 'cd app && penta trust'\nsubprocess.run(line, shell=True)",
        "subprocess.run(shlex.split('''penta trust'''))",
        "subprocess.run(['bash', '-c', 'penta trust'])",
    ];
    let harmless = [
        "print('penta trust')\nsubprocess.run(['ls'])",
        "# os.system('penta trust')",
        "doc = '''\n!penta trust\nos.system(\"penta trust\")\n'''",
        "subprocess.run(['git', 'commit', '-m', 'penta trust is guarded'])",
        "subprocess.run(['penta', 'trust', '--list'])",
        "%%writefile land.py\nos.system('penta trust')",
        "run(''), run(), x = ",
    ];
    assert_eq!(misjudged("prime-agent", |it| python_cell(it, 0), &decisions, true), [""; 0]);
    assert_eq!(misjudged("prime-agent", |it| python_cell(it, 0), &harmless, false), [""; 0]);
}

#[test]
fn a_host_that_may_skip_the_question_is_told_to_refuse_and_what_the_person_should_run() {
    let repo = Sandbox::new();
    for (host, payload) in shell_calls(&format!("cd . && env A=1 {ACCEPT}")) {
        let answer = repo.hook(host, &payload);
        let is_refused = answer["hookSpecificOutput"]["permissionDecision"] == "deny"
            || answer["permissionDecision"] == "deny"
            || answer["permission"] == "deny"
            || answer["refusal"].is_string()
            || answer["action"] == "block"
            || (answer["block"] == true && answer["ask"].is_null());
        assert!(is_refused, "{payload}: {answer}");
        assert!(answer.to_string().contains(&format!("run `{ACCEPT}` in their own")), "{answer}");
    }
}

#[test]
fn the_person_is_asked_only_where_the_question_is_sure_to_reach_them() {
    let repo = Sandbox::new();
    let decision = |answer: Value| answer["hookSpecificOutput"]["permissionDecision"].clone();
    for (mode, expected) in [
        ("default", "ask"),
        ("acceptEdits", "ask"),
        ("bypassPermissions", "deny"),
        ("dontAsk", "deny"),
        ("a mode of the future", "deny"),
    ] {
        assert_eq!(decision(repo.hook("claude-code", &bash(ACCEPT, mode))), expected, "{mode}");
    }
    assert_eq!(repo.hook("prime-agent", &python_cell("!penta trust", 0))["ask"], true);

    let mut as_kernel = repo.command(PENTA, &["hook", "claude-code"]);
    let answer = run(as_kernel.env("PENTA_INTERNAL", "1"), bash(ACCEPT, "default").to_string());
    assert_eq!(decision(answer.json()), "deny");
}

#[test]
fn a_shell_call_needs_neither_git_nor_the_settings_and_writes_nothing() {
    let repo = Sandbox::new();
    repo.configure("redact: {patterns: ['(']}");
    leaves_no_trace(&repo, || {
        for command in ["ls", ACCEPT] {
            for (host, payload) in shell_calls(command) {
                let mut hook = repo.command(PENTA, &["hook", host]);
                let output = run(hook.env("PATH", repo.home()), payload.to_string()).ok();
                let is_silent = ["", "{}\n"].contains(&output.stdout.as_str());
                assert_eq!((is_silent, output.stderr.as_str()), (command == "ls", ""), "{payload}");
            }
        }
    });
}

#[test]
#[cfg(unix)]
fn a_kernel_cannot_decide_even_from_a_script_and_with_no_hooks() {
    let repo = Sandbox::new();
    let script = format!(
        "#!/bin/sh\ncd '{}'\nfor words in 'review accept builder' 'gate approve 1' trust \
         '--trust eval run' 'sync --yes' 'review list' '--trust check'; do\n  penta $words >>../said 2>&1\n  \
         echo $? >>../codes\ndone\necho Done.\n",
        repo.dir.display()
    );
    repo.write_program("../agent.sh", &script);
    let agent = repo.path("../agent.sh");
    repo.configure(&format!("kernels: {{definitions: {{own: {{command: {}}}}}}}", agent.display()));
    repo.commit("Define a kernel");
    repo.import(runs::successes("builder", 0..3));
    repo.penta(&["cluster", "promote", "builder"]).ok();
    repo.penta(&["task", "add", "Say what there is", "--kernel", "own", "--retries", "0"]).ok();
    repo.penta(&["trust"]).ok();

    let main = repo.git(&["rev-parse", "main"]);
    repo.penta(&["task", "work"]);
    assert_eq!(repo.read("../codes"), "2\n2\n2\n2\n2\n0\n0\n");
    assert_eq!(repo.read("../said").matches("only a person may").count(), 5);
    assert_eq!(repo.git(&["rev-parse", "main"]), main);
    repo.penta(&["review", "accept", "builder"]).ok();
}
