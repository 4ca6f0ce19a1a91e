//! Puts a lesson into words: a few imperative sentences, and a description of the evidence.
//!
//! `english` and `chinese` hold the sentences, which are penta's own. Text from transcripts first
//! goes through [`quote`], and then into code spans. `evidence` describes the figures.
//! `topic` words a topic, as a rule that prevents its failure where it can.

mod chinese;
mod english;
mod evidence;
mod topic;

pub use evidence::{cautions, explain, in_brief};
pub use topic::of_topic;

pub use crate::base::trace::quote;

use super::patterns::Advice;
use crate::learning::topics::cure::fix::code;
use crate::store::config::Language;

/// Writes a lesson's advice as a rule in the given language.
pub fn rule(advice: &Advice, language: Language) -> String {
    match language {
        Language::English => english::rule(advice),
        Language::Chinese => chinese::rule(advice),
    }
}

fn list(items: &[String], between: &str) -> String {
    items.iter().map(|it| code(it)).collect::<Vec<_>>().join(between)
}

/// Lists errors as code spans. A prefix that all of them share, such as `Error executing query:`,
/// is dropped, and so is any error of which only a label is left.
fn errors(all: &[String], between: &str) -> Option<String> {
    let opening = all.first()?.split_inclusive(": ").next()?;
    let is_shared =
        all.len() > 1 && all.iter().all(|it| it.len() > opening.len() && it.starts_with(opening));
    let mut kept: Vec<_> =
        all.iter().map(|it| it[if is_shared { opening.len() } else { 0 }..].to_owned()).collect();
    kept.dedup();
    kept.retain(|it| !["", "error", "fatal", "错误"].contains(&it.to_lowercase().as_str()));
    (!kept.is_empty()).then(|| list(&kept, between))
}
