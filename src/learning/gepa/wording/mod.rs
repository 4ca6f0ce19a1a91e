//! Putting a lesson into one or two imperative sentences.
//!
//! The sentences are ours. What comes from transcripts has been through [`quote`], and goes into
//! code spans.

mod chinese;
mod english;
mod evidence;
pub mod quote;

pub use evidence::{cautions, explain, in_brief};

use super::patterns::Advice;
use crate::base::text;
use crate::store::config::Language;

pub fn rule(advice: &Advice, language: Language) -> String {
    match language {
        Language::English => english::rule(advice),
        Language::Chinese => chinese::rule(advice),
    }
}

fn code(words: &str) -> String {
    text::code(words, usize::MAX)
}

fn list(items: &[String], between: &str) -> String {
    items.iter().map(|it| code(it)).collect::<Vec<_>>().join(between)
}

/// Errors without the opening that they all share, such as `Error executing query:`, and without
/// those of which only a label is left.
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
