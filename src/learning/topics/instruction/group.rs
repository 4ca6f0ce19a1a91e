//! Gathers the clauses that make one request, starting from a term or a pair of terms that they
//! share.

use std::collections::{BTreeMap, BTreeSet};

use super::clause::{Force, Mood};
use super::corpus::{Corpus, Role, Saying, TermId};

/// A term belongs to a group's core if at least one in this many of its conversations has it.
const CORE_ONE_IN: usize = 3;
/// A term is a group's own if the group has at least one in this many of the term's conversations.
const OWN_ONE_IN: usize = 2;
/// The share of a clause's terms that have to be in the core for the clause to fit on that alone.
const MOSTLY: f64 = 0.7;
/// The share that is enough if a term that the clauses share says more than an everyday step.
const HALF: f64 = 0.5;
/// The share that is enough if the clause also has a second core term, or is worded as a rule.
const PARTLY: f64 = 0.25;

/// One term, given twice, or two terms that stand close together. The lower id comes first.
pub type Seed = [TermId; 2];

/// The clauses of one request.
pub struct Group {
    pub seed: Seed,
    /// The positions of the clauses in [`Corpus::sayings`], by their conversation.
    pub members: BTreeMap<usize, Vec<usize>>,
    /// In how many of the conversations each term occurs among the clauses.
    pub counts: BTreeMap<TermId, usize>,
}

impl Group {
    /// Gathers those of a seed's clauses that ask for something, and resemble each other. Returns
    /// `None` unless they come from several conversations.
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

    /// Tells whether a term is one that the wordings of the request have in common.
    pub fn is_core(&self, term: TermId) -> bool {
        self.count(term) >= self.members.len().min(2)
            && self.count(term) * CORE_ONE_IN >= self.members.len()
    }

    pub fn core(&self) -> impl Iterator<Item = TermId> + '_ {
        self.counts.keys().copied().filter(|&it| self.is_core(it))
    }

    /// Tells whether a term says more than an everyday step, and mostly comes up in this request.
    pub fn owns(&self, term: TermId, corpus: &Corpus<'_>) -> bool {
        corpus.role(term) > Role::Step
            && self.count(term) * OWN_ONE_IN >= corpus.terms[term].conversations.len()
    }

    /// Tells whether a clause that lacks the seed is another wording of the request.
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

    /// Returns the share of a clause's terms that the group's other conversations have too, on
    /// average over those conversations.
    pub fn likeness(&self, saying: &Saying<'_>) -> f64 {
        let others = saying.terms.iter().map(|&it| self.count(it).saturating_sub(1)).sum::<usize>();
        others as f64 / (saying.terms.len() * (self.members.len() - 1)).max(1) as f64
    }

    /// Returns how close a clause is to the group's centre: it should have the common terms, and few
    /// others. This is the cosine of the two, times a factor that is the same for all clauses.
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
