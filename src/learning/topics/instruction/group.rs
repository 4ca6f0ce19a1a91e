//! Gathers the clauses that make one request, starting from a term or a pair of terms that they
//! share.

use std::collections::{BTreeMap, BTreeSet};

use super::clause::{Force, Mood};
use super::corpus::{Corpus, Role, Saying, TermId};

/// A word counts as common to the wordings of a repeated user request if it occurs in at least one
/// in this many of the conversations with that request.
const CORE_ONE_IN: usize = 3;
/// A word counts as specific to a repeated user request if the request accounts for at least one in
/// this many of the conversations that use the word.
const OWN_ONE_IN: usize = 2;
/// The share of a clause's words that must be common to a repeated user request for the clause to
/// count as that request, when the request was found by everyday words such as "commit".
const MOSTLY: f64 = 0.7;
/// The share of a clause's words that must be common to a repeated user request for the clause to
/// count as that request, when the request was found by a word more specific than "commit" or
/// "test".
const HALF: f64 = 0.5;
/// The share of a clause's words that must be common to a repeated user request for the clause to
/// count as that request, when it shares at least two words or is firmly worded as a rule.
const PARTLY: f64 = 0.25;

/// The word, or pair of nearby words, by which similar clauses of users' messages are grouped. A
/// single word's id is given twice, and in a pair the lower id comes first.
pub type Seed = [TermId; 2];

/// A group of clauses from users' messages that all make the same request.
pub struct Group {
    pub seed: Seed,
    /// The positions of the clauses in [`Corpus::sayings`], by their conversation.
    pub members: BTreeMap<usize, Vec<usize>>,
    /// For each word, the number of conversations in which users' wordings of this request contain
    /// it.
    pub counts: BTreeMap<TermId, usize>,
}

impl Group {
    /// Groups the users' clauses that contain the word or word pair `seed`, ask for something, and
    /// resemble each other. Returns `None` unless they come from several conversations.
    pub fn around(
        seed: Seed,
        free: impl Iterator<Item = usize>,
        corpus: &Corpus<'_>,
    ) -> Option<Self> {
        let role = corpus.role(seed[0]).max(corpus.role(seed[1]));
        let is_lone_word = seed[0] == seed[1] && role <= Role::Ambiguous;
        // An everyday step, or one unknown word, makes a rule only if it is worded as one.
        let needed = match role {
            _ if is_lone_word => Force::Firm,
            Role::Step if seed.iter().any(|&it| corpus.role(it) == Role::Cue) => Force::Hinted,
            Role::Step => Force::Firm,
            _ => Force::Plain,
        };
        let asks = |&at: &usize| {
            let (saying, clause) = (&corpus.sayings[at], &corpus.sayings[at].clause);
            (role == Role::Practice && saying.is_objection())
                || clause.force == Force::Standing
                || (clause.mood != Mood::Remark && clause.force >= needed)
        };
        let all = Self::of(seed, free.filter(asks), corpus);
        let fits = |&at: &usize| all.fits(&corpus.sayings[at], role, is_lone_word, corpus);
        let group = Self::of(seed, all.positions().filter(fits), corpus);
        (group.members.len() > 1).then_some(group)
    }

    pub fn of(seed: Seed, positions: impl Iterator<Item = usize>, corpus: &Corpus<'_>) -> Self {
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for at in positions {
            members.entry(corpus.sayings[at].conversation).or_default().push(at);
        }
        let mut counts = BTreeMap::new();
        for positions in members.values() {
            let terms = positions.iter().flat_map(|&at| &corpus.sayings[at].terms);
            for &term in terms.collect::<BTreeSet<_>>() {
                *counts.entry(term).or_default() += 1;
            }
        }
        Self { seed, members, counts }
    }

    pub fn positions(&self) -> impl Iterator<Item = usize> + '_ {
        self.members.values().flatten().copied()
    }

    pub fn count(&self, term: TermId) -> usize {
        self.counts.get(&term).copied().unwrap_or(0)
    }

    /// Tells whether a word is common to the different wordings of a repeated user request.
    pub fn is_core(&self, term: TermId) -> bool {
        self.count(term) >= self.members.len().min(2)
            && self.count(term) * CORE_ONE_IN >= self.members.len()
    }

    pub fn core(&self) -> impl Iterator<Item = TermId> + '_ {
        self.counts.keys().copied().filter(|&it| self.is_core(it))
    }

    /// Tells whether a word is specific to this repeated user request: it mostly occurs in the
    /// request, and is not an everyday step such as "commit".
    pub fn owns(&self, term: TermId, corpus: &Corpus<'_>) -> bool {
        corpus.role(term) > Role::Step
            && self.count(term) * OWN_ONE_IN >= corpus.terms[term].conversations.len()
    }

    /// Tells whether a user's clause is another wording of this repeated request, although it lacks
    /// the words by which the request was first found.
    pub fn is_variant(&self, saying: &Saying<'_>, corpus: &Corpus<'_>) -> bool {
        let shared = || saying.terms.iter().copied().filter(|&it| self.is_core(it));
        let has_own_term = shared().any(|it| self.owns(it, corpus));
        let is_firm = saying.clause.force >= Force::Firm;
        let content = shared().filter(|&it| corpus.role(it) > Role::Cue).count();
        saying.clause.mood != Mood::Remark
            && has_own_term
            && (content > 1 || is_firm)
            && self.coverage(saying) >= HALF
    }

    /// Measures how much one wording of a repeated user request resembles the others: the share of
    /// its words that occur in another conversation's wording, averaged over those conversations.
    pub fn likeness(&self, saying: &Saying<'_>) -> f64 {
        let others = saying.terms.iter().map(|&it| self.count(it).saturating_sub(1)).sum::<usize>();
        others as f64 / (saying.terms.len() * (self.members.len() - 1)).max(1) as f64
    }

    /// Scores how typical a clause is of a repeated user request: it should have the words that the
    /// wordings share, and few others. The score is proportional to the cosine similarity of the
    /// clause and those shared words.
    pub fn centrality(&self, saying: &Saying<'_>) -> f64 {
        let core = saying.terms.iter().filter(|&&it| self.is_core(it));
        let shared: usize = core.map(|&it| self.count(it)).sum();
        shared as f64 / self.members.len() as f64 / (saying.terms.len() as f64).sqrt()
    }

    fn coverage(&self, saying: &Saying<'_>) -> f64 {
        let shared = saying.terms.iter().filter(|&&it| self.is_core(it)).count();
        shared as f64 / saying.terms.len() as f64
    }

    fn fits(
        &self,
        saying: &Saying<'_>,
        role: Role,
        is_lone_word: bool,
        corpus: &Corpus<'_>,
    ) -> bool {
        let (coverage, force) = (self.coverage(saying), saying.clause.force);
        if role == Role::Step {
            return coverage >= if force == Force::Standing { HALF } else { MOSTLY };
        }
        let is_shared = |&&it: &&TermId| self.is_core(it) && corpus.role(it) > Role::Cue;
        let has_second_term = saying.terms.iter().filter(is_shared).count() > 1;
        coverage >= HALF
            || (coverage >= PARTLY && (has_second_term || force >= Force::Firm))
            || (force == Force::Standing && !is_lone_word)
            || (role == Role::Practice && (force >= Force::Firm || saying.is_objection()))
    }
}
