//! Tests `penta search` over memory, the wiki, skills and the project's other files.

use crate::support::sandbox::{Sandbox, column};

/// Returns the paths of the files that a search finds, best match first.
fn paths(repo: &Sandbox, query: &str) -> Vec<String> {
    let hits = repo.penta(&["search", "--json", "--", query]).ok().json();
    column(&hits, "path").into_iter().map(str::to_owned).collect()
}

fn with_pages(pages: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::empty();
    for (path, text) in pages {
        repo.write(path, text);
    }
    repo
}

#[test]
fn words_are_found_in_any_form_and_inside_running_text() {
    let memory = ".memory/project-memory.md";
    let zh = "wiki/部署.md";
    let ja = "wiki/ja.md";
    let skill = "skills/s/SKILL.md";
    let repo = with_pages(&[
        (memory, "- Running migrations locks the PostgreSQL table.\n- Call parseOrderId first.\n"),
        (zh, "发布失败时使用kubectl回滚到上一个版本。"),
        ("wiki/问答.md", "先回答问题，再滚动页面。"),
        (ja, "データベースの設定を変更してから再起動します。"),
        (skill, "---\nname: s\ndescription: Use when: invoices are late\n---\nSend a reminder.\n"),
    ]);
    for (query, path) in [
        ("How do I run a migration?", memory),
        ("postgres", memory),
        ("order id", memory),
        ("回滚", zh),
        ("kubectl", zh),
        ("发布失败了应该怎么办？", zh),
        ("部署", zh),
        ("設定", ja),
        ("データベースはどこですか", ja),
        ("late invoice", skill),
        ("\"reminder* AND (NEAR: -x ^'", skill),
    ] {
        assert_eq!(paths(&repo, query), [path], "{query}");
    }
    assert!(paths(&repo, "?!*").is_empty() && paths(&repo, "what is the zebra").is_empty());
}

#[test]
fn rare_words_and_titles_rank_first_and_the_snippet_is_where_the_match_is() {
    let long = format!(
        "# Other\n\n{}\n\n{} The kiosk reboots at night.",
        "Tests pass. ".repeat(9),
        "Filler words. ".repeat(40)
    );
    let repo = with_pages(&[
        ("wiki/a.md", "Tests are slow. Tests are many."),
        ("wiki/b.md", &long),
        ("wiki/c.md", "# Kiosk\n\nIt has a touch screen, and tests."),
    ]);
    let hits = repo.json(&["search", "kiosk tests", "--limit", "2"]);
    assert_eq!(column(&hits, "path"), ["wiki/c.md", "wiki/b.md"]);
    let hit = &repo.json(&["search", "reboot"])[0];
    assert!(
        hit["line"] == 5 && hit["snippet"].as_str().unwrap().ends_with("reboots at night."),
        "{hit}"
    );
}

#[test]
fn search_sees_edits_and_branch_switches_at_once_and_rebuilds_a_damaged_index() {
    let repo = with_pages(&[("wiki/a.md", "apple")]);
    repo.commit("Start");
    assert_eq!(paths(&repo, "apple"), ["wiki/a.md"]);
    repo.git(&["switch", "-qc", "other"]);
    // The edit keeps the file's size and modification time, so only its content shows the change.
    let modified = repo.path("wiki/a.md").metadata().unwrap().modified().unwrap();
    repo.write("wiki/a.md", "grape");
    std::fs::File::options()
        .write(true)
        .open(repo.path("wiki/a.md"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    repo.write("wiki/b.md", "lemon");
    assert_eq!([paths(&repo, "apple").len(), paths(&repo, "grape lemon").len()], [0, 2]);
    repo.commit("Change");
    repo.git(&["switch", "-q", "main"]);
    assert_eq!([paths(&repo, "apple").len(), paths(&repo, "grape lemon").len()], [1, 0]);
    repo.write(".git/penta/texts-2.sqlite", "not a database");
    assert_eq!(paths(&repo, "apple").len(), 1);
    assert_eq!(repo.status(), "");
}

#[test]
fn what_a_sparse_checkout_hides_is_still_found() {
    let repo = with_pages(&[("wiki/a.md", "apple"), (".memory/project-memory/b.md", "apple pie")]);
    repo.commit("Start");
    repo.git(&["sparse-checkout", "set", "src"]);
    assert_eq!(paths(&repo, "apple").len(), 2);
}

#[test]
fn instruction_files_definitions_and_docs_are_searched_and_checked_but_not_injected() {
    let repo = Sandbox::new();
    let section = "<!-- penta:begin codex -->\nAsk penta about walruses.\n<!-- penta:end -->\n";
    repo.write("AGENTS.md", format!("{section}\nDeploy the walrus on Mondays.\n"));
    repo.write("CLAUDE.md", section);
    repo.write("api/CLAUDE.md", "See @style.md and @../.memory/users/ann/project-memory.md\n");
    repo.write("api/style.md", "Name each walrus.\n");
    repo.write(".memory/users/ann/project-memory.md", "Ann's walrus is private.\n");
    repo.write(".claude/agents/vet.md", "---\nname: vet\ndescription: Treats a walrus\n---\n");
    repo.write("skills/quality-gate/SKILL.md", "Our own gate weighs the walrus.\n");
    repo.write("docs/care.md", "# Care\n\nFeed the walrus. See [fish](fish.md).\n");
    repo.write("docs/ignored.md", "A walrus.\n");
    repo.write(".gitignore", "ignored.md\n");
    let found = |query| {
        let mut found = paths(&repo, query);
        found.sort();
        found.join(" ")
    };
    let always = ".claude/agents/vet.md AGENTS.md api/style.md skills/quality-gate/SKILL.md";
    assert_eq!(found("walrus"), always);
    assert_eq!(found("penta"), "");
    let hit = &repo.json(&["search", "Mondays", "--in", "instructions"])[0];
    assert_eq!((&hit["kind"], &hit["line"]), (&"instructions".into(), &5.into()));
    let checked = || repo.penta(&["check", "--json"]).stdout;
    assert!(!checked().contains("docs/care.md"));

    repo.configure("docs: [docs, .memory]");
    assert_eq!(found("walrus"), always.replace("skills/", "docs/care.md skills/"));
    assert!(checked().contains("fish.md"));
    repo.write("docs/care.md", format!("Log in with ghp_{}\n", "a1B2".repeat(9)));
    repo.git(&["add", "docs"]);
    repo.git(&["add", ".penta"]);
    repo.penta(&["check", "--staged"]).exits(1).says("docs/care.md");
    assert!(!repo.penta(&["search", "log in"]).ok().stdout.contains("a1B2"));
    repo.set_stage("vet", "permanent");
    assert_eq!(repo.context("vet", "Deploy the walrus", &[]), "");
}
