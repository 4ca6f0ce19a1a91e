//! Tests each rule of `penta check` on its documented examples and on edge cases.

use std::path::Path;

use super::{AGENT_FILE, NO_FINDINGS, finding_lines, skill, suggestion, with_permanent_agent};
use crate::support::sandbox::{Sandbox, column};

#[test]
fn every_rule_is_documented_and_agrees_with_its_own_examples() {
    let rules = Sandbox::no_repository().json(&["check", "--explain"]);
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference/rules.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    for rule in rules.as_array().unwrap() {
        let name = rule["name"].as_str().unwrap();
        assert!(manual.contains(&format!("## {name}\n")), "the reference lacks {name}");
        assert!(rule["explanation"].as_str().unwrap().len() > 80, "{name}");
        for (example, expected) in [("bad", vec![name]), ("good", vec![])] {
            let repo = Sandbox::empty();
            repo.commit("Start");
            for file in rule[example].as_array().unwrap() {
                repo.write(file["path"].as_str().unwrap(), file["text"].as_str().unwrap());
            }
            repo.git(&["add", "--all"]);
            let modes = [&["--base", "HEAD"][..], &["--staged"], &[]];
            for args in if name == "weakened-safeguard" { &modes[..1] } else { &modes[1..] } {
                let findings = repo.penta(&[&["check", "--json"], *args].concat()).json();
                assert_eq!(column(&findings, "rule"), expected, "{name}, {example}: {findings:#}");
                assert!(column(&findings, "hint").iter().all(|hint| !hint.is_empty()));
            }
        }
    }
}

#[test]
fn a_misspelt_key_gets_a_hint_at_any_depth() {
    let repo = Sandbox::new();
    repo.configure(concat!(
        "agents: {a: {stages: {permanent: {rtae: 1}}}}\n",
        "check: {severity: {secert: off}}\n",
        "traces: {store: {folder: x, prefx: y}}\n",
        "revew: {}",
    ));
    repo.write(AGENT_FILE, "---\nstage: transient\npeek: candidate\n---\n");
    repo.write(".memory/agents/b.md", "---\nstgae: transient\n---\n");
    repo.write(
        ".gepa/pending/x.md",
        suggestion("x", "skills/a.md").replace("\nag", "\nevidense: {}\nag"),
    );
    repo.write("skills/a.md", skill("a", "").replace("\nde", "\nallowed_tools: Read\nde"));
    let mut output = repo.penta(&["check"]).exits(1).says("6 errors, 2 warnings");
    for meant in
        ["rate", "secret", "prefix", "review", "peak", "stage", "evidence", "allowed-tools"]
    {
        output = output.says(&format!("did you mean `{meant}`"));
    }
}

#[test]
fn an_id_is_compared_as_it_is_spelled() {
    let repo = Sandbox::new();
    repo.write(".gepa/pending/12e3.md", suggestion("12e3", "skills/a.md"));
    repo.write(".gepa/pending/b.md", suggestion("7", "skills/a.md"));
    repo.write(".memory/agents/x%3Ay.md", "---\nid: x:y\nstage: transient\n---\n");
    repo.write(".memory/agents/p q.md", "---\nstage: transient\n---\n");
    assert_eq!(
        finding_lines(&repo, &[]),
        [".gepa/pending/b.md:2 id-mismatch error", ".memory/agents/p q.md:1 id-mismatch error"]
    );
}

#[test]
fn conflict_markers_are_errors_except_in_a_code_block() {
    let repo = Sandbox::new();
    let conflict = "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n";
    repo.write("wiki/shown.md", format!("Title\n=======\n\n```\n{conflict}```\n"));
    repo.write("wiki/crlf.md", format!("Text\n\n{conflict}").replace('\n', "\r\n"));
    repo.write("wiki/half.md", "Kept.\n>>>>>>> b\n");
    repo.write("skills/a.md", skill("a", "").replace("\nde", &format!("\n{conflict}de")));
    let mut findings = finding_lines(&repo, &[]);
    findings.retain(|finding| finding.ends_with("error"));
    let places = ["skills/a.md:3", "wiki/crlf.md:3", "wiki/half.md:2"];
    assert_eq!(findings, places.map(|place| format!("{place} conflict-marker error")));
}

