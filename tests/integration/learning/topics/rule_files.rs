//! Tests which files a rule goes into, and that a rule is given as those files have it.

use serde_json::{Value, json};

use super::{conversations, titled, topics};
use crate::support::sandbox::{Sandbox, column, pick};

const RULE: &str = "Run `bin/rails db:migrate` before `bin/rails test`.";
const OTHER_RULE: &str = "Run `deps sync` before `make app`.";
const SKILL: &str = ".claude/skills/project-lessons/SKILL.md";

/// Makes a repository whose history has two failures, and returns it with their topics' ids.
fn with_failures() -> (Sandbox, [String; 2]) {
    let repo = Sandbox::new();
    let tests = "bin/rails test => PendingMigrationError: Migrations are pending --> db";
    repo.import(
        conversations(0..4, &["> Fix bug {n}.", tests, "bin/rails db:migrate", "bin/rails test"])
            + &conversations(
                4..8,
                &["> Build {n}.", "make app => error: lock file is stale", "deps sync", "make app"],
            ),
    );
    let topics = topics(&repo);
    let id = |title| titled(&topics, title)["id"].as_str().unwrap().to_owned();
    (repo, ["Migrations are pending", "lock file is stale"].map(id))
}

fn suggest(repo: &Sandbox, topic: &str, rule: &str, more: &[&str]) -> Value {
    repo.json(&[&["gepa", "suggest", topic, "--rule", rule], more].concat())
}

/// Makes the review branch that applies or reverts a suggestion, and returns its name.
fn propose(repo: &Sandbox, command: &str, suggestion: &Value) -> String {
    let proposed = repo.json(&["gepa", command, suggestion["id"].as_str().unwrap()]);
    proposed["branch"].as_str().unwrap().to_owned()
}

fn land(repo: &Sandbox, command: &str, suggestion: &Value) {
    repo.penta(&["review", "accept", &propose(repo, command, suggestion)]).ok();
}

fn context(repo: &Sandbox, agent: &str, more: &[&str]) -> String {
    repo.penta(&[&["context", agent], more].concat()).ok().stdout
}

#[test]
fn a_rule_for_everyone_goes_into_the_files_that_the_projects_hosts_load() {
    let (repo, [topic, cured]) = with_failures();
    let installed = |hosts: &str| format!("<!-- penta:begin {hosts} -->\n<!-- penta:end -->\n");
    let (claude, both) = (installed("claude-code"), installed("claude-code codex"));
    let cases: [(&[(&str, &str)], Value); 8] = [
        (&[], json!(["AGENTS.md", null])),
        (&[("CLAUDE.md", "Be brief.\n")], json!(["CLAUDE.md", null])),
        (
            &[(".claude/CLAUDE.md", "Be brief.\n"), ("AGENTS.md", &claude)],
            json!([".claude/CLAUDE.md", null]),
        ),
        (&[("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", &claude)], json!(["AGENTS.md", null])),
        (
            &[("CLAUDE.md", "`@AGENTS.md`\n"), ("AGENTS.md", &both)],
            json!(["AGENTS.md", ["CLAUDE.md"]]),
        ),
        (
            &[("CLAUDE.md", "Be brief.\n"), ("AGENTS.md", &installed("claude-code codex cursor"))],
            json!(["AGENTS.md", [".claude/CLAUDE.md"]]),
        ),
        (
            &[("AGENTS.override.md", "Be brief.\n"), ("AGENTS.md", &installed("codex"))],
            json!(["AGENTS.override.md", null]),
        ),
        (&[("AGENTS.md", &claude)], json!(["AGENTS.md", null])),
    ];
    for (files, expected) in cases {
        repo.git(&["rm", "-q", "--ignore-unmatch", "AGENTS*.md", "CLAUDE.md", ".claude/CLAUDE.md"]);
        for (path, text) in files {
            repo.write(path, text);
            repo.git(&["add", path]);
        }
        repo.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", "Rearrange"]);
        let suggestion = suggest(&repo, &topic, RULE, &[]);
        assert_eq!(pick(&suggestion, &["target", "also_in"]), expected, "{files:?}");
    }

    let refused = |more: &[&str]| {
        repo.penta(&[&["gepa", "suggest", &topic, "--rule", RULE], more].concat()).exits(1)
    };
    refused(&["--target", "CLAUDE.md"]).says("would keep Claude Code from loading AGENTS.md");
    refused(&["--target", "AGENTS.md", "--on-error", "are pending"]).says("lives in a skill");
    let by_penta = repo.json(&["gepa", "suggest", &cured, "--target", "./AGENTS.md"]);
    assert_eq!(pick(&by_penta, &["target", "trigger"]), json!(["AGENTS.md", null]));
    repo.configure("gepa: {max_section_bytes: 100}");
    refused(&[]).says("is full").says("gepa.max_section_bytes");

    #[cfg(unix)]
    {
        repo.configure("gepa: {max_section_bytes: 0}");
        std::os::unix::fs::symlink("AGENTS.md", repo.path("CLAUDE.md")).unwrap();
        repo.write("AGENTS.md", &both);
        repo.commit("Link");
        let suggestion = suggest(&repo, &topic, RULE, &[]);
        land(&repo, "apply", &suggestion);
        assert_eq!(repo.read("CLAUDE.md").matches(RULE).count(), 1);
        assert!(repo.path("CLAUDE.md").is_symlink());
    }
}

