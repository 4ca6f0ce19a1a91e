//! Holds what is counted of each run: its tokens by day, and what each of its tool calls cost.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;

use super::projects::Place;
use crate::base::cost::CallCost;
use crate::base::trace::usage::Totals;
use crate::base::trace::{AgentId, RunId};
use crate::learning::topics::history::conversations::{self, Links};

/// All the runs that `penta insights` counts.
pub struct CountedRuns {
    pub all: BTreeMap<RunId, CountedRun>,
    pub conversations: usize,
    /// How many runs `penta insights` left out because they started before `--since`.
    pub earlier: usize,
}

/// The figures that `penta insights` keeps of one run, without any of the run's text.
pub struct CountedRun {
    pub agent: AgentId,
    pub is_conversation: bool,
    pub links: Links,
    pub place: Arc<Place>,
    /// How complete this copy of a run is: whether it was read from the run's own transcript, its
    /// number of steps, and whether it has token counts. If a run is read twice, the copy with the
    /// greater tuple is kept.
    pub completeness: (bool, usize, bool),
    pub tool_calls: usize,
    /// The run's tokens by the day of their request, which is `None` if it is not known.
    pub days: BTreeMap<Option<Date>, Totals>,
    /// What each tool call cost. It is empty if the run is not searched for topics.
    pub call_costs: Vec<CallCost>,
}

impl CountedRuns {
    /// Groups runs into conversations, and counts those. A sub-agent's run is assigned to its
    /// conversation's project, whichever folder it worked in.
    pub fn new(mut all: BTreeMap<RunId, CountedRun>, earlier: usize) -> Self {
        let numbers = conversations::number(&Vec::from_iter(all.values().map(|run| &run.links)));
        let mut places = HashMap::new();
        for (run, number) in all.values().zip(&numbers).filter(|(run, _)| run.is_conversation) {
            if run.place.root.is_some() {
                places.entry(number).or_insert_with(|| Arc::clone(&run.place));
            }
        }
        for (run, number) in all.values_mut().zip(&numbers) {
            let inherits = !run.is_conversation || run.place.root.is_none();
            if let Some(place) = places.get(number).filter(|_| inherits) {
                run.place = Arc::clone(place);
            }
        }
        Self { all, conversations: numbers.iter().max().map_or(0, |last| last + 1), earlier }
    }

    /// Lists the root folders of the runs' projects.
    pub fn roots(&self) -> BTreeSet<Option<&Path>> {
        self.all.values().map(|run| run.place.root.as_deref()).collect()
    }

    /// Returns the root folder of a run's project.
    pub fn root_of(&self, run: &RunId) -> Option<&Path> {
        self.all.get(run)?.place.root.as_deref()
    }
}
