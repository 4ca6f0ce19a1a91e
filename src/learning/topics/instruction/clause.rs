//! Reads a clause: whether it gives an order, how much it is worded as a rule, and what it is about.

use super::split::{self, is_meaningful, opens_order};
use super::vocabulary::Class::{self, *};
use super::vocabulary::{self, Word};
use crate::base::relevance::is_unspaced;

/// The search term that stands for any prohibition in a user's message, so that "don't commit"
/// differs from "commit".
pub const NOT: &str = "!";
/// The search term that stands for any ordering of steps in a user's message, so that "test first"
/// differs from "test".
pub const BEFORE: &str = "<";
/// The most words that may follow an opening "no" or "not" in a user's message for it to count as a
/// prohibition, as in "no emojis in commits".
const MAX_NEGATED: usize = 4;

/// Whether a clause of a user's message gives an order or is only a remark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mood {
    Order,
    /// No word shows whether the clause of the user's message is an order or a remark. It may be in
    /// an unsupported language.
    Unclear,
    /// The clause of the user's message is a question or a description, or gives an order that
    /// holds only for the moment.
    Remark,
}

/// How strongly a clause of a user's message is worded as a lasting rule, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    Plain,
    /// The user's clause only hints at a rule, with a word such as "should", "when" or "first".
    Hinted,
    /// The user's clause forbids, demands or prefers something, or says which step has to come
    /// before another.
    Firm,
    /// The user's clause says that its instruction holds beyond the current task, or that the user
    /// has given it before.
    Standing,
}

/// One clause of a person's message.
#[derive(Debug, Clone)]
pub struct Clause<'a> {
    /// The sentence that the clause is a part of.
    pub sentence: &'a str,
    /// The words of the clause, with their places in the sentence.
    pub words: Vec<Word>,
    pub mood: Mood,
    pub force: Force,
    /// The words that say what a clause of a user's message is about, in order. Prohibitions are
    /// replaced by [`NOT`], and words that order steps by [`BEFORE`].
    pub terms: Vec<Word>,
    pub asks_to_remember: bool,
    /// Whether the clause remarks on what the agent did, as "you are mocking it again" does.
    pub is_reproach: bool,
}

/// Splits the sentences of a user's message into clauses, and classifies each. A clause such as
/// "Remember this." has no subject of its own, so it marks the neighbouring clause as a lasting
/// rule instead.
pub fn read<'a>(sentences: &[&'a str]) -> Vec<Clause<'a>> {
    let mut clauses: Vec<Clause<'a>> = Vec::new();
    let mut lender: Option<Clause<'a>> = None;
    for sentence in sentences {
        let words = vocabulary::words(sentence);
        let parts = split::clauses(sentence, &words);
        for (at, part) in parts.iter().enumerate() {
            let is_asked = at + 1 == parts.len() && sentence.ends_with(['?', '？']);
            let Some(mut clause) = Clause::new(sentence, part, is_asked) else { continue };
            if clause.terms.iter().any(|it| it.class.is_content()) {
                if let Some(lender) = lender.take() {
                    clause.borrow_force(&lender);
                }
                clauses.push(clause);
            } else if clause.force == Force::Standing {
                lender = Some(clause);
            }
        }
    }
    if let (Some(lender), Some(last)) = (lender, clauses.last_mut()) {
        last.borrow_force(&lender);
    }
    clauses
}

impl<'a> Clause<'a> {
    fn new(sentence: &'a str, words: &[Word], is_asked: bool) -> Option<Self> {
        let reading = Reading::new(sentence, words)?;
        let mood = reading.mood(is_asked);
        let terms = reading.terms();
        let is_order = mood == Mood::Order;
        let asks_to_remember = is_order && reading.asks_to_remember();
        let force = if asks_to_remember || reading.cites_instructions() {
            Force::Standing
        } else if is_order {
            reading.force(terms.iter().any(|it| it.key == NOT))
        } else {
            Force::Plain
        };
        let is_reproach = !is_order && reading.is_about_agent();
        let words = words.to_vec();
        Some(Self { sentence, words, mood, force, terms, asks_to_remember, is_reproach })
    }

