//! Tests how `penta library import` finds transcripts in the hosts' folders when it is given no
//! path, and how it names the agents.

use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::{PENTA, Sandbox, column, pick, row, run};

const IMPORT: [&str; 2] = ["library", "import"];

/// Builds a Claude Code transcript that has `name` as its session id and its task, and the fields
/// of `extra` in every message.
fn claude(name: &str, cwd: &Path, extra: Value) -> String {
    let turn = |role: &str| {
        let mut row = json!({"type": role, "sessionId": name, "cwd": cwd, "message": {"role": role, "content": name}});
        row.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        row
    };
    lines([json!({"type": "summary", "leafUuid": "x"}), turn("user"), turn("assistant")])
}

fn child(name: &str, session: &str, cwd: &Path) -> String {
    claude(name, cwd, json!({"isSidechain": true, "agentId": name, "sessionId": session}))
}

/// Saves a transcript in Claude Code's history. Every transcript goes in the same project folder,
/// because that folder's name must not decide which project owns a transcript.
fn save_transcript(repo: &Sandbox, file: &str, text: impl AsRef<[u8]>) {
    repo.write(&format!("../home/.claude/projects/-repo/{file}.jsonl"), text);
}

fn session(repo: &Sandbox, name: &str, cwd: &str) {
    save_transcript(repo, name, claude(name, &repo.path(cwd), json!({})));
}

fn rollout(cwd: &Path, git: Value) -> String {
    lines([json!({"type": "session_meta", "payload": {"id": "t", "cwd": cwd, "git": git}})])
}

fn listed(repo: &Sandbox, key: &str) -> Vec<String> {
    let runs = repo.json(&["library", "list"]);
    let mut values: Vec<_> = column(&runs, key).into_iter().map(str::to_owned).collect();
    values.sort();
    values
}

/// Reads three counts for a host from an import's report: the transcripts of this project, of other
/// projects, and of an unknown project.
fn counts(report: &Value, host: &str) -> Value {
    let host = row(&report["hosts"], "host", host);
    json!([host["found"], host["other_projects"], host["could_not_tell"].as_array().unwrap().len()])
}

#[test]
fn sessions_in_subfolders_and_worktrees_are_imported_and_those_of_other_repositories_are_not() {
    let repo = Sandbox::new();
    for name in ["../live", "../pruned", "../reused"] {
        repo.git(&["worktree", "add", "-q", "--detach", name]);
    }
    fs::remove_dir_all(repo.path("../pruned")).unwrap();
    fs::remove_dir_all(repo.path("../reused")).unwrap();
    for other in ["../repo-old", "vendor/nested", "../reused"] {
        repo.at(other).git(&["init", "-q"]);
    }
    repo.at("old");
    let ours = [".", "old", ".claude/worktrees/gone", "../live", "../pruned/src"];
    let others = ["../repo-old", "vendor/nested", "vendor/nested/gone", "../reused", ".."];
    for (n, cwd) in ours.iter().chain(&others).chain(&["../repo-gone"]).enumerate() {
        session(&repo, &format!("{n:02}"), cwd);
    }
    assert_eq!(counts(&repo.json(&IMPORT), "Claude Code"), json!([5, 5, 1]));
    assert_eq!(listed(&repo, "task"), ["00", "01", "02", "03", "04"]);
    assert_eq!(pick(&repo.at("../live").json(&IMPORT), &["added", "unchanged"]), json!([0, 5]));
}

#[cfg(unix)]
#[test]
fn a_symlink_is_judged_by_where_it_leads() {
    let repo = Sandbox::empty();
    std::os::unix::fs::symlink(&repo.dir, repo.path("../link")).unwrap();
    std::os::unix::fs::symlink(repo.at("../elsewhere").dir, repo.path("out")).unwrap();
    for (name, cwd) in [("in", "../link"), ("in-gone", "../link/gone"), ("out", "out")] {
        session(&repo, name, cwd);
    }
    repo.penta(&IMPORT).ok();
    assert_eq!(listed(&repo, "task"), ["in", "in-gone"]);
}

#[test]
fn sub_agents_are_imported_with_their_session_and_shown_in_the_summary() {
    let repo = Sandbox::empty();
    let away = repo.at("../away").dir;
    session(&repo, "ours", ".");
    session(&repo, "theirs", "../away");
    save_transcript(&repo, "ours/subagents/agent-a", child("a", "ours", &away));
    save_transcript(&repo, "agent-b", child("b", "ours", &away));
    save_transcript(&repo, "expired/subagents/agent-c", child("c", "expired", &repo.dir));
    save_transcript(&repo, "theirs/subagents/agent-d", child("d", "theirs", &repo.dir));
    repo.penta(&IMPORT).ok().says("Added 4 runs").says("general-purpose     3");
    assert_eq!(listed(&repo, "task"), ["a", "b", "c", "ours"]);
}

