//! Finds the topics of a history, and works out what the calls that were spent on each have cost.

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;

use super::counted::{CallCost, CountedRuns};
use crate::base::cost::Prices;
use crate::base::trace::usage::Totals;
use crate::learning::topics::history::PastRun;
use crate::learning::topics::{self, Guidance, History, Moment, Occurrence, Subject, Topic};

/// The recurring topics that `penta insights` found, and the tool calls, tokens and money that
/// recurring failures wasted.
#[derive(Debug, Default, Serialize)]
pub struct Waste {
    pub lost: Lost,
    /// The topics, best first.
    pub topics: Vec<CostlyTopic>,
    /// The runs that were searched for topics, which in a very large history are only the newest.
    pub searched: Searched,
}

/// What was lost to recurring failures. It is the sum of those topics' costs.
#[derive(Debug, Default, Serialize)]
pub struct Lost {
    /// How many of the topics that `penta insights` found are recurring failures.
    pub failures: usize,
    #[serde(flatten)]
    pub calls: Calls,
    /// The cost of recurring failures as a share, from 0 to 1, of the cost of the runs that were
    /// searched for topics. It is `None` if those runs have no known cost.
    pub share: Option<f64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Searched {
    pub runs: usize,
    pub tool_calls: usize,
    pub cost_usd: f64,
}

/// A topic with the calls that were spent on it. A call counts for only one topic.
#[derive(Debug, Serialize)]
pub struct CostlyTopic {
    #[serde(flatten)]
    pub topic: Topic,
    /// The topic's project, if each project has its own topics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(flatten)]
    pub calls: Calls,
}

/// A number of tool calls, with the tokens and cost of their share of the model requests that
/// produced them.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Calls {
    pub tool_calls: usize,
    pub tokens: u64,
    /// The cost of the tool calls in US dollars. Tokens whose price is not known are left out.
    pub cost_usd: f64,
}

impl Waste {
    /// Finds the topics in each project's history, and adds up what they cost. Each history comes
    /// with its project's name and instruction files.
    pub(super) fn find<'n>(
        histories: impl IntoIterator<Item = (Option<&'n str>, History, Guidance)>,
        runs: &CountedRuns,
        prices: &Prices,
    ) -> Self {
        let mut waste = Self::default();
        let mut searched = Totals::default();
        for (project, history, guidance) in histories {
            waste.add_topics(topics::find(&history, &guidance), project, &history, runs);
            for run in history.runs.iter().filter_map(|run| runs.all.get(&run.id)) {
                waste.searched.runs += 1;
                waste.searched.tool_calls += run.tool_calls;
                run.days.values().for_each(|totals| searched.add(totals));
            }
            // Freeing a large history's many small texts takes time, and the process is about to end.
            std::mem::forget(history);
        }
        waste.topics.sort_by(|CostlyTopic { topic: a, .. }, CostlyTopic { topic: b, .. }| {
            b.strong.cmp(&a.strong).then(b.score.total_cmp(&a.score)).then(a.id.cmp(&b.id))
        });
        let whole = prices.spending(&searched).cost.cost_usd;
        waste.searched.cost_usd = whole;
        waste.lost.share = (whole > 0.0).then(|| waste.lost.calls.cost_usd / whole);
        waste
    }

    /// Adds the topics of one project's history, which are given best first, each with the cost of
    /// the tool calls that it wasted. A call that several topics share counts for only one: the
    /// first recurring failure among them, or else the first topic.
    fn add_topics(
        &mut self,
        mut topics: Vec<Topic>,
        project: Option<&str>,
        history: &History,
        runs: &CountedRuns,
    ) {
        topics.sort_by_key(|topic| !is_failure(topic));
        let mut counted = HashSet::new();
        for topic in topics {
            let mut calls = Calls::default();
            for occurrence in &topic.occurrences {
                let past = &history.runs[occurrence.run];
                let costs = runs.all.get(&past.id).map_or(&[][..], |run| &run.call_costs);
                let spent = among_tool_calls(spent_calls(&topic, occurrence), past);
                let new = spent.filter(|&at| counted.insert((occurrence.run, at)));
                new.filter_map(|at| costs.get(at)).for_each(|&cost| calls.add(cost.into()));
            }
            if is_failure(&topic) {
                self.lost.failures += 1;
                self.lost.calls.add(calls);
            }
            self.topics.push(CostlyTopic { topic, project: project.map(str::to_owned), calls });
        }
    }
}

/// Tells whether a topic comes from failed calls, as a conflict with an instruction file may too.
fn is_failure(topic: &Topic) -> bool {
    matches!(topic.subject, Subject::Failure(_))
}

/// Returns the positions of the calls that one occurrence of a topic wasted. For a failure, they
/// start at the failed call. For a command that the agent had to search for, they are taken to be
/// the calls just before its first use.
fn spent_calls(topic: &Topic, occurrence: &Occurrence) -> Range<usize> {
    match occurrence.moment {
        Moment::Call(at) if is_failure(topic) => at..at + occurrence.wasted_calls,
        Moment::Call(at) => at.saturating_sub(occurrence.wasted_calls)..at,
        Moment::Message(_) => 0..0,
    }
}

/// Converts a range of indexes into a run's list of calls to indexes that count only real tool
/// calls. That list also has entries without a tool, for errors that belong to no call.
fn among_tool_calls(positions: Range<usize>, run: &PastRun) -> Range<usize> {
    let real_before = |end| run.calls.iter().take(end).filter(|it| !it.action.tool.is_empty());
    real_before(positions.start).count()..real_before(positions.end).count()
}

impl Calls {
    fn add(&mut self, other: Self) {
        self.tool_calls += other.tool_calls;
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.cost_usd += other.cost_usd;
    }
}

impl From<CallCost> for Calls {
    fn from(CallCost { tokens, usd }: CallCost) -> Self {
        Self { tool_calls: 1, tokens, cost_usd: usd }
    }
}
