//! A repository together with its settings: what every feature starts from.

use std::cell::RefCell;
use std::path::Path;

use crate::config::Config;
use crate::git::{Repo, Snapshot};
use crate::kit::{Error, Result};
use crate::redact::Redactor;
use crate::trace::Tenant;

pub struct Project {
    pub repo: Repo,
    pub config: Config,
    /// The places that the settings name may be used without `penta trust`, as in CI.
    pub trusts_settings: bool,
    /// On whose behalf the command runs, if the project has several users.
    pub tenant: Option<Tenant>,
    warnings: RefCell<Vec<Error>>,
}

impl Project {
    /// Opens the repository that holds `folder`, with the settings in its work tree.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut project = Self::open_unconfigured(folder)?;
        project.configure().map(|()| project)
    }

    /// With default settings, for commands that must work while the settings are broken.
    pub fn open_unconfigured(folder: &Path) -> Result<Self> {
        Ok(Self {
            repo: Repo::discover(folder)?,
            config: Config::default(),
            trusts_settings: false,
            tenant: None,
            warnings: RefCell::default(),
        })
    }

    /// Another repository or work tree, with this one's settings and on the same behalf.
    pub fn elsewhere(&self, folder: &Path) -> Result<Self> {
        let (config, tenant) = (self.config.clone(), self.tenant.clone());
        Ok(Self {
            config,
            tenant,
            trusts_settings: self.trusts_settings,
            ..Self::open_unconfigured(folder)?
        })
    }

    /// Reads the settings in the work tree.
    pub fn configure(&mut self) -> Result<()> {
        let (config, warnings) = Config::load(&self.files()?)?;
        self.config = config;
        self.warnings.get_mut().extend(warnings);
        Ok(())
    }

    /// With the global options: the tenant's name, and whether the settings are trusted as they are.
    pub fn used_by(self, user: Option<&str>, trusts_settings: bool) -> Self {
        Self { tenant: user.and_then(|name| name.parse().ok()), trusts_settings, ..self }
    }

    /// The files in the work tree.
    pub fn files(&self) -> Result<Snapshot<'_>> {
        Snapshot::of_work_tree(&self.repo)
    }

    pub fn redactor(&self) -> Redactor<'_> {
        Redactor::new(&self.config.redact.patterns)
    }

    /// Who is at the keyboard, for a record of what they decided or wrote.
    pub fn person(&self) -> String {
        self.repo.user_name().unwrap_or_else(|| "unknown".into())
    }

    /// Notes something that the user should hear, though the command goes on.
    pub fn warn(&self, warning: Error) {
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// The value, or else a warning: for one broken file among many.
    pub fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warn(error)).ok()
    }

    pub fn take_warnings(&self) -> Vec<Error> {
        self.warnings.take()
    }
}