#[test]
fn with_nothing_found_it_says_where_it_looked_and_what_to_do() {
    let repo = Sandbox::empty();
    save_transcript(&repo, "broken", "not JSON\n");
    session(&repo, "lost", "../gone");
    repo.write("../home/.hermes/state.db", "not a database");
    repo.penta(&IMPORT).ok().matches_snapshot("library_import_finds_nothing");
    repo.penta(&["library", "import", "--agent", "everyone"]).exits(2).says("PATH");
}

#[test]
fn a_deleted_folder_is_recognised_by_its_remote_or_commit() {
    let repo = Sandbox::new();
    repo.git(&["remote", "add", "origin", "git@example.invalid:team/app.git"]);
    let (head, gone) = (repo.git(&["rev-parse", "HEAD"]), repo.path("../gone"));
    let same = json!({"repository_url": "https://me@example.invalid/team/app"});
    let other = "https://example.invalid/team/app-old";
    for (cwd, git, expected) in [
        (&gone, same.clone(), [1, 0, 0]),
        (&gone, json!({"commit_hash": head}), [1, 0, 0]),
        (&gone, json!({"commit_hash": head, "repository_url": other}), [0, 1, 0]),
        (&gone, json!({"commit_hash": "1".repeat(40)}), [0, 0, 1]),
        (&repo.path("vendor/gone"), json!({"repository_url": other}), [0, 1, 0]),
        (&repo.dir, json!({"commit_hash": head, "repository_url": other}), [1, 0, 0]),
        (&repo.clone_as("second", &[]).dir, same, [0, 1, 0]),
    ] {
        repo.write("../home/.codex/sessions/2026/01/02/rollout.jsonl", rollout(cwd, git.clone()));
        assert_eq!(counts(&repo.json(&IMPORT), "Codex"), json!(expected), "{cwd:?} {git}");
    }
}

#[test]
fn environment_variables_move_the_hosts_folders() {
    let repo = Sandbox::empty();
    repo.write("../moved/projects/p/s.jsonl", claude("s", &repo.dir, json!({})));
    repo.write("../moved/archived_sessions/rollout.jsonl", rollout(&repo.dir, Value::Null));
    let header = json!({"type": "session", "version": 3, "id": "p", "cwd": repo.dir});
    for folder in ["prime/sessions", "other/kept", "other/session-artifacts", "pi/sessions"] {
        repo.write(&format!("../{folder}/p.jsonl"), lines([header.clone()]));
    }
    let mut command = repo.command(PENTA, &["library", "import", "--json"]);
    command.envs(["CLAUDE_CONFIG_DIR", "CODEX_HOME"].map(|name| (name, repo.path("../moved"))));
    command.env("PRIME_AGENT_CODING_AGENT_DIR", repo.path("../prime"));
    command.env("PRIME_AGENT_SESSION_DIR", repo.path("../other/kept"));
    command.env("PI_CODING_AGENT_DIR", repo.path("../pi"));
    command.env("PI_CODING_AGENT_SESSION_DIR", "~/../other/kept");
    let report = run(&mut command, "").ok().json();
    for (host, found) in [("Claude Code", 1), ("Codex", 1), ("PrimeAgent", 3), ("pi", 2)] {
        assert_eq!(counts(&report, host), json!([found, 0, 0]), "{host}");
    }
}

#[test]
fn compressed_transcripts_are_imported_and_other_forms_are_named() {
    let repo = Sandbox::empty();
    let frame = |text: &str| compress_to_vec(text.as_bytes(), CompressionLevel::Fastest);
    let request = json!({"type": "message", "role": "user", "content": "zst"});
    let request = lines([json!({"type": "response_item", "payload": request})]);
    let frames = [frame(&rollout(&repo.dir, Value::Null)), frame(&request)].concat();
    repo.write("../home/.codex/sessions/rollout-a.jsonl.zst", &frames);
    repo.write("../home/.codex/sessions/rollout-b.jsonl.xz", "");
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(claude("gz", &repo.dir, json!({})).as_bytes()).unwrap();
    repo.write("../home/.claude/projects/p/s.jsonl.gz", gzip.finish().unwrap());
    repo.penta(&IMPORT).ok().says("Skipped 1 file").says("rollout-b.jsonl.xz");
    assert_eq!(listed(&repo, "task"), ["gz", "zst"]);

    let by_path = repo.json(&["library", "import", "../home/.codex", "../home/.claude"]);
    assert_eq!(by_path["unchanged"], 2);
    assert_eq!(column(&by_path["skipped"], "reason"), ["not a .jsonl or .json file"]);
    repo.write("../cut.jsonl.zst", &frames[..frames.len() - 9]);
    repo.penta(&["library", "import", "../cut.jsonl.zst"]).exits(2).says("damaged or cut off");
}

