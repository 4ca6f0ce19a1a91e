//! A repository together with its settings: what every feature starts from.

mod privacy;

use std::cell::RefCell;
use std::path::Path;

use crate::base::git::{Remote, Repo, Snapshot};
use crate::base::redact::Redactor;
use crate::base::trace::Tenant;
use crate::base::{Error, Result, dry_run, files};
use crate::store::config::{self, Config};

pub struct Project {
    pub repo: Repo,
    pub config: Config,
    /// The places that the settings name may be used without `penta trust`, as in CI.
    pub trusts_settings: bool,
    /// On whose behalf the command runs, if the project has several users.
    pub tenant: Option<Tenant>,
    /// A note for each privacy setting of the work tree that the default branch overrules.
    pub overruled: Vec<Error>,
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
        let repo = Repo::discover(folder)?;
        if !dry_run::is_on() {
            files::make_private(&repo.local_dir());
            files::make_private(&repo.work_tree_dir());
        }
        Ok(Self {
            repo,
            config: Config::default(),
            trusts_settings: false,
            tenant: None,
            overruled: Vec::new(),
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

    /// Reads the settings in the work tree. Where the default branch has a stricter privacy
    /// setting, that one holds.
    pub fn configure(&mut self) -> Result<()> {
        let (mut config, warnings) = Config::load(&self.files()?)?;
        self.overruled = privacy::tighten(&self.repo, &mut config)?;
        self.config = config;
        self.warnings.get_mut().extend(warnings);
        Ok(())
    }

    /// Lists the privacy settings that are misspelt, misplaced or unreadable.
    pub fn privacy_faults(&self) -> Result<Vec<Error>> {
        privacy::faults(&self.repo, &self.config)
    }

    /// Fails unless every privacy setting is understood and in force. Whatever pushes records calls
    /// this first.
    pub fn require_clear_privacy(&self) -> Result<()> {
        if let Some(fault) = self.privacy_faults()?.into_iter().next() {
            return Err(privacy::stops_the_push(fault));
        }
        if privacy::have_become_stricter(&self.repo, &self.config)? {
            let message = "the privacy settings have become stricter since this command started";
            return Err(Error::new(message).in_file(config::PATH).hint("start it again"));
        }
        Ok(())
    }

    /// Returns this project with the privacy settings that hold for a push to a remote. They are
    /// stricter than its own if the default branch there has become so.
    pub fn for_push_to(&self, remote: Option<&Remote>) -> Result<Self> {
        let mut project = self.elsewhere(self.repo.root())?;
        if let Some(remote) = remote {
            project.overruled =
                privacy::tighten_by_remote(&self.repo, remote, &mut project.config)?;
        }
        Ok(project)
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
