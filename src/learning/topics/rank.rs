//! Orders topics by what a rule could save.

use super::{History, Topic};

/// Sorts topics so that the strong ones come first, each group by its score.
pub fn sort(topics: &mut [Topic], _history: &History) {
    topics.sort_by(|a, b| {
        b.strong.cmp(&a.strong).then(b.score.total_cmp(&a.score)).then_with(|| a.id.cmp(&b.id))
    });
}