#[test]
fn invisible_characters_are_fine_only_where_writing_needs_them() {
    let repo = Sandbox::new();
    repo.write(
        ".memory/fine.md",
        concat!(
            "\u{feff}👩🏽\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 می\u{200c}خواهم ",
            "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}\r\n",
        ),
    );
    repo.write("wiki/a.md", "a\u{200d}b\nrm \u{202e}txt\nHi\u{e0041}\u{e0042}\n\u{1b}[2J\n");
    assert_eq!(
        finding_lines(&repo, &[]),
        [
            "wiki/a.md:1 invisible-character warning",
            "wiki/a.md:2 invisible-character error",
            "wiki/a.md:3 invisible-character error",
            "wiki/a.md:4 invisible-character warning"
        ]
    );
    let shown = repo.penta(&["check"]).says("rm <U+202E>txt").stdout;
    assert!(!shown.contains(['\u{202e}', '\u{1b}']));
}

#[test]
fn budgets_and_severities_come_from_the_settings() {
    let repo = Sandbox::new();
    repo.write("skills/a.md", skill("a", &"Step.\n".repeat(497)));
    repo.write(".memory/big.md", "x".repeat(32_001));
    let memory = ".memory/big.md:1 size-budget";
    let skill = "skills/a.md:501 size-budget";
    assert_eq!(finding_lines(&repo, &[]), [format!("{memory} error"), format!("{skill} warning")]);
    repo.configure("check: {severity: {size-budget: error}, budgets: {memory: 0}}");
    assert_eq!(finding_lines(&repo, &[]), [format!("{skill} error")]);
    repo.configure("check: {severity: {size-budget: warning}, budgets: {skill_lines: 501}}");
    assert_eq!(finding_lines(&repo, &[]), [format!("{memory} warning")]);
    repo.configure("check: {severity: {size-budget: off}}");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);
}

#[test]
fn links_are_followed_as_readers_follow_them() {
    let repo = Sandbox::new();
    repo.write("wiki/deep/My Page.md", "");
    repo.write("wiki/logo.png", "");
    let fine = "[a](deep/My%20Page.md#top) [b](<deep/My Page>) ![c](logo.png) [d](deep/) [e](#x)\n\
        [f](https://example.invalid/x) <a@example.invalid> [g](../../issues) `[h](no)` [i]({url})\n\
        [[my page]] [[deep/My Page#top|label]] ![[logo.png]] [[project-memory]] `[[no]]`\n";
    repo.write("wiki/a.md", format!("{fine}[j][ref]\n[[gone]]\n\n[ref]: gone.md\n"));
    repo.write(".memory/b.md", "[a](gone.md)\n[[gone]]\n");
    assert_eq!(
        finding_lines(&repo, &[]),
        [
            ".memory/b.md:1 broken-link error",
            ".memory/b.md:2 broken-link warning",
            "wiki/a.md:4 broken-link warning",
            "wiki/a.md:5 broken-link warning",
        ]
    );
}

#[test]
fn a_reference_to_a_missing_skill_is_reported() {
    let repo = Sandbox::new();
    repo.write("skills/database/SKILL.md", skill("database", ""));
    repo.configure("agents:\n  a: {skill: database}\n  b: {skill: databse}");
    repo.write(".gepa/pending/x.md", suggestion("x", "skills/../../x/SKILL.md"));
    assert_eq!(
        finding_lines(&repo, &[]),
        [
            ".gepa/pending/x.md:5 broken-reference error",
            ".penta/config.md:5 broken-reference warning"
        ]
    );
    repo.penta(&["check"]).says("did you mean `database`");
}

#[test]
fn duplicates_are_found_among_files_that_did_not_change() {
    let repo = Sandbox::new();
    repo.write("skills/z/a/SKILL.md", skill("a", "Use\npnpm.\n"));
    repo.write(".claude/skills/a/SKILL.md", skill("a", ""));
    for state in ["pending", "applied"] {
        repo.write(&format!(".gepa/{state}/x.md"), suggestion("x", "skills/z/a/SKILL.md"));
    }
    repo.write(".memory/project-memory/z.md", "---\nid: n1\n---\n");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);
    repo.commit("No clash");
    repo.write("skills/a/SKILL.md", skill("a", ""));
    repo.write(".gepa/rejected/x.md", suggestion("x", "skills/z/a/SKILL.md"));
    repo.write(".memory/project-memory/a.md", "---\nid: n1\n---\n");
    repo.git(&["add", "--all"]);
    assert_eq!(
        finding_lines(&repo, &["--staged"]),
        [
            ".gepa/rejected/x.md:2 duplicate error",
            ".memory/project-memory/a.md:2 duplicate error",
            "skills/a/SKILL.md:2 duplicate warning",
        ]
    );
}

