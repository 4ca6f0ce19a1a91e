//! The Model Context Protocol, on standard input and output.
//!
//! [`server`] is all that knows the SDK. Each of the [`tools`] is a type that holds its arguments
//! and calls one feature, and [`reply`] keeps what comes back fit for a model to read.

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
use tool::{Call, Entry};

/// Whom the server works for. It is fixed at the start, so that no tool's argument can change it.
#[derive(Clone)]
pub struct Caller {
    /// The tenant's name as it was given.
    pub user: Option<String>,
    pub trust: bool,
}

impl Caller {
    /// Opens the project anew for each call, since a server outlives edits and branch switches.
    fn call(&self, tool: &Entry, arguments: Value) -> Reply {
        let user = self.user.as_deref();
        match Project::open(Path::new(".")).map(|it| it.used_by(user, self.trust)) {
            Ok(project) => {
                hook::drain(&project);
                let result = (tool.call)(arguments, &Call { project: &project, user });
                Reply::new(result, project.take_warnings(), &project.redactor())
            }
            Err(error) => Reply::failure(error),
        }
    }
}
