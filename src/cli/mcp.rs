//! `penta mcp`.

use crate::base::Result;
use crate::cli::{Door, Exit};
use crate::mcp::{self, Caller};

/// Serve context, search, memory, the wiki and routing to an agent, over MCP
///
/// A host starts this and talks to it on standard input and output. No tool accepts a review,
/// applies a suggestion or changes a stage, and none can act for another tenant than --user.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta mcp
  penta mcp -C /srv/shop --user ann")]
pub struct Args {}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let served = mcp::serve(Caller { user: door.user.clone(), trust: door.trust });
        // An error that was passed up would be printed to stdout too, with `--json`.
        Ok(served
            .inspect_err(|error| door.print_error(error))
            .map_or(Exit::CouldNotRun, |()| Exit::Fine))
    }
}
