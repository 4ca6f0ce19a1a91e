//! Tests mining lessons from runs, and applying or rejecting the suggestions. The files of this
//! folder each test one further part of `penta gepa`.

mod decided_rules;
#[cfg(unix)]
mod evolve;
mod lessons;
mod polish;
mod recoveries;
mod safeguards;
mod simulated_runs;
mod simulation;

use serde_json::json;

use crate::support::runs::{self, each, lines};
use crate::support::sandbox::{Sandbox, column, pick};

/// Imports runs into a new repository, and returns the rules that `gepa run` suggests for them.
fn rules_from(history: &str) -> Vec<String> {
    let repo = Sandbox::empty();
    repo.import(history);
    column(&repo.json(&["gepa", "run", "--limit", "9"])["suggestions"], "rule")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// Mines three pending suggestions in `repo`, and returns the repository with their ids.
pub fn with_suggestions(repo: Sandbox) -> (Sandbox, Vec<String>) {
    repo.import(runs::with_three_lessons());
    repo.penta(&["gepa", "run"]).ok();
    let ids =
        column(&repo.json(&["gepa", "pending"]), "id").into_iter().map(str::to_owned).collect();
    (repo, ids)
}

#[test]
fn a_step_a_flag_and_another_command_are_all_found_best_first() {
    assert_eq!(
        rules_from(&runs::with_three_lessons()),
        [
            "When `make app` fails with `error: lock file '…' is stale`, run `deps sync` before you retry.",
            "When `git push` fails with `fatal: branch … has no upstream`, retry it with `--set-upstream`.",
            "When `npm test` fails with `npm: command not found`, use `pnpm test` instead.",
        ]
    );
}

#[test]
fn one_script_can_be_the_fix_for_another() {
    for (fails, fix) in [
        ("bash scripts/build.sh", "bash scripts/gen.sh"),
        ("python3 build.py", "python3 gen.py"),
        ("npm run e2e", "npm run i18n"),
    ] {
        let failure = format!("{fails} => error: the schema is stale");
        assert_eq!(
            rules_from(&each("a", 0..12, "success", &[&failure, fix, fails])),
            [format!(
                "When `{fails}` fails with `error: the schema is stale`, run `{fix}` before you retry."
            )]
        );
    }
    let moved_on = ["bash scripts/build.sh => error: the schema is stale", "bash scripts/gen.sh"];
    assert_eq!(rules_from(&each("a", 0..12, "success", &moved_on)), [""; 0]);
}

#[test]
fn a_step_chained_into_the_retry_is_found() {
    let history = each(
        "a",
        0..10,
        "success",
        &["npm run lint => error: no package.json here", "cd web && npm run lint"],
    );
    assert_eq!(
        rules_from(&history),
        ["When `npm run lint` fails with `error: no package.json here`, run it in `web`."]
    );
}

#[test]
fn rejecting_keeps_a_branch_that_a_person_has_edited() {
    let (repo, ids) = with_suggestions(Sandbox::new());
    let branch = repo.json(&["gepa", "apply", &ids[0]])["branch"].as_str().unwrap().to_owned();
    repo.git(&["switch", "-q", &branch]);
    repo.git(&["commit", "-q", "--allow-empty", "-m", "Mine"]);
    repo.git(&["switch", "-q", "main"]);
    repo.penta(&["gepa", "reject", &ids[0]]).ok().says("so it was kept");
    assert_eq!(repo.git(&["log", "-1", "--format=%s", &branch]), "Mine");
}

#[test]
fn the_response_that_works_beats_the_commonest() {
    let failing = "deploy => error: session expired";
    let history = each("a", 0..30, "failure", &[failing, failing, "cache clear", failing])
        + &each("a", 30..35, "success", &[failing, "auth login", "deploy"]);
    assert_eq!(
        rules_from(&history),
        [
            "When `deploy` fails with `error: session expired`, run `auth login` before you retry. Do not just repeat the call.",
            "When `deploy` fails with `error: session expired`, do not run `cache clear`, which does not clear it."
        ]
    );
}

#[test]
fn tools_with_named_arguments_or_a_language_of_their_own_are_understood() {
    let run = |n: usize, tool: &str, inputs: &[(serde_json::Value, Option<&str>)]| {
        let steps = inputs.iter().flat_map(|(input, error)| {
            let reply = error.map_or(
                json!({"type": "tool_result"}),
                |error| json!({"type": "error", "output": error}),
            );
            [json!({"type": "tool_call", "tool": tool, "input": input}), reply]
        });
        lines(
            [json!({"type": "run", "agent": "a", "task": format!("{tool} {n}")})]
                .into_iter()
                .chain(steps),
        )
    };
    let export = |n| {
        run(
            n,
            "export",
            &[
                (json!({"report": n}), Some("too large")),
                (json!({"report": n, "paged": true}), None),
            ],
        )
    };
    let store = |n| {
        let put = json!({"query": format!("put k{n} 1")});
        run(
            n,
            "store",
            &[
                (put.clone(), Some("存储已锁定")),
                (json!({"query": format!("unlock k{n}")}), None),
                (put, None),
            ],
        )
    };
    assert_eq!(
        rules_from(&(0..6).map(export).chain((0..5).map(store)).collect::<String>()),
        [
            "When `export` fails with `too large`, retry it with `paged: true`.",
            "When `PUT` fails with `存储已锁定`, run `unlock …` before you retry.",
        ]
    );
}

#[test]
fn one_off_errors_and_ordinary_work_give_no_lesson() {
    let failing = "build => error: out of memory";
    let one_task = each("a", 0..12, "success", &[failing, "cache clear", "build"])
        .replace(r#""task":"task"#, r#""task_key":"k","task":"task"#);
    for (why, history) in [
        ("all on one task", one_task),
        ("the failed work never succeeded", each("a", 0..12, "success", &[failing, "cache clear"])),
        (
            "a search found nothing",
            each("a", 0..12, "success", &["grep x a => Exit code 1", "grep -i x a"]),
        ),
        (
            "a test failed",
            each("a", 0..12, "success", &["pytest => 1 failed, 2 passed", "ls", "pytest"]),
        ),
        (
            "code was edited",
            each("a", 0..12, "success", &[failing, "ls", "sed -i s/a/b/ x.c", "build"]),
        ),
        (
            "a plain retry does as well",
            each("a", 0..10, "success", &[failing, "ls", "build"])
                + &each("a", 10..12, "success", &[failing, "build"]),
        ),
    ] {
        assert_eq!(rules_from(&history), [""; 0], "{why}");
    }
}

#[test]
fn a_run_with_nothing_to_suggest_says_why() {
    let repo = Sandbox::new();
    repo.penta(&["gepa", "run"]).ok().says("no runs yet");
    repo.penta_with_input(&["library", "import", "-", "--user", "t"], runs::with_three_lessons())
        .ok();
    repo.penta(&["gepa", "run"]).ok().says("`gepa.mine_tenants` is off");
    repo.import(runs::successes("a", 0..9));
    repo.penta(&["gepa", "run"]).ok().says("needs 10 runs").says("the largest has 9");
    repo.import(runs::successes("a", 9..10));
    repo.penta(&["gepa", "run"]).ok().says("no error was met and retried on 3 distinct tasks");
    assert_eq!(repo.status(), "");
}

#[test]
fn with_text_kept_out_of_the_journal_stages_work_and_mining_says_it_cannot() {
    let repo = Sandbox::new();
    repo.configure("library: {journal_text: false}");
    repo.import(runs::with_three_lessons());
    for text in ["task 1", "deps sync", "stale", "Done."] {
        assert!(!repo.journal_text().contains(text), "{text}");
    }
    assert_eq!(repo.json(&["cluster", "show", "builder"])["earned"], "permanent");
    repo.penta(&["gepa", "run"]).ok().says("the records hold no text");
}

#[test]
fn applying_makes_one_commit_with_a_valid_skill_and_the_record_of_it() {
    let (repo, ids) = with_suggestions(Sandbox::new());
    let id = &ids[0];
    let skill = ".claude/skills/builder/SKILL.md";
    assert_eq!(
        pick(&repo.json(&["gepa", "pending"])[0], &["kind", "target", "agents"]),
        json!(["recovery", skill, ["builder"]])
    );
    repo.penta(&["gepa", "pending"]).ok().matches_snapshot("gepa_pending");
    repo.penta(&["gepa", "show", &id[..5]]).ok().matches_snapshot("gepa_show");

    let branch = repo.json(&["gepa", "apply", id])["branch"].as_str().unwrap().to_owned();
    assert_eq!(
        repo.git(&["log", "--format=", "--name-status", &format!("main..{branch}")]),
        format!("A\t{skill}\nA\t.gepa/applied/{id}.md")
    );
    repo.penta(&["review", "accept", &branch]).ok();
    assert!(repo.read(skill).starts_with("---\nname: builder\ndescription: "));
    assert_eq!(column(&repo.json(&["gepa", "pending"]), "id"), ids[1..]);
    assert_eq!(
        pick(&repo.json(&["gepa", "history"])[0], &["id", "status"]),
        json!([id, "applied"])
    );
    assert_eq!(repo.json(&["cluster", "show", "builder"])["adopted"], json!(1));
    assert_eq!(repo.json(&["check"]), json!([]));
    repo.penta(&["gepa", "apply", id]).exits(1).says("already applied");
}

#[test]
fn a_rule_goes_into_the_skill_that_the_agent_has_and_the_rest_of_it_stays() {
    let repo = Sandbox::new();
    let skill =
        "\u{feff}---\r\nname: making\r\ndescription: Use when: building\r\n---\r\n# Making\r\n";
    repo.write("skills/making.md", skill);
    repo.write(".claude/agents/builder.md", "---\nname: builder\nskills: [making]\n---\n");
    repo.commit("Add a skill");
    let (repo, ids) = with_suggestions(repo);
    let pending = format!(".gepa/pending/{}.md", ids[0]);
    repo.write(&pending, repo.read(&pending).replace("before you retry", "first"));
    repo.penta(&["gepa", "apply", &ids[0]]).ok();
    repo.penta(&["review", "accept", &ids[0]]).ok();
    let added = repo.read("skills/making.md").strip_prefix(skill).unwrap().to_owned();
    assert!(
        added.starts_with("\r\n## Lessons from past runs\r\n\r\n- When")
            && added.contains("`deps sync` first."),
        "{added}"
    );
}

#[cfg(unix)]
#[test]
fn a_symlinked_skill_folder_is_followed_inside_the_repository() {
    let repo = Sandbox::new();
    repo.write("shared/builder/SKILL.md", "---\nname: builder\ndescription: Builds.\n---\n");
    std::fs::remove_dir_all(repo.path(".claude/skills")).unwrap();
    std::os::unix::fs::symlink("../shared", repo.at(".claude").path("skills")).unwrap();
    repo.commit("Share skills between hosts");
    let (repo, ids) = with_suggestions(repo);
    repo.penta(&["gepa", "apply", &ids[0]]).ok();
    repo.penta(&["review", "accept", &ids[0]]).ok();
    assert!(repo.read("shared/builder/SKILL.md").contains("deps sync"));
}

#[test]
fn a_suggestion_cannot_edit_anything_but_a_skill() {
    let (repo, ids) = with_suggestions(Sandbox::new());
    let pending = format!(".gepa/pending/{}.md", ids[0]);
    let text = repo.read(&pending);
    for target in ["README.md", "skills/../docs/SKILL.md", "/etc/SKILL.md"] {
        repo.write(&pending, text.replace(".claude/skills/builder/SKILL.md", target));
        repo.penta(&["gepa", "apply", &ids[0]]).exits(2).says("is not a skill");
    }
}

#[test]
fn nothing_is_suggested_twice_and_a_rejection_holds_in_another_clone() {
    let (repo, ids) = with_suggestions(Sandbox::new());
    repo.penta(&["gepa", "run"]).ok().says("already pending, applied or rejected");
    repo.penta(&["gepa", "apply", &ids[0]]).ok();
    repo.penta(&["gepa", "reject", &ids[0], "--reason", "Not: ours"]).ok().says(".gepa/rejected/");
    assert_eq!(repo.json(&["review", "list"]), json!([]));
    assert_eq!(repo.json(&["gepa", "history"])[0]["rejected"]["reason"], "Not: ours");
    repo.penta(&["gepa", "apply", &ids[0]]).exits(1).says("was rejected");
    repo.git(&["add", "--force", ".gepa/pending"]);
    repo.commit("Decide");

    let other = repo.clone_as("other", &[]);
    other.import(runs::with_three_lessons());
    let stale = "make app => error: lock file 'b' is stale";
    other.import(each("builder", 20..30, "success", &[stale, stale, "deps reset", "make app"]));
    assert_eq!(pick(&other.json(&["gepa", "run"]), &["suggestions", "known"]), json!([[], 4]));
}
