//! Makes the one list of what needs a person, which `penta status`, the daily report and the review
//! desk all show.
//!
//! [`sources`] reads the records, and this file turns them into [`item`]s, with [`tasks`] deciding
//! for tasks. A thing appears once, as its latest step: a suggestion that is on a review branch is
//! listed as that branch. The list is never stored, so a thing leaves it once it is dealt with.

mod item;
mod sources;
mod tasks;

pub use item::{Item, Kind, for_tenant};
pub use sources::{Finding, Sources, open_reviews, warn_left_out};

use crate::automation::task::{self, Task};
use crate::base::text;
use crate::learning::cluster::{self, Agent};
use crate::learning::gepa::{HarmfulRule, SuggestionFile};
use crate::quality::gate;
use crate::store::config::Severity;
use crate::store::review::{self, Key, Summary};
use item::commands;

impl Sources<'_> {
    /// Lists everything that waits for a person, each thing once and the most pressing first.
    pub fn items(&self) -> Vec<Item> {
        let (urgent_findings, other_findings): (Vec<_>, Vec<_>) =
            self.findings.iter().partition(|finding| finding.severity == Severity::High);
        let (promotions, other_reviews): (Vec<_>, Vec<_>) =
            self.reviews.iter().partition(|review| cluster::earned_stage(&review.key).is_some());
        let offered = self.due_for_promotion().filter(|agent| agent.is_offered_promotion());
        let mut items = Vec::new();
        items.extend(self.held_gates.iter().filter_map(|gate| self.gate_item(gate)));
        items.extend(urgent_findings.into_iter().filter_map(|it| self.finding_item(it)));
        items.extend(self.harmful_rules.iter().filter_map(|rule| self.harm_item(rule)));
        items.extend(self.task_items());
        items.extend(other_reviews.into_iter().map(|review| self.review_item(review)));
        items.extend(self.suggestions.iter().filter_map(|filed| self.suggestion_item(filed)));
        items.extend(promotions.into_iter().map(|review| self.review_item(review)));
        items.extend(offered.map(promotion_item));
        items.extend(other_findings.into_iter().filter_map(|it| self.finding_item(it)));
        items.into_iter().map(|item| item.cleaned(self.project)).collect()
    }

    /// Lists the agents that have earned a promotion which no review branch proposes yet.
    pub fn due_for_promotion(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| agent.is_due_despite(&self.reviews))
    }

    fn gate_item(&self, held: &gate::Waiting) -> Option<Item> {
        let report = self.project.or_warn(gate::report(self.project, &held.id))?;
        let is_its_task = |task: &&Task| task.result.as_ref().is_some_and(|it| it.gate == held.id);
        let task = self.tasks.iter().find(is_its_task);
        let mut detail = held.reason.clone();
        if let Some(task) = task {
            detail += &format!("; it holds the result of task {}", task.id);
        }
        let subcommands: &[&str] = if report.here {
            &["gate approve", "gate deny"]
        } else {
            detail += "; it can be approved only in the clone where it was run";
            &["gate deny"]
        };
        let tenant = task.and_then(|task| task.opening.user.as_ref());
        Some(Item {
            detail: Some(detail),
            since: Some(held.since),
            ..Item::new(Kind::Gate, &held.id, &report.task, commands(subcommands, &held.id, tenant))
        })
    }

    /// Makes the waiting-list item for a skill's rule that made runs worse, unless a review branch
    /// already takes the rule out.
    fn harm_item(&self, harm: &HarmfulRule) -> Option<Item> {
        let id = harm.rule.id.as_str();
        let is_replacement_proposed = |it: &SuggestionFile| {
            it.branch.is_some() && it.suggestion.removes() == Some(&harm.rule.id)
        };
        let revert = Key::revert(id);
        if self.reviews.iter().any(|review| review.key == revert)
            || self.has_branch_for(harm.retirement.as_str())
            || self.suggestions.iter().any(is_replacement_proposed)
        {
            return None;
        }
        let mut choices = commands(&["gepa revert"], id, None);
        // Rejecting the suggestion to retire a rule is how a person decides to keep the rule.
        if self.suggestions.iter().any(|filed| filed.suggestion.id == harm.retirement) {
            choices.extend(commands(&["gepa reject"], harm.retirement.as_str(), None));
        }
        Some(Item {
            detail: Some(format!("with this rule, {}", harm.reason)),
            agents: harm.rule.agents.clone(),
            ..Item::new(Kind::Harm, id, &harm.rule.rule, choices)
        })
    }

    fn review_item(&self, review: &Summary) -> Item {
        let subcommands: &[&str] = match review.state {
            review::State::Conflict => &["review drop"],
            review::State::Protected if review.remote.is_some() => &["review show", "review drop"],
            review::State::Protected => &["review push", "review drop"],
            _ if review.remote.is_some() => &["review accept", "review drop"],
            _ => &["review accept", "review push", "review drop"],
        };
        let only_this_review = std::slice::from_ref(review);
        let promoted = self.agents.iter().filter(|it| it.waiting_in(only_this_review).is_some());
        let applied =
            self.suggestions.iter().filter(|it| it.branch.as_ref() == Some(&review.branch));
        let promoted_agents = promoted.map(|agent| &agent.id);
        let taught_agents = applied.flat_map(|filed| &filed.suggestion.agents);
        let commands = commands(subcommands, &review.branch, None);
        Item {
            detail: review.problem.clone(),
            since: Some(review.created),
            agents: promoted_agents.chain(taught_agents).cloned().collect(),
            ..Item::new(Kind::Review, &review.branch, &review.title, commands)
        }
    }

    /// Makes the waiting-list item for a pending suggestion. Returns `None` if the list already has
    /// the suggestion's review branch, or the harmful rule that the suggestion would remove.
    fn suggestion_item(&self, filed: &SuggestionFile) -> Option<Item> {
        let suggestion = &filed.suggestion;
        let retires = |harm: &HarmfulRule| suggestion.retires.as_ref() == Some(&harm.rule.id);
        if filed.branch.is_some() || self.harmful_rules.iter().any(retires) {
            return None;
        }
        let id = suggestion.id.as_str();
        let commands = commands(&["gepa apply", "gepa reject"], id, None);
        Some(Item {
            detail: suggestion.retires.as_ref().map(|_| "applying it takes this rule out".into()),
            agents: suggestion.agents.clone(),
            ..Item::new(Kind::Suggestion, id, &suggestion.rule, commands)
        })
    }

    /// Makes the waiting-list item for a watcher's finding, unless a suggestion or a task already
    /// covers the same problem.
    fn finding_item(&self, finding: &Finding) -> Option<Item> {
        let is_suggested = |id: &str| self.filed_ids.contains(id) || self.has_branch_for(id);
        // A failed task has an item of its own, and a retried task is under way again.
        let is_unfinished =
            |it: &Task| !matches!(it.state, task::State::Done | task::State::Cancelled);
        let task = finding.task.as_deref().and_then(|id| self.task(id));
        if finding.suggestion.as_deref().is_some_and(is_suggested)
            || task.is_some_and(is_unfinished)
        {
            return None;
        }
        let mut choices = commands(&["watch findings"], &finding.id, None);
        if finding.can_be_dismissed {
            choices.push(format!("penta watch feedback {} noise", text::shell_word(&finding.id)));
        }
        Some(Item {
            since: Some(finding.opened),
            ..Item::new(Kind::Finding, &finding.id, &finding.title, choices)
        })
    }

    fn has_branch_for(&self, suggestion: &str) -> bool {
        self.reviews.iter().any(|review| review.key.suggestion_id() == Some(suggestion))
    }
}

fn promotion_item(agent: &Agent) -> Item {
    let Agent { id, stage, earned, .. } = agent;
    let title = format!("{id} is {stage}, and has earned {earned}");
    let commands = commands(&["cluster promote"], id.as_str(), None);
    Item { agents: vec![id.clone()], ..Item::new(Kind::Promotion, id.as_str(), &title, commands) }
}
