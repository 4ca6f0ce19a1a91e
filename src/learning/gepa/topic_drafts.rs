//! Drafts suggestions for the strong topics, and settles whether a topic or a mined lesson speaks
//! for a cause that both are about.

use std::collections::BTreeSet;

use super::budget::Budget;
use super::draft::Draft;
use super::funnel::TopicCounts;
use super::known::Said;
use super::patterns::Lesson;
use super::topic_rules::{RuleStatus, TopicRules, Wording};
use super::wording;
use crate::base::model::Models;
use crate::base::trace::response::Response;
use crate::base::trace::{quote, signature};
use crate::hosts;
use crate::knowledge::skill::{Author, Trigger};
use crate::learning::topics::command::Purpose;
use crate::learning::topics::cure::{Cure, Fix, Linter};
use crate::learning::topics::{Kind, Subject, Topic, TopicId, Topics};
use crate::store::config::Language;

/// How many of a topic's most typical occurrences are compared with a mined lesson's error, to see
/// whether both are about the same failure.
const SAMPLE: usize = 20;

/// A rule about a well-known shell or platform error is suggested automatically only if the error
/// occurs in one in this many conversations, or wastes one call for every half as many
/// conversations.
const SLIP_ONE_IN: usize = 8;

/// How many suggested rules for topics will be written, and whether a model words them.
#[derive(Clone, Copy, Default)]
pub struct Effort<'a> {
    /// How many more suggested rules will be written to files. Only these get a trigger or a
    /// model's wording, since testing a trigger on past runs reads the whole archive.
    pub to_write: usize,
    /// The models that word the topics, if penta's own wording is not wanted.
    pub models: Option<&'a Models>,
}

/// Drafts suggested rules for a project's topics.
pub struct TopicDrafts<'a> {
    pub topics: &'a Topics,
    pub rules: &'a TopicRules<'a>,
    pub language: Language,
}

