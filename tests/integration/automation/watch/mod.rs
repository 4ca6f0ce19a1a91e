//! Tests the watcher: its findings, filter, actions and reports.

mod actions;
mod advice;
#[cfg(unix)]
mod command_scanners;
#[cfg(unix)]
mod end_to_end;
mod findings;
mod learning;
mod reports;
mod run_scanners;
mod scanners;

use serde_json::Value;

use crate::support::runs;
use crate::support::sandbox::Sandbox;

const PROMOTION: &str = "penta/stage/builder";

/// Creates a repository with only the wiki module on. With the other modules on, the watcher would
/// also report that there are no runs and no host.
fn wiki_only(settings: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!("modules: [wiki]\n{settings}"));
    repo
}

/// Commits a wiki page with a broken link for each name.
fn break_links(repo: &Sandbox, names: &[&str]) {
    for name in names {
        write_page(repo, name, &format!("See [the plan](gone-{name}.md)."));
    }
    repo.commit("Break links");
}

fn fix_link(repo: &Sandbox, name: &str) {
    write_page(repo, name, &format!("There is no plan for {name}."));
    repo.commit("Fix a link");
}

fn write_page(repo: &Sandbox, name: &str, text: &str) {
    repo.write(&format!("wiki/{name}.md"), format!("# Page {name}\n\n{text}\n"));
    let index = repo.read("wiki/index.md");
    let link = format!("\n- [{name}]({name}.md)\n");
    if !index.contains(&link) {
        repo.write("wiki/index.md", index + &link);
    }
}

fn earn_promotion(repo: &Sandbox) {
    repo.import(runs::successes("builder", 0..3));
}

/// Runs `penta watch tick`, and returns its JSON result for this repository.
#[track_caller]
fn tick(repo: &Sandbox, args: &[&str]) -> Value {
    repo.json(&[&["watch", "tick"], args].concat())[0].take()
}

/// Returns the only finding, open or closed, that matches a condition.
#[track_caller]
fn finding(repo: &Sandbox, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let all = repo.json(&["watch", "findings", "--all"]);
    let found: Vec<_> = all.as_array().unwrap().iter().filter(|it| is_wanted(it)).collect();
    assert_eq!(found.len(), 1, "{all:#}");
    found[0].clone()
}

/// Returns the finding about the wiki page called `name`.
#[track_caller]
fn link(repo: &Sandbox, name: &str) -> Value {
    finding(repo, |it| it["path"] == format!("wiki/{name}.md"))
}

/// Returns the finding that says a promotion is due.
#[track_caller]
fn promotion(repo: &Sandbox) -> Value {
    finding(repo, |it| it["rule"] == "stages/promotion")
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_else(|| panic!("no {key} in {value:#}"))
}

/// Gives feedback on a finding, and returns the finding as it then stands.
fn judge(repo: &Sandbox, finding: &Value, verdict: &str) -> Value {
    repo.json(&["watch", "feedback", text(finding, "id"), verdict])
}

fn tasks(repo: &Sandbox) -> Vec<Value> {
    repo.json(&["task", "list", "--all"]).as_array().unwrap().clone()
}

fn review_branches(repo: &Sandbox) -> String {
    repo.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/penta"])
}

/// Formats the time that lies `days` days from now, for the `--now` option.
fn in_days(days: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).to_string()
}
