//! Classifying a task by its words. The task is split into clauses, each is read by its verb and
//! object, and the greatest class among them is the task's.

mod chinese;
mod clause;
mod command;
mod english;
mod upkeep;

use super::{Class, Guess};
use crate::base::text;

/// Longer than this, a task is a brief, with too many ways to ask for an artefact to rule them out.
const BRIEF: usize = 1500;
/// Bytes that are read at all.
const MAX_READ: usize = 16_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reading {
    Asks(Class),
    /// Background, a condition, a courtesy, or the rest of a list.
    Aside,
    /// It may ask for anything.
    Unknown,
}

/// A clause, and what it was read as.
type Read = (String, Reading);

pub fn guess(task: &str) -> Guess {
    let opening = text::head(task, MAX_READ);
    let clauses = command::read_line(opening).unwrap_or_else(|| clause::read_all(opening));
    let quote = |clause: &str| text::code(clause, 60);
    let asked = clauses.iter().filter_map(|(clause, reading)| match reading {
        Reading::Asks(class) => Some((*class, clause)),
        Reading::Aside | Reading::Unknown => None,
    });
    let unsure = |confidence, reason| Guess { class: Class::Generate, confidence, reason };
    let Some((class, clause)) = asked.rev().max_by_key(|it| it.0) else {
        return unsure(0.0, "no rule knows what this asks for".into());
    };
    match clauses.iter().find(|it| it.1 == Reading::Unknown) {
        Some((other, _)) if class != Class::Generate => {
            unsure(0.4, format!("no rule knows what {} asks for", quote(other)))
        }
        _ if class != Class::Generate && task.len() > BRIEF => {
            unsure(0.5, "the task is too long for the rules to exempt".into())
        }
        _ => {
            let agree = clauses.iter().all(|it| it.1 == Reading::Asks(class));
            let reason = format!("{} reads as {class}", quote(clause));
            Guess { class, confidence: if agree { 0.9 } else { 0.75 }, reason }
        }
    }
}