impl<'a> TopicDrafts<'a> {
    /// Lists the failure topics whose error a mined lesson is about, best first.
    pub fn about(&self, lesson: &Lesson) -> Vec<&'a Topic> {
        let is_its_error = |line: &str| {
            let masked = signature::of(line);
            lesson.evidence.errors().any(|it| quote::fits(it, &masked) || quote::fits(it, line))
        };
        let has_error = |topic: &&Topic| {
            let Subject::Failure(failure) = &topic.subject else { return false };
            let mut lines =
                topic.occurrences.iter().take(SAMPLE).filter_map(|it| it.error.as_deref());
            is_its_error(&failure.error) || lines.any(is_its_error)
        };
        self.topics.all.iter().filter(has_error).collect()
    }

    /// Tells whether a topic has a suggestion of its own, in any state.
    pub fn has_suggestion(&self, topic: &Topic) -> bool {
        self.rules.suggestions_for(topic).iter().any(|(_, it)| it.topic.is_some())
    }

    /// Drafts a suggested rule for each new topic that is worth acting on and that can be worded,
    /// best first. `statuses` has the state of each topic's rule, and `with_lesson` the topics that
    /// a mined lesson already covers.
    pub fn all(
        &self,
        statuses: &[Option<RuleStatus>],
        with_lesson: &BTreeSet<&TopicId>,
        budget: &mut Budget<'_>,
        effort: Effort<'_>,
    ) -> (Vec<Draft>, TopicCounts) {
        let (mut drafts, mut counts) = (Vec::new(), TopicCounts::default());
        let mut advised = BTreeSet::new();
        let strong = || self.topics.all.iter().zip(statuses).filter(|(it, _)| it.strong);
        if effort.to_write > 0 {
            let new = strong().filter(|(_, status)| status.is_none()).map(|(topic, _)| topic);
            let unsaid =
                new.filter(|it| it.already_said.is_none() && !with_lesson.contains(&it.id));
            let errors =
                unsaid.filter_map(|it| wording::of_topic(it, self.language).ok()?.on_error);
            self.rules.prepare_replays(errors.map(Trigger::on_error).collect());
        }
        for (topic, status) in strong() {
            counts.found += 1;
            let advice = advice(topic);
            let is_repeat = !advice.is_empty() && advice.iter().all(|it| advised.contains(it));
            // A list of commands does not say when one of them is a cure.
            advised.extend(advice.into_iter().filter(|_| topic.cure.is_some()));
            if with_lesson.contains(&topic.id) || status.is_some() {
                counts.known += 1;
            } else if topic.kind == Kind::Conflict {
                counts.conflicts.push(topic.id.clone());
            } else if let Some(place) = &topic.already_said {
                counts.said.push(Said { rule: topic.title.clone(), already_said: place.clone() });
            } else if self.is_routine_of_own_agents(topic) || self.is_minor_slip(topic) {
                continue;
            } else if is_repeat {
                counts.known += 1;
            } else if let Some(draft) = self.draft(topic, effort, drafts.len()) {
                match budget.fit(draft.suggestion) {
                    Some(suggestion) => drafts.push(Draft { suggestion, ..draft }),
                    None => counts.no_room += 1,
                }
            } else {
                counts.unworded.push(topic.id.clone());
            }
        }
        counts.new = drafts.len();
        (drafts, counts)
    }

    /// Tells whether a topic is about a command that mostly the project's custom agents ran, and
    /// not a host's built-in ones. Custom agents get their commands from their definitions or
    /// tasks, so no rule is suggested for them.
    fn is_routine_of_own_agents(&self, topic: &Topic) -> bool {
        let agents = topic.occurrences.iter().map(|it| &self.topics.history.runs[it.run].agent);
        let by_own = agents.filter(|it| !hosts::is_built_in_agent(it)).count();
        topic.kind == Kind::Command && 2 * by_own > topic.occurrences.len()
    }

    /// Tells whether a topic costs too little for a rule that is mostly common knowledge: a
    /// well-known shell or platform error, or the findings of a linter that agents are already told
    /// to run.
    fn is_minor_slip(&self, topic: &Topic) -> bool {
        let is_small = |cost: usize| cost * SLIP_ONE_IN < self.topics.history.conversations;
        match topic.cure.as_ref().map(|cure| &cure.fix) {
            Some(Fix::Known(_)) => is_small(topic.sessions.max(topic.wasted_calls / 2)),
            Some(Fix::Linter(Linter { check: Some(check), fixer: None, .. })) => {
                is_small(topic.sessions) && self.topics.guidance.naming(check).is_some()
            }
            _ => false,
        }
    }

    /// Writes and checks the suggested rule for a topic. `earlier` is the number of topics that
    /// already have a drafted rule.
    fn draft(&self, topic: &Topic, effort: Effort<'_>, earlier: usize) -> Option<Draft> {
        let will_be_written = earlier < effort.to_write;
        if let Some(models) = effort.models.filter(|_| will_be_written) {
            return self.rules.draft_by_model(models, topic);
        }
        let wording = if will_be_written {
            self.rules.penta_wording(topic).ok()?
        } else {
            let rule = wording::of_topic(topic, self.language).ok()?.rule;
            Wording { rule, trigger: None, target: None, author: Author::penta() }
        };
        // A cure that may destroy something is suggested only when a person asks for its topic.
        let is_forceful = topic.cure.as_ref().is_some_and(|it| it.is_forceful);
        self.rules.draft(topic, wording).ok().filter(|_| !is_forceful)
    }
}

/// Lists what a topic's rule would advise, in a normalized form, so that two topics with the same
/// fix can be recognised as duplicates.
fn advice(topic: &Topic) -> Vec<String> {
    match (&topic.subject, &topic.cure) {
        (Subject::Command(it), _) => {
            let key = |(purpose, line): &(Purpose, String)| match purpose {
                Purpose::Lint => purpose.verb().to_owned(),
                _ => line.clone(),
            };
            it.needed.iter().map(key).collect()
        }
        (_, Some(cure @ Cure { fix: Fix::Observed(observed), .. })) => {
            match observed.changes.first() {
                Some(Response::Step(_) | Response::Variable(_) | Response::Swap(..)) => {
                    vec![cure.action()]
                }
                _ => vec![format!("{} {}", cure.in_brief(), observed.commands.join(" "))],
            }
        }
        (_, Some(Cure { fix: Fix::Linter(linter), .. })) => {
            let commands = linter.fixer.iter().chain(&linter.check);
            commands.chain(&linter.rules).cloned().chain([Purpose::Lint.verb().into()]).collect()
        }
        (_, Some(cure)) => vec![cure.in_brief()],
        (_, None) => Vec::new(),
    }
}
