//! Tests the rules that arrive with a tool call, and the notes that arrive with a prompt.

use serde_json::{Value, json};

use super::ClaudeSession;
use crate::support::sandbox::{PENTA, Sandbox, row, run};

const SKILL: &str = ".claude/skills/project-lessons/SKILL.md";
const ERROR: &str = "port 5432 is taken";
const CURE: &str = "Stop the old database first.";
const ADVICE: &str = "Deploy to staging first.";
const REASON: &str = "Use pnpm here.";

/// Adopts a rule for an agent, and gives it a trigger such as `on-error: "text"`.
fn adopt(repo: &Sandbox, id: &str, agent: &str, rule: &str, trigger: &str) {
    let skill = if agent == "main" { "project-lessons" } else { agent };
    repo.adopt_rule(id, agent, skill, rule);
    let path = format!(".claude/skills/{skill}/SKILL.md");
    repo.write(&path, format!("{} <!-- {trigger} -->\n", repo.read(&path).trim_end()));
}

/// Creates a repository with a rule for an error, a rule for a command and a rule that blocks.
fn with_triggers() -> Sandbox {
    let repo = Sandbox::new();
    adopt(&repo, "e1", "main", CURE, &format!("on-error: {ERROR:?}"));
    adopt(&repo, "c1", "main", ADVICE, r#"on-command: "make deploy""#);
    adopt(&repo, "b1", "main", REASON, r#"block-command: "npm ci""#);
    repo.commit("Teach");
    repo
}

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

/// Sends a payload to a hook, and returns what it printed, or `None` if it started git.
fn hook_without_git(repo: &Sandbox, host: &str, payload: &Value) -> Option<String> {
    repo.write_program("../home/bin/git", "#!/bin/sh\n: >\"$HOME/git-ran\"\n");
    let mut hook = repo.command(PENTA, &["hook", host]);
    let printed = run(hook.env("PATH", repo.home().join("bin")), payload.to_string()).ok().stdout;
    std::fs::remove_file(repo.home().join("git-ran")).is_err().then_some(printed)
}

/// Has the index built until it is trusted, which is once its files are older than the file
/// system's tick.
fn wait_for_the_index(repo: &Sandbox) {
    let claude = ClaudeSession { repo, session: "s" };
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
    let call = claude.payload("PreToolUse", call);
    assert!((0..200).any(|_| {
        claude.announce("ls");
        hook_without_git(repo, "claude-code", &call).is_some()
    }));
}

impl ClaudeSession<'_> {
    /// Reports a shell call that exited with 0, and returns the context that comes with its result.
    /// `child` is a sub-agent's id and type.
    fn ran(&self, child: Option<(&str, &str)>, command: &str, output: &str) -> String {
        let (id, agent) = child.unzip();
        let call = json!({"agent_id": id, "agent_type": agent, "tool_name": "Bash",
            "tool_input": {"command": command}, "tool_response": {"stdout": output, "stderr": ""}});
        context(&self.fire("PostToolUse", call)).into()
    }

    fn announce(&self, command: &str) -> Value {
        self.fire("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }
}

#[test]
fn an_error_rule_arrives_once_in_each_run_and_only_for_its_agents() {
    let repo = with_triggers();
    adopt(&repo, "r1", "reader", "List the folder first.", r#"on-error: "no such file""#);
    for at in 1..=4 {
        adopt(&repo, &format!("m{at}"), "main", &format!("Lint {at}."), r#"on-error: "E501""#);
    }
    let claude = ClaudeSession { repo: &repo, session: "s" };
    assert!(!context(&claude.fire("SessionStart", Value::Null)).contains(CURE));

    let rule_file = repo.read(SKILL);
    for (command, output) in [
        ("cat docs/errors.md", ERROR),
        ("git log | head", ERROR),
        ("make; cat SKILL.md", rule_file.as_str()),
        ("make", "all is well"),
    ] {
        assert_eq!(claude.ran(None, command, output), "", "{command}");
    }
    let coloured = "error: port \u{1b}[1m5432\u{1b}[0m is taken";
    let answers = std::thread::scope(|scope| {
        let calls = [(); 4].map(|()| scope.spawn(|| claude.ran(None, "make | tail", coloured)));
        calls.map(|call| call.join().unwrap())
    });
    assert_eq!(answers.concat().matches(CURE).count(), 1);
    assert!(claude.ran(Some(("a", "writer")), "make", ERROR).contains(CURE));
    claude.fire("PreCompact", Value::Null);
    assert!(claude.ran(None, "make", ERROR).contains(CURE));
    let lints = [(); 3].map(|()| claude.ran(None, "ruff check", "E501").matches("Lint").count());
    assert_eq!(lints, [3, 1, 0]);

    // The tag in its task makes this sub-agent the reader, which no payload of a call says.
    assert_eq!(claude.ran(None, "cat note.txt", "cat: no such file"), "");
    claude.delegate("general-purpose", "[agent: reader] Read the minutes");
    claude.start("b", "general-purpose");
    let failure = json!({"agent_id": "b", "agent_type": "general-purpose", "tool_name": "Bash",
        "tool_input": {"command": "cat note.txt"}, "tool_use_id": "2", "error": "cat: no such file"});
    assert!(context(&claude.fire("PostToolUseFailure", failure)).contains("List the folder"));
    claude.stop("b", "reader", "Done.");
    let given = row(&repo.json(&["library", "list"]), "agent", "reader")["given"].clone();
    assert!(given["rules"]["r1"].is_string() && given["rules"]["e1"].is_null(), "{given}");
    assert_eq!(given["calls"], json!({"r1": 1}));
}

#[test]
fn a_command_rule_approves_nothing_and_a_block_holds_every_time() {
    let repo = with_triggers();
    let claude = ClaudeSession { repo: &repo, session: "s" };
    let hint = claude.announce("cd app && make deploy");
    assert!(context(&hint).contains(ADVICE) && !hint.to_string().contains("permission"), "{hint}");
    assert_eq!(claude.announce("make deploy"), Value::Null);
    for (command, reason) in [
        ("npm ci", REASON),
        ("npm ci && make deploy", REASON),
        ("npm ci; penta review accept x", "Only a person"),
    ] {
        let answer = &claude.announce(command)["hookSpecificOutput"];
        assert_eq!(answer["permissionDecision"], "deny");
        assert!(answer["permissionDecisionReason"].as_str().unwrap().contains(reason), "{answer}");
    }
}

#[test]
fn the_work_trees_files_decide_and_a_quiet_call_needs_no_git() {
    let repo = with_triggers();
    let claude = ClaudeSession { repo: &repo, session: "s" };
    let reason = |claude: &ClaudeSession<'_>| claude.announce("npm ci").to_string();
    let call =
        claude.payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    wait_for_the_index(&repo);
    assert_eq!(hook_without_git(&repo, "claude-code", &call), Some(String::new()));
    assert!(!repo.path(".git/penta/hooks").exists());

    // A suggestion's file is edited in place, which leaves the stamp of its folder as it was.
    adopt(&repo, "r1", "reader", "List the folder first.", r#"on-error: "no such file""#);
    wait_for_the_index(&repo);
    assert_eq!(claude.ran(Some(("a", "writer")), "make", "no such file"), "");
    let applied = repo.read(".gepa/applied/r1.md").replace("[reader]", "[writer]");
    std::fs::write(repo.path(".gepa/applied/r1.md"), applied).unwrap();
    assert!(claude.ran(Some(("a", "writer")), "make", "no such file").contains("List the folder"));

    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    repo.write(SKILL, repo.read(SKILL).replace("pnpm", "yarn"));
    assert!(reason(&claude).contains("Use yarn here."));
    let linked = repo.at("../linked/.claude");
    assert!(reason(&ClaudeSession { repo: &linked, session: "t" }).contains(REASON));
    repo.git(&["switch", "--quiet", "--force", "--detach", "HEAD~"]);
    assert_eq!(reason(&claude), "null");
    repo.git(&["switch", "--quiet", "main"]);
    repo.write(".git/penta/triggers.jsonl", "{damaged");
    assert!(reason(&claude).contains(REASON));
    let kept =
        repo.read(SKILL).lines().filter(|it| !it.contains(REASON)).collect::<Vec<_>>().join("\n");
    repo.write(SKILL, kept);
    assert_eq!(reason(&claude), "null");
}

#[test]
fn no_hosts_call_starts_git_and_the_logged_calls_are_private_and_archived() {
    use std::os::unix::fs::PermissionsExt;
    let repo = with_triggers();
    let input = json!({"command": "ls"});
    let hermes = json!({"session_id": "h", "tool_name": "terminal", "args": input, "result": "a"});
    let with_event = |payload: &Value, event: &str| {
        let mut payload = payload.clone();
        payload["hook_event_name"] = event.into();
        payload
    };
    // Hermes also calls from repositories that do not use penta.
    let other = Sandbox::empty();
    assert!(hook_without_git(&other, "hermes", &with_event(&hermes, "post_tool_call")).is_some());
    assert!(!other.path(".git/penta").exists());

    repo.configure("hooks: {relay: 3}");
    repo.write(".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "penta hook cursor"}]}}"#);
    let child = json!({"conversation_id": "p", "subagent_id": "c", "subagent_type": "reader", "task": "Read", "summary": "Hello."});
    repo.hook("cursor", &with_event(&child, "subagentStart"));
    wait_for_the_index(&repo);
    let shell = json!({"session_id": "s", "tool_name": "Bash", "tool_input": input, "tool_response": "a", "error": "no"});
    let other_tool = json!({"session_id": "s", "tool_name": "mcp__a__b", "tool_response": "a"});
    let cursor = json!({"conversation_id": "c", "cursor_version": "3", "command": "ls", "tool_name": "Shell", "tool_input": input, "tool_output": "a", "error_message": "no"});
    let opencode = json!({"session": {"id": "s"}, "tool": "bash", "args": input, "output": "a"});
    let session = |input| json!({"session": {"id": "s"}, "event": {"input": input, "content": []}});
    for (host, payload, events) in [
        ("claude-code", &shell, "PreToolUse PostToolUse PostToolUseFailure"),
        ("claude-code", &cursor, "preToolUse postToolUse postToolUseFailure"),
        ("codex", &shell, "PreToolUse PostToolUse"),
        ("codex", &other_tool, "PostToolUse"),
        ("copilot", &shell, "PreToolUse PostToolUse PostToolUseFailure"),
        ("cursor", &cursor, "beforeShellExecution postToolUse postToolUseFailure"),
        ("hermes", &hermes, "pre_tool_call transform_tool_result post_tool_call"),
        ("opencode", &opencode, "tool.execute.before tool.execute.after"),
        ("prime-agent", &session(input.clone()), "tool_call tool_result"),
        ("prime-agent", &session(json!({"code": "print(1)"})), "tool_call tool_result"),
    ] {
        for event in events.split(' ') {
            let printed = hook_without_git(&repo, host, &with_event(payload, event));
            assert!(matches!(printed.as_deref(), Some("" | "{}\n")), "{host} {event}: {printed:?}");
        }
    }
    let spool = Vec::from_iter(repo.path(".git/penta/hooks/spool").read_dir().unwrap().flatten());
    let modes = spool.iter().map(|file| file.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(Vec::from_iter(modes), [0o600; 4]);
    repo.hook("cursor", &with_event(&child, "subagentStop"));
    assert_eq!(repo.archived(), ["reader success 2/1"]);
}

#[test]
fn every_host_gets_hints_and_blocks_in_its_own_form() {
    let repo = with_triggers();
    repo.configure("hooks: {relay: 3}");
    let encoded = json!({"output": format!("make:\n{ERROR}"), "exit_code": 0}).to_string();
    let payloads = |command: &str| {
        let input = json!({"command": command});
        let pi = json!({"input": input, "content": [{"type": "text", "text": ERROR}]});
        [
            (
                "codex",
                ["PreToolUse", "PostToolUse"],
                "/hookSpecificOutput/additionalContext",
                json!({"session_id": "s", "tool_name": "Bash", "tool_input": input, "tool_response": ERROR}),
            ),
            (
                "cursor",
                ["beforeShellExecution", "postToolUse"],
                "/additional_context",
                json!({"conversation_id": "s", "command": command, "tool_name": "Shell", "tool_input": input, "tool_output": encoded}),
            ),
            (
                "hermes",
                ["pre_tool_call", "transform_tool_result"],
                "",
                json!({"session_id": "s", "tool_name": "terminal", "args": input, "result": encoded}),
            ),
            (
                "prime-agent",
                ["tool_call", "tool_result"],
                "/content/1/text",
                json!({"session": {"id": "s"}, "event": pi}),
            ),
        ]
    };
    let fire = |host, event: &str, payload: &Value| {
        let mut payload = payload.clone();
        payload["hook_event_name"] = event.into();
        repo.hook(host, &payload)
    };
    for (host, [before, after], place, payload) in payloads("make deploy") {
        let [first, second, third] = [before, after, after].map(|it| fire(host, it, &payload));
        let hint = second.pointer(place).and_then(Value::as_str).unwrap_or_default();
        assert!(hint.contains(CURE), "{host}: {second}");
        assert_eq!(first.to_string().contains(ADVICE), host == "codex", "{host}");
        assert_eq!(hint.contains(ADVICE), host != "codex", "{host}");
        assert_eq!(hint.starts_with(&encoded), host == "hermes", "{host}");
        assert!(!format!("{first}{second}").contains("allow"), "{host}");
        assert!(third.is_null() || third == json!({}), "{host}: {third}");
    }
    for (host, [before, _], _, payload) in payloads("npm ci") {
        let answer = fire(host, before, &payload).to_string();
        assert!(answer.contains(REASON), "{host}: {answer}");
        assert!(answer.contains("\"deny\"") || answer.contains("\"block\""), "{host}: {answer}");
    }
}

#[test]
fn a_prompt_gets_each_matching_note_once_until_a_compaction() {
    let repo = Sandbox::new();
    let claude = ClaudeSession { repo: &repo, session: "s" };
    claude.fire("SessionStart", json!({"source": "startup"}));
    claude.write_transcript(None, Some("Done."));
    claude.fire("Stop", Value::Null);
    assert_eq!(repo.run_count(), 1);

    let note = "The quarterly invoices are in billing/archive";
    let added = repo.json(&["memory", "add", note]);
    let [id, path] = ["id", "path"].map(|key| added[key].as_str().unwrap().to_owned());
    let gets_note = |prompt: &str| {
        context(&claude.fire("UserPromptSubmit", json!({"prompt": prompt}))).contains(note)
    };
    let prompt = "Where are the quarterly invoices?";
    assert!(!gets_note(&format!("<task-notification>{prompt}")));
    assert_eq!([gets_note(prompt), gets_note(prompt)], [true, false]);
    claude.fire("PreCompact", Value::Null);
    assert!(gets_note(prompt));
    claude.fire("SessionEnd", Value::Null);
    assert!(repo.json(&["library", "list"])[0]["given"]["notes"][&id].is_string());

    let in_cursor =
        json!({"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "prompt": prompt});
    let [first, second] = [(); 2].map(|()| repo.hook("cursor", &in_cursor));
    assert!(first["additional_context"].as_str().unwrap().contains(note), "{first}");
    assert_eq!(second, json!({}));

    // A note in a file that the host imports is not given again.
    repo.write("CLAUDE.md", format!("@{path}\n"));
    claude.fire("PreCompact", Value::Null);
    assert!(!gets_note(prompt));
}
