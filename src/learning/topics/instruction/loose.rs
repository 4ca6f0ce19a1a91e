//! Finds the rules that people word so differently each time that they share only one word.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::clause::Force;
use super::corpus::{Corpus, Role, Saying};
use super::group::Group;
use super::pick::Request;
use super::vocabulary::{Class, Word};

/// The most topics that are listed for instructions which users worded so differently each time
/// that the wordings share only one word.
const MAX_GROUPS: usize = 6;
/// A single shared word can make a topic only if users word it as a rule in at least one in this
/// many of the conversations in which they use it.
const INSISTENT_ONE_IN: usize = 4;

/// Groups users' clauses that share only one word, where users keep stating rules with that word.
/// Clauses of the requests in `listed` are left out. The best group comes first.
pub fn groups(listed: &[Request], corpus: &Corpus<'_>) -> Vec<Group> {
    let mut taken: BTreeSet<_> = listed.iter().flat_map(|it| it.group.positions()).collect();
    let mut by_term = vec![Vec::new(); corpus.terms.len()];
    for (at, saying) in corpus.sayings.iter().enumerate() {
        saying.terms.iter().for_each(|&term| by_term[term].push(at));
    }
    let judged = by_term.iter().enumerate().filter_map(|(term, all)| {
        let (role, mentions) = (corpus.role(term), corpus.terms[term].conversations.len());
        if role == Role::Cue || mentions < 2 {
            return None;
        }
        let having = |holds: fn(&Saying<'_>) -> bool| {
            let chosen = all.iter().copied().filter(|&at| holds(&corpus.sayings[at]));
            Group::of([term; 2], chosen, corpus)
        };
        let count = having(insists).members.len();
        if count * INSISTENT_ONE_IN < mentions {
            return None;
        }
        // A noun of the product is also the subject of tasks, and the word of a rule is not.
        let is_aside =
            role > Role::Step && having(|it| !it.is_follow_up && !it.is_rider).members.is_empty();
        let is_corrected = !having(|it| it.is_correction).members.is_empty();
        if is_aside && (mentions > 2 || count > 1 || is_corrected) {
            Some((count + mentions, having(|_| true)))
        } else {
            let firm = having(is_firm);
            let count = firm.members.len();
            (count > 1 && 2 * count > mentions).then_some((count, firm))
        }
    });
    let mut judged: Vec<_> = judged.collect();
    judged.sort_by_key(|(signs, _)| Reverse(*signs));
    let is_new = |group: &Group| {
        let is_new = !group.positions().any(|at| taken.contains(&at));
        taken.extend(group.positions().filter(|_| is_new));
        is_new
    };
    judged.into_iter().map(|(_, group)| group).filter(is_new).take(MAX_GROUPS).collect()
}

fn is_firm(saying: &Saying<'_>) -> bool {
    saying.is_objection() || saying.clause.force >= Force::Firm
}

/// Tells whether a user's clause insists on something: it is firmly worded, objects to what the
/// agent did, or has a word such as "never" or "instead".
fn insists(saying: &Saying<'_>) -> bool {
    let cues = [Class::Never, Class::Prohibition, Class::Preference, Class::Custom];
    let is_cue = |it: &Word| cues.contains(&it.class) || it.key == "without";
    is_firm(saying) || saying.clause.words.iter().any(is_cue)
}
