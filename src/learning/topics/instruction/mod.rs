//! Finds what people keep telling their agents, in whatever words.
//!
//! Start with [`find`]. `typed` and `templates` keep what a person typed. `vocabulary`, `split` and
//! `clause` read it as clauses, which `corpus` holds. `group` gathers the clauses of one request,
//! `weight` judges whether it is a rule, `pick` chooses the best, and `title` names them. `loose` adds
//! the doubtful rules whose wordings share one word.
//!
//! Wordings that share no word and no listed synonym are not joined. Orders are recognised in
//! English and Chinese, and in other languages only nearly identical sentences are found.

mod clause;
mod corpus;
mod group;
mod loose;
mod pick;
mod split;
mod subject;
mod templates;
mod title;
mod typed;
mod vocabulary;
mod weight;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{History, Moment, Occurrence, Subject, Topic, TopicId};
use crate::base::relevance::{self, Strength};
use crate::base::text;
use corpus::{Corpus, Role, Saying, TermId};
use group::Group;
pub use subject::Instruction;

/// The most repeated user requests that are listed as topics although their evidence is too weak to
/// recommend a rule.
const MAX_WEAK: usize = 8;
/// The lowest ranking score of a topic for a request that users worded as a rule in several
/// conversations. It equals the score of a clear rule that was stated in two conversations.
const RULE_SCORE: f64 = 1.0;
/// The ranking score of a topic for something that a user asked the agent to remember, even if only
/// once. It ranks just below a rule that was stated in two conversations.
const REMEMBERED_SCORE: f64 = 0.95;
/// The factor in the ranking score of a topic for a user instruction whose wordings share only one
/// word.
const LOOSE_WEIGHT: f64 = 0.1;
/// How many of the earliest conversations with a repeated user request decide the id of its topic.
/// Later conversations cannot change the id.
const ID_CONVERSATIONS: usize = 3;
/// The most bytes of a user's sentence that a topic quotes whole. Of a longer sentence, only the
/// clause with the request is quoted.
const MAX_QUOTED: usize = 240;

/// Finds the instructions that users keep giving their agents in past runs, and makes a topic of
/// each.
pub fn find(history: &History) -> Vec<Topic> {
    let corpus = Corpus::of(history);
    let mut requests = pick::requests(&corpus);
    // Among weak requests, those that are worded as rules have the first claim to a place.
    requests.sort_by_key(|it| Reverse((it.signs.is_strong(), it.signs.is_worded_as_rule())));
    let strong = requests.iter().filter(|it| it.signs.is_strong()).count();
    requests.truncate(strong + MAX_WEAK);

    let mut topics: Vec<Topic> = Vec::new();
    for request in &requests {
        let mut topic =
            topic(&request.group, request.signs.listed_weight(), &topics, &corpus, history);
        topic.strong = request.signs.is_strong();
        if request.signs.is_worded_as_rule() {
            topic.score = topic.score.max(RULE_SCORE);
        }
        topics.push(topic);
    }
    for group in pick::remembered(&requests, &corpus) {
        let topic = topic(&group, 0.0, &topics, &corpus, history);
        topics.push(Topic { score: REMEMBERED_SCORE, ..topic });
    }
    for group in loose::groups(&requests, &corpus) {
        topics.push(topic(&group, LOOSE_WEIGHT, &topics, &corpus, history));
    }
    topics
}

/// Makes a topic from a group of users' clauses that make the same request. `earlier` has the
/// topics whose ids are already in use.
fn topic(
    group: &Group,
    weight: f64,
    earlier: &[Topic],
    corpus: &Corpus<'_>,
    history: &History,
) -> Topic {
    let sayings = group.positions().map(|at| &corpus.sayings[at]);
    let conditional =
        group.positions().filter(|&at| title::has_condition(&corpus.sayings[at].clause));
    let is_conditional = 2 * conditional.count() >= group.positions().count();
    let mut sayings: Vec<_> =
        sayings.map(|it| (title::merit(it, group, is_conditional), it)).collect();
    sayings.sort_by(|a, b| b.0.total_cmp(&a.0));
    let sayings: Vec<_> = sayings.into_iter().map(|it| it.1).collect();

    let mut messages = BTreeSet::new();
    let distinct = sayings.iter().filter(|it| messages.insert((it.run, it.message)));
    let occurrences = distinct.map(|it| occurrence(it)).collect();
    let subject =
        Subject::Instruction(Instruction { terms: search_terms(group, &sayings, corpus) });
    let title = title::of(&sayings[0].clause);
    Topic::new(id(group, earlier, corpus), &title, subject, occurrences, weight, history)
}

/// Records a user's clause as one occurrence of a topic. It counts no wasted calls, because a
/// transcript does not show which calls an earlier instruction would have saved.
fn occurrence(saying: &Saying<'_>) -> Occurrence {
    let clause = &saying.clause;
    let quote = if clause.sentence.len() <= MAX_QUOTED {
        text::line(clause.sentence, MAX_QUOTED)
    } else {
        title::of(clause)
    };
    let moment = Moment::Message(saying.message);
    Occurrence {
        run: saying.run,
        moment,
        quote,
        error: None,
        resolved_by: None,
        wasted_calls: 0,
        searches: Vec::new(),
    }
}

/// Lists the search terms that the wordings of a repeated user request have in common, as the most
/// typical wordings spell them.
fn search_terms(group: &Group, sayings: &[&Saying<'_>], corpus: &Corpus<'_>) -> Vec<String> {
    let mut core: Vec<_> = group.core().filter(|&it| corpus.role(it) > Role::Cue).collect();
    core.sort_by_key(|&it| Reverse((corpus.role(it) > Role::Step, group.count(it))));
    let spelling = |term: TermId| {
        sayings.iter().find_map(|it| {
            let word = it.clause.terms.iter().find(|word| word.key == corpus.terms[term].key)?;
            Some(&it.clause.sentence[word.span.clone()])
        })
    };
    let terms = core.into_iter().filter_map(spelling).flat_map(relevance::terms);
    let mut seen = BTreeSet::new();
    let keys = terms.filter(|it| it.strength == Strength::Word).map(|it| it.key);
    keys.filter(|key| seen.insert(key.clone())).collect()
}

/// Derives the topic id of a repeated user request from the most distinctive word in its earliest
/// conversations. Further words are added if that word is too common, or if an earlier topic has
/// the id.
fn id(group: &Group, earlier: &[Topic], corpus: &Corpus<'_>) -> TopicId {
    let earliest = group.members.values().take(ID_CONVERSATIONS).flatten().copied();
    let earliest = Group::of(group.seed, earliest, corpus);
    let mut terms: Vec<_> = group.core().collect();
    terms.sort_by_key(|&it| {
        let term = &corpus.terms[it];
        (term.role <= Role::Step, Reverse(earliest.count(it)), &term.key)
    });
    let mut keys = vec!["instruction"];
    for &term in &terms {
        keys.push(&corpus.terms[term].key);
        let id = TopicId::of(&keys);
        if corpus.role(term) > Role::Step && earlier.iter().all(|it| it.id != id) {
            return id;
        }
    }
    while earlier.iter().any(|it| it.id == TopicId::of(&keys)) {
        keys.push("again");
    }
    TopicId::of(&keys)
}
