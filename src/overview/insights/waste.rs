//! Finds the topics of a history, and adds up what its recurring failures have cost.

use serde::Serialize;

use super::counted::CountedRuns;
use crate::base::cost::{CallCost, Prices};
use crate::base::trace::usage::Totals;
use crate::learning::topics::{self, Guidance, History, Topic};

/// The recurring topics that `penta insights` found, and the tool calls, tokens and money that
/// recurring failures wasted.
#[derive(Debug, Default, Serialize)]
pub struct Waste {
    pub lost: Lost,
    /// The topics, best first.
    pub topics: Vec<ProjectTopic>,
    /// The runs that were searched for topics, which in a very large history are only the newest.
    pub searched: Searched,
}

/// What was lost to recurring failures. It is the sum of those topics' costs.
#[derive(Debug, Default, Serialize)]
pub struct Lost {
    /// How many of the topics that `penta insights` found are recurring failures.
    pub failures: usize,
    pub tool_calls: usize,
    #[serde(flatten)]
    pub cost: CallCost,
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

/// A topic, with the project in whose history it was found.
#[derive(Debug, Serialize)]
pub struct ProjectTopic {
    #[serde(flatten)]
    pub topic: Topic,
    /// The topic's project, if each project has its own topics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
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
        waste.topics.sort_by(|ProjectTopic { topic: a, .. }, ProjectTopic { topic: b, .. }| {
            b.strong.cmp(&a.strong).then(b.score.total_cmp(&a.score)).then(a.id.cmp(&b.id))
        });
        let whole = prices.spending(&searched).cost.cost_usd;
        waste.searched.cost_usd = whole;
        waste.lost.share = (whole > 0.0).then(|| waste.lost.cost.cost_usd / whole);
        waste
    }

    /// Adds the topics of one project's history, which are given best first, each with the cost of
    /// the tool calls that it wasted.
    fn add_topics(
        &mut self,
        mut topics: Vec<Topic>,
        project: Option<&str>,
        history: &History,
        runs: &CountedRuns,
    ) {
        topics::count_waste(&mut topics, history, |id| Some(&runs.all.get(id)?.call_costs[..]));
        for topic in topics {
            if topic.is_failure() {
                self.lost.failures += 1;
                self.lost.tool_calls += topic.wasted_calls;
                self.lost.cost.add(topic.cost);
            }
            self.topics.push(ProjectTopic { topic, project: project.map(str::to_owned) });
        }
    }
}
