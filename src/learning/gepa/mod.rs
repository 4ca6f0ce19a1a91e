//! Turning runs into skill edits, without a model, and seeing afterwards whether they helped.
//!
//! [`material`] selects runs and boils each down; [`patterns`] finds the lessons in them;
//! [`wording`] makes each a rule, and [`suggest`] keeps those that are new. The [`desk`] holds
//! suggestions until a person has decided, and [`impact`] measures those that were adopted.

mod budget;
mod candidates;
mod copies;
mod decide;
mod desk;
mod edits;
mod hints;
mod impact;
mod known;
mod material;
mod mine;
mod patterns;
mod polish;
mod refined;
mod revert;
mod schedule;
mod show;
mod stats;
mod survey;
mod wording;

pub use candidates::{Candidates, candidates, take_lead};
pub use decide::{apply, apply_draft, reject, reject_declined};
pub use desk::{Filed, history, pending, suggestion_on};
pub use impact::{Comparison, Impact, Measure, Verdict, impact, impact_so_far};
pub use mine::{Draft, Funnel, Mined, lessons_for, recoveries, run};
pub use patterns::{Hurdle, LeftOut};
pub use refined::{Refined, suggest_refinements};
pub use revert::revert;
pub use show::show;
pub use stats::stats;
pub use survey::{Recurring, Survey};
pub use wording::{cautions, in_brief};
