//! Picks the best requests one after another, and gives each clause to one of them only.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use rayon::prelude::*;

use super::clause::NOT;
use super::corpus::{Corpus, Role, Saying, TermId};
use super::group::{Group, Seed};
use super::weight::Signs;

/// How many of the following words a word in a user's clause is paired with, when looking for word
/// pairs that recur across conversations.
const WINDOW: usize = 3;
/// The most repeated user requests that are picked from past runs. Nobody reads a longer list, and
/// the limit bounds the time.
const MAX_REQUESTS: usize = 40;
/// The most requests that are listed only because a person asked for them to be remembered.
const MAX_REMEMBERED: usize = 3;
/// The most content words that a user's "remember this" request may have to be listed as a topic. A
/// longer request usually explains the task at hand.
const MAX_NOTE_TERMS: usize = 10;

/// A request that users made in several conversations, with the measures of how likely it is to be
/// a lasting rule.
pub struct Request {
    pub group: Group,
    pub signs: Signs,
}

/// The positions of the users' clauses that contain one word or word pair, and the number of
/// conversations that they come from.
struct Postings {
    positions: Vec<usize>,
    conversations: usize,
}

/// Picks the requests that recur among all the clauses that users typed, best first.
pub fn requests(corpus: &Corpus<'_>) -> Vec<Request> {
    let seeds = seeds(corpus);
    let mut is_taken = vec![false; corpus.sayings.len()];
    let judge = |seed: Seed, is_taken: &[bool]| {
        let postings = &seeds[&seed];
        let free = postings.positions.iter().copied().filter(|&at| !is_taken[at]);
        let group = Group::around(seed, free, corpus)?;
        let signs = Signs::of(&group, postings.conversations, corpus);
        // The bits of positive numbers are in the same order as the numbers.
        let rank = (signs.score().to_bits(), Reverse(seed));
        signs.is_worth_listing().then_some((rank, group, signs))
    };
    let ranks = seeds.par_iter().filter_map(|(&seed, _)| Some(judge(seed, &is_taken)?.0));
    let mut queue = BinaryHeap::from(ranks.collect::<Vec<_>>());
    let mut requests: Vec<Request> = Vec::new();
    while let Some(queued) = queue.pop().filter(|_| requests.len() < MAX_REQUESTS) {
        let Some((rank, group, signs)) = judge(queued.1.0, &is_taken) else { continue };
        // A seed that lost clauses to a better one waits for its new turn.
        if rank < queued {
            queue.push(rank);
            continue;
        }
        group.positions().for_each(|at| is_taken[at] = true);
        let variants = variants(&group, &seeds, &is_taken, corpus);
        variants.iter().for_each(|&at| is_taken[at] = true);
        let positions = group.positions().chain(variants);
        match requests.iter_mut().find(|it| is_same_request(&it.group, &group, corpus)) {
            // A group that only shares the product's nouns with an earlier one adds nothing to it.
            Some(it) if !group.core().any(|term| it.group.owns(term, corpus)) => {}
            Some(Request { group: earlier, .. }) => {
                *earlier = Group::of(earlier.seed, earlier.positions().chain(positions), corpus);
            }
            None => {
                requests.push(Request { group: Group::of(group.seed, positions, corpus), signs })
            }
        }
    }
    requests
}

/// Lists the latest clauses that a person asked to have remembered, and that are no part of a listed
/// request. Each is a group of its own.
pub fn remembered(listed: &[Request], corpus: &Corpus<'_>) -> Vec<Group> {
    let taken: BTreeSet<_> = listed.iter().flat_map(|it| it.group.positions()).collect();
    let mut by_terms: BTreeMap<&[TermId], Vec<usize>> = BTreeMap::new();
    for (at, saying) in corpus.sayings.iter().enumerate() {
        let is_telling = || saying.terms.iter().any(|&it| corpus.role(it) > Role::Step);
        let is_whole = || {
            is_telling()
                || saying.clause.terms.iter().any(|it| it.key == NOT)
                || saying.terms.len() > 2
        };
        if saying.clause.asks_to_remember
            && is_whole()
            && saying.terms.len() <= MAX_NOTE_TERMS
            && !taken.contains(&at)
        {
            by_terms.entry(&saying.terms).or_default().push(at);
        }
    }
    let group = |(terms, positions): (&[TermId], Vec<usize>)| {
        Group::of([terms[0]; 2], positions.into_iter(), corpus)
    };
    // What recurs in these very words has been judged as a request already.
    let mut groups: Vec<_> =
        by_terms.into_iter().map(group).filter(|it| it.members.len() < 3).collect();
    groups.sort_by_key(|it| Reverse(it.positions().max()));
    groups.truncate(MAX_REMEMBERED);
    groups
}

/// Maps each word or pair of nearby words that users typed in several conversations to the clauses
/// that contain it.
fn seeds(corpus: &Corpus<'_>) -> BTreeMap<Seed, Postings> {
    let mut all: Vec<(Seed, usize)> = (corpus.sayings.par_iter().enumerate())
        .flat_map_iter(|(at, it)| seeds_of(it, corpus).into_iter().map(move |seed| (seed, at)))
        .collect();
    all.par_sort_unstable();
    let postings = |same: &[(Seed, usize)]| {
        let positions: Vec<_> = same.iter().map(|it| it.1).collect();
        let numbers: BTreeSet<_> =
            positions.iter().map(|&at| corpus.sayings[at].conversation).collect();
        (same[0].0, Postings { positions, conversations: numbers.len() })
    };
    let repeated = all.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
    repeated.map(postings).filter(|it| it.1.conversations > 1).collect()
}

fn seeds_of(saying: &Saying<'_>, corpus: &Corpus<'_>) -> BTreeSet<Seed> {
    let words = &saying.clause.terms;
    let ids: Vec<TermId> = words.iter().map(|word| corpus.ids[&word.key]).collect();
    let mut seeds = BTreeSet::new();
    for (at, &term) in ids.iter().enumerate() {
        if corpus.role(term) > Role::Step {
            seeds.insert([term, term]);
        }
        // Pairs of unspaced characters that overlap are parts of one word.
        let apart = (at + 1..ids.len()).filter(|&it| words[it].span.start >= words[at].span.end);
        for other in apart.take(WINDOW).map(|it| ids[it]) {
            if other != term && corpus.role(term).max(corpus.role(other)) > Role::Cue {
                seeds.insert([term.min(other), term.max(other)]);
            }
        }
    }
    seeds
}

/// Finds further wordings of a repeated user request among the clauses that no request has taken
/// yet, even if they lack the words by which it was first found.
fn variants(
    group: &Group,
    seeds: &BTreeMap<Seed, Postings>,
    is_taken: &[bool],
    corpus: &Corpus<'_>,
) -> BTreeSet<usize> {
    let with_core_term = group.core().filter_map(|term| seeds.get(&[term, term]));
    let free = with_core_term.flat_map(|it| &it.positions).filter(|&&at| !is_taken[at]);
    free.copied().filter(|&at| group.is_variant(&corpus.sayings[at], corpus)).collect()
}

/// Tells whether two groups of users' clauses make the same request: every distinctive word that
/// the later group's clauses share is shared by the earlier group's too.
fn is_same_request(earlier: &Group, later: &Group, corpus: &Corpus<'_>) -> bool {
    let mut telling = later.core().filter(|&it| corpus.role(it) > Role::Step).peekable();
    match telling.peek() {
        Some(_) => telling.all(|it| earlier.is_core(it)),
        None => later.core().all(|it| earlier.is_core(it)),
    }
}
