//! The watcher: findings, the filter, actions and reports.

mod actions;
mod advice;
mod findings;
mod learning;
#[cfg(unix)]
mod mending;
mod reports;
mod scanners;
mod scanners_of_runs;
#[cfg(unix)]
mod scanners_of_users;

use serde_json::Value;

use crate::support::runs;
use crate::support::sandbox::Sandbox;

const PROMOTION: &str = "penta/stage/builder";

/// With the other modules on, having no runs or no host would be a finding too.
fn wiki_only(settings: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!("modules: [wiki]\n{settings}"));
    repo
}

/// A committed page for each name, with a link that leads nowhere.
fn break_links(repo: &Sandbox, names: &[&str]) {
    for name in names {
        write_page(repo, name, &format!("See [the plan](gone-{name}.md)."));
    }
    repo.commit("Break links");
}

fn mend_link(repo: &Sandbox, name: &str) {
    write_page(repo, name, &format!("There is no plan for {name}."));
    repo.commit("Mend a link");
}

fn write_page(repo: &Sandbox, name: &str, text: &str) {
    repo.write(&format!("wiki/{name}.md"), format!("# Page {name}\n\n{text}\n"));
    let (index, link) = (repo.read("wiki/index.md"), format!("\n- [{name}]({name}.md)\n"));
    if !index.contains(&link) {
        repo.write("wiki/index.md", index + &link);
    }
}

fn earn_promotion(repo: &Sandbox) {
    repo.import(runs::successes("builder", 0..3));
}

/// The result for the one repository.
#[track_caller]
fn tick(repo: &Sandbox, args: &[&str]) -> Value {
    repo.json(&[&["watch", "tick"], args].concat())[0].take()
}

#[track_caller]
fn finding(repo: &Sandbox, is_it: impl Fn(&Value) -> bool) -> Value {
    let all = repo.json(&["watch", "findings", "--all"]);
    let found: Vec<_> = all.as_array().unwrap().iter().filter(|it| is_it(it)).collect();
    assert_eq!(found.len(), 1, "{all:#}");
    found[0].clone()
}

#[track_caller]
fn link(repo: &Sandbox, name: &str) -> Value {
    finding(repo, |it| it["path"] == format!("wiki/{name}.md"))
}

#[track_caller]
fn promotion(repo: &Sandbox) -> Value {
    finding(repo, |it| it["rule"] == "stages/promotion")
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_else(|| panic!("no {key} in {value:#}"))
}

fn judge(repo: &Sandbox, finding: &Value, verdict: &str) -> Value {
    repo.json(&["watch", "feedback", text(finding, "id"), verdict])
}

fn tasks(repo: &Sandbox) -> Vec<Value> {
    repo.json(&["task", "list", "--all"]).as_array().unwrap().clone()
}

fn review_branches(repo: &Sandbox) -> String {
    repo.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/penta"])
}

/// That many days from now, for `--now`.
fn in_days(days: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).to_string()
}
