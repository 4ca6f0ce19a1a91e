//! Implements `penta mcp`, which starts the MCP server.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::mcp::{self, Caller};

/// Serve context, search, memory, the wiki and routing to an agent, over MCP
///
/// A host starts this and talks to it on standard input and output. No tool accepts a review,
/// approves a gate or changes a stage, and none can act for a tenant other than --user.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta mcp
  penta mcp -C /srv/shop --user ann")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match mcp::serve(Caller { user: invocation.user.clone(), trust: invocation.trust }) {
            Ok(()) => Ok(Exit::Fine),
            // A returned error would also go to stdout with `--json`, where the host reads MCP.
            Err(error) => {
                invocation.print_error(&error);
                Ok(Exit::CouldNotRun)
            }
        }
    }
}
