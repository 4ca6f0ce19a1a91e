//! Reads the gates, rules, tasks, branches, agents and suggestions that the waiting list is made
//! of.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::automation::task::{self, Task};
use crate::base::{Error, Result};
use crate::knowledge::skill::SuggestionState;
use crate::learning::cluster::{self, Agent};
use crate::learning::gepa::{self, HarmfulRule, SuggestionFile};
use crate::quality::gate;
use crate::store::config::{Module, Severity};
use crate::store::project::Project;
use crate::store::review::{self, Summary};

/// The records from which the list of what waits for a person is made.
pub struct Sources<'p> {
    pub(super) project: &'p Project,
    pub held_gates: Vec<gate::Waiting>,
    pub(super) harmful_rules: Vec<HarmfulRule>,
    /// The tasks of the tenant that the command runs for, in every state.
    pub tasks: Vec<Task>,
    /// The review branches that have not landed.
    pub reviews: Vec<Summary>,
    /// The sub-agents that have a run or a file. The main conversation is left out.
    pub agents: Vec<Agent>,
    /// The pending suggestions, including the ones that are on a review branch.
    pub suggestions: Vec<SuggestionFile>,
    pub(super) findings: Vec<Finding>,
    /// The ids of all suggestions that have a file in the work tree, whether pending or decided.
    pub(super) filed_ids: BTreeSet<String>,
}

/// A problem that the watcher has found, which is still open and has no review branch or task under
/// way.
pub struct Finding {
    pub id: String,
    pub title: String,
    pub severity: Severity,
    pub opened: Timestamp,
    /// Whether marking the finding as noise hides it. A secret or a failed scanner is never hidden.
    pub can_be_dismissed: bool,
    /// The id of the suggestion that the finding is about, if it is about a mined rule.
    pub suggestion: Option<String>,
    /// The id of the task that the watcher queued for the finding, if its last action was a task.
    pub task: Option<String>,
}

impl<'p> Sources<'p> {
    /// Reads everything that can wait for a person. A part that cannot be read is left out with a
    /// warning. The caller passes in the watcher's findings, because the watcher imports this
    /// module.
    pub fn read(project: &'p Project, now: Timestamp, findings: Result<Vec<Finding>>) -> Self {
        let harmful_rules = if_on(project, Module::Gepa, gepa::harmful_rules);
        let agents = if_on(project, Module::Cluster, sub_agents);
        let suggestions = if_on(project, Module::Gepa, gepa::pending);
        let findings = or_empty(project, "the findings", findings);
        let is_any_about_a_suggestion = findings.iter().any(|it| it.suggestion.is_some());
        let filed_ids = if is_any_about_a_suggestion { filed_ids(project) } else { Ok(Vec::new()) };
        Self {
            project,
            // Tasks go through gates even while the gate module is off.
            held_gates: or_empty(project, "the gates", gate::waiting(project, now)),
            harmful_rules: or_empty(project, "the harmful rules", harmful_rules),
            tasks: or_empty(project, "the tasks", task::list(project, now)),
            reviews: or_empty(project, "the review branches", open_reviews(project)),
            agents: or_empty(project, "the agents", agents),
            suggestions: or_empty(project, "the suggestions", suggestions),
            filed_ids: or_empty(project, "the suggestions", filed_ids).into_iter().collect(),
            findings,
        }
    }
}

/// Lists the review branches that wait for a person, which are all that have not landed.
pub fn open_reviews(project: &Project) -> Result<Vec<Summary>> {
    let mut reviews = review::list(project, cluster::refuse_unearned)?;
    reviews.retain(|review| review.state != review::State::Landed);
    Ok(reviews)
}

/// Warns that a part of a report, such as "the tasks", is left out because it could not be read.
pub fn warn_left_out(project: &Project, part: &str, cause: &Error) {
    let message = format!("{part} are left out: {}", cause.message);
    project.warn(Error { message, ..cause.clone() });
}

fn or_empty<T>(project: &Project, part: &str, read: Result<Vec<T>>) -> Vec<T> {
    read.inspect_err(|cause| warn_left_out(project, part, cause)).unwrap_or_default()
}

fn if_on<T>(
    project: &Project,
    module: Module,
    read: fn(&Project) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    if project.config.is_on(module) { read(project) } else { Ok(Vec::new()) }
}

fn sub_agents(project: &Project) -> Result<Vec<Agent>> {
    let mut agents = cluster::list(project)?;
    agents.retain(|agent| !agent.id.is_main());
    Ok(agents)
}

fn filed_ids(project: &Project) -> Result<Vec<String>> {
    let files = project.files()?;
    let mut ids = Vec::new();
    for state in SuggestionState::ALL {
        let paths = state.paths(&files)?;
        ids.extend(
            paths.iter().filter_map(|path| SuggestionState::of(path)).map(|(_, id)| id.to_owned()),
        );
    }
    Ok(ids)
}
