//! Counts how often a topic came up in each period of a history.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::base::text;
use crate::learning::topics::{History, Topic};

/// Into how many periods, at most, the conversations are divided.
const PERIODS: usize = 12;

/// The periods of a history, oldest first. All have about the same number of conversations, so that
/// their counts can be compared.
#[derive(Debug, Serialize)]
pub struct Trend(Vec<Period>);

/// Some consecutive conversations.
#[derive(Debug, Clone, Default, Serialize)]
struct Period {
    from: Option<Timestamp>,
    conversations: usize,
    /// In how many of the conversations the topic came up.
    came_up: usize,
}

impl Trend {
    /// Divides the conversations since a time into periods, and counts the topic in each.
    pub fn of(topic: &Topic, history: &History, since: Option<Timestamp>) -> Self {
        let mut starts = BTreeMap::new();
        for run in history.runs.iter().filter(|run| run.started >= since) {
            starts.entry(run.conversation).or_insert(run.started);
        }
        let with_topic: HashSet<_> =
            topic.occurrences.iter().map(|it| history.runs[it.run].conversation).collect();
        let count = starts.len().min(PERIODS);
        let mut periods = vec![Period::default(); count];
        for (rank, (conversation, &started)) in starts.iter().enumerate() {
            let period = &mut periods[rank * count / starts.len()];
            period.from = period.from.or(started);
            period.conversations += 1;
            period.came_up += usize::from(with_topic.contains(conversation));
        }
        Self(periods)
    }

    /// Says how often the topic came up in the earlier and in the later half of the periods. Returns
    /// `None` if there are not two periods.
    pub fn in_words(&self) -> Option<String> {
        let (earlier, later) = self.0.split_at(self.0.len() / 2);
        let seen = |some: &[Period]| text::number(some.iter().map(|it| it.came_up).sum::<usize>());
        let size = |some: &[Period]| some.iter().map(|it| it.conversations).sum::<usize>();
        (!earlier.is_empty()).then(|| {
            format!(
                "It came up in {} of the earlier {}, and in {} of the later {}.",
                seen(earlier),
                text::count(size(earlier), "conversation"),
                seen(later),
                text::number(size(later)),
            )
        })
    }
}
