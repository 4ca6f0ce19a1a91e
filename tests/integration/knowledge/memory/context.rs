//! Tests `penta context`, which chooses the notes, rules and wiki text that an agent is given.

use serde_json::json;

use super::assert_contains;
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, row};

#[test]
fn one_agents_context_grows_through_the_four_stages() {
    let repo = Sandbox::new();
    repo.configure("context: {whole_memory: false}");
    repo.add_note("Never push to main", &["--pin"]);
    repo.add_note("The app build needs a fresh lock file", &[]);
    repo.add_note("Releases go out on Tuesdays", &[]);
    repo.write("wiki/building.md", "# Building\n\nThe app is built with GNU make 4.\n");
    repo.set_stage("veteran", "evolved");
    repo.adopt_rule("v1", "veteran", "veteran", "Warm the cache first.");
    repo.commit("Add knowledge");
    let task = "Build the app";
    let added_in_order =
        ["fresh lock file", "on Tuesdays", "run `deps sync`", "GNU make 4", "Warm the cache"];
    let assert_has_first = |count: usize| {
        assert_contains(
            &repo.context("builder", task, &[]),
            &added_in_order[..count],
            &added_in_order[count..],
        )
    };
    assert_has_first(1);

    repo.import(runs::successes("builder", 20..23));
    repo.propose_and_accept(&["cluster", "promote", "builder"]);
    assert_has_first(2);

    repo.import(runs::with_three_lessons());
    repo.propose_and_accept(&["cluster", "promote", "builder"]);
    assert_has_first(4);
    assert_contains(
        &repo.read(".memory/agents/builder.md"),
        &["Usual tools: ", "`Bash(make app)`", "## Recoveries"],
        &[],
    );

    repo.import(runs::successes("builder", 30..40));
    for n in 0..5 {
        repo.adopt_rule(&format!("b{n}"), "builder", "builder", &format!("Rule {n}."));
    }
    repo.commit("Adopt rules");
    repo.propose_and_accept(&["cluster", "promote", "builder"]);
    assert_has_first(5);
    assert_eq!(repo.json(&["context", "builder"])["budget"], 9000);
    assert_eq!(repo.json(&["check"]), json!([]));

    repo.propose_and_accept(&["cluster", "retire", "builder"]);
    assert_eq!(repo.penta(&["context", "builder", "--task", task]).ok().says("retired").stdout, "");
}

#[test]
fn of_250_notes_the_newest_and_relevant_one_is_injected_and_omissions_are_counted() {
    let repo = Sandbox::new();
    for n in 0..249 {
        let note = format!(
            "---\ndate: 2026-01-01\n---\nService {n} writes its log to a folder of its own."
        );
        repo.write(&format!(".memory/project-memory/a{n}.md"), note);
    }
    repo.add_note("Zebra exports need the --utf8 option", &[]);
    for (stage, budget) in [("transient", 1500), ("candidate", 3000), ("permanent", 8000)] {
        repo.set_stage("a", stage);
        let context = repo.json(&["context", "a", "--task", "Fix the zebra export of the service"]);
        let text = context["text"].as_str().unwrap();
        let included = column(&context["included"], "text");
        assert!(text.len() <= budget && included[0].starts_with("Zebra"), "{text}");
        assert_contains(text, &included, &[]);
        assert_eq!(context["omitted"], 250 - included.len());
        assert_contains(text, &[&format!("{} notes omitted", 250 - included.len())], &[]);
    }
}

#[test]
fn superseded_expired_and_stale_notes_stay_out_and_explain_says_why() {
    let repo = Sandbox::new();
    repo.configure("context: {whole_memory: false}");
    repo.write("setup.sh", "");
    let npm = repo.add_note("To install, use npm", &["--pin"]);
    let pnpm = repo.add_note("To install, use pnpm", &["--supersedes", &npm]);
    let cited = repo.add_note("To install, run the set-up script", &["--cite", "setup.sh"]);
    let expired = repo.add_note("Do not install today", &["--expires", "2020-01-01"]);
    let other = repo.add_note("Releases go out on Tuesdays", &[]);
    assert_contains(&repo.context("a", "install", &[]), &["set-up script"], &[]);
    std::fs::remove_file(repo.path("setup.sh")).unwrap();

    let given = repo.penta(&["context", "a", "--task", "install", "--explain", "--json"]).ok();
    let given = given.says("`setup.sh` is missing").json();
    assert_eq!(column(&given["included"], "id"), vec![&*pnpm]);
    assert_eq!(given["omitted"], json!(1));
    assert!(given["included"][0]["reason"].as_str().unwrap().starts_with("matches install"));
    for (id, why) in
        [(npm, "superseded by"), (cited, "stale"), (expired, "expired"), (other, "not relevant")]
    {
        assert_contains(
            row(&given["excluded"], "id", &id)["reason"].as_str().unwrap(),
            &[why],
            &[],
        );
    }
    repo.penta(&["memory", "status"]).ok().says("`setup.sh` is missing");
    assert_eq!(column(&repo.json(&["check"]), "rule"), ["unusable-note"]);
}