#[cfg(unix)]
#[test]
fn an_import_of_a_folder_names_the_links_that_it_does_not_follow() {
    let repo = Sandbox::empty();
    repo.write("../in/s.jsonl", claude("s", &repo.dir, json!({})));
    std::os::unix::fs::symlink(&repo.dir, repo.path("../in/folder")).unwrap();
    std::os::unix::fs::symlink("nowhere", repo.path("../in/lost.jsonl")).unwrap();
    let output = repo.penta(&["library", "import", "../in"]).ok();
    output.says("Added 1 run").says("in/folder").says("in/lost.jsonl");
}

#[test]
fn a_hermes_profiles_compacted_session_has_each_message_once() {
    let repo = Sandbox::empty();
    let file = repo.at("../home/.hermes/profiles/work").path("state.db");
    let db = rusqlite::Connection::open(file).unwrap();
    db.execute_batch(&format!(
        "CREATE TABLE sessions (id, source, cwd, started_at);
        INSERT INTO sessions VALUES ('a', 'cli', '{}', 1.5);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id DEFAULT 'a', role, content,
            timestamp, active, compacted);
        INSERT INTO messages (role, content, active, compacted) VALUES
            ('user', 'Go', 0, 1), ('assistant', 'One', 0, 1), ('user', 'More', 0, 1),
            ('assistant', 'Two', 0, 1), ('user', 'Undone', 0, 0),
            ('user', 'Go', 1, 0), ('user', '[CONTEXT COMPACTION]', 1, 0), ('assistant', 'Two', 1, 0),
            ('user', 'Next', 1, 0), ('assistant', 'Three', 1, 0), ('user', 'More', 1, 0);",
        repo.dir.display()
    ))
    .unwrap();
    repo.penta(&IMPORT).ok();
    assert_eq!(
        super::step_summaries(&super::only_run(&repo)).join("|"),
        "final_answer: One|prompt: More|final_answer: Two|context: [CONTEXT COMPACTION]|\
         prompt: Next|final_answer: Three|prompt: More"
    );
}

#[test]
fn pi_and_prime_agent_sessions_are_matched_to_the_project_by_their_header() {
    let repo = Sandbox::empty();
    for (file, cwd) in [
        (".pi/agent/sessions/--repo--/a", "."),
        (".pi/agent/sessions/--repo--/b", ".."),
        (".prime/agent/sessions/c", "."),
        (".prime/agent/session-artifacts/c/sub-1/d", "."),
    ] {
        let header = json!({"type": "session", "version": 3, "id": file, "cwd": repo.path(cwd)});
        repo.write(&format!("../home/{file}.jsonl"), lines([header]));
    }
    let report = repo.json(&IMPORT);
    assert_eq!(counts(&report, "pi"), json!([1, 1, 0]));
    assert_eq!(counts(&report, "PrimeAgent"), json!([2, 0, 0]));
}

#[test]
fn cursors_folder_name_counts_only_where_it_has_one_meaning() {
    let repo = Sandbox::empty();
    for folder in ["src", "old", "../repo-old", "../repo-two"] {
        repo.at(folder);
    }
    let name = repo.dir.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let project = |end: &str| format!("../home/.cursor/projects/{}{end}", &name[1..]);
    for end in ["", "-src", "-old", "-two", "-gone"] {
        let turn = json!({"role": "user", "message": {"content": [{"type": "text", "text": end}]}});
        repo.write(&format!("{}/agent-transcripts/s/s.jsonl", project(end)), lines([turn]));
    }
    assert_eq!(counts(&repo.json(&IMPORT), "Cursor"), json!([2, 1, 2]));
    let marker = format!("{:#}", json!({"workspacePath": repo.path("old")}));
    repo.write(&format!("{}/.workspace-trusted", project("-old")), marker);
    assert_eq!(counts(&repo.json(&IMPORT), "Cursor"), json!([3, 1, 1]));
}

