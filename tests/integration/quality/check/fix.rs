//! Tests what `check --fix` repairs, and what it leaves alone.

use super::{NO_FINDINGS, finding_lines, skill};
use crate::support::sandbox::Sandbox;

#[test]
fn repairs_keep_every_other_byte_and_a_second_run_changes_nothing() {
    let repo = Sandbox::new();
    let rest = "# note\r\ncolor:   red\r\n";
    repo.write(
        "skills/a.md",
        format!("\u{feff}\r\n---\r\nname: a\r\ndescription: Use when: it's \\n  \r\n{rest}...\r\npn\u{200b}pm  "),
    );
    repo.penta(&["check"]).ok().says("penta check --fix");
    repo.penta(&["check", "--fix"]).ok().says("Fixed skills/a.md").says("0 warnings");
    let fixed =
        format!("---\r\nname: a\r\ndescription: 'Use when: it''s \\n'  \r\n{rest}---\r\npnpm  ");
    assert_eq!(repo.read("skills/a.md"), fixed);
    assert_eq!(repo.penta(&["check", "--fix"]).ok().stderr, "");
    assert_eq!(repo.read("skills/a.md"), fixed);
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);
    assert_eq!(repo.status(), "?? skills/a.md");
}

#[test]
fn what_might_change_a_meaning_is_left_to_a_person() {
    let repo = Sandbox::new();
    let files = [
        ("skills/a.md", skill("a", "a\u{202e}b\n\n```\na\u{200b}b\n\u{200b}```\n```\n")),
        ("skills/b.md", "---\nname: b\ndescription: One: two\n  and more\n---\n".into()),
        ("skills/c.md", "---\nname: c\ndescription: One: two\nname: d\n---\n".into()),
        (".memory/agents/a.md", "---\nid: b\nstage: transient\n---\n".into()),
    ];
    for (path, text) in &files {
        repo.write(path, text);
    }
    repo.penta(&["check", "--fix"]).exits(1);
    for (path, text) in &files {
        assert_eq!(&repo.read(path), text);
    }
}

#[test]
fn nothing_is_repaired_in_the_index_or_outside_the_named_paths() {
    let repo = Sandbox::new();
    let text = "pn\u{200b}pm\n";
    repo.write("wiki/a.md", text);
    repo.write("wiki/b.md", text);
    repo.git(&["add", "--all"]);
    repo.penta(&["check", "--fix", "--staged"]).exits(2).says("cannot be used with");
    repo.penta(&["check", "--fix", "wiki/b.md"]).ok();
    assert_eq!(repo.status(), "A  wiki/a.md\nAM wiki/b.md");
}