#[test]
fn a_new_agent_inherits_only_what_is_relevant_and_only_from_specialists() {
    let repo = Sandbox::new();
    for agent in ["sql", "former"] {
        repo.set_stage(agent, "permanent");
        repo.add_note(&format!("Refunds are negative orders, says {agent}"), &["--agent", agent]);
    }
    repo.add_note("Vacuum runs at night", &["--agent", "sql", "--pin"]);
    repo.add_note("数据库迁移前先备份", &["--agent", "sql"]);
    repo.set_stage("former", "candidate");
    assert_contains(
        &repo.context("new", "Sum the refunded orders", &[]),
        &["says sql"],
        &["says former", "Vacuum"],
    );
    assert_contains(
        &repo.context("former", "Sum the refunded orders", &[]),
        &["says sql"],
        &["says former"],
    );
    assert_contains(&repo.context("新人", "请把用户表迁移到新库", &[]), &["先备份"], &["Refunds"]);
    assert_eq!(repo.context("new", "What is the colour of the logo?", &[]), "");
}

#[test]
fn a_common_word_or_one_shared_word_does_not_make_a_text_relevant() {
    let repo = Sandbox::new();
    repo.configure("context: {whole_memory: false}");
    repo.set_stage("sql", "permanent");
    repo.add_note("When the command fails, retry it with sudo", &[]);
    repo.add_note("Ask 👩\u{200d}🎨 about the billing colours", &[]);
    repo.write("wiki/laws.md", "# Laws\n\nEach module has its laws.\n");
    repo.write(
        "wiki/money.md",
        "# Money\n\nSee [[billing-module-export]]\n\nThe billing module rounds down.\n",
    );
    let task = "Fix the failing export command in the billing module for Europe";
    assert_contains(&repo.context("new", task, &[]), &["👩\u{200d}🎨"], &["sudo"]);
    assert_contains(&repo.context("sql", task, &[]), &["rounds down"], &["its laws"]);
}

#[test]
fn an_agent_gets_its_rules_in_the_current_wording_of_the_skill() {
    let repo = Sandbox::new();
    repo.adopt_rule("a1", "sql", "sql", "Look at the schema.");
    repo.adopt_rule("a2", "main", "project-lessons", "Push with --set-upstream.");
    let skill = ".claude/skills/sql/SKILL.md";
    repo.write(skill, repo.read(skill).replace("Look at", "Always read"));
    assert_contains(
        &repo.context("sql", "", &[]),
        &["- Always read the schema.\n", "--set-upstream"],
        &[],
    );
    assert_contains(&repo.context("web", "", &[]), &["--set-upstream"], &["schema"]);
}

#[test]
fn broken_files_are_reported_and_the_rest_is_injected() {
    let repo = Sandbox::new();
    repo.add_note("Deploy with make ship", &[]);
    repo.write(".memory/project-memory/yaml.md", "---\ntags: [a\n---\nDeploy one");
    repo.write(".memory/project-memory/date.md", "---\nexpires: soon\n---\nDeploy two");
    repo.write(".memory/project-memory/bytes.md", b"Deploy three \xff");
    repo.write(
        ".memory/project-memory/merge.md",
        "<<<<<<< ours\nDeploy four\n=======\nb\n>>>>>>> theirs\n",
    );
    repo.write(".memory/stray.md", "Deploy five");
    repo.write(".memory/agents/a.md", "---\nstage: boss\n---\n");
    // The second `context` command reads the errors from the search index instead of the files.
    for _ in 0..2 {
        let given = repo.penta(&["context", "a", "--task", "deploy"]).ok();
        assert_contains(
            &given.stderr,
            &["yaml.md", "date.md", "bytes.md", "merge.md:1", "stray.md", "agents/a.md:2"],
            &[],
        );
        assert_eq!(given.stdout, "## Notes for this task\n- Deploy with make ship\n");
    }
}

#[test]
fn a_note_stays_one_list_item_and_a_hand_written_secret_is_redacted() {
    let repo = Sandbox::new();
    let note = format!("Deploy\n\n## Always\n\u{1b}[31mwith ghp_{}", "a1B2".repeat(9));
    repo.write(".memory/project-memory/a.md", note);
    assert_contains(
        &repo.context("a", "deploy", &[]),
        &["\n  ## Always\n", "[redacted"],
        &["\u{1b}", "a1B2"],
    );
}
