//! Records which commands and addresses the user of this clone has agreed to trust.
//!
//! Settings, tasks and cases arrive from other clones, so a command, a kernel or an address that
//! they name is not used until it has a [`Grant`]. `store` keeps the grants on disk, and `given`
//! lists and revokes them.

mod given;
mod store;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Serialize;

pub use self::given::{ListedGrant, list, revoke, revoke_all};
use self::store::{Description, Store};
use crate::base::model::{Backend, Models};
use crate::base::process::CommandLine;
use crate::base::{Error, Result, hash, text};
use crate::hosts::kernel::Kernel;
use crate::store::project::Project;

/// Permission to use one command or address for one purpose. If the command or address changes, the
/// user has to give the permission again.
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
        Self { purpose: kernel.purpose(), target: kernel.to_string() }
    }

    /// Builds the permission that lets any task or eval case use the kernel (the command that runs
    /// agents) of this name. Returns `None` if there is no such kernel.
    pub fn for_kernel(project: &Project, name: &str) -> Option<Self> {
        project.config.kernels.kernel(Some(name)).ok().map(|it| Self::run_kernel(&it))
    }

    /// Builds the permission that lets one task or eval case use a built-in kernel (a command that
    /// runs agents), for as long as the task's or case's `content` stays the same. Returns `None`
    /// if the kernel is not built in.
    pub fn for_chosen_kernel(
        project: &Project,
        name: &str,
        subject: &str,
        content: &[&str],
    ) -> Option<Self> {
        project.config.kernels.kernel(Some(name)).ok()?.built_in_name()?;
        let target = format!("{subject} (version {}) with {name}", hash::of(content));
        Some(Self { purpose: "run only", target })
    }

    pub fn run_scanner(command: &CommandLine) -> Self {
        Self { purpose: "scan with", target: command.to_string() }
    }

    /// Lists the grants needed for every trace store, model, kernel and scanner that the settings
    /// name.
    pub fn in_settings(project: &Project) -> Vec<Self> {
        let store = project.config.traces.store.iter().map(Self::share_traces);
        // Several back ends may share one address, and so one grant.
        let models: BTreeSet<_> =
            project.config.models.backends.values().map(Self::ask_model).collect();
        let scanners =
            project.config.watch.scanners.values().map(|it| Self::run_scanner(&it.command));
        let names = project.config.kernels.named().chain(project.config.eval.kernel.as_deref());
        let kernels: BTreeSet<_> = names.filter_map(|it| Self::for_kernel(project, it)).collect();
        store.chain(models).chain(kernels).chain(scanners).collect()
    }

    pub fn is_given(&self, project: &Project) -> Result<bool> {
        Ok(self.is_in(&Store::read(project)?))
    }

    /// Returns whether the user has given this permission in this clone, or `--trust` makes that
    /// unnecessary.
    pub fn is_allowed(&self, project: &Project) -> Result<bool> {
        Ok(project.trusts_settings || self.is_given(project)?)
    }

    /// Returns an error that points to `penta trust`, unless this grant is allowed.
    pub fn require(&self, project: &Project) -> Result<()> {
        if self.is_allowed(project)? {
            return Ok(());
        }
        let target = text::code(&self.target, 200);
        Err(Error::new(format!("{target} is not trusted in this clone")).hint(format!(
            "to let penta {} it, run `penta trust`; CI passes --trust",
            self.purpose
        )))
    }

    pub fn give(&self, project: &Project) -> Result<()> {
        give_all(project, std::slice::from_ref(self))
    }

    fn is_in(&self, store: &Store) -> bool {
        store.ids.contains(&self.id()) || store.has_bare(&self.bare_id())
    }

    /// Returns the id under which the grant is stored. It is a hash, since a remote's URL can
    /// contain a password.
    fn id(&self) -> String {
        hash::of(&[self.purpose, &self.target])
    }

    /// Returns the id under which the first release stored this grant, with no description. That
    /// release identified a kernel by its command alone, whatever its preset.
    fn bare_id(&self) -> String {
        let is_for_kernel = self.purpose.ends_with(" agents with");
        hash::of(&[if is_for_kernel { "run agents with" } else { self.purpose }, &self.target])
    }

    /// Returns the command or address that a permission is for, with the login of any URL, and any
    /// other secret, removed.
    fn shown_target(&self, project: &Project) -> String {
        static LOGIN: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"://(?:[^/\s:]*:\S*|[^/\s]+)@"));
        let mut target = LOGIN.replace_all(&self.target, "://").into_owned();
        for secret in project.redactor().secrets(&target).into_iter().rev() {
            target.replace_range(secret.range, "***");
        }
        target
    }
}

pub fn give_all(project: &Project, grants: &[Grant]) -> Result<()> {
    Store::update(project, |store| {
        for grant in grants {
            // Remove the id in its older form, which would otherwise still apply after this grant
            // is revoked.
            if store.has_bare(&grant.bare_id()) {
                store.ids.remove(&grant.bare_id());
            }
            if store.ids.insert(grant.id()) {
                let description = Description {
                    purpose: grant.purpose.into(),
                    target: grant.shown_target(project),
                    given: Timestamp::now(),
                };
                store.descriptions.insert(grant.id(), description);
            }
        }
        Ok(())
    })
}

/// Sets up the models that the settings name, and notes which of them are trusted. Each call starts
/// a new budget, so a command should call this only once.
pub fn models(project: &Project) -> Result<Models> {
    let settings = project.config.models.clone();
    let store = Store::read(project)?;
    let trusted = settings
        .backends
        .iter()
        .filter(|(_, backend)| project.trusts_settings || Grant::ask_model(backend).is_in(&store));
    let trusted = trusted.map(|(name, _)| name.clone()).collect();
    let patterns = project.config.redact.patterns.clone();
    Ok(Models::new(settings, trusted, project.repo.root().into(), patterns))
}

/// Finds the kernel called `name`, or else the project's default kernel, and returns an error if it
/// is not trusted. A built-in kernel needs no grant if the user chose it explicitly, as `is_chosen`
/// says.
pub fn kernel(project: &Project, name: Option<&str>, is_chosen: bool) -> Result<Kernel> {
    let kernel = project.config.kernels.kernel(name)?;
    let grant = Grant::run_kernel(&kernel);
    match kernel.built_in_name() {
        None => {
            grant.require(project)?;
            Ok(kernel)
        }
        Some(_) if is_chosen || grant.is_allowed(project)? => Ok(kernel),
        Some(name) => {
            let error = Error::new(format!("the kernel `{name}` is not trusted in this clone"));
            Err(error.hint(format!(
                "add `--kernel {name}` to allow it this once, or run `penta trust` to allow it \
                 for every task and case, also from other clones; CI passes --trust"
            )))
        }
    }
}
