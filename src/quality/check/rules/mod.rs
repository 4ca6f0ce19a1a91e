//! Lists the rules of `penta check`, each of which has a file of its own.
//!
//! To add a rule, write a file here with a `pub const RULE: Rule` whose check returns
//! [`Diagnostic`]s, and add it to [`ALL`]. If it only warns, also add it to `ONLY_WARN` in
//! `weakened/settings.rs`. The rule's explanation and examples then appear in `--explain` and in
//! the reference, and the tests run the examples.

mod agent_skills;
mod conflict_marker;
mod duplicate;
mod front_matter;
mod id;
mod invisible;
mod link;
mod lost_rule;
mod name_clash;
mod note;
mod reference;
mod repeated_rule;
mod schema;
mod secret;
mod size;
mod specialist_memory;
mod stage;
mod weakened;

use super::{Context, Subject};
use crate::base::{Diagnostic, Error, Result, text};
use crate::store::config::Config;

/// The files of a rule's example, each as a path and its text.
pub type Example = &'static [(&'static str, &'static str)];

/// One rule of `penta check`, with its documentation and the function that applies it.
pub struct Rule {
    pub name: &'static str,
    /// One line that says what is true of the project when the rule finds nothing.
    pub summary: &'static str,
    /// The paragraph with which `--explain` says why the rule exists.
    pub explanation: &'static str,
    /// Example files that break this rule and no other.
    pub bad: Example,
    /// Example files that pass every rule.
    pub good: Example,
    pub(super) check: Check,
}

/// The function that applies a rule, either to one file or to the whole project.
pub(super) enum Check {
    /// The rule needs only one file and the settings, so it runs on many files in parallel.
    File(fn(&Subject, &Config) -> Vec<Diagnostic>),
    /// The rule also reads other files or git's history. An `Err` means that the rule could not
    /// run.
    Project(fn(&Context<'_>) -> Result<Vec<Diagnostic>>),
}

/// Every rule of `penta check`, in the order in which the rules run.
pub static ALL: [Rule; 18] = [
    front_matter::RULE,
    schema::RULE,
    id::RULE,
    conflict_marker::RULE,
    secret::RULE,
    invisible::RULE,
    size::RULE,
    link::RULE,
    reference::RULE,
    duplicate::RULE,
    name_clash::RULE,
    stage::RULE,
    specialist_memory::RULE,
    note::RULE,
    lost_rule::RULE,
    repeated_rule::RULE,
    agent_skills::RULE,
    weakened::RULE,
];

pub const SECRET: &str = secret::RULE.name;
pub const STAGE: &str = stage::RULE.name;
pub const WEAKENED: &str = weakened::RULE.name;

impl Rule {
    /// Finds a rule by its name. The error suggests a similar name if there is one.
    pub fn named(name: &str) -> Result<&'static Self> {
        ALL.iter().find(|rule| rule.name == name).ok_or_else(|| {
            let meant = did_you_mean(name, ALL.iter().map(|rule| rule.name));
            Error::new(format!("there is no rule {}", text::code(name, 80)))
                .hint(meant.unwrap_or_else(|| "`penta check --explain` lists them".into()))
        })
    }
}

fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    text::nearest(word, known).map(|meant| format!("did you mean {}?", text::code(meant, 80)))
}
