//! Counts in how many conversations something came up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// Counts the conversations that have each value, and lists the commonest value first. Each value is
/// given with the number of its conversation. Values that are equally common are in their own order.
pub fn by_conversation<T: Ord>(seen: impl IntoIterator<Item = (usize, T)>) -> Vec<(T, usize)> {
    let mut conversations = BTreeMap::<T, BTreeSet<usize>>::new();
    for (conversation, value) in seen {
        conversations.entry(value).or_default().insert(conversation);
    }
    let mut counts: Vec<_> = conversations.into_iter().map(|(it, all)| (it, all.len())).collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
