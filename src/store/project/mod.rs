//! Defines [`Project`], a repository together with its settings, which every feature starts from.
//! `privacy` works out which privacy settings are in force.

mod privacy;

use std::cell::RefCell;
use std::path::Path;

use crate::base::git::{Remote, Repo, Snapshot};
use crate::base::redact::Redactor;
use crate::base::trace::Tenant;
use crate::base::{Error, Result, dry_run, files};
use crate::store::config::{self, Config};

/// A repository with its settings, the current tenant, and the warnings collected during a command.
pub struct Project {
    pub repo: Repo,
    pub config: Config,
    /// Whether the commands and addresses in the settings may be used without `penta trust`, as
    /// `--trust` allows in CI.
    pub trusts_settings: bool,
    /// The tenant on whose behalf the command runs, if the project has several users.
    pub tenant: Option<Tenant>,
    /// A warning for each privacy setting in the work tree that a stricter one on the default
    /// branch overrules.
    pub overruled: Vec<Error>,
    /// Whether a host is waiting for a hook's answer, which leaves no time to build a large index.
    pub is_in_hook: bool,
    warnings: RefCell<Vec<Error>>,
}

impl Project {
    /// Opens the repository that contains `folder`, with the settings in its work tree.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut project = Self::open_unconfigured(folder)?;
        project.configure()?;
        Ok(project)
    }

    /// Opens a repository with the default settings, for commands that must work while the settings
    /// file is broken.
    pub fn open_unconfigured(folder: &Path) -> Result<Self> {
        let repo = Repo::discover(folder)?;
        if !dry_run::is_on() {
            files::make_private(&repo.local_dir());
            files::make_private(&repo.work_tree_dir());
        }
        Ok(Self::of(repo))
    }

    /// Opens a repository with its settings, and leaves even the permissions of penta's own folders
    /// as they are.
    pub fn open_to_read(folder: &Path) -> Result<Self> {
        let mut project = Self::of(Repo::discover(folder)?);
        project.configure()?;
        Ok(project)
    }

    fn of(repo: Repo) -> Self {
        Self {
            repo,
            config: Config::default(),
            trusts_settings: false,
            tenant: None,
            overruled: Vec::new(),
            is_in_hook: false,
            warnings: RefCell::default(),
        }
    }

    /// Opens another repository or work tree with this project's settings, tenant and trust.
    pub fn with_folder(&self, folder: &Path) -> Result<Self> {
        let config = self.config.clone();
        let tenant = self.tenant.clone();
        Ok(Self {
            config,
            tenant,
            trusts_settings: self.trusts_settings,
            ..Self::open_unconfigured(folder)?
        })
    }

    /// Reads the settings in the work tree. Where the default branch has a stricter privacy
    /// setting, the stricter one applies.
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

    /// Returns an error unless every privacy setting is understood and in force. Any code that
    /// pushes records must call this first.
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

    /// Returns this project with the privacy settings that apply to a push to `remote`. They are
    /// stricter than the project's own if the remote's default branch has stricter ones.
    pub fn for_push_to(&self, remote: Option<&Remote>) -> Result<Self> {
        let mut project = self.with_folder(self.repo.root())?;
        if let Some(remote) = remote {
            project.overruled =
                privacy::tighten_by_remote(&self.repo, remote, &mut project.config)?;
        }
        Ok(project)
    }

    /// Applies the global command-line options: the tenant's name, and whether the settings are
    /// trusted without `penta trust`.
    pub fn used_by(self, user: Option<&str>, trusts_settings: bool) -> Self {
        Self { tenant: user.and_then(|name| name.parse().ok()), trusts_settings, ..self }
    }

    /// Returns a snapshot of the files in the work tree.
    pub fn files(&self) -> Result<Snapshot<'_>> {
        Snapshot::of_work_tree(&self.repo)
    }

    pub fn redactor(&self) -> Redactor<'_> {
        self.config.redactor()
    }

    /// Returns the user's name from git, for recording who decided or wrote something.
    pub fn person(&self) -> String {
        self.repo.user_name().unwrap_or_else(|| "unknown".into())
    }

    /// Records a warning to show to the user, without stopping the command. A repeated warning is
    /// recorded once.
    pub fn warn(&self, warning: Error) {
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Returns a result's value, or records its error as a warning and returns `None`. Use it where
    /// one broken file among many should not stop the command.
    pub fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warn(error)).ok()
    }

    pub fn take_warnings(&self) -> Vec<Error> {
        self.warnings.take()
    }
}
