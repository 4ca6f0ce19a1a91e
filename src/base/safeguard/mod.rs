//! Recognizes commands that get round a safeguard, such as `git commit --no-verify`, and rules for
//! a skill that advise doing so.
//!
//! Every part of penta that suggests a rule checks the rule here first. The known bypasses are
//! data, in `spellings.yaml`. [`command`] applies them to a shell line, and [`rule`] applies them
//! to the parts of a sentence that [`stance`] reads as advice. [`shape`] recognizes options that
//! the data does not list, and [`decision`] recognizes the commands that only a person may run.
//! `call` reads what an agent did after an error.

mod call;
mod command;
pub mod decision;
mod rule;
mod shape;
mod spellings;
mod stance;
#[cfg(test)]
mod tests;

pub use call::in_response;
pub use rule::{in_edit, in_rule};
pub use spellings::Bypass;
