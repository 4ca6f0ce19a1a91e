//! Judges whether a request is a standing rule, and not a habit or a feature under discussion.

use super::clause::{Force, Mood};
use super::corpus::{Corpus, Role, Saying};
use super::group::Group;

/// The likeness of wordings, and the purity, from which a group counts as one request in full.
const FULL_LIKENESS: f64 = 0.55;
const FULL_PURITY: f64 = 0.75;
/// What it adds to the likeness that every wording is plainly a rule. Rules about one thing are
/// mostly one rule, however little else their wordings share.
const LIKENESS_OF_RULES: f64 = 0.25;
/// The part of the weight that any repeated request has.
const BASE: f64 = 0.1;
/// What it adds that a request names a tool or a way of working.
const MANNER: f64 = 0.35;
/// What it adds that a request comes on top of a task, or after the agent has worked.
const AFTERTHOUGHT: f64 = 0.2;
/// What it adds to a clause's force that the person was correcting the agent.
const CORRECTION: f64 = 0.25;
/// The factor for a request that has no word about the work, and may be about the product.
const MAYBE_PRODUCT: f64 = 0.45;
/// The factor for a request that was made within one short stretch of the history.
const ONE_STRETCH: f64 = 0.6;
/// A stretch is short if it has fewer than this many conversations for each one with the request,
/// and is less than one in this many parts of the history.
const STRETCH: usize = 4;
/// A request is the template of a batch if it has this many conversations, and those are nearly all
/// of the history's conversations of one message, unless it is worded as a rule.
const BATCH: usize = 12;
const NEARLY_ALL: f64 = 0.8;
/// The weight that a request has at least, if people worded it as a rule in several conversations.
const WORDED_AS_RULE: f64 = 0.85;
/// The least likeness of such a request. Below it, the clauses are different rules.
const MIN_LIKENESS: f64 = 0.4;
/// The share of its score that a weak request keeps if it is not worded as a rule.
const DOUBTFUL: f64 = 0.65;
/// The least force of a strong request whose wordings share only one word, unless it is a rider.
const LONE_WORD_FORCE: f64 = 0.35;
/// The fewest conversations that make a request strong without its being worded as a rule.
const OFTEN: usize = 4;
/// The least score of a request that is listed.
const MIN_SCORE: f64 = 0.5;
/// The least coherence of a strong request.
const COHERENT: f64 = 0.85;
/// The least likeness of a strong request that has no other sign of a rule than being a rider.
const NEARLY_VERBATIM: f64 = 0.8;

/// The signs that a request is a standing rule. Shares are of the request's conversations.
#[derive(Debug)]
pub struct Signs {
    conversations: usize,
    /// How alike the wordings are, from 0 to 1.
    likeness: f64,
    /// The share of the talk about the request's terms that is this request.
    purity: f64,
    /// How much the request is worded as a rule, from 0 to 1.
    force: f64,
    /// In how many conversations the request is at least firm, or a correction.
    firm: usize,
    /// In how many conversations the request is said to hold beyond the task.
    standing: usize,
    /// The share in which the request came with other clauses.
    riders: f64,
    /// The share in which the request was a rider or a follow-up.
    afterthoughts: f64,
    /// Whether the request names a tool or a way of working.
    has_manner: bool,
    /// Whether the clauses were gathered around a word that is only ever about a way of working.
    is_about_practice: bool,
    /// Whether the wordings share more than one word.
    has_context: bool,
    /// Whether the request names an everyday step.
    has_step: bool,
    /// Whether the request names nothing but everyday steps.
    is_only_steps: bool,
    /// Whether the clauses are orders, or long enough to be orders in an unknown language.
    is_request: bool,
    is_spread: bool,
    is_batch: bool,
}

