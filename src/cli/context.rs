//! Runs `penta context`, which prints the text that an agent starts with.

use std::collections::BTreeMap;

use clap::builder::PossibleValuesParser;

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, Page};
use crate::cli::{Exit, Invocation};
use crate::hosts::HOSTS;
use crate::knowledge::memory;
use crate::learning::context::{self, Context, Delivery, Item, Request};

/// How many left-out items `--explain` names for each reason. The JSON output has all of them.
const LISTED: usize = 10;

/// Print what an agent should know before it starts
///
/// The agent's stage sets the byte budget and which memories it may read, and its task picks the
/// notes. An agent that has never been seen is transient.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta context sql-helper --task 'Count refunded orders'
  penta context fixer --task 'Fix the slow query' --from profiler --explain")]
pub struct Args {
    /// The agent's name
    agent: String,
    /// The task that the agent is about to be given
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// Pass on a run's result, or an agent's latest result, as project background; repeatable
    #[arg(long, value_name = "RUN")]
    from: Vec<String>,
    /// Leave out the rules in files that this host loads by itself, such as AGENTS.md
    #[arg(long, value_name = "HOST", value_parser = PossibleValuesParser::new(HOSTS.iter().map(|it| it.name)))]
    host: Option<String>,
    /// After the text, say what went in, what did not, and why
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.reading_runs(!self.from.is_empty()).project()?;
        let agent = &memory::agent_named(&project.files()?, &self.agent)?;
        let task = self.task.as_deref().unwrap_or_default();
        let request = Request { agent, task, from: &self.from, explain: self.explain };
        let built = match &self.host {
            Some(host) => {
                let delivery = Delivery { host, has_call_hooks: false };
                context::build_in_host(project, &request, &[], delivery)?
            }
            None => context::build(project, &request)?,
        };
        invocation.show(&built, |page, context| {
            page.span(page::PLAIN, &context.text);
            if let Some(excluded) = &context.excluded {
                explain(page, context, excluded);
            }
        })
    }
}

fn explain(page: &mut Page, context: &Context, excluded: &[Item]) {
    let used = text::number(context.bytes);
    let budget = text::count(context.budget, "byte");
    page.blank().styled(
        BOLD,
        format_args!("{} is {}, and gets {used} of {budget}", context.agent, context.stage),
    );
    if !context.included.is_empty() {
        let cells = |it: &Item| {
            [page::word(it.section), text::number(it.text.len()), it.id.clone(), it.reason.clone()]
        };
        page.blank().table(["IN", ">BYTES", "ITEM", "WHY"], context.included.iter().map(cells));
    }
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for item in excluded {
        by_reason.entry(&item.reason).or_default().push(&item.id);
    }
    let rows = by_reason.into_iter().flat_map(|(reason, ids)| {
        let more =
            (ids.len() > LISTED).then(|| format!("and {} more", text::number(ids.len() - LISTED)));
        let ids = ids.into_iter().take(LISTED).map(str::to_owned).chain(more);
        ids.map(|id| [id, reason.to_owned()])
    });
    if !excluded.is_empty() {
        page.blank().table(["LEFT OUT", "WHY"], rows);
    }
}
