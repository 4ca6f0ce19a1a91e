//! Turns runs into rules without a model, and measures afterwards whether they helped.
//!
//! [`material`] selects runs and summarises each, [`patterns`] finds the lessons in them, and
//! [`wording`] turns each lesson into a rule. [`mine`] runs those steps and keeps the rules that
//! are new, beside those of topics, and [`run`] writes the best. [`topic_rules`] makes a checked
//! suggestion from a topic, and [`suggest`] writes one on request. [`suggestions`] reads the files of
//! suggested rules, [`decide`] applies or rejects one, and [`impact`] measures the adopted rules.

mod budget;
mod candidates;
mod copies;
mod decide;
mod draft;
mod edits;
mod funnel;
mod impact;
mod known;
mod lesson_triggers;
mod material;
mod mine;
mod news;
mod on_branch;
mod open_topics;
mod patterns;
mod period;
mod polish;
mod reached;
mod refined;
mod repeats;
mod revert;
mod rule_texts;
mod run;
mod schedule;
mod show;
mod standing;
mod stats;
mod suggest;
mod suggestions;
mod survey;
mod topic_drafts;
mod topic_explanation;
mod topic_rules;
mod unasked;
mod wording;

pub use candidates::{Candidates, ListedTopic, candidates, note_on_cost, note_on_summaries};
pub use decide::{Applied, apply, apply_blocking, apply_draft, reject_declined};
pub use draft::Draft;
pub use funnel::Funnel;
pub use impact::{
    Comparison, Cost, HarmfulRule, Impact, Measure, NextStep, Saved, Verdict, harmful_rules,
    impact_since,
};
pub use material::{select, split_minable};
pub use news::{News, news};
pub use open_topics::open_topics;
pub use patterns::{LeftOut, Requirement};
pub use period::stats_since;
pub use reached::{Reached, all_suggestions};
pub use refined::{Refined, suggest_refinements};
pub use repeats::propose_removing_repeats;
pub use revert::revert;
pub use rule_texts::{lessons_for, recoveries};
pub use run::{Mined, run};
pub use show::{Details, Shown, details, evidence, show};
pub use standing::{Standing, standing};
pub use suggest::{Request, reject_suggestion_or_topic, suggest};
pub use suggestions::{SuggestionFile, history, pending};
pub use survey::{Recurring, Survey};
pub use topic_explanation::{cautions as topic_cautions, summary as topic_summary};
pub use topic_rules::RuleStatus;
pub use unasked::{MAX_WAITING_RULES, mine_if_due};
pub use wording::{cautions, in_brief};
