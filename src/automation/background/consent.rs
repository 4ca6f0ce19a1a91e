//! Records that a person allows this clone to sync by itself. The consent names one remote address
//! and one set of privacy settings, and does not hold for any other.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::git::{Remote, Repo};
use crate::base::{Error, Result, files, hash};
use crate::store::config::Config;
use crate::store::project::Project;
use crate::store::trust::Grant;

/// What an automatic sync pushes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Journal,
    /// An automatic sync pushes the journal, and also the review branches that propose rules or
    /// promote agents to a stage that they have earned.
    JournalAndBranches,
}

/// A person's consent to automatic syncs, as it is stored in `.git/penta`.
#[derive(Serialize, Deserialize)]
pub struct Consent {
    /// The name of the remote that is synced with.
    pub remote: String,
    pub scope: Scope,
    /// A hash of the remote's addresses, which may contain a password.
    address: String,
    /// A hash of the privacy settings that were in force when the person consented to automatic
    /// syncs.
    privacy: String,
}

impl Consent {
    /// Reads the user's consent to automatic syncs in this clone, without checking that it is still
    /// valid.
    pub fn read(repo: &Repo) -> Result<Option<Self>> {
        files::read_json(&path(repo)).map_err(|error| error.hint(HOW_TO_DECIDE))
    }

    /// Allows automatic syncs with a remote, in place of any earlier consent.
    pub fn give(project: &Project, remote: &Remote, scope: Scope) -> Result<()> {
        Grant::push_journal(&remote.urls).give(project)?;
        let (address, privacy) = (address_hash(remote), privacy_hash(&project.config));
        let consent = Self { remote: remote.name.clone(), scope, address, privacy };
        files::replace_json(&path(&project.repo), &consent)
    }

    /// Ends automatic syncs, and returns whether they had been allowed.
    pub(super) fn withdraw(repo: &Repo) -> Result<bool> {
        files::remove(&path(repo))
    }

    /// Returns the remote to sync with automatically. It is an error if the user's consent to that
    /// has lapsed, for example because the remote's address or the privacy settings have changed.
    pub fn valid_remote(&self, project: &Project) -> Result<Remote> {
        let name = &self.remote;
        let change = match project.repo.remote(Some(name)).ok().flatten() {
            None => format!("there is no remote `{name}` any more"),
            Some(remote) if address_hash(&remote) != self.address => {
                format!("the address of {name} has changed")
            }
            Some(remote) if !Grant::push_journal(&remote.urls).is_given(project)? => {
                format!("your agreement to push to {name} was revoked")
            }
            Some(_) if privacy_hash(&project.config) != self.privacy => {
                "the privacy settings have changed".to_owned()
            }
            Some(remote) => return Ok(remote),
        };
        let message = format!("your consent to automatic syncs has lapsed, because {change}");
        Err(Error::new(message).hint(HOW_TO_DECIDE))
    }
}

const HOW_TO_DECIDE: &str =
    "agree again with `penta sync --auto`, or end automatic syncs with `penta sync --no-auto`";

fn address_hash(remote: &Remote) -> String {
    hash::of(&Vec::from_iter(remote.urls.iter().map(String::as_str)))
}

/// Hashes every setting that decides which text leaves the machine, and where it goes.
fn privacy_hash(config: &Config) -> String {
    let switches =
        [config.library.journal_text, config.library.share_prompts, config.gepa.mine_tenants];
    let switches = format!("{switches:?}");
    let store = config.traces.store.as_ref().map(ToString::to_string).unwrap_or_default();
    let mut parts = Vec::from_iter(config.redact.patterns.iter().map(|it| it.as_str()));
    parts.sort_unstable();
    parts.extend([switches.as_str(), store.as_str()]);
    hash::of(&parts)
}

fn path(repo: &Repo) -> PathBuf {
    repo.local_dir().join("automatic-sync.json")
}
