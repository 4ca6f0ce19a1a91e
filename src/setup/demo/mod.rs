//! Runs the guided tour of `penta demo`: real commands, in a scratch repository, on made-up runs.
//!
//! Start with [`demo`], which lists the tour's steps. `tour` runs and records each command, and
//! `shop` has the made-up project and its runs.

mod shop;
mod tour;

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

pub use tour::Tour;

use crate::base::{Context, Error, Result};
use crate::hosts::FailedCall;
use crate::knowledge::skill::{self, Rule};
use crate::store::project::Project;
use shop::Shop;

const EARLIER_RUNS: &str = "made-up/first-weeks.jsonl";
const LATER_RUNS: &str = "made-up/next-week.jsonl";
const FAILED_CALL: &str = "made-up/failed-call.json";
/// How long ago the demo pretends that its rule was merged, which is between its earlier and its
/// later made-up runs.
const AGE_OF_RULE: SignedDuration = SignedDuration::from_hours(6 * 24);

#[derive(Deserialize)]
struct Candidates {
    topics: Vec<Topic>,
}

#[derive(Deserialize)]
struct Topic {
    id: String,
    wasted_calls: usize,
}

#[derive(Deserialize)]
struct Suggestion {
    id: String,
}

/// Runs `penta demo` in `folder`, which must be new or empty. With no folder, it runs in a
/// temporary folder that is kept. `columns` is the name and value of the environment variable that
/// sets the width of the commands' output.
pub fn demo(folder: Option<&Path>, columns: Option<(&'static str, String)>) -> Result<Tour> {
    let shop = Shop::load()?;
    let mut tour = Tour::start(folder)?;
    tour.variables.extend(columns);

    tour.set_time_of_commits(Timestamp::now() - AGE_OF_RULE);
    set_up(&tour, &shop)?;
    let topic = find_topic(&mut tour, &shop)?;
    let rule = merge_rule(&mut tour, &topic)?;
    tour.set_time_of_commits(Timestamp::now());
    deliver_rule(&mut tour, &shop, &rule)?;
    measure_rule(&mut tour, &shop, &rule)?;
    show_stages_and_gates(&mut tour)?;
    // The other topics' rules are left as suggestions, for the user to try a review on.
    tour.run(&["penta", "gepa", "run"])?;
    Ok(tour)
}

fn set_up(tour: &Tour, shop: &Shop) -> Result<()> {
    shop.files.iter().try_for_each(|(path, text)| tour.write(path, text))?;
    tour.run(&["penta", "init"])?;
    // The user's own ignore file may name a host's folder.
    tour.run(&["git", "add", "--all", "--force"])?;
    tour.run(&["git", "commit", "--quiet", "--message", "Set up penta"]).map(drop)
}

/// Shows the topics of the demo's runs from before its rule, and returns the id of the topic that
/// wastes the most calls.
fn find_topic(tour: &mut Tour, shop: &Shop) -> Result<String> {
    tour.write(EARLIER_RUNS, &shop.runs_before()?)?;
    tour.heading("See what keeps going wrong, and what it costs");
    tour.show(&["penta", "insights", EARLIER_RUNS])?.keep_paragraphs(4);

    tour.heading("Read the evidence for the costliest topic");
    tour.show(&["penta", "library", "import", EARLIER_RUNS])?.drop_advice();
    let Candidates { topics } = tour.json(&["penta", "gepa", "candidates", "--json"])?;
    let costliest = topics.into_iter().max_by_key(|topic| topic.wasted_calls);
    let id = costliest.ok_or_else(|| missing("topic"))?.id;
    tour.show(&["penta", "gepa", "show", &id])?.keep_paragraphs(4);
    Ok(id)
}

fn merge_rule(tour: &mut Tour, topic: &str) -> Result<Rule> {
    tour.heading("penta words a rule, and you merge it like any other change");
    tour.show(&["penta", "gepa", "suggest", topic])?.keep_paragraphs(1);
    let pending: Vec<Suggestion> = tour.json(&["penta", "gepa", "pending", "--json"])?;
    let Suggestion { id } = pending.first().ok_or_else(|| missing("suggestion"))?;
    tour.show(&["penta", "gepa", "apply", id])?.drop_advice();
    tour.show(&["penta", "review", "accept", &format!("penta/gepa/{id}")])?;

    let project = Project::open(&tour.repository)?;
    skill::adopted_rules(&project, &project.files()?)?.pop().ok_or_else(|| missing("rule"))
}

fn deliver_rule(tour: &mut Tour, shop: &Shop, rule: &Rule) -> Result<()> {
    let (command, error) = shop.failure_for(rule).ok_or_else(|| missing("failure for its rule"))?;
    let call = FailedCall::new(&tour.repository, &command, &error);
    tour.write(FAILED_CALL, &format!("{:#}\n", call.payload))?;
    tour.variables.insert(call.folder_variable, ".".into());

    tour.heading("The rule arrives right after the call that fails");
    let step = tour.show_with_input(&["penta", "hook", call.host], Some(FAILED_CALL))?;
    let answer = serde_json::from_str(&step.output).could_not("read the hook's answer")?;
    step.output = FailedCall::text_for_agent(&answer).ok_or_else(|| missing("hint"))?.to_owned();
    step.note = format!(
        "`{command}` has just failed, so {} calls penta's hook. The agent reads its answer.",
        call.title
    );
    Ok(())
}

fn measure_rule(tour: &mut Tour, shop: &Shop, rule: &Rule) -> Result<()> {
    tour.write(LATER_RUNS, &shop.runs_after(rule)?)?;
    tour.heading("Later runs show whether it helped");
    tour.show(&["penta", "library", "import", LATER_RUNS])?.drop_advice();
    tour.show(&["penta", "gepa", "impact"])?.keep_paragraphs(1);
    Ok(())
}

fn show_stages_and_gates(tour: &mut Tour) -> Result<()> {
    tour.heading("Beyond rules: sub-agents earn stages, and gates hold risky work for you");
    tour.show(&["penta", "cluster", "promote", "--due"])?.drop_advice();
    let (task, answer) = ("Free some disk space", "docker volume prune --all --force");
    tour.show(&["penta", "gate", "run", "--task", task, "--answer", answer])?.keep_paragraphs(1);
    Ok(())
}

fn missing(what: &str) -> Error {
    Error::new(format!("the demo's made-up runs gave no {what}"))
}
