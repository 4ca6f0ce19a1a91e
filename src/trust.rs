//! What the person using this clone has agreed to.
//!
//! Settings arrive with a pull, so a place that they name gets nothing until it is recorded here.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::kernel::Kernel;
use crate::kit::{Error, Result, files, hash, text};
use crate::model::{Backend, Models};
use crate::process::CommandLine;
use crate::project::Project;

/// Something that needs agreeing to. A change to it needs agreeing to again.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Grant {
    pub purpose: &'static str,
    pub target: String,
}

impl Grant {
    pub fn push_journal(urls: &[String]) -> Self {
        Self { purpose: "push the journal to", target: urls.join(" ") }
    }

    pub fn share_traces(store: &impl ToString) -> Self {
        Self { purpose: "share full traces through", target: store.to_string() }
    }

    fn ask_model(backend: &Backend) -> Self {
        Self { purpose: "send prompts to", target: backend.kind.to_string() }
    }

    fn run_kernel(kernel: &Kernel) -> Self {
        Self { purpose: "run agents with", target: kernel.to_string() }
    }

    pub fn run_scanner(command: &CommandLine) -> Self {
        Self { purpose: "scan with", target: command.to_string() }
    }

    /// Everything that the settings name.
    pub fn in_settings(project: &Project) -> Vec<Self> {
        let store = project.config.traces.store.iter().map(Self::share_traces);
        // Several back ends may be at one place.
        let models: BTreeSet<_> =
            project.config.models.backends.values().map(Self::ask_model).collect();
        let scanners =
            project.config.watch.scanners.values().map(|it| Self::run_scanner(&it.command));
        let kernels = project.config.kernels.defined().map(|it| Self::run_kernel(&it));
        store.chain(models).chain(kernels).chain(scanners).collect()
    }

    pub fn is_given(&self, project: &Project) -> Result<bool> {
        Ok(given(project)?.contains(&self.key()))
    }

    /// It is given, or all is trusted as in CI.
    pub fn is_allowed(&self, project: &Project) -> Result<bool> {
        Ok(project.trusts_settings || self.is_given(project)?)
    }

    /// Refuses unless it is allowed.
    pub fn demand(&self, project: &Project) -> Result<()> {
        if self.is_allowed(project)? {
            return Ok(());
        }
        let target = text::code(&self.target, 200);
        Err(Error::new(format!("{target} is not trusted in this clone"))
            .hint(format!("if it may {} that, run `penta trust`; CI passes --trust", self.purpose)))
    }

    pub fn give(&self, project: &Project) -> Result<()> {
        let mut keys = given(project)?;
        keys.insert(self.key());
        files::replace(
            &path(project),
            keys.into_iter().map(|key| key + "\n").collect::<String>().as_bytes(),
        )
    }

    /// A hash, since a remote's address can hold a password.
    fn key(&self) -> String {
        hash::of(&[self.purpose, &self.target])
    }
}

/// The models that the settings name. Each call makes a fresh budget, so a command makes one call.
pub fn models(project: &Project) -> Result<Models> {
    let (settings, given) = (project.config.models.clone(), given(project)?);
    let trusted = settings.backends.iter().filter(|(_, backend)| {
        project.trusts_settings || given.contains(&Grant::ask_model(backend).key())
    });
    let trusted = trusted.map(|(name, _)| name.clone()).collect();
    let patterns = project.config.redact.patterns.clone();
    Ok(Models::new(settings, trusted, project.repo.root().into(), patterns))
}

/// The kernel of that name, or else the project's default.
pub fn kernel(project: &Project, name: Option<&str>) -> Result<Kernel> {
    let kernel = project.config.kernels.kernel(name)?;
    if !kernel.is_built_in() {
        Grant::run_kernel(&kernel).demand(project)?;
    }
    Ok(kernel)
}

fn path(project: &Project) -> PathBuf {
    project.repo.local_dir().join("trust")
}

fn given(project: &Project) -> Result<BTreeSet<String>> {
    let bytes = files::read(&path(project))?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect())
}