impl Signs {
    /// Reads the signs of a group. `mentions` is how many conversations have the group's seed.
    pub fn of(group: &Group, mentions: usize, corpus: &Corpus<'_>) -> Self {
        let conversations = group.members.len();
        let best = |positions: &[usize], value: &dyn Fn(&Saying<'_>) -> f64| {
            positions.iter().map(|&at| value(&corpus.sayings[at])).fold(0.0, f64::max)
        };
        let sum = |value: &dyn Fn(&Saying<'_>) -> f64| -> f64 {
            group.members.values().map(|positions| best(positions, value)).sum()
        };
        let mean = |value: &dyn Fn(&Saying<'_>) -> f64| sum(value) / conversations as f64;
        let count = |holds: &dyn Fn(&Saying<'_>) -> bool| sum(&|it| f64::from(holds(it))) as usize;
        let share =
            |holds: &dyn Fn(&Saying<'_>) -> bool| count(holds) as f64 / conversations as f64;
        let roles = || group.core().map(|term| corpus.role(term));
        let standing = count(&|it| it.clause.force == Force::Standing);
        let orders = sum(&|it| if it.clause.mood == Mood::Unclear { 0.8 } else { 1.0 });
        let numbers = || group.members.keys().copied();
        let stretch = numbers().max().unwrap_or(0) - numbers().min().unwrap_or(0) + 1;
        let purity = purity(group, orders, mentions, standing, corpus);
        let likeness = mean(&|it| group.likeness(it));
        let riders = share(&|it| it.is_rider);
        let has = |role| roles().any(|it| it == role);
        // An unlisted word that people keep adding to a step says how the step is to be done.
        let qualifies_step = has(Role::Step)
            && roles().any(|it| it > Role::Step)
            && purity.min(likeness) >= NEARLY_VERBATIM
            && riders >= 0.5;
        let firm = count(&|it| it.clause.force >= Force::Firm || it.is_objection());
        let has_context = roles().filter(|&it| it > Role::Cue).count() > 1;
        let may_order = |it: &Saying<'_>| {
            let is_unreadable = corpus.is_in_unknown_language || !it.clause.sentence.is_ascii();
            it.clause.mood == Mood::Order || (is_unreadable && it.terms.len() > 2)
        };
        Self {
            conversations,
            likeness,
            purity,
            is_about_practice: group.seed.iter().any(|&it| corpus.role(it) == Role::Practice),
            force: mean(&force),
            firm,
            standing,
            riders,
            afterthoughts: share(&|it| it.is_rider || it.is_follow_up),
            has_manner: has(Role::Practice)
                || has(Role::Tool)
                || (has(Role::Ambiguous) && has_context)
                || qualifies_step,
            has_step: has(Role::Step),
            is_only_steps: roles().all(|it| it <= Role::Step),
            is_request: share(&may_order) >= 0.5,
            is_spread: stretch >= (corpus.conversations / STRETCH).min(conversations * STRETCH),
            has_context,
            is_batch: conversations >= BATCH
                && firm * 2 < conversations
                && share(&|it| it.is_only_message) >= NEARLY_ALL
                && conversations as f64 >= NEARLY_ALL * corpus.single_messages as f64,
        }
    }

    /// Returns how much a rule could save in each conversation, which is 1 for a clear standing rule.
    fn weight(&self) -> f64 {
        if self.is_batch {
            return 0.0;
        }
        let manner = if self.has_manner || self.is_pasted_rider() { MANNER } else { 0.0 };
        let rule = (BASE + manner + AFTERTHOUGHT * self.afterthoughts + self.force).min(1.0);
        let is_about_work = self.has_manner || self.has_step || self.is_pasted_rider();
        let subject = if is_about_work { 1.0 } else { MAYBE_PRODUCT.max(self.force) };
        let spread = if self.is_spread || self.standing > 1 { 1.0 } else { ONE_STRETCH };
        self.coherence() * rule * subject * spread
    }

    pub fn score(&self) -> f64 {
        (self.conversations as f64).log2() * self.weight()
    }

    /// Returns the weight by which the request competes with topics of other kinds.
    pub fn listed_weight(&self) -> f64 {
        if self.is_worded_as_rule() {
            self.weight().max(WORDED_AS_RULE)
        } else if self.is_strong() || self.standing > 0 {
            self.weight()
        } else {
            self.weight() * DOUBTFUL
        }
    }

    /// Tells whether a maintainer would want the request as a line of an instruction file.
    pub fn is_strong(&self) -> bool {
        let (all, is_often) = (self.conversations, self.conversations >= OFTEN && self.is_spread);
        let is_said_to_stand = self.standing > 1 && all > 2 && self.firm * 2 >= all;
        let is_firm = self.firm > 2
            && self.force >= 0.5
            && self.is_spread
            && (is_often || self.standing > 0 || self.has_manner);
        let is_one_request =
            self.has_context || self.force >= LONE_WORD_FORCE || self.riders >= NEARLY_ALL;
        let is_manner = is_often
            && is_one_request
            && self.has_manner
            && self.is_request
            && self.afterthoughts >= 0.5;
        let is_twice_a_rule = self.standing == all && !self.is_only_steps;
        self.coherence() >= COHERENT
            && (is_said_to_stand
                || is_firm
                || is_manner
                || is_twice_a_rule
                || self.is_pasted_rider())
    }

    /// Tells whether people worded the request as a rule in several conversations.
    pub fn is_worded_as_rule(&self) -> bool {
        self.likeness >= MIN_LIKENESS && (self.standing > 1 || (self.firm > 1 && self.force >= 0.5))
    }

    /// Tells whether there is any sign that the clauses are more than a chance likeness.
    pub fn is_worth_listing(&self) -> bool {
        let has_sign = self.standing > 0
            || self.firm > 1
            || (self.has_manner && (self.firm > 0 || self.conversations > 2))
            || self.conversations >= OFTEN;
        has_sign && self.score() >= MIN_SCORE
    }

    /// Returns how surely the clauses are one request, from 0 to 1.
    fn coherence(&self) -> f64 {
        let sure = if self.is_about_practice { self.firm } else { self.standing };
        let likeness = self.likeness + LIKENESS_OF_RULES * sure as f64 / self.conversations as f64;
        (likeness / FULL_LIKENESS).min(1.0) * (self.purity / FULL_PURITY).min(1.0).powi(2)
    }

    /// Tells whether the request is attached to many other tasks in nearly the same words.
    fn is_pasted_rider(&self) -> bool {
        self.conversations >= OFTEN
            && self.is_spread
            && !self.is_only_steps
            && self.is_request
            && self.riders >= NEARLY_VERBATIM
            && self.likeness >= NEARLY_VERBATIM
    }
}

/// Returns how much a clause is worded as a rule, from 0 to 1.
fn force(saying: &Saying<'_>) -> f64 {
    let worded = match saying.clause.force {
        Force::Plain => 0.0,
        Force::Hinted => 0.2,
        Force::Firm => 0.55,
        Force::Standing => 1.0,
    };
    f64::min(worded + if saying.is_objection() { CORRECTION } else { 0.0 }, 1.0)
}

/// Returns the share of the talk about a group's seed that is the group's request. The nouns of a
/// product come up in many other requests and questions, and the words of a rule hardly do.
fn purity(
    group: &Group,
    orders: f64,
    mentions: usize,
    standing: usize,
    corpus: &Corpus<'_>,
) -> f64 {
    let of_seed = orders / mentions.max(group.members.len()) as f64;
    let telling = group.seed.iter().map(|&it| &corpus.terms[it]).filter(|it| it.role > Role::Step);
    let purity = match telling.map(|it| it.conversations.len()).min() {
        Some(of_rarest) => (of_seed * orders / of_rarest as f64).sqrt(),
        // Everyday steps come up everywhere, and their clauses were picked by their wording.
        None => of_seed.sqrt(),
    };
    // A rule about a noun of the product is still a rule if people keep wording it as one.
    if standing > 1 { purity.sqrt() } else { purity }
}
