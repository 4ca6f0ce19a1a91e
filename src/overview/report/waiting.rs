//! What only a person can move on, each thing once and the most pressing first.

use jiff::Timestamp;
use serde::Serialize;

use super::gates_and_tasks;
use super::lessons::Lesson;
use super::section::{Bounded, quoted};
use crate::automation::task::{self, Task};
use crate::automation::watch::Finding;
use crate::base::text;
use crate::base::trace::AgentId;
use crate::knowledge::skill::Shelf;
use crate::learning::cluster::Agent;
use crate::learning::gepa::{self, Verdict};
use crate::quality::gate::{Awaited, Report};
use crate::store::project::Project;
use crate::store::review::{self, Summary};

#[derive(Serialize)]
pub struct Waiting {
    kind: Kind,
    /// The id of the gate, rule, task or agent, or the branch's name.
    id: String,
    title: String,
    detail: Option<String>,
    since: Option<Timestamp>,
    agents: Vec<AgentId>,
    commands: Vec<String>,
    /// Of a review branch.
    change: Option<Change>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Gate,
    Harm,
    Task,
    Review,
    Promotion,
    Suggestion,
    Findings,
}

#[derive(Serialize)]
struct Change {
    message: String,
    diff: String,
}

pub struct Sources<'a> {
    pub gates: &'a [Report],
    pub reviews: &'a [Summary],
    pub agents: &'a [Agent],
    pub lessons: &'a [Lesson],
    pub tasks: &'a [Task],
    pub findings: &'a [Finding],
}

impl Sources<'_> {
    pub fn waiting(&self, project: &Project) -> Bounded<Waiting> {
        let all = (self.held().map(gate))
            .chain(self.lessons.iter().filter_map(harm))
            .chain(self.tasks.iter().filter_map(|it| self.task(it)))
            .chain(self.reviews.iter().filter_map(|it| self.review(project, it)))
            .chain(self.agents.iter().filter_map(|it| self.promotion(it)))
            .chain(self.lessons.iter().filter_map(suggestion))
            .chain(self.findings());
        Bounded::of(all.collect()).map(|it| it.with_change(project))
    }

    fn held(&self) -> impl Iterator<Item = &Report> {
        self.gates.iter().filter(|it| it.waits_for == Some(Awaited::Person))
    }

    fn task(&self, task: &Task) -> Option<Waiting> {
        let is_its = |gate: &Report| task.result.as_ref().is_some_and(|it| it.gate == gate.id);
        let verb = match task.state {
            task::State::Failed => "retry",
            task::State::Waiting if !self.held().any(is_its) => "show",
            _ => return None,
        };
        Some(Waiting {
            detail: task.reason.clone(),
            agents: Vec::from_iter(gates_and_tasks::agent_of(task)),
            ..Waiting::new(Kind::Task, &task.id, &task.opening.title, "task", &[verb, "cancel"])
        })
    }

    fn review(&self, project: &Project, review: &Summary) -> Option<Waiting> {
        let Summary { branch, title, .. } = review;
        let verbs: &[_] = match review.state {
            review::State::Landed => return None,
            review::State::Conflict => &["drop"],
            _ if project.config.review.protected => &["push", "drop"],
            _ => &["accept", "push", "drop"],
        };
        let promoted =
            self.agents.iter().filter(|it| it.waiting_in(std::slice::from_ref(review)).is_some());
        let rules = self.lessons.iter().map(|it| &it.filed.suggestion);
        let rules = rules.filter(|it| gepa::suggestion_on(branch) == Some(it.id.as_str()));
        let agents = promoted.map(|it| &it.id).chain(rules.flat_map(|it| &it.agents));
        Some(Waiting {
            detail: review.problem.clone(),
            since: Some(review.created),
            agents: agents.cloned().collect(),
            ..Waiting::new(Kind::Review, branch, title, "review", verbs)
        })
    }

    fn promotion(&self, agent: &Agent) -> Option<Waiting> {
        let Agent { id, stage, earned, .. } = agent;
        let title = format!("{id} is {stage}, and has earned {earned}");
        (agent.due && agent.waiting_in(self.reviews).is_none()).then(|| Waiting {
            agents: vec![id.clone()],
            ..Waiting::new(Kind::Promotion, id.as_str(), &title, "cluster", &["promote"])
        })
    }

    /// As one item, since the watcher also finds much of what is listed above them.
    fn findings(&self) -> Option<Waiting> {
        let count = self.findings.iter().filter(|it| it.waiting().is_none()).count();
        let title = format!("{} with no action under way", text::count(count, "finding"));
        (count > 0).then(|| Waiting {
            commands: vec!["penta watch findings".into()],
            ..Waiting::new(Kind::Findings, "", &title, "watch", &[])
        })
    }
}

fn gate(gate: &Report) -> Waiting {
    let (verbs, place): (&[_], _) = match gate.here {
        true => (&["approve", "deny"], ""),
        false => (&["deny"], "; it can be approved only in the clone where it was run"),
    };
    Waiting {
        detail: Some(format!("{}{place}", gate.reason)),
        since: Some(gate.opened),
        ..Waiting::new(Kind::Gate, &gate.id, &gate.task, "gate", verbs)
    }
}

fn harm(lesson: &Lesson) -> Option<Waiting> {
    let impact = lesson.impact.as_ref().filter(|it| it.verdict == Verdict::Harmed)?;
    Some(Waiting {
        detail: Some(impact.reason.clone()),
        agents: lesson.filed.suggestion.agents.clone(),
        ..Waiting::new(Kind::Harm, impact.id.as_str(), &impact.rule, "gepa", &["revert"])
    })
}

/// One that has a review branch is listed as that.
fn suggestion(Lesson { filed, .. }: &Lesson) -> Option<Waiting> {
    let (it, verbs) = (&filed.suggestion, ["apply", "reject"]);
    (filed.status == Shelf::Pending && filed.branch.is_none()).then(|| Waiting {
        detail: it.retires.as_ref().map(|_| "Applying it takes this rule out.".into()),
        agents: it.agents.clone(),
        ..Waiting::new(Kind::Suggestion, it.id.as_str(), &it.rule, "gepa", &verbs)
    })
}

impl Waiting {
    /// Each of `verbs` makes a command of that `group` about the thing.
    fn new(kind: Kind, id: &str, title: &str, group: &str, verbs: &[&str]) -> Self {
        let command = |verb| format!("penta {group} {verb} {}", text::shell_word(id));
        let (detail, since, agents, change) = Default::default();
        let commands = verbs.iter().map(command).collect();
        Self { kind, id: id.into(), title: title.into(), detail, since, agents, commands, change }
    }

    fn with_change(self, project: &Project) -> Self {
        if self.kind != Kind::Review {
            return self;
        }
        let change = project.or_warn(review::show(project, &self.id)).map(|it| Change {
            message: quoted(project, &it.message),
            diff: quoted(project, &it.diff),
        });
        Self { title: quoted(project, &self.title), change, ..self }
    }
}