#[test]
fn a_copy_that_reaches_a_host_twice_is_reported_and_its_cure_proposed() {
    let (repo, [first, second]) = with_failures();
    // The lines of both files end in a lone carriage return.
    let installed = "<!-- penta:begin claude-code codex -->\r<!-- penta:end -->\r";
    repo.write("AGENTS.md", installed);
    repo.write("CLAUDE.md", "Be brief.\r");
    repo.commit("Write instructions");
    let suggestions = [suggest(&repo, &first, RULE, &[]), suggest(&repo, &second, OTHER_RULE, &[])];
    land(&repo, "apply", &suggestions[0]);
    let (shared, own) = (repo.read("AGENTS.md"), repo.read("CLAUDE.md"));
    assert!(own.starts_with("Be brief.\r\r<!--") && own.contains(RULE) && !own.contains('\n'));
    assert!(context(&repo, "helper", &[]).contains(&format!("- {RULE}\n")));
    assert!(!repo.penta(&["check"]).ok().stdout.contains("repeated-rule"));
    let hits = repo.json(&["search", "db:migrate"]).to_string();
    assert!(hits.contains(r#""line":7"#) && !hits.contains("Be brief"), "{hits}");

    // Cursor loads both files.
    repo.configure("gepa: {limit: 0}");
    repo.write("AGENTS.md", shared.replace("codex", "codex cursor"));
    repo.git(&["commit", "-qam", "Add Cursor"]);
    repo.penta(&["doctor"]).says("reaches Cursor twice").says("move this line to .claude/CLAUDE");
    let offered = || {
        repo.penta(&["drain"]).ok();
        column(&repo.json(&["review", "list"]), "branch").concat()
    };
    repo.penta(&["review", "accept", &offered()]).ok();
    assert_eq!(repo.read("CLAUDE.md"), "Be brief.\r");
    assert!(repo.read(".claude/CLAUDE.md").contains(RULE) && offered().is_empty());

    repo.write("CLAUDE.md", "@AGENTS.md\rBe brief.\r");
    repo.penta(&["check"]).ok().says(".claude/CLAUDE.md:5").says("delete this line");
    repo.git(&["commit", "-qam", "Import"]);
    repo.penta(&["review", "show", &offered()])
        .says("reaches Claude Code twice")
        .says("-- Run `bin");
    repo.penta(&["review", "drop", &offered()]).ok();
    assert_eq!(offered(), "");
    land(&repo, "apply", &suggestions[1]);
    assert!(!repo.read("CLAUDE.md").contains(OTHER_RULE));
    suggestions.iter().for_each(|it| land(&repo, "revert", it));
    assert_eq!(repo.read("AGENTS.md"), installed.replace("codex", "codex cursor"));
    assert!(!repo.path(".claude/CLAUDE.md").exists());
}

#[test]
fn the_section_takes_rules_in_any_order_and_leaves_every_other_byte() {
    let (repo, [first, second]) = with_failures();
    let original =
        "\u{feff}# Shop\r\n\r\n```\r\n<!-- penta:rules:begin -->\r\n```\r\n\r\n- Be brief.";
    repo.write("AGENTS.md", original);
    repo.commit("Write instructions");
    let suggestions = [suggest(&repo, &first, RULE, &[]), suggest(&repo, &second, OTHER_RULE, &[])];
    let id = suggestions[0]["id"].as_str().unwrap();
    repo.penta(&["gepa", "show", id]).ok().says("+++ b/AGENTS.md");
    let branches = suggestions.each_ref().map(|it| propose(&repo, "apply", it));
    for branch in branches.iter().rev() {
        repo.penta(&["review", "accept", branch]).ok();
    }
    let taught = repo.read("AGENTS.md");
    assert!(taught.starts_with(original) && !taught.replace("\r\n", "").contains('\n'), "{taught}");
    assert!(taught.contains(&format!(" -->\r\n- {RULE} <!-- penta:{id} -->\r\n")), "{taught}");
    assert_eq!(repo.penta(&["check"]).ok().stdout.matches("lost-rule").count(), 0);

    // A host that loads the file is not told again, and the run still counts as having the rule.
    assert!(context(&repo, "helper", &[]).contains(RULE));
    let in_host = repo.json(&["context", "main", "--host", "claude-code"]);
    assert!(!in_host["text"].as_str().unwrap().contains(RULE));
    assert!(in_host["given"]["rules"][id].is_string());
    assert!(context(&repo, "Explore", &["--host", "claude-code"]).contains(RULE));

    repo.penta(&["install", "codex"]).ok();
    repo.penta(&["uninstall", "codex"]).ok();
    assert_eq!(repo.read("AGENTS.md"), taught);
    for branch in suggestions.each_ref().map(|it| propose(&repo, "revert", it)) {
        repo.penta(&["review", "accept", &branch]).ok();
    }
    assert_eq!(repo.read("AGENTS.md"), original);
}

#[test]
fn a_rule_is_given_as_its_file_has_it() {
    let (repo, [first, second]) = with_failures();
    let on_error = suggest(&repo, &first, RULE, &["--on-error", "pending --> db"]);
    let id = on_error["id"].as_str().unwrap();
    repo.penta(&["gepa", "apply", id, "--block"]).exits(1).says("no trigger on a command");
    land(&repo, "apply", &on_error);
    let on_command = suggest(&repo, &second, OTHER_RULE, &["--on-command", "make app"]);
    repo.propose_and_accept(&["gepa", "apply", on_command["id"].as_str().unwrap(), "--block"]);
    let skill = repo.read(SKILL);
    assert!(skill.contains(r#" --> <!-- on-error: "pending --\u003e db" -->"#), "{skill}");
    assert!(skill.contains(r#" --> <!-- block-command: "make app" -->"#), "{skill}");
    assert!(context(&repo, "main", &[]).contains("(On `pending --> db` in a call's output.)"));

    // One rule is deleted, one is reworded and moved, and one is written by hand.
    let kept = Vec::from_iter(skill.lines().filter(|line| !line.starts_with("- ")));
    repo.write(SKILL, kept.join("\n") + "\n- Ask first. <!-- on-command: make deploy -->\n");
    repo.write("AGENTS.md", format!("- Migrate first. <!-- penta:{id} --> <!-- on-eror: x -->\n"));
    repo.commit("Edit the rules");
    let given = repo.penta(&["context", "main"]).ok().says("is of an unknown kind").stdout;
    assert!(given.contains("- Migrate first.\n") && given.contains("Ask first. (On `make deploy`"));
    assert!(!given.contains("deps sync") && !given.contains("db:migrate"), "{given}");
    repo.penta(&["check"]).ok().says("agents no longer get it");
    land(&repo, "revert", &on_error);
    assert!(!repo.git(&["ls-files"]).contains("AGENTS.md"));

    repo.adopt_rule("r1", "reader", "reading", "List the folder first.");
    assert!(context(&repo, "reader", &["--host", "claude-code"]).contains("List the folder"));
    let definition = "---\nname: reader\ndescription: Reads.\nskills: [reading]\n---\n";
    repo.write(".claude/agents/reader.md", definition);
    assert!(!context(&repo, "reader", &["--host", "claude-code"]).contains("List the folder"));
    assert!(context(&repo, "reader", &["--host", "codex"]).contains("List the folder"));
}

const INSTRUCTIONS: &str = "\
# Shop

1. Keep changes small. Seed the database with
   `make seed-demo` first. Ask when unsure.

| Job | Command |
|---|---|
| Docs | `make docs-site` |

```sh
make lint-all   # the linters
make bundle-old
make test
```

Package it with:

```sh
make pack-old
```
";

#[test]
fn a_conflict_corrects_its_line_and_a_revert_puts_it_back() {
    let repo = Sandbox::new();
    let original = INSTRUCTIONS.replace('\n', "\r\n");
    repo.write("AGENTS.md", &original);
    repo.commit("Write instructions");
    // Each case has the missing target, the rule, and the text before and after the correction.
    let cases = [
        (
            "seed-demo",
            "Seed with `make all`.",
            "Seed the database with\n   `make seed-demo` first.",
            "Seed with `make all`. #",
        ),
        ("docs-site", "Use `make all | sort`.", "`make docs-site`", "Use `make all \\| sort`. #"),
        ("lint-all", "Lint with `make all`.", "make lint-all", "make all"),
        ("bundle-old", "There is nothing to bundle.", "make bundle-old\n", ""),
        (
            "pack-old",
            "Leave packaging to CI.",
            "```sh\nmake pack-old\n```",
            "Leave packaging to CI. #",
        ),
    ];
    let failing = |(at, (target, ..)): (usize, &(&str, &str, &str, &str))| {
        let call = format!("make {target} => make: *** No rule to make target '{target}'.  Stop.");
        conversations(3 * at..3 * at + 3, &["> Do job {n}.", &call, "make all | sort"])
    };
    repo.import(cases.iter().enumerate().map(failing).collect::<String>());
    let topics = topics(&repo);
    let (mut expected, mut suggestions) = (INSTRUCTIONS.to_owned(), Vec::new());
    for (target, rule, old, new) in cases {
        let topic =
            titled(&topics, &format!("says to use `make {target}`"))["id"].as_str().unwrap();
        let suggestion = suggest(&repo, topic, rule, &[]);
        let marker = format!("<!-- penta:{} -->", suggestion["id"].as_str().unwrap());
        expected = expected.replace(old, &new.replace('#', &marker));
        suggestions.push(suggestion);
    }
    let branches = Vec::from_iter(suggestions.iter().map(|it| propose(&repo, "apply", it)));

    repo.write("AGENTS.md", original.replace("| Docs |", "| Manual |"));
    repo.git(&["commit", "-qm", "Rename the row", "AGENTS.md"]);
    repo.penta(&["review", "accept", &branches[1]]).exits(1).says("has changed since");
    let id = suggestions[1]["id"].as_str().unwrap();
    repo.penta(&["gepa", "apply", id]).exits(1).says("AGENTS.md:8").says("has changed since");
    repo.git(&["revert", "--no-edit", "HEAD"]);

    for branch in branches.iter().rev() {
        repo.penta(&["review", "accept", branch]).ok();
    }
    let corrected = repo.read("AGENTS.md").replace("\r\n", "\n");
    let section = corrected.strip_prefix(&expected).expect(&corrected);
    assert_eq!(section.matches("\n- ").count(), 2, "{section}");
    repo.penta(&["check"]).ok();
    let given = context(&repo, "main", &[]);
    assert!(cases.iter().all(|(_, rule, ..)| given.contains(&format!("- {rule}\n"))), "{given}");

    for suggestion in &suggestions {
        land(&repo, "revert", suggestion);
    }
    assert_eq!(repo.read("AGENTS.md"), original);
}