    fn borrow_force(&mut self, lender: &Self) {
        self.force = Force::Standing;
        self.mood = Mood::Order;
        self.asks_to_remember |= lender.asks_to_remember;
    }
}

/// The words of one clause of a user's message, prepared for deciding whether the clause is an
/// order and how firmly it is worded.
struct Reading<'a> {
    sentence: &'a str,
    /// The words of the clause, without fillers, conjunctions and punctuation. There is at least
    /// one.
    words: Vec<&'a Word>,
    /// Whether the clause is in a script without spaces, such as Chinese, where a word that marks
    /// an order need not come first.
    is_unspaced: bool,
}

impl<'a> Reading<'a> {
    fn new(sentence: &'a str, all: &'a [Word]) -> Option<Self> {
        // The "no" of "no, use this" answers the agent, and forbids nothing.
        let is_answer = |at: usize| {
            all[at].class == Negation
                && all.get(at + 1).is_none_or(|next| {
                    matches!(next.class, Pause | Filler | Subject | Negation)
                        || opens_order(next.class)
                })
                && sentence[all[at].span.clone()].eq_ignore_ascii_case("no")
        };
        let kept = (0..all.len()).filter(|&at| is_meaningful(&all[at]) && !is_answer(at));
        let words: Vec<_> = kept.map(|at| &all[at]).collect();
        let text = &sentence[words.first()?.span.start..words.last()?.span.end];
        Some(Self { sentence, words, is_unspaced: text.contains(is_unspaced) })
    }

    fn has(&self, classes: &[Class]) -> bool {
        self.words.iter().any(|it| classes.contains(&it.class))
    }

    fn is_at(&self, at: usize, classes: &[Class]) -> bool {
        self.words.get(at).is_some_and(|it| classes.contains(&it.class))
    }

    /// Tells whether the word at a position in a user's clause can start an order: only words such
    /// as "please" or "always" come before it, or it follows punctuation, "and" or "but".
    fn is_opening(&self, at: usize) -> bool {
        let cues = [Request, Remember, Reminder, Obligation, Advice, Custom, Always];
        let before = self.sentence[..self.words[at].span.start].trim_end();
        at == 0
            || (self.is_unspaced && at + 1 < self.words.len())
            || (self.is_at(at - 1, &cues) && self.is_opening(at - 1))
            || [",", ":", ";", "-", "(", " and", " but"].iter().any(|it| before.ends_with(it))
    }

    fn opens_with(&self, classes: &[Class]) -> bool {
        (0..self.words.len()).any(|at| self.is_at(at, classes) && self.is_opening(at))
    }

    fn mood(&self, is_asked: bool) -> Mood {
        let first = self.words[0];
        let asks = self.is_at(0, &[Question])
            || (self.is_at(0, &[Request]) && self.is_at(1, &[Question]))
            || (self.is_unspaced && self.has(&[Question]));
        if first.class == Reason || self.has(&[Passing]) {
            Mood::Remark
        } else if self.opens_with(&[Reminder]) {
            Mood::Order
        } else if asks || (is_asked && first.class != Request) || self.opens_with_participle() {
            Mood::Remark
        } else if (opens_order(first.class) && !self.describes_after_opening())
            || self.has(&[Request, Obligation, Advice])
            || self.opens_with(&[Never])
        {
            Mood::Order
        } else if first.class == Subject || self.describes() {
            Mood::Remark
        } else if (matches!(first.class, Step | Practice | Ambiguous) && first.is_plain_form)
            || self.opens_with(&[Verb, Prohibition, Preference, Always, Remember, First])
            || self.is_at(0, &[Before, Condition]) && self.has(&[Verb, Step])
            || self.has(&[Preference])
            || self.is_negated_at(0)
        {
            Mood::Order
        } else {
            Mood::Unclear
        }
    }

    /// Tells whether a clause of a user's message describes something: it has a verb such as "is"
    /// outside a condition such as "when it is done".
    fn describes(&self) -> bool {
        let is_condition = |it: &&&Word| matches!(it.class, Before | Condition);
        let mut main = self.words.iter().take_while(|it| self.is_unspaced || !is_condition(it));
        main.any(|it| it.class == Statement)
            || (self.is_at(0, &[Condition])
                && self.has(&[Statement])
                && !self.opens_with(&[Verb, Step]))
    }

