//! Fits notes, rules and other items into the byte budget of an agent's context, so that no section
//! crowds out the others.

use std::collections::{BTreeMap, HashSet};

use super::{Item, Section};
use crate::base::text;

/// The percentage of a context's budget that pinned notes may fill before other sections get any.
const PINNED_SHARE: usize = 60;

/// The text of a context, with the items that fitted in its budget and the items that did not.
pub struct Packed {
    pub text: String,
    pub included: Vec<Item>,
    pub crowded_out: Vec<Item>,
    pub omitted: usize,
}

/// Writes an agent's context from as many of the `offered` items as fit in `budget` bytes.
/// `not_offered` is the number of further notes that the agent may read, which count as omitted
/// too.
pub fn pack(offered: Vec<Item>, not_offered: usize, budget: usize) -> Packed {
    let mut queue = Vec::new();
    let mut repeats = Vec::new();
    let mut seen_texts = HashSet::new();
    let mut section_bytes = BTreeMap::<Section, usize>::new();
    for item in offered {
        if !seen_texts.insert(text::line(&item.text, usize::MAX)) {
            repeats.push(Item { reason: "another item says the same".into(), ..item });
            continue;
        }
        // This is weighted fair queueing: an item's turn is the bytes that its section needs up to
        // and including the item, divided by the section's weight.
        let wanted = section_bytes.entry(item.section).or_default();
        *wanted += item.line().len();
        let head_start = match item.section {
            Section::Pinned => budget * PINNED_SHARE / 100,
            // Relayed results go first, since they have already been shortened to fit.
            Section::Relay => budget,
            _ => 0,
        };
        queue.push((wanted.saturating_sub(head_start) / item.section.weight(), queue.len(), item));
    }
    queue.sort_by_key(|(turn, at, _)| (*turn, *at));

    let mut packed = fill(&queue, not_offered, budget);
    if packed.omitted > 0 && !queue.is_empty() {
        let available = budget.saturating_sub(footer(not_offered + queue.len()).len());
        packed = fill(&queue, not_offered, available);
        if available > 0 {
            packed.text = (packed.text + &footer(packed.omitted)).trim_start().to_owned();
        }
    }
    packed.crowded_out.extend(repeats);
    packed
}

/// Builds a context's text from each item in `queue` that still fits in `available` bytes, and
/// groups those items by section.
fn fill(queue: &[(usize, usize, Item)], not_offered: usize, available: usize) -> Packed {
    let mut taken = BTreeMap::new();
    let mut crowded_out = Vec::new();
    let mut left = available;
    let mut titles = HashSet::new();
    for (_, at, item) in queue {
        let title = item.section.title();
        let size =
            item.line().len() + if titles.contains(title) { 0 } else { heading(title).len() };
        if size <= left {
            left -= size;
            titles.insert(title);
            taken.insert((item.section, *at), item.clone());
        } else {
            let reason = if size > available {
                "larger than the whole budget"
            } else {
                "no room left in the budget"
            };
            crowded_out.push(Item { reason: reason.into(), ..item.clone() });
        }
    }
    let included: Vec<Item> = taken.into_values().collect();
    let mut text = String::new();
    for section in included.chunk_by(|a, b| a.section.title() == b.section.title()) {
        text += &heading(section[0].section.title());
        text.extend(section.iter().map(Item::line));
    }
    let omitted = not_offered + crowded_out.len();
    Packed { text: text.trim_start().to_owned(), included, crowded_out, omitted }
}

fn heading(title: &str) -> String {
    format!("\n## {title}\n")
}

fn footer(omitted: usize) -> String {
    format!("\n({} omitted; `penta search WORDS` finds more.)\n", text::count(omitted, "note"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

        #[test]
        fn items_are_whole_within_the_budget_and_all_accounted_for(
            texts in prop::collection::vec((0..4usize, "[a-z回][a-z 回\n]{0,200}"), 0..30),
            budget in 0..2000usize,
        ) {
            let sections = [Section::Pinned, Section::Inherited, Section::Relay, Section::Background];
            let items = texts.iter().map(|(at, text)| Item::new(sections[*at], "", text, ""));
            let packed = pack(items.collect(), 0, budget);
            prop_assert!(packed.text.len() <= budget);
            prop_assert!(packed.included.iter().all(|item| packed.text.contains(&item.line())));
            prop_assert_eq!(packed.included.len() + packed.crowded_out.len(), texts.len());
        }
    }
}
