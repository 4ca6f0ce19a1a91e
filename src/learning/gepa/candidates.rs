//! Reports a project's topics, and what mining would suggest. It writes no suggestion.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::funnel::Funnel;
use super::impact::{Impact, Verdict};
use super::mine::{MiningResult, mine};
use super::period;
use super::suggestions::Suggestions;
use super::topic_drafts::Effort;
use super::topic_rules::RuleStatus;
use crate::archive;
use crate::base::cost::CallCost;
use crate::base::trace::RunId;
use crate::base::{Result, text};
use crate::knowledge::skill::Suggestion;
use crate::learning::topics::{History, Moment, RECENT_RUNS, Subject, Topic, Topics};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// The output of `penta gepa candidates`.
#[derive(Debug, Serialize)]
pub struct Candidates {
    #[serde(flatten)]
    pub list: ListedTopics,
    #[serde(flatten)]
    pub funnel: Funnel,
    /// The suggestions that `gepa run` would write, best first.
    pub ready: Vec<Suggestion>,
}

/// The topics that were not rejected, with what they were found in.
#[derive(Debug, Serialize)]
pub struct ListedTopics {
    /// What keeps coming up in the history, best first.
    pub topics: Vec<ListedTopic>,
    /// How many topics are left out because they were rejected.
    pub rejected_topics: usize,
    /// How many conversations were searched for topics.
    pub conversations: usize,
    /// How many runs were too old to be searched for topics.
    pub older_runs: usize,
    /// What [`note_on_summaries`] says of the runs that were searched.
    #[serde(skip)]
    pub note_on_summaries: Option<String>,
}

/// A topic, with what became of its rule.
#[derive(Debug, Serialize)]
pub struct ListedTopic {
    #[serde(flatten)]
    pub topic: Topic,
    /// The literal text that all the error messages of a failure topic share, which can serve as
    /// its rule's trigger.
    pub literal: Option<String>,
    pub rule: Option<RuleStatus>,
    /// The verdict on the topic's rule, if that is adopted and still in its file.
    pub verdict: Option<Verdict>,
    /// The tool calls on which the verdict about the topic's rule rests: for each run, the
    /// positions, from 0, of the calls in which the topic came up.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub calls: BTreeMap<RunId, Vec<usize>>,
}

/// Mines the archive and reports what it finds, without writing any suggestion. With `since`, it
/// lists the topics that came up since that time, and counts only those occurrences.
pub fn candidates(project: &Project, since: Option<Timestamp>) -> Result<Candidates> {
    let MiningResult { funnel, drafts, topics, runs, impacts, statuses, .. } =
        mine(project, &Suggestions::open(project)?, Effort::default())?;
    Ok(Candidates {
        list: ListedTopics::new(project, &topics, statuses, &impacts, &runs, since),
        funnel,
        ready: drafts.into_iter().map(|draft| draft.suggestion).collect(),
    })
}

/// Explains the cost that is shown for some topics, or why there is none. Returns `None` if the
/// topics wasted no calls.
pub fn note_on_cost<'t>(topics: impl Iterator<Item = &'t ListedTopic>) -> Option<String> {
    let mut all = CallCost::default();
    topics.for_each(|it| all.add(it.topic.cost));
    if all.is_unknown() {
        return Some("The cost is unknown, since these runs record no tokens with a price.".into());
    }
    let sentences = [
        (true, "The cost is that of the wasted calls, at API list prices."),
        (all.estimated_usd > 0.0, "A ~ marks an estimate from a run's total."),
        (all.unpriced_calls > 0, "A + means that some calls have no known price."),
    ];
    let said = sentences.into_iter().filter_map(|(applies, it)| applies.then_some(it));
    (all.cost_usd > 0.0).then(|| Vec::from_iter(said).join(" "))
}

/// Says how many of the runs that are searched for topics have only a summary on this machine, if
/// any do. `runs` are those that could be mined, newest first.
pub fn note_on_summaries(project: &Project, runs: &[RunState]) -> Option<String> {
    let searched = &runs[..runs.len().min(RECENT_RUNS)];
    let summarised = archive::count_without_trace(project, searched);
    (summarised > 0).then(|| {
        format!(
            "This clone has only a summary of {} of the {}, so it may count less than a clone \
             with their full traces.",
            text::number(summarised),
            text::count(searched.len(), "run"),
        )
    })
}

impl ListedTopics {
    /// Lists the topics that came up since a time, without the rejected ones. `statuses` has the
    /// state of each topic's rule, and `runs` are those that could be mined, newest first.
    pub(super) fn new(
        project: &Project,
        topics: &Topics,
        statuses: Vec<Option<RuleStatus>>,
        impacts: &[Impact],
        runs: &[RunState],
        since: Option<Timestamp>,
    ) -> Self {
        let to_listed = |(whole, status): (&Topic, _)| {
            let topic = period::topic(whole, &topics.history, since)?;
            Some(ListedTopic::new(topic, status, impacts, &topics.history))
        };
        let mut listed: Vec<_> = topics.all.iter().zip(statuses).filter_map(to_listed).collect();
        let with_rejected = listed.len();
        listed.retain(|it| !it.rule.as_ref().is_some_and(RuleStatus::is_rejected));
        listed.sort_by_key(|it| !it.topic.strong);
        Self {
            rejected_topics: with_rejected - listed.len(),
            topics: listed,
            conversations: period::conversations(&topics.history, since),
            older_runs: runs.len().saturating_sub(RECENT_RUNS),
            note_on_summaries: note_on_summaries(project, runs),
        }
    }
}

impl ListedTopic {
    /// Pairs a topic with the state of its rule. Once the rule is adopted, the topic is no longer
    /// marked as worth acting on, unless measurement shows that the rule has not solved it.
    fn new(
        mut topic: Topic,
        rule: Option<RuleStatus>,
        impacts: &[Impact],
        history: &History,
    ) -> Self {
        let adopted = rule.as_ref().filter(|rule| rule.is_adopted());
        let impact = adopted.and_then(|rule| impacts.iter().find(|it| it.id == rule.id));
        let verdict = impact.map(|it| it.verdict);
        topic.strong &= verdict.is_none_or(Verdict::leaves_topic_open);
        let literal = match &topic.subject {
            Subject::Failure(failure) => failure.literal.clone(),
            _ => None,
        };
        let mut calls = BTreeMap::<_, Vec<_>>::new();
        for occurrence in topic.occurrences.iter().filter(|_| impact.is_some()) {
            if let Moment::Call(at) = occurrence.moment {
                calls.entry(history.runs[occurrence.run].id.clone()).or_default().push(at);
            }
        }
        Self { topic, literal, rule, verdict, calls }
    }

    /// Tells whether the topic is neither worth acting on nor has a rule, and so is listed only on
    /// request.
    pub fn is_weak(&self) -> bool {
        !self.topic.strong && self.rule.is_none()
    }
}
