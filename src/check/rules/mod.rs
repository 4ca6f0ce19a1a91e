//! The rules, one to a file.

mod front_matter;
mod schema;
mod stage;

use super::{Context, Severity, Subject};
use crate::kit::{Error, Result};

type Problems = Vec<(Severity, Error)>;

pub struct Rule {
    pub name: &'static str,
    /// An error means that the check could not run.
    pub check: fn(&Subject, &Context<'_>) -> Result<Problems>,
}

pub const ALL: [Rule; 3] = [front_matter::RULE, schema::RULE, stage::RULE];