#[test]
fn hermes_sessions_bring_their_children_and_the_database_is_left_alone() {
    let repo = Sandbox::empty();
    let file = repo.at("../home/.hermes").path("state.db");
    let db = rusqlite::Connection::open(&file).unwrap();
    db.execute_batch(&format!(
        r#"CREATE TABLE sessions (id, source, parent_session_id, cwd, started_at);
        INSERT INTO sessions VALUES ('a', 'cli', NULL, '{0}', 1.5), ('b', 'subagent', 'a', NULL, 2),
            ('c', 'subagent', 'b', '', 3), ('d', 'cli', NULL, '{0}/..', 4),
            ('e', 'subagent', 'd', NULL, 5), ('f', 'cli', 'f', NULL, 6);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls,
            tool_call_id, timestamp DEFAULT 7.5, active DEFAULT 1);
        INSERT INTO messages (session_id, role, content) SELECT id, 'user', id FROM sessions;
        INSERT INTO messages (session_id, role, tool_calls, active)
            SELECT id, 'assistant', '[{{"id":"1","function":{{"name":"ls","arguments":"{{}}"}}}}]', id != 'c'
            FROM sessions;
        INSERT INTO messages (session_id, role, content) SELECT id, 'assistant', 'Done' FROM sessions;"#,
        repo.dir.display()
    ))
    .unwrap();
    let before = fs::read(&file).unwrap();
    assert_eq!(counts(&repo.json(&IMPORT), "Hermes"), json!([3, 2, 1]));
    assert_eq!(listed(&repo, "task"), ["a", "b", "c"]);
    assert_eq!(repo.json(&["library", "stats"])["tool_calls"], 2, "an undone call is left out");
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn a_session_named_alone_points_to_its_sub_agents() {
    let repo = Sandbox::empty();
    repo.write("s.jsonl", claude("s", &repo.dir, json!({})));
    repo.write("s/subagents/agent-a.jsonl", child("a", "s", &repo.dir));
    let alone = repo.penta(&["library", "import", "s.jsonl"]).ok();
    alone.says("were not imported").says("penta library import s/subagents").says("Added 1 run;");
    assert_eq!(repo.json(&["library", "import", "s.jsonl", "s"])["warnings"], json!([]));
}

fn task(agent: &str, task: &str) -> Value {
    json!({"type": "run", "id": "1", "agent": agent, "task": task, "outcome": "success"})
}

#[test]
fn a_tag_names_a_generic_child_and_then_the_first_alias_that_matches() {
    let repo = Sandbox::empty();
    repo.configure(
        "library:\n  aliases:\n  - {agent: db, from: 'sql-*', task: '(?i)orders'}\n  - {agent: sql, from: 'sql-*'}\n  - {agent: critic, task: ^Review}",
    );
    let cases = [
        ("general-purpose", "Go [agent: reader] on", "reader"),
        ("Explore", "[AGENT：审查员]", "审查员"),
        ("worker", "Write [agent: NAME], as in [Agent:plugin:helper]", "plugin:helper"),
        ("worker", "[agent: <name>] [agent: ]", "worker"),
        ("writer", "[agent: reader] is not me", "writer"),
        ("main", "[agent: reader] is my child", "main"),
        ("worker", "[agent: sql-two] Count ORDERS", "db"),
        ("sql-one", "Review users", "sql"),
        ("writer", "Review orders", "critic"),
    ];
    repo.import(lines(cases.map(|(agent, text, _)| task(agent, text))));
    repo.import(claude("Review my words", &repo.dir, json!({})));
    let runs = repo.json(&["library", "list"]);
    for (_, text, expected) in cases.into_iter().chain([("", "Review my words", "main")]) {
        assert_eq!(row(&runs, "task", text)["agent"], expected, "{text}");
    }
}

#[test]
fn a_new_alias_updates_a_run_and_the_agent_flag_overrides_the_alias() {
    let repo = Sandbox::empty();
    let runs = lines([task("worker", "[agent: reader] Read")]);
    repo.import(&runs);
    let ids = listed(&repo, "id");
    repo.configure("library: {aliases: [{agent: scribe, task: Read}]}");
    assert_eq!(pick(&repo.import(&runs), &["added", "updated"]), json!([0, 1]));
    assert_eq!((listed(&repo, "id"), listed(&repo, "agent")), (ids, vec!["scribe".into()]));
    assert_eq!(repo.import(&runs)["unchanged"], 1);
    let other = lines([task("writer", "[agent: reader] Read more")]);
    repo.penta_with_input(&["library", "import", "-", "--agent", "worker"], other).ok();
    assert_eq!(listed(&repo, "agent"), ["scribe", "worker"]);
}

#[test]
fn a_bad_alias_is_an_error_on_its_line() {
    let repo = Sandbox::empty();
    for (rest, line, cause) in [
        ("task: '('", 7, "not a regular expression"),
        ("from: '['", 7, "glob"),
        ("task:", 7, "empty"),
        ("form: x", 7, "`form`"),
        ("", 6, "`from` or a `task`"),
    ] {
        repo.configure(&format!(
            "library:\n  aliases:\n  - {{agent: a, from: b}}\n  - agent: c\n    {rest}"
        ));
        repo.penta(&IMPORT).exits(2).says(&format!("config.md:{line}:")).says(cause);
    }
}
