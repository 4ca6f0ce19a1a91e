//! Fitting items into a budget, so that no section can starve the others.

use std::collections::{BTreeMap, HashSet};

use super::{Item, Section};
use crate::base::text;

/// The share of the budget, in percent, that pinned notes get before anything else gets any.
const PINNED_SHARE: usize = 60;

pub struct Packed {
    pub text: String,
    pub included: Vec<Item>,
    pub crowded_out: Vec<Item>,
    pub omitted: usize,
}

/// `passed_over` notes were never offered, and count as omitted too.
pub fn pack(offered: Vec<Item>, passed_over: usize, budget: usize) -> Packed {
    let (mut queue, mut repeats) = (Vec::new(), Vec::new());
    let (mut said, mut ahead) = (HashSet::new(), BTreeMap::<Section, usize>::new());
    for item in offered {
        if !said.insert(text::line(&item.text, usize::MAX)) {
            repeats.push(Item { reason: "another item says the same".into(), ..item });
            continue;
        }
        // Fair queueing: an item's turn comes when its section has had its share up to there.
        let wanted = ahead.entry(item.section).or_default();
        *wanted += item.line().len();
        let head_start = match item.section {
            Section::Pinned => budget * PINNED_SHARE / 100,
            // These were cut to fit.
            Section::Relay => budget,
            _ => 0,
        };
        queue.push((wanted.saturating_sub(head_start) / item.section.weight(), queue.len(), item));
    }
    queue.sort_by_key(|(turn, at, _)| (*turn, *at));

    let mut packed = fill(&queue, passed_over, budget);
    if packed.omitted > 0 && !queue.is_empty() {
        let room = budget.saturating_sub(footer(passed_over + queue.len()).len());
        packed = fill(&queue, passed_over, room);
        if room > 0 {
            packed.text = (packed.text + &footer(packed.omitted)).trim_start().to_owned();
        }
    }
    packed.crowded_out.extend(repeats);
    packed
}

fn fill(queue: &[(usize, usize, Item)], passed_over: usize, room: usize) -> Packed {
    let (mut taken, mut crowded_out, mut left) = (BTreeMap::new(), Vec::new(), room);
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
            let reason = if size > room {
                "larger than the whole budget"
            } else {
                "no room left in the budget"
            };
            crowded_out.push(Item { reason: reason.into(), ..item.clone() });
        }
    }
    let (included, mut text): (Vec<Item>, _) = (taken.into_values().collect(), String::new());
    for section in included.chunk_by(|a, b| a.section.title() == b.section.title()) {
        text += &heading(section[0].section.title());
        text.extend(section.iter().map(Item::line));
    }
    let omitted = passed_over + crowded_out.len();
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
