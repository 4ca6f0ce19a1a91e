//! Tests that the files which a repository had before penta give no errors in `penta check`.

use super::{NO_FINDINGS, finding_lines, skill};
use crate::support::sandbox::Sandbox;

#[test]
fn existing_pages_agents_and_skills_give_at_most_warnings() {
    let repo = Sandbox::new();
    repo.write("wiki/bare.md", "# No front matter\n");
    repo.write("wiki/rule.md", "---\n\nOpens with a rule: and never closes.\n");
    repo.write("wiki/rules.md", "---\nProse between two rules.\n\n---\n");
    repo.write("wiki/bom.md", "\u{feff}---\r\ntags: [a]\r\n---\r\n");
    repo.write(".cursor/agents/a.md", "Only a prompt.\n");
    repo.write(".claude/agents/README.md", "About these.\n");
    repo.write(
        ".claude/agents/a.md",
        skill("a", "").replace("\nde", "\ncolor: red\ntools: Read\nde"),
    );
    repo.write(".memory/INDEX.md", "[stale](gone.md)\n");
    assert_eq!(finding_lines(&repo, &[]), NO_FINDINGS);

    repo.write("wiki/links.md", "---\n\nSee [[nowhere]].\n\n---\n");
    repo.write("wiki/latin1.md", b"caf\xe9\n");
    repo.write("skills/a.md", "---\nname: a\ndescription:\n  Folded.\nwhen: a: b\n---\n");
    repo.write("skills/b.md", skill("b", "Set DB_PASSWORD=k8Qz2vLp9w\n"));
    assert_eq!(
        finding_lines(&repo, &[]),
        [
            "skills/a.md:5 front-matter warning",
            "skills/b.md:5 secret warning",
            "wiki/latin1.md:1 front-matter warning",
            "wiki/links.md:3 broken-link warning",
        ]
    );
}

#[test]
fn a_no_break_space_is_named_as_the_cause() {
    let repo = Sandbox::new();
    repo.write("skills/a.md", skill("a", "").replace(": H", ":\u{a0}H"));
    repo.penta(&["check"]).ok().says("a no-break space follows a colon").says("1 warning");
}

#[cfg(unix)]
#[test]
fn a_symlink_is_followed_inside_the_repository_and_is_a_warning_outside() {
    let repo = Sandbox::new();
    repo.write("../elsewhere/a/SKILL.md", skill("a", ""));
    repo.write("skills/b/SKILL.md", skill("b", ""));
    repo.write("vendor/c/SKILL.md", skill("c", "[x](gone.md)\n"));
    std::fs::remove_dir_all(repo.path("wiki")).unwrap();
    for (link, target) in [
        ("skills/a", "../../elsewhere/a"),
        ("skills/file.md", "../../elsewhere/a/SKILL.md"),
        ("skills/again", "b"),
        ("skills/c", "../vendor/c"),
        ("wiki", "../elsewhere"),
    ] {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    assert_eq!(
        finding_lines(&repo, &[]),
        [
            "skills/a/SKILL.md:1 front-matter warning",
            "skills/file.md:1 front-matter warning",
            "vendor/c/SKILL.md:5 broken-link warning",
            "wiki:1 front-matter warning",
        ]
    );
    repo.penta(&["check", "skills/a/SKILL.md", "skills/c"]).ok().says("2 files: 0 errors");
    repo.git(&["add", "--all"]);
    repo.penta(&["check", "--staged"]).ok().says("leads out of the repository");
}

mod outside_data {
    use crate::archive::outside_data::{data, files_in};
    use crate::support::sandbox::{Sandbox, column};

    #[test]
    #[ignore = "needs outside data"]
    fn published_skills_agents_and_a_wiki_give_no_error() {
        let repo = Sandbox::empty();
        let mut count = 0;
        for (from, to) in [("skills", "skills"), ("agents", ".claude/agents"), ("wiki-zh", "wiki")]
        {
            let from = format!("markdown/{from}");
            for file in files_in(&from, "md") {
                let path = file.strip_prefix(data(&from)).unwrap();
                repo.write(&format!("{to}/{}", path.display()), std::fs::read(&file).unwrap());
                count += 1;
            }
        }
        assert!(count > 100);
        repo.penta(&["check"]).ok().says(&format!("Checked {count} files: 0 errors"));
        let hints = repo.json(&["check"]);
        assert!(!column(&hints, "hint").iter().any(|hint| hint.contains("did you mean")));
        repo.penta(&["check", "--fix"]).ok().says("Fixed ");
        assert_eq!(repo.penta(&["check", "--fix"]).ok().stderr, "");
    }
}
