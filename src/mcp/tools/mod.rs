//! Lists the MCP tools, with a file for each group of them.
//!
//! A person's decisions are left out on purpose: no tool accepts a review, rejects a suggestion,
//! approves a gate or changes a stage.

mod agents;
mod notes;
mod record;
mod search;
mod suggestions;
mod tasks;
mod topics;
mod wiki;

use jiff::Timestamp;

use super::tool::ToolEntry;
use crate::base::trace::lenient::parse_expiry;
use crate::base::{Error, Result};

pub const ALL: [ToolEntry; 22] = [
    ToolEntry::of::<agents::Context>(),
    ToolEntry::of::<agents::Route>(),
    ToolEntry::of::<search::Search>(),
    ToolEntry::of::<notes::Add>(),
    ToolEntry::of::<notes::Show>(),
    ToolEntry::of::<notes::Forget>(),
    ToolEntry::of::<wiki::List>(),
    ToolEntry::of::<wiki::Show>(),
    ToolEntry::of::<record::Record>(),
    ToolEntry::of::<topics::List>(),
    ToolEntry::of::<topics::Evidence>(),
    ToolEntry::of::<topics::Suggest>(),
    ToolEntry::of::<suggestions::Pending>(),
    ToolEntry::of::<topics::Propose>(),
    ToolEntry::of::<tasks::Add>(),
    ToolEntry::of::<tasks::List>(),
    ToolEntry::of::<tasks::Show>(),
    ToolEntry::of::<tasks::Templates>(),
    ToolEntry::of::<tasks::Set>(),
    ToolEntry::of::<tasks::Cancel>(),
    ToolEntry::of::<tasks::Retry>(),
    ToolEntry::of::<tasks::Work>(),
];

/// Parses a tool's optional argument that is either a date or a span of time from now.
fn time_in(argument: &str, given: Option<String>) -> Result<Option<Timestamp>> {
    let refusal = |cause| Error::new(cause).hint(format!("correct `{argument}`, or leave it out"));
    given.as_deref().map(parse_expiry).transpose().map_err(refusal)
}
