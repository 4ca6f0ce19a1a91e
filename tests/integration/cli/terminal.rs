//! Tests output in pipes, and on a real terminal that the `script` program provides.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::sandbox::{PENTA, Sandbox, run};

const TASK: &str = "修复订单查询 🚀 太慢的问题，先备份数据库，再回滚上一次的部署。👨‍👩‍👧 \
    Then tell everyone who depends on the orders report, and update the runbook.";

/// Runs a shell command line on a terminal that is `columns` wide, and returns what it printed.
fn on_terminal(repo: &Sandbox, columns: usize, line: &str) -> String {
    let line = format!("stty cols {columns} rows 50; {line}");
    let mut script = repo.command("script", &["-qec", &line, "/dev/null"]);
    run(script.env("TERM", "xterm"), "").stdout.replace('\r', "")
}

/// Makes a repository whose runs have Chinese text and emoji, which take two columns a character.
fn with_wide_characters() -> Sandbox {
    let repo = Sandbox::new();
    for (agent, task) in [("数据库助手", TASK), ("rocket-🚀", "Launch"), ("tester", "Test")]
    {
        let run = json!({"type": "run", "agent": agent, "task": task, "outcome": "success"});
        repo.import(format!("{run}\n{}\n", json!({"type": "final_answer", "text": "Done"})));
    }
    repo
}

#[test]
fn output_is_coloured_only_on_a_terminal_or_when_forced() {
    let repo = Sandbox::new();
    for command in ["status", "--help", "library show nothing", "library lst"] {
        for (line, is_coloured) in [
            ("penta @", true),
            ("NO_COLOR=1 penta @", false),
            ("TERM=dumb penta @", false),
            ("penta @ 2>&1 | cat", false),
            ("CLICOLOR_FORCE=1 penta @ 2>&1 | cat", true),
        ] {
            let shown = on_terminal(&repo, 80, &line.replace('@', command));
            assert!(!shown.is_empty());
            assert_eq!(shown.contains('\x1b'), is_coloured, "{line}: {shown}");
        }
    }
    assert!(!on_terminal(&repo, 80, "CLICOLOR_FORCE=1 penta status --json").contains('\x1b'));
}

#[test]
fn lines_fit_a_narrow_terminal_and_names_stay_whole() {
    let repo = with_wide_characters();
    for columns in [40, 60, 80] {
        for (command, whole) in [
            ("cluster list", "数据库助手"),
            ("library list", "rocket-🚀"),
            ("library stats", "100% of 3"),
            ("cluster show 数据库助手", "👨‍👩‍👧"),
            ("status", "penta install HOST"),
            ("library show nothing", "`penta library list`"),
            ("check --explain", "invisible-character"),
            ("--help", "completions"),
        ] {
            let shown = on_terminal(&repo, columns, &format!("NO_COLOR=1 penta {command}"));
            assert!(shown.lines().all(|line| line.width() <= columns), "at {columns}:\n{shown}");
            assert!(shown.contains(whole), "no {whole} at {columns}:\n{shown}");
        }
    }
    assert!(on_terminal(&repo, 1, "penta library list").contains("tester"));
}

#[test]
fn columns_line_up_after_wide_characters() {
    let listed = with_wide_characters().penta(&["cluster", "list"]).ok().stdout;
    let stage_column = |line: &str| line.split_once("transient").map(|(before, _)| before.width());
    let starts = listed.lines().filter_map(stage_column);
    assert_eq!(Vec::from_iter(starts), [listed.find("STAGE").unwrap(); 3]);
}

#[test]
fn a_pipe_gets_whole_lines_and_a_file_is_never_wrapped() {
    let repo = with_wide_characters();
    assert!(on_terminal(&repo, 40, "penta library list | cat").contains(TASK));
    assert!(on_terminal(&repo, 200, "penta library list").contains('…'));
    repo.write("wiki/orders.md", TASK);
    assert!(on_terminal(&repo, 40, "penta wiki show orders").contains(TASK));
    let asked = on_terminal(&repo, 200, "PENTA_COLUMNS=40 penta library list | cat");
    assert!(asked.lines().all(|line| line.width() <= 40) && asked.contains("runbook."), "{asked}");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let repo = with_wide_characters();
    for command in
        ["library list", "library list --json", "library export", "completions bash", "-h"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let args = Vec::from_iter(command.split(' '));
        let ended = run(repo.command(PENTA, &args).stdout(writer), "").ok();
        assert!(["", "Exported 3 runs.\n"].contains(&ended.stderr.as_str()), "{ended:?}");
    }
}
