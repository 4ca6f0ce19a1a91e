//! Tests which notes and results hooks give to the main conversation and to reviewers.

use serde_json::json;

use super::ClaudeSession;
use crate::knowledge::memory::assert_contains;
use crate::support::sandbox::Sandbox;

impl ClaudeSession<'_> {
    /// Fires an event of the main conversation, and returns the text that is added to it.
    fn told(&self, event: &str, prompt: &str) -> String {
        let answer = self.fire(event, json!({"source": "startup", "prompt": prompt}));
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
    }
}

#[test]
fn the_main_conversation_gets_a_short_memory_whole_and_else_each_matching_note_once() {
    let repo = Sandbox::new();
    repo.add_note("Install with pnpm, never npm", &[]);
    repo.add_note("Yes, continue a stuck rebase by hand 好的，继续", &[]);
    repo.add_note("Invoices are in yen", &["--user", "ann"]);
    repo.add_note("Install with yarn", &["--expires", "2020-01-01"]);
    let host = ClaudeSession { repo: &repo, session: "short" };
    assert_contains(&host.told("SessionStart", ""), &["pnpm", "rebase"], &["yen", "yarn"]);
    assert_eq!(host.told("UserPromptSubmit", "Install left-pad"), "");
    assert_contains(&repo.context("new", "Add a dependency", &[]), &["pnpm"], &["yen", "omitted"]);

    // The host loads what its instruction file imports, so that is not given again.
    repo.write(".memory/project-memory.md", "Releases go out on Tuesdays.\n");
    repo.write("CLAUDE.md", "@.memory/project-memory.md\n");
    let host = ClaudeSession { repo: &repo, session: "imported" };
    assert_contains(&host.told("SessionStart", ""), &["pnpm"], &["Tuesdays", "omitted"]);
    assert_eq!(host.told("UserPromptSubmit", "When do releases go out?"), "");

    repo.add_note("数据库迁移前先备份", &[]);
    for n in 0..30 {
        let note = format!("Service {n} logs{}.", " a great deal".repeat(40));
        repo.write(&format!(".memory/project-memory/s{n}.md"), note);
    }
    let host = ClaudeSession { repo: &repo, session: "long" };
    let prompt = |words| host.told("UserPromptSubmit", words);
    assert_contains(&host.told("SessionStart", ""), &[], &["pnpm", "Service"]);
    for words in
        ["yes", "Continue.", "ok, go ahead", "好的，继续", "try again", "2", "Sum the invoices"]
    {
        assert_eq!(prompt(words), "", "{words}");
    }
    assert_contains(&prompt("Install the quokka package"), &["pnpm"], &["yarn", "Service"]);
    assert_eq!(prompt("Install another"), "");
    assert_contains(&prompt("请把用户表迁移到新库"), &["先备份"], &["pnpm"]);
    let crowded = prompt("Where do the services keep their logs?");
    assert!(crowded.contains("Service") && crowded.len() <= 1500, "{crowded}");
    assert_eq!(repo.command("grep", &["-rl", "quokka", ".git"]).output().unwrap().stdout, b"");
}

#[test]
fn a_reviewer_is_not_told_what_its_siblings_claim() {
    let repo = Sandbox::new();
    let host = ClaudeSession { repo: &repo, session: "s" };
    host.delegate("coder", "Write the parser");
    host.start("first", "coder");
    host.stop("first", "coder", "The parser is flawless.");
    let cases = [
        ("code-reviewer", "Look at the parser", false),
        ("SecurityAuditor", "Look at the parser", false),
        ("代码审查员", "看看解析器", false),
        ("helper", "The parser is new. Please carefully review it", false),
        ("helper", "Verify that the parser handles tabs", false),
        ("helper", "Do a quick security review of the parser", false),
        ("helper", "请仔细审查解析器的改动", false),
        ("helper", "对解析器进行代码评审", false),
        ("helper", "帮我review一下解析器", false),
        ("previewer", "Add a review page, and verify that it loads", true),
        ("helper", "Review comments are in the pull request. Address them", true),
        ("helper", "根据审查意见修改解析器", true),
    ];
    for (number, (agent, task, is_told)) in cases.into_iter().enumerate() {
        host.delegate(agent, task);
        let context = host.start(&format!("a{number}"), agent);
        assert_eq!(context.contains("flawless"), is_told, "{agent}: {task}");
    }
    assert_contains(
        &repo.context("reviewer", "Review it", &["--from", "coder"]),
        &["Found earlier"],
        &[],
    );
}
