//! Classifies a task by its words, without a model.
//!
//! A shell line goes to `command`. Prose is split by `clause`, and `english` or `chinese`
//! classifies each clause by its verb and object. `upkeep` recognises update commands for all of
//! them. The task has the highest class among its clauses.

mod chinese;
mod clause;
mod command;
mod english;
mod upkeep;

use super::{Class, Guess};
use crate::base::text;

/// The most bytes that a task may have and still be exempted from review by its words alone. A
/// longer task has too many ways to ask for an artefact to rule them all out.
const MAX_EXEMPT_BYTES: usize = 1500;
/// The most bytes of a task that are read when it is classified by its words.
const MAX_READ: usize = 16_000;

/// What one clause of a task asks for, going by its words: work of some class, nothing, or
/// something unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reading {
    Asks(Class),
    /// The clause asks for nothing: it is background, a condition, a courtesy, or the rest of a
    /// list.
    Aside,
    /// The classifier does not recognise the clause, so it may ask for anything.
    Unknown,
}

/// How a clause is joined to the clause before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// The clause opens a sentence or follows "then", so it stands alone.
    Separate,
    /// The clause follows a comma or "and", so it may only continue a list.
    Continued,
}

/// The text of one clause of a task, and what that clause asks for.
type Clause = (String, Reading);

/// Guesses a task's class from its words. The confidence is low if an unknown clause could raise
/// the class.
pub fn guess(task: &str) -> Guess {
    let opening = text::head(task, MAX_READ);
    let clauses = command::read_line(opening).unwrap_or_else(|| clause::read_all(opening));
    let quote = |clause: &str| text::code(clause, 60);
    let asked = clauses.iter().filter_map(|(clause, reading)| match reading {
        Reading::Asks(class) => Some((*class, clause)),
        Reading::Aside | Reading::Unknown => None,
    });
    let unsure = |confidence, reason| Guess { class: Class::Generate, confidence, reason };
    let Some((class, clause)) = asked.rev().max_by_key(|&(class, _)| class) else {
        return unsure(0.0, "no rule knows what this asks for".into());
    };
    match clauses.iter().find(|(_, reading)| *reading == Reading::Unknown) {
        Some((other, _)) if class != Class::Generate => {
            unsure(0.4, format!("no rule knows what {} asks for", quote(other)))
        }
        _ if class != Class::Generate && task.len() > MAX_EXEMPT_BYTES => {
            unsure(0.5, "the task is too long for the rules to exempt".into())
        }
        _ => {
            let agree = clauses.iter().all(|(_, reading)| *reading == Reading::Asks(class));
            let reason = format!("{} reads as {class}", quote(clause));
            Guess { class, confidence: if agree { 0.9 } else { 0.75 }, reason }
        }
    }
}
