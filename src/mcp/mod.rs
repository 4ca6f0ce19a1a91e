//! Serves penta's features to agents over the Model Context Protocol, on standard input and output.
//!
//! Start with [`tools`], where each tool is a type that holds its arguments and calls one feature.
//! [`tool`] defines what such a type provides, and [`reply`] redacts and shortens what it returns.
//! Only [`server`] uses the protocol's SDK.

mod reply;
mod server;
mod tool;
mod tools;

use std::path::Path;

use serde_json::Value;

pub use server::serve;

use crate::hook;
use crate::store::project::Project;
use reply::Reply;
use tool::{Call, ToolEntry};

/// The tenant that the MCP server works for, and whether it trusts the project's settings. Both are
/// fixed when the server starts, so that no tool's argument can change them.
#[derive(Clone)]
pub struct Caller {
    /// The tenant's name, exactly as it was given with `--user`, or `None` if the server works for
    /// no tenant.
    pub user: Option<String>,
    pub trust: bool,
}

impl Caller {
    /// Runs one tool call. The project is opened again for each call, since files and the
    /// checked-out branch change while a server runs.
    fn call(&self, tool: &ToolEntry, arguments: Value) -> Reply {
        let user = self.user.as_deref();
        match Project::open(Path::new(".")).map(|it| it.used_by(user, self.trust)) {
            Ok(project) => {
                hook::archive_pending(&project, hook::Pace::before(tool.reads_runs));
                let result = (tool.call)(arguments, &Call { project: &project, user });
                Reply::new(result, project.take_warnings(), &project.redactor())
            }
            Err(error) => Reply::failure(error),
        }
    }
}
