//! Tests that `status`, the daily report and the review desk list the same things as waiting.

use serde_json::{Value, json};

use crate::automation::task::with_script_kernel;
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, row};

/// Returns the waiting list, after checking that all three outputs have it, as JSON and as text.
#[track_caller]
fn waiting(repo: &Sandbox) -> Value {
    let items = repo.json(&["status"])["waiting"].take();
    assert_eq!(repo.json(&["watch", "report"])["repositories"][0]["waiting"], items);
    let written = repo.json(&["report"]);
    assert_eq!(written["waiting_items"], items);

    let status = repo.penta(&["status"]).ok().stdout;
    let daily = repo.penta(&["watch", "report"]).ok().stdout;
    let page = repo.read(written["path"].as_str().unwrap());
    for item in items.as_array().unwrap() {
        let command = item["commands"][0].as_str().unwrap();
        assert!([&status, &daily, &page].iter().all(|text| text.contains(command)), "{command}");
    }
    items
}

/// Runs one of the commands that an item offers.
#[track_caller]
fn choose(repo: &Sandbox, item: &Value, choice: usize) {
    let words: Vec<_> = item["commands"][choice].as_str().unwrap().split(' ').collect();
    repo.penta(&words[1..]).ok();
}

#[track_caller]
fn add_task(repo: &Sandbox, text: &str, options: &[&str]) -> String {
    repo.json(&[&["task", "add", text], options].concat())["id"].as_str().unwrap().into()
}

fn suggest(repo: &Sandbox, id: &str, rule: &str) {
    let fields = "kind: path\ntarget: .claude/skills/builder/SKILL.md\nagents: [builder]";
    repo.write(
        &format!(".gepa/pending/{id}.md"),
        format!("---\nid: {id}\nrule: {rule}\n{fields}\n---\n"),
    );
}

/// Adopts the rule `bad`, before which `builder` always succeeded and after which it always fails.
fn adopt_a_harmful_rule(repo: &Sandbox) {
    repo.import(runs::successes("builder", 0..20));
    suggest(repo, "bad", "Build with one job.");
    repo.propose_and_accept(&["gepa", "apply", "bad"]);
    repo.import(runs::each("builder", 20..40, "failure", &["make"]));
}

#[test]
fn each_kind_is_listed_once_everywhere_until_it_is_dealt_with() {
    let repo = with_script_kernel("watch: {max_actions: 0}");
    adopt_a_harmful_rule(&repo);
    repo.import(runs::successes("senior", 0..3));
    repo.penta(&["cluster", "promote", "senior"]).ok();
    suggest(&repo, "new", "Prefer pnpm.");
    add_task(
        &repo,
        "Drop the orders table in production\n$ echo 'DROP TABLE orders;' > a.sql",
        &[],
    );
    let failed = add_task(&repo, "Fix the build\n$ exit 1", &["--retries", "0"]);
    let blocked = add_task(&repo, "Tidy up", &["--after", &failed]);
    add_task(&repo, "Tidy up again", &["--after", &blocked]);
    repo.penta(&["task", "work"]);
    // The tick also sees the promotion and the harmful rule, which must not be listed twice.
    repo.penta(&["watch", "tick"]).ok();

    let items = waiting(&repo);
    let kinds = column(&items, "kind");
    assert_eq!(kinds[..7], ["gate", "harm", "task", "task", "suggestion", "review", "promotion"]);
    assert_eq!(
        column(&items, "id")[1..7],
        ["bad", &failed, &blocked, "new", "penta/stage/senior", "builder"]
    );
    let findings = &items.as_array().unwrap()[7..];
    assert!(!findings.is_empty() && kinds[7..].iter().all(|kind| *kind == "finding"), "{items:#}");
    assert!(findings.iter().all(|it| !it["title"].as_str().unwrap().contains("builder")));

    for kind in ["gate", "harm", "review", "promotion", "suggestion"] {
        choose(&repo, row(&items, "kind", kind), 0);
    }
    choose(&repo, row(&items, "id", &failed), 0);
    findings.iter().for_each(|finding| choose(&repo, finding, 1));
    let branches = waiting(&repo);
    assert_eq!(
        column(&branches, "id"),
        ["penta/gepa/new", "penta/revert/bad", "penta/stage/builder"]
    );
    repo.penta(&["status"]).ok().says("penta task work");

    branches.as_array().unwrap().iter().for_each(|branch| choose(&repo, branch, 0));
    assert_eq!(waiting(&repo), json!([]));
}

#[test]
fn a_tenants_task_is_listed_for_that_tenant_with_commands_that_find_it() {
    let repo = with_script_kernel("");
    let id = add_task(&repo, "Open the shop\n$ exit 1", &["--retries", "0", "--user", "north"]);
    repo.penta(&["task", "work", "--user", "north"]).exits(1);
    let waiting_for = |tenant| repo.json(&["status", "--user", tenant])["waiting"].take();
    let items = waiting_for("north");
    assert_eq!(items[0]["commands"][0], format!("penta task retry {id} --user north"));
    assert_eq!(repo.json(&["report", "--user", "north"])["waiting_items"], items);
    assert_eq!(waiting_for("south"), json!([]));
    choose(&repo, &items[0], 0);
    assert_eq!(waiting_for("north"), json!([]));
}

#[test]
fn in_a_large_archive_harm_is_listed_as_last_measured() {
    let repo = Sandbox::new();
    adopt_a_harmful_rule(&repo);
    repo.import(runs::each("other", 0..1000, "failure", &[]));
    let is_listed = || column(&repo.json(&["status"])["waiting"], "id").contains(&"bad");
    assert!(!is_listed(), "`status` has read the runs");
    repo.penta(&["gepa", "impact"]);
    assert!(is_listed());

    // Rejecting the rule's retirement is a decision to keep the rule.
    repo.penta(&["gepa", "run"]).ok();
    let items = repo.json(&["status"])["waiting"].take();
    assert!(!column(&items, "kind").contains(&"suggestion"), "{items:#}");
    choose(&repo, row(&items, "id", "bad"), 1);
    assert!(!is_listed());
}

#[test]
fn rules_come_before_promotions_and_a_built_in_agent_is_promoted_only_on_request() {
    let repo = Sandbox::new();
    for agent in ["Explore", "junior", "senior"] {
        repo.import(runs::each(agent, 0..3, "success", &["make"]).replace("task ", agent));
    }
    repo.penta(&["cluster", "promote", "senior"]).ok();
    suggest(&repo, "new", "Prefer pnpm.");
    assert_eq!(column(&waiting(&repo), "id"), ["new", "penta/stage/senior", "junior"]);
    repo.penta(&["status"]).ok().says("1 built-in agent could be promoted");

    repo.penta(&["watch", "tick"]);
    let branches = || repo.git(&["branch", "--list", "penta/stage/*"]);
    assert!(branches().contains("junior") && !branches().contains("Explore"));
    repo.penta(&["cluster", "promote", "Explore"]).ok();
    assert!(branches().contains("Explore"));
}
