//! Runs mining from the journal's records to the drafts of new suggestions.

use std::collections::{BTreeMap, HashSet};

use super::budget::Budget;
use super::draft::Draft;
use super::funnel::Funnel;
use super::impact::{Impact, Rules};
use super::known::Known;
use super::material::{self, Sample};
use super::patterns::{self, Advice, Findings, LeftOut, Lesson, Remedy};
use super::suggestions::Suggestions;
use super::topic_drafts::{Effort, TopicDrafts};
use super::topic_rules::{RuleStatus, TopicRules};
use super::{lesson_triggers, open_topics, wording};
use crate::base::trace::{RunId, action};
use crate::base::{Result, safeguard};
use crate::hosts;
use crate::knowledge::skill::{Evidence, Skills, Suggestion};
use crate::learning::topics::{History, Moment, Occurrence, Topic, Topics};
use crate::store::config::Gepa;
use crate::store::journal::RunState;
use crate::store::project::Project;

/// Everything that mining finds, before any of it is written.
pub struct MiningResult {
    pub funnel: Funnel,
    /// The new suggestions, best first.
    pub drafts: Vec<Draft>,
    pub topics: Topics,
    pub runs: Vec<RunState>,
    pub samples: Vec<Sample>,
    /// The impact of each adopted rule.
    pub impacts: Vec<Impact>,
    /// Whether each topic's rule is pending, adopted or rejected, in the order of the topics. An
    /// entry is `None` if the topic has no suggestion.
    pub statuses: Vec<Option<RuleStatus>>,
}

/// Finds the lessons and topics in the archived runs, and drafts a suggested rule for each that
/// `suggestions` lacks, without writing it. `effort` says how many drafts will be written, and
/// whether a model words them.
pub(super) fn mine(
    project: &Project,
    suggestions: &Suggestions<'_>,
    effort: Effort<'_>,
) -> Result<MiningResult> {
    let (selection, runs) = material::select(project)?;
    let samples = material::read(project, &runs);
    let topics = Topics::of(project, &runs)?;
    let settings = &project.config.gepa;
    let Findings { mut lessons, mut left_out, errors, recurring, habits, kinds } =
        patterns::extract(&samples, settings);
    let rules = TopicRules::new(project, suggestions, &topics, &runs);
    let topic_drafts = TopicDrafts { topics: &topics, rules: &rules, language: settings.language };
    let everyday = everyday_runs(&samples);
    lessons.retain(|lesson| {
        if let Some(found) = why_left_out(lesson, settings) {
            left_out.push(found);
            return false;
        }
        let is_everyday = lesson.evidence.supporting.iter().all(|it| everyday.contains(it));
        !is_everyday || adds_to_topics(lesson, &topic_drafts.about(lesson), &topics.history)
    });
    let mut funnel = Funnel {
        runs_mined: kinds.iter().filter_map(|kind| selection.kinds.get(kind)).sum(),
        recurring_errors: recurring,
        lessons: lessons.len(),
        left_out,
        selection,
        errors,
        habits,
        ..Funnel::default()
    };

    let known = Known::new(project, suggestions);
    let skills = Skills::find(suggestions.reviewed_files(), &project.config)?;
    let adopted = Rules::new(project, suggestions, &known.on_file, &runs)?;
    let mut impacts = adopted.of_lessons(&samples);
    impacts.extend(adopted.of_topics(&topics));
    let mut budget =
        Budget::new(&project.config, suggestions.reviewed_files(), &known.on_file, &impacts);
    let (mut drafts, mut lessons_by_topic) = (Vec::<Draft>::new(), BTreeMap::<_, Vec<_>>::new());
    let mut new = Vec::<(&Lesson, Suggestion)>::new();
    for lesson in &lessons {
        let agents = Vec::from_iter(lesson.audience.agents.clone());
        let rule = wording::rule(&lesson.advice, settings.language);
        let target = skills.target(lesson.audience.kind(), &agents)?;
        let its_topics = topic_drafts.about(lesson);
        for &topic in &its_topics {
            lessons_by_topic.entry(&topic.id).or_default().push(lesson.id.clone());
        }
        if known.includes(lesson, &rule, &target)
            || its_topics.iter().any(|it| topic_drafts.has_suggestion(it))
            || new.iter().any(|(it, _)| it.id == lesson.id)
        {
            funnel.known += 1;
            funnel.unreached.extend(known.unreached(lesson));
            if !suggestions.contains(lesson.id.as_str()) {
                funnel.said.extend(known.said_at(lesson, &rule, &target));
            }
            continue;
        }
        let blank = Suggestion::new(lesson.id.clone(), lesson.kind, rule, target, agents);
        new.push((lesson, Suggestion { evidence: Some(lesson.evidence.clone()), ..blank }));
    }
    let new_lessons = Vec::from_iter(new.iter().map(|(lesson, _)| *lesson));
    let mut triggers = lesson_triggers::find(project, &runs, &new_lessons);
    for (_, suggestion) in new {
        let suggestion = Suggestion { trigger: triggers.remove(&suggestion.id), ..suggestion };
        match budget.fit(suggestion.placed_in(rules.instruction_files())) {
            Some(suggestion) => drafts.push(suggestion.into()),
            None => funnel.no_room += 1,
        }
    }
    let effort = Effort { to_write: effort.to_write.saturating_sub(drafts.len()), ..effort };
    let statuses: Vec<_> = topics.all.iter().map(|topic| rules.status(topic)).collect();
    open_topics::save(project, &topics.all, &statuses, &lessons_by_topic);
    let with_lesson = lessons_by_topic.into_keys().collect();
    let (of_topics, counts) = topic_drafts.all(&statuses, &with_lesson, &mut budget, effort);
    drafts.extend(of_topics);
    funnel.strong_topics = counts;

    let retirements = budget.retirements().into_iter().filter(|(it, _)| {
        !suggestions.contains(it.id.as_str()) && !suggestions.is_rejected(&it.id)
    });
    drafts.splice(
        0..0,
        retirements.map(|(suggestion, explanation)| Draft { suggestion, explanation }),
    );
    funnel.reason = drafts.is_empty().then(|| funnel.why_none(project));
    Ok(MiningResult { funnel, drafts, topics, runs, samples, impacts, statuses })
}

