//! Turns runs into skill edits without a model, and measures afterwards whether they helped.
//!
//! [`material`] selects runs and summarises each, [`patterns`] finds the lessons in them, and
//! [`wording`] turns each lesson into a rule. [`mine`] runs those steps and keeps the rules that
//! are new, beside those of topics, and [`run`] writes the best.
//! [`suggestions`] reads the files of suggested rules, [`decide`] applies or rejects one,
//! and [`impact`] measures the rules that were adopted.

mod budget;
mod candidates;
mod copies;
mod decide;
mod draft;
mod edits;
mod funnel;
mod impact;
mod known;
mod lead;
mod material;
mod mine;
mod patterns;
mod polish;
mod refined;
mod revert;
mod rule_texts;
mod run;
mod schedule;
mod show;
mod stats;
mod suggestions;
mod survey;
mod wording;

pub use candidates::{Candidates, candidates};
pub use decide::{apply, apply_draft, reject, reject_declined};
pub use draft::Draft;
pub use funnel::Funnel;
pub use impact::{
    Comparison, HarmfulRule, Impact, Measure, Verdict, harmful_rules, impact, impact_so_far,
};
pub use lead::suggest_lead;
pub use patterns::{LeftOut, Requirement};
pub use refined::{Refined, suggest_refinements};
pub use revert::revert;
pub use rule_texts::{lessons_for, recoveries};
pub use run::{Mined, run};
pub use show::{Details, Shown, details, evidence, show};
pub use stats::stats;
pub use suggestions::{SuggestionFile, history, pending};
pub use survey::{Recurring, Survey};
pub use wording::{cautions, in_brief};
