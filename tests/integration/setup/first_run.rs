//! Tests `penta setup`, how few files a set-up writes, and how they are brought up to date.

use serde_json::{Value, json};

use super::install::leaves_no_trace;
use crate::support::sandbox::{Sandbox, column, run};

const SKILL: &str = ".claude/skills/quality-gate/SKILL.md";
/// The skill `quality-gate`, as version 0.1.0 wrote it.
const RELEASED_SKILL: &str = include_str!("../../data/released-skill.txt");
const RELEASED_SECTION: &str = include_str!("../../data/released-section.txt");

fn count_new_files(repo: &Sandbox) -> usize {
    repo.status().lines().count()
}

/// Writes Claude Code conversations of this repository, in each of which the same command fails.
fn with_history() -> Sandbox {
    let repo = Sandbox::empty();
    repo.commit("Start");
    for day in 1..=6 {
        let row = |second: u8, role: &str, content: Value| {
            let row = json!({
                "type": role, "uuid": format!("{day}-{second}"), "sessionId": format!("s{day}"),
                "cwd": repo.dir, "timestamp": format!("2026-01-0{day}T10:00:0{second}Z"),
                "message": {"role": role, "content": content},
            });
            format!("{row}\n")
        };
        let call = |second: u8, command: &str, output: &str, is_error: bool| {
            let id = format!("call-{day}-{second}");
            let input = json!({"command": command});
            let call = json!([{"type": "tool_use", "id": id, "name": "Bash", "input": input}]);
            let result = json!([
                {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}
            ]);
            row(second, "assistant", call) + &row(second + 1, "user", result)
        };
        let refused = "Exit code 1\nError: connection refused: the test database is not running";
        let rows = [
            row(0, "user", json!(format!("Fix bug {day}"))),
            call(1, "npm test", refused, true),
            call(3, "make db-up", "started", false),
            call(5, "npm test", "12 passed", false),
        ];
        repo.write(&format!("../home/.claude/projects/shop/s{day}.jsonl"), rows.concat());
    }
    repo
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the `script` of util-linux")]
fn setup_changes_nothing_without_consent() {
    let repo = with_history();
    leaves_no_trace(&repo, || {
        repo.penta(&["setup", "--dry-run"]).ok().says("would create").says("penta's hooks");
        repo.penta(&["setup"]).exits(1).says("6 transcripts").says("penta setup --yes");
        assert_eq!(repo.penta(&["setup", "--json"]).exits(1).json()["applied"], false);
    });
    let answer =
        |text| run(&mut repo.command("script", &["-qec", "penta setup", "/dev/null"]), text);
    answer("n\n").exits(1).says("Go ahead?");
    assert_eq!(repo.status(), "");
    repo.git(&["remote", "add", "origin", "../origin.git"]);
    answer("y\ny\n").ok().says("only pull requests? [y/N]").says("What keeps coming up");
    assert!(repo.read(".penta/config.md").contains("protected: true"));
}

#[test]
fn setup_connects_the_host_in_use_imports_and_ends_with_topics() {
    let repo = with_history();
    let done = repo.json(&["setup", "--yes"]);
    assert_eq!(column(&done["hosts"], "host"), ["claude-code"]);
    assert_eq!(done["imported"]["added"], 6);
    assert!(column(&done["topics"], "title")[0].contains("database"), "{done:#}");
    for command in column(&done["next"], "command") {
        run(&mut repo.command("sh", &["-c", command]), "").ok();
    }
    assert_eq!(repo.status(), "");
    repo.git(&["remote", "add", "origin", "../origin.git"]);
    let again = repo.json(&["setup"]);
    assert_eq!(again["files"], json!([]));
    assert!(column(&again["next"], "command").contains(&"penta sync"));

    assert_eq!(again["next"][0]["command"], "penta setup --protected");
    repo.configure("review: {base: main}");
    let protected = repo.json(&["setup", "--yes", "--protected"]);
    assert_eq!(column(&protected["files"], "path"), [".penta/config.md"]);
    assert!(repo.read(".penta/config.md").contains("base: main"));
    assert_eq!(repo.json(&["setup"])["protected"], true);
}

#[test]
fn setup_writes_exactly_what_it_showed() {
    for (hosts, most) in [("codex", 9), ("cursor", 8), ("claude-code,cursor", 11)] {
        let repo = Sandbox::empty();
        let plan = repo.json(&["setup", "--dry-run", "--host", hosts]);
        repo.penta(&["setup", "--yes", "--host", hosts]).ok();
        let mut shown = column(&plan["files"], "path");
        shown.sort_unstable();
        assert_eq!(repo.git(&["ls-files", "--others"]), shown.join("\n"));
        assert!(shown.len() <= most, "{shown:?}");
    }
}

#[test]
fn a_hosts_settings_show_that_it_is_used_and_skills_do_not() {
    let repo = Sandbox::new();
    repo.write(".cursor/rules/style.mdc", "Be brief.\n");
    assert_eq!(column(&repo.json(&["setup", "--dry-run"])["hosts"], "host"), ["cursor"]);
}

#[test]
fn init_writes_few_files_and_the_rest_comes_with_use() {
    let repo = Sandbox::empty();
    repo.penta(&["init"]).ok();
    repo.penta(&["install", "claude-code"]).ok();
    assert_eq!(count_new_files(&repo), 9);

    repo.penta(&["memory", "add", "Use pnpm"]).ok();
    repo.penta(&["wiki", "new", "Deploying"])
        .ok()
        .says("created wiki/index.md")
        .says("created .claude/skills/wiki-knowledge/SKILL.md");
    repo.penta(&["wiki", "lint", "--strict"]).ok();
    repo.write(".claude/agents/vet.md", "---\nname: vet\ndescription: Vets.\n---\nVet.\n");
    assert_eq!(repo.json(&["init"])["created"], json!([".claude/skills/liquid-cluster/SKILL.md"]));
    assert_eq!(repo.json(&["check"]), json!([]));
}

#[test]
#[cfg_attr(windows, ignore = "needs /bin/sh")]
fn a_teammate_without_penta_gets_an_mcp_server_with_no_tools() {
    let repo = Sandbox::empty();
    repo.penta(&["install", "claude-code"]).ok();
    let settings: Value = serde_json::from_str(&repo.read(".mcp.json")).unwrap();
    let script = settings["mcpServers"]["penta"]["args"][1].as_str().unwrap();
    let client = json!({"name": "test", "version": "1"});
    let opening =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let requests = [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": opening}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"method": "tools/list", "jsonrpc": "2.0", "id": "second"}),
    ];
    let input = requests.map(|request| format!("{request}\n")).concat();
    let output = run(repo.command("/bin/sh", &["-c", script]).env("PATH", repo.home()), input).ok();
    let replies: Vec<Value> = output.stdout.lines().map(|it| it.parse().unwrap()).collect();
    assert_eq!((replies.len(), output.stderr.as_str()), (2, ""));
    assert_eq!(replies[0]["result"]["serverInfo"]["name"], "penta");
    assert_eq!(replies[1], json!({"jsonrpc": "2.0", "id": "second", "result": {"tools": []}}));
}

#[test]
fn what_an_earlier_version_wrote_is_renewed_unless_it_was_edited() {
    for command in [["init", "--update"], ["install", "claude-code"], ["setup", "--yes"]] {
        let repo = Sandbox::new();
        let current = repo.read(SKILL);
        let edited = [
            (".agents/skills/quality-gate/SKILL.md", format!("{RELEASED_SKILL}Ask first.\n")),
            (".claude/skills/gepa/SKILL.md", repo.read(SKILL).replace("Gate", "Check")),
        ];
        edited.iter().for_each(|(path, text)| repo.write(path, text));
        repo.write(SKILL, RELEASED_SKILL.replace('\n', "\r\n"));
        assert_eq!(repo.json(&["init"])["changed"], json!([]));
        repo.penta(&["doctor"]).says("penta init --update").says(SKILL);

        repo.penta(&command).ok();
        assert_eq!(repo.read(SKILL), current);
        assert!(edited.iter().all(|(path, text)| repo.read(path) == *text));
        assert!(!repo.penta(&["doctor"]).stdout.contains("penta init --update"));
    }
}

#[test]
fn the_released_section_of_agents_md_is_renewed_unless_it_was_edited() {
    let file = |body: &str| {
        let section = format!("<!-- penta:begin codex -->\n\n{body}\n<!-- penta:end -->\n");
        format!("# Ours\n\n{section}\nMore of ours.\n").replace('\n', "\r\n")
    };
    let current = include_str!("../../../templates/hosts/instructions.md");
    let edited = RELEASED_SECTION.replace("guess", "ask");
    for (before, after) in [(RELEASED_SECTION, current), (&edited, &edited)] {
        let repo = Sandbox::empty();
        repo.write("AGENTS.md", file(before));
        repo.penta(&["install", "codex"]).ok();
        assert_eq!(repo.read("AGENTS.md"), file(after));
    }
}