/// Lists the runs whose agent is one of a host's built-in agents, and whose outcome is not known.
fn everyday_runs(samples: &[Sample]) -> HashSet<&RunId> {
    let is_everyday =
        |it: &&Sample| it.success.is_none() && hosts::is_built_in_agent(&it.label.agent);
    samples.iter().filter(is_everyday).map(|it| &it.label.id).collect()
}

/// Tells whether a lesson mined from built-in agents' runs is worth a rule, given the `topics`
/// about the same error. One of the topics must be worth acting on, and none may have a fix, since
/// a topic's rule is more exact. None may be about a shell command, for which the search for a fix
/// has already rejected the same responses. The lesson must also advise more than retrying or
/// reading.
fn adds_to_topics(lesson: &Lesson, topics: &[&Topic], history: &History) -> bool {
    let is_in_a_shell = |it: &Occurrence| matches!(it.moment, Moment::Call(at) if history.runs[it.run].calls[at].shell_line.is_some());
    let lacks_cure = |it: &&Topic| it.cure.is_none() && !it.occurrences.iter().any(is_in_a_shell);
    let changes_something = match &lesson.advice {
        Advice::Recover { remedy: Remedy::Steps { commands, .. }, .. } => {
            !commands.iter().all(|it| action::only_reads(it) || it.starts_with("sleep"))
        }
        Advice::Recover { remedy: Remedy::Retry { fallback: None, .. }, .. }
        | Advice::Refrain { remedy: None, .. }
        | Advice::NeverRepeat { .. } => false,
        _ => true,
    };
    changes_something && topics.iter().any(|it| it.strong) && topics.iter().all(lacks_cure)
}

/// Checks whether a lesson, worded as a rule, gets round a safeguard, and returns how it does.
pub(super) fn why_left_out(lesson: &Lesson, settings: &Gepa) -> Option<LeftOut> {
    let bypass = safeguard::in_rule(&wording::rule(&lesson.advice, settings.language))?;
    let Evidence { command, error, tasks, .. } = lesson.evidence.clone();
    Some(LeftOut::new(command, error, tasks, bypass))
}
