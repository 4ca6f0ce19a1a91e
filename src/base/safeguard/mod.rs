//! Recognises commands and rules that get round a safeguard, such as `git commit --no-verify`.
//!
//! Whatever suggests a rule asks here first. The spellings are data, in `spellings.yaml`;
//! [`command`] applies them to a shell line, and [`rule`] to the parts of a sentence that
//! [`stance`] reads as advice. [`shape`] knows switches that no spelling lists, and [`decision`]
//! the commands that only a person may run.

mod command;
pub mod decision;
mod rule;
mod shape;
mod spellings;
mod stance;
#[cfg(test)]
mod tests;

pub use command::in_command;
pub use rule::{in_edit, in_rule};
pub use spellings::Bypass;