    /// Tells whether a clause that opens like an order is a statement, as "build is red" is.
    fn describes_after_opening(&self) -> bool {
        self.is_at(1, &[Statement])
            || (self.is_at(0, &[Always])
                && self.has(&[Statement])
                && !self.opens_with(&[Verb, Step]))
            || (self.is_at(0, &[Always]) && self.is_unspaced && self.has(&[Statement]))
    }

    /// Tells whether a clause that starts with "always" or "never" is a description and not an
    /// order, as "never called anywhere" is.
    fn opens_with_participle(&self) -> bool {
        let has_ending = |it: &&Word| {
            let word = &self.sentence[it.span.clone()];
            !it.is_plain_form
                && (word.ends_with("ed") || word.ends_with("es") || word.ends_with("ns"))
        };
        self.is_at(0, &[Always, Never]) && self.words.get(1).is_some_and(has_ending)
    }

    /// Tells whether the word at a position in a user's clause is a "no" or a "not" that forbids
    /// the few words after it, as in "no emojis".
    fn is_negated_at(&self, at: usize) -> bool {
        self.is_at(at, &[Negation])
            && !self.is_unspaced
            && self.is_opening(at)
            && self.words.len() - at - 1 <= MAX_NEGATED
    }

    fn is_about_agent(&self) -> bool {
        let addressing = ["you", "your", "youv", "again", "whi", "又"];
        !self.has(&[Passing]) && self.words.iter().any(|it| addressing.contains(&&*it.key))
    }

    fn asks_to_remember(&self) -> bool {
        let is_writing =
            |it: &&Word| ["add", "put", "write", "写", "加"].contains(&it.key.as_str());
        let writes_to_file = self.has(&[InstructionFile]) && self.words.iter().any(is_writing);
        // "Save it for future reference" asks for a file, and "use tabs from now on" for a habit.
        let is_closing = |it: &&Word| it.class == Remember && !it.key.starts_with("for ");
        // "Remember the window's size" asks for a feature.
        let is_feature = self.words.windows(2).any(|pair| match (pair[0].class, pair[1].class) {
            (Remember, _) => pair[1].key == "the" && !self.has(&[Statement, Obligation, Advice]),
            (Condition, Remember) => self.is_unspaced,
            _ => false,
        });
        (self.opens_with(&[Remember]) && !is_feature)
            || self.words.last().is_some_and(is_closing)
            || writes_to_file
    }

    /// Tells whether the clause points the agent to what an instruction file says already.
    fn cites_instructions(&self) -> bool {
        let citing = ["your", "say", "said", "follow", "read", "per", "didnt", "doesnt", "说了"];
        self.has(&[InstructionFile]) && self.words.iter().any(|it| citing.contains(&&*it.key))
    }

    fn force(&self, forbids: bool) -> Force {
        if self.has(&[Reminder])
            || self.opens_with(&[Always, Never, Custom])
            || self.is_at(self.words.len() - 1, &[Always])
        {
            Force::Standing
        } else if forbids || self.has(&[Obligation, Preference, Before, Always]) {
            Force::Firm
        } else if self.has(&[Advice, First, Condition]) {
            Force::Hinted
        } else {
            Force::Plain
        }
    }

    fn terms(&self) -> Vec<Word> {
        let term = |(at, word): (usize, &&Word)| {
            let cue = |key: &str| Some(Word { key: key.to_owned(), ..(*word).clone() });
            // "We should not" forbids wherever it stands, and "we don't" may only describe.
            let has_modal = ["should", "must"].iter().any(|it| word.key.starts_with(it));
            match word.class {
                Before | First => cue(BEFORE),
                Never | Prohibition if self.is_opening(at) || has_modal => cue(NOT),
                Negation if self.is_negated_at(at) => cue(NOT),
                class => class.is_content().then(|| (*word).clone()),
            }
        };
        self.words.iter().enumerate().filter_map(term).collect()
    }
}