#[test]
fn specialist_memory_stays_with_an_agent_that_was_once_permanent() {
    let repo = with_permanent_agent();
    repo.write(AGENT_FILE, "---\nstage: retired\n---\nKnows things.\n");
    repo.write(".memory/agents/a/note.md", "Knows more.\n");
    repo.write(".memory/agents/b.md", "---\nstage: retired\npeak: evolved\n---\nKnows.\n");
    repo.write(".memory/agents/c.md", "---\nstage: transient\n---\n# c\n\n<!-- Nothing yet. -->\n");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);
    repo.commit("Retire by hand");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);
    repo.clone_as("shallow", &["--depth=1"]).penta(&["check"]).ok().says("could not verify");
    repo.write(".memory/agents/d/note.md", "Too soon.\n");
    assert_eq!(finding_lines(&repo, &[]), [".memory/agents/d/note.md:1 unearned-memory error"]);
}

#[test]
fn skills_are_held_to_the_specification() {
    let repo = Sandbox::new();
    let long = "字".repeat(1025);
    repo.write("skills/a--b/SKILL.md", skill("a--b", ""));
    repo.write("skills/c/SKILL.md", skill("other", ""));
    repo.write(
        "skills/d/SKILL.md",
        format!("---\nname: d\ndescription: {long}\ncompatibility: ''\nmetadata: {{v: 1}}\n---\n"),
    );
    repo.write("skills/数据/SKILL.md", skill("数据", "").replace("Helps.", &"字".repeat(1024)));
    let places =
        ["a--b/SKILL.md:2", "c/SKILL.md:2", "d/SKILL.md:3", "d/SKILL.md:4", "d/SKILL.md:5"];
    assert_eq!(
        finding_lines(&repo, &[]),
        places.map(|it| format!("skills/{it} agent-skills warning"))
    );
}

#[test]
fn gate_roles_and_the_allowlist_are_read_as_the_gate_reads_them() {
    let repo = Sandbox::new();
    repo.write(".penta/gate/roles/README.md", "---\ntitle: Our reviewers\n---\n");
    repo.write(".penta/gate/roles/glob.md", "---\nfor: [code]\npaths: ['src/[']\n---\nLook.");
    repo.write(".penta/gate/roles/typo.md", "---\ncomand: make test\n---\n");
    repo.write(".penta/gate/allowlist.md", "\u{feff}- `make test`\r\n- `make a && make b`\r\n");
    let expected = [
        ".penta/gate/allowlist.md:2 schema error",
        ".penta/gate/roles/glob.md:3 schema error",
        ".penta/gate/roles/typo.md:2 schema error",
    ];
    assert_eq!(finding_lines(&repo, &[]), expected);
    repo.git(&["add", "--all"]);
    assert_eq!(finding_lines(&repo, &["--staged"]), expected);
}

#[test]
fn a_task_template_cannot_depend_on_a_missing_template_or_on_itself() {
    let repo = Sandbox::new();
    let template = |name: &str, after: &str| {
        repo.write(&format!(".penta/tasks/{name}.md"), format!("---\nafter: [{after}]\n---\nGo."));
    };
    let fault = |name: &str| format!(".penta/tasks/{name}.md:2 broken-reference error");
    template("build", "investigate");
    template("test", "build");
    template("ship", "test");
    repo.commit("Add templates");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);

    template("build", "test");
    assert_eq!(finding_lines(&repo, &[]), [fault("build"), fault("test")]);
    repo.penta(&["check"]).exits(1).says("cycle: test after build after test");
    assert_eq!(finding_lines(&repo, &[".penta/tasks/ship.md"]), NO_FINDINGS);

    repo.git(&["rm", "-qf", ".penta/tasks/build.md"]);
    assert_eq!(finding_lines(&repo, &["--staged"]), [fault("test")]);
}
