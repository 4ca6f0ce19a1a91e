//! The rules, one to a file.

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
mod schema;
mod secret;
mod size;
mod specialist_memory;
mod stage;
mod weakened;

use super::{Context, Problem, Severity, Subject};
use crate::base::{Error, Result, text};
use crate::store::config::Config;

pub type Problems = Vec<Problem>;
/// Paths and their texts.
pub type Example = &'static [(&'static str, &'static str)];

pub struct Rule {
    pub name: &'static str,
    /// What holds when the rule finds nothing.
    pub summary: &'static str,
    pub explanation: &'static str,
    /// Files that break this rule and no other.
    pub bad: Example,
    pub good: Example,
    pub(super) check: Check,
}

pub(super) enum Check {
    /// Needs only the file, so it runs on many at once.
    File(fn(&Subject, &Config) -> Problems),
    /// Looks at other files, or at git. An error means that the check could not run.
    Project(fn(&Context<'_>) -> Result<Problems>),
}

pub static ALL: [Rule; 17] = [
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
    agent_skills::RULE,
    weakened::RULE,
];

pub const SECRET: &str = secret::RULE.name;
pub const STAGE: &str = stage::RULE.name;
pub const WEAKENED: &str = weakened::RULE.name;

impl Rule {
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
