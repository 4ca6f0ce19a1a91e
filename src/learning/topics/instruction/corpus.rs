//! Holds every clause that people typed in a history, with its terms numbered.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::clause::{self, Clause, Force, Mood};
use super::templates::{self, TypedMessage};
use super::vocabulary::{self, Class};
use crate::base::trace::action::{Effect, Style};
use crate::learning::topics::History;

/// How many leading words of an agent's shell command, as in `npm run lint`, are recognised as
/// names of tools when they occur in users' messages.
const COMMAND_WORDS: usize = 3;
/// The fewest conversations in which agents must have run a program or subcommand for its name to
/// count as a tool's name in users' messages.
const TOOL_CONVERSATIONS: usize = 2;

/// The position of a term in [`Corpus::terms`].
pub type TermId = usize;

/// The category of a word in a user's request, ordered from the least to the most informative about
/// what is requested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The term in the user's request is the marker for a prohibition, such as "don't", or for an
    /// ordering of steps, such as "first".
    Cue,
    /// The word in the user's request names an everyday step, such as "commit" or "test", which
    /// people ask for out of habit.
    Step,
    /// The word in the user's request is not in penta's vocabulary. It may name a part of the
    /// product that the user is building.
    Unknown,
    /// The word in the user's request, such as "label", may be about how the work is done, or about
    /// the product that is being built.
    Ambiguous,
    /// The word in the user's request names a file, a script or an identifier.
    Name,
    /// The word in the user's request, such as "squash", is about how the work is done.
    Practice,
    /// The word in the user's request names a program, a script or a service that agents call.
    Tool,
}

pub struct Term {
    pub key: String,
    pub role: Role,
    /// The conversations in which a person used the term.
    pub conversations: BTreeSet<usize>,
}

/// A clause that a user typed, with the run, message and conversation in which it occurred.
pub struct Saying<'a> {
    pub clause: Clause<'a>,
    /// The ids of the distinct search terms in a clause that a user typed, in ascending order.
    pub terms: Vec<TermId>,
    pub run: usize,
    pub message: usize,
    pub conversation: usize,
    pub is_correction: bool,
    /// Whether the agent had already made a tool call when the user typed this clause.
    pub is_follow_up: bool,
    /// Whether the user's message holds other clauses besides this one.
    pub is_rider: bool,
    /// Whether the message that holds this clause is the user's only message in its run.
    pub is_only_message: bool,
}

impl Saying<'_> {
    /// Tells whether the person was objecting to what the agent did.
    pub fn is_objection(&self) -> bool {
        self.is_correction || (self.is_follow_up && self.clause.is_reproach)
    }
}

pub struct Corpus<'a> {
    /// All the clauses that users typed in the project's past runs, oldest first.
    pub sayings: Vec<Saying<'a>>,
    pub terms: Vec<Term>,
    pub ids: HashMap<String, TermId>,
    /// How many conversations the history has.
    pub conversations: usize,
    /// How many runs hold exactly one message from a user.
    pub single_messages: usize,
    /// Whether most clauses that users typed could not be classified as orders or remarks, which
    /// suggests a language that penta does not know.
    pub is_in_unknown_language: bool,
}

impl<'a> Corpus<'a> {
    pub fn of(history: &'a History) -> Self {
        let messages = templates::typed_messages(history);
        let clauses: Vec<_> = messages.par_iter().map(|it| clause::read(&it.sentences)).collect();
        let mut corpus = Self {
            sayings: Vec::new(),
            terms: Vec::new(),
            ids: HashMap::new(),
            conversations: history.conversations,
            single_messages: history.runs.iter().filter(|it| it.messages.len() == 1).count(),
            is_in_unknown_language: false,
        };
        for (message, clauses) in messages.iter().zip(clauses) {
            corpus.add(history, message, clauses);
        }
        let unclear = corpus.sayings.iter().filter(|it| it.clause.mood == Mood::Unclear).count();
        corpus.is_in_unknown_language = unclear * 2 > corpus.sayings.len();
        for key in tool_words(history) {
            let Some(term) = corpus.ids.get(&key).map(|&id| &mut corpus.terms[id]) else {
                continue;
            };
            if matches!(term.role, Role::Unknown | Role::Name) {
                term.role = Role::Tool;
            }
        }
        corpus
    }

    pub fn role(&self, term: TermId) -> Role {
        self.terms[term].role
    }

    fn add(&mut self, history: &History, typed: &TypedMessage<'_>, clauses: Vec<Clause<'a>>) {
        let run = &history.runs[typed.run];
        let message = &run.messages[typed.message];
        let is_rider = clauses.len() > 1;
        for clause in clauses {
            if typed.may_be_button && clause.force < Force::Firm {
                continue;
            }
            let terms: BTreeSet<_> = clause.terms.iter().map(|it| self.id_of(it)).collect();
            for &term in &terms {
                self.terms[term].conversations.insert(run.conversation);
            }
            self.sayings.push(Saying {
                clause,
                terms: terms.into_iter().collect(),
                run: typed.run,
                message: typed.message,
                conversation: run.conversation,
                is_correction: message.is_correction,
                is_follow_up: message.calls_before > 0,
                is_rider,
                is_only_message: run.messages.len() == 1,
            });
        }
    }

    fn id_of(&mut self, word: &vocabulary::Word) -> TermId {
        *self.ids.entry(word.key.clone()).or_insert_with(|| {
            let role = match word.class {
                Class::Step => Role::Step,
                Class::Practice => Role::Practice,
                Class::Ambiguous => Role::Ambiguous,
                Class::Name => Role::Name,
                Class::Other => Role::Unknown,
                _ => Role::Cue,
            };
            self.terms.push(Term { key: word.key.clone(), role, conversations: BTreeSet::new() });
            self.terms.len() - 1
        })
    }
}

/// Lists, in normalized form, the words that name what agents run: programs, their subcommands and
/// scripts, and the servers behind tools that are named like `mcp__server__tool`.
fn tool_words(history: &History) -> Vec<String> {
    let mut conversations: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for run in &history.runs {
        for action in run.calls.iter().map(|call| &call.action) {
            let mut add = |name| conversations.entry(name).or_default().insert(run.conversation);
            if action.style == Style::Shell && action.effect == Effect::Other {
                for word in action.head.split(' ').take(COMMAND_WORDS) {
                    add(word);
                }
            } else if let Some(server) = action.tool.split("__").nth(1) {
                add(server.split(['-', '_']).next().unwrap_or(server));
            }
        }
    }
    conversations.retain(|_, it| it.len() >= TOOL_CONVERSATIONS);
    conversations.into_keys().flat_map(vocabulary::words).map(|word| word.key).collect()
}
