//! Judges whether a request is a standing rule, and not a habit or a feature under discussion.

use super::clause::{Force, Mood};
use super::corpus::{Corpus, Role, Saying};
use super::group::Group;

/// The similarity of wordings, from 0 to 1, at which a group of users' clauses loses no score for
/// possibly being different requests.
const FULL_LIKENESS: f64 = 0.55;
const FULL_PURITY: f64 = 0.75;
/// The bonus to the measured similarity of a repeated user request's wordings if every one is
/// plainly a rule. Rules about one thing are mostly the same rule, however few other words they
/// share.
const LIKENESS_OF_RULES: f64 = 0.25;
/// The base value of the weight by which a repeated user request is ranked, before bonuses for
/// signs that it is a rule.
const BASE: f64 = 0.1;
/// The bonus to a repeated user request's ranking weight if the request names a tool or a way of
/// working.
const MANNER: f64 = 0.35;
/// The bonus to a repeated user request's ranking weight if users add the request to another task,
/// or make it after the agent has started work.
const AFTERTHOUGHT: f64 = 0.2;
/// The bonus to the measure of how firmly a user's clause states a rule, if the user was correcting
/// the agent.
const CORRECTION: f64 = 0.25;
/// The lowest factor that scales the ranking weight of a repeated user request which names no tool,
/// step or way of working, and so may ask for a feature.
const MAYBE_PRODUCT: f64 = 0.45;
/// The factor that lowers the ranking weight of a repeated user request which was only made within
/// a short period.
const ONE_STRETCH: f64 = 0.6;
/// A repeated user request counts as confined to a short period if the conversations from its first
/// to its last are fewer than this many times those that have it, and are less than one in this
/// many of all conversations.
const STRETCH: usize = 4;
/// The fewest conversations from which a repeated request is ignored as the prompt of a batch job.
/// That also requires that they are nearly all the conversations with a single message, and that
/// the request is not worded as a rule.
const BATCH: usize = 12;
const NEARLY_ALL: f64 = 0.8;
/// The lowest ranking weight of a request that users worded as a rule in several conversations.
const WORDED_AS_RULE: f64 = 0.85;
/// The lowest similarity of wordings, from 0 to 1, at which users' clauses count as one rule stated
/// several times. Below it, they count as different rules.
const MIN_LIKENESS: f64 = 0.4;
/// The factor that lowers the ranking weight of a repeated user request which has weak evidence and
/// is not worded as a rule.
const DOUBTFUL: f64 = 0.65;
/// How firmly, from 0 to 1, a repeated user request must be worded to be recommended as a rule if
/// its wordings share only one word. A request that nearly always accompanies other clauses is
/// exempt.
const LONE_WORD_FORCE: f64 = 0.35;
/// The fewest conversations in which users must make a request for it to be recommended as a rule,
/// although they did not word it as one.
const OFTEN: usize = 4;
/// The lowest ranking score at which a repeated user request is listed as a topic.
const MIN_SCORE: f64 = 0.5;
/// How certain it must be, from 0 to 1, that a group of users' clauses all make the same request,
/// for that request to be recommended as a rule.
const COHERENT: f64 = 0.85;
/// The similarity of wordings, from 0 to 1, from which a request that users keep adding to other
/// tasks counts as repeated nearly word for word, which is a sign of a rule.
const NEARLY_VERBATIM: f64 = 0.8;

/// The measures that show whether a repeated user request is a lasting rule. Each share is a
/// fraction of the conversations that have the request.
#[derive(Debug)]
pub struct Signs {
    conversations: usize,
    /// How alike the users' wordings of a repeated request are, from 0 to 1.
    likeness: f64,
    /// Roughly the share of the conversations that use a repeated user request's key words in which
    /// those words are used to make that request.
    purity: f64,
    /// How firmly users word a repeated request as a rule, from 0 to 1.
    force: f64,
    /// In how many conversations a user made the request as a demand, a prohibition, a lasting rule
    /// or a correction of the agent.
    firm: usize,
    /// In how many conversations a user said that the request holds beyond the current task.
    standing: usize,
    /// The share of a repeated user request's conversations in which its message had other clauses
    /// too.
    riders: f64,
    /// The share of a repeated user request's conversations in which its message had other clauses
    /// too, or came after the agent had started work.
    afterthoughts: f64,
    /// Whether the request names a tool or a way of working.
    has_manner: bool,
    /// Whether the repeated user request was found by a word, such as "squash", that is only ever
    /// about a way of working.
    is_about_practice: bool,
    /// Whether the users' wordings of a repeated request share more than one content word.
    has_context: bool,
    /// Whether the repeated user request names an everyday step, such as "commit" or "test".
    has_step: bool,
    /// Whether the repeated user request names nothing but everyday steps, such as "commit" or
    /// "test".
    is_only_steps: bool,
    /// Whether users mostly worded the repeated request as an order. In a language that penta does
    /// not know, any clause that is long enough counts as one.
    is_request: bool,
    is_spread: bool,
    is_batch: bool,
}

impl Signs {
    /// Measures the signs that a group of users' clauses states a lasting rule. `mentions` is how
    /// many conversations have the word or word pair by which the group was found.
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

    /// Estimates how useful a rule for a repeated user request would be in each conversation, from
    /// 0 to 1. A request that users clearly mean as a lasting rule gets 1.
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

    /// Returns the weight by which a repeated user request is ranked among all topics, including
    /// those about failures and commands.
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

    /// Tells whether a group of similar clauses from users' messages shows enough signs of a real
    /// repeated request to be listed as a topic.
    pub fn is_worth_listing(&self) -> bool {
        let has_sign = self.standing > 0
            || self.firm > 1
            || (self.has_manner && (self.firm > 0 || self.conversations > 2))
            || self.conversations >= OFTEN;
        has_sign && self.score() >= MIN_SCORE
    }

    /// Estimates how certain it is, from 0 to 1, that a group of users' clauses all make the same
    /// request.
    fn coherence(&self) -> f64 {
        let sure = if self.is_about_practice { self.firm } else { self.standing };
        let likeness = self.likeness + LIKENESS_OF_RULES * sure as f64 / self.conversations as f64;
        (likeness / FULL_LIKENESS).min(1.0) * (self.purity / FULL_PURITY).min(1.0).powi(2)
    }

    /// Tells whether users add a request to many different tasks in nearly the same words.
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

/// Estimates what share of the conversations that use a repeated request's key words use them to
/// make that request. Names of product features come up in many other requests and questions,
/// whereas the words of a rule rarely do.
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
