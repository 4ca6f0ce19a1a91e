//! Reads the roles and settings by which work is reviewed from the default branch.

use super::classify::ALLOWLIST;
use super::deliverable::Deliverable;
use super::role::{self, Role};
use super::sensitive::Search;
use crate::base::git::{Oid, Snapshot};
use crate::base::model::{Models, Purpose};
use crate::base::{Error, Result, hash};
use crate::store::config::{Config, GateMode};
use crate::store::project::Project;
use crate::store::review::Base;
use crate::store::trust::Grant;

/// The roles and settings by which work is reviewed, as the default branch has them.
pub struct Policy {
    /// The commit that the gate's roles and settings were read from, or `None` if there is no
    /// default branch.
    pub commit: Option<Oid>,
    roles: Vec<Role>,
    pub mode: GateMode,
    pub reviews_unattended: bool,
    pub sensitive: Search,
    /// A hash that changes when a role, a gate setting, the allowlist or one of the gate's models
    /// does.
    pub hash: String,
}

impl Policy {
    /// Reads the review policy from the default branch. Where the work tree has a stricter setting,
    /// that one counts too, so a change cannot exempt itself by editing the settings.
    pub fn read(project: &Project) -> Result<Self> {
        let commit = commit(project)?;
        let files = Snapshot::of_commit(&project.repo, commit)?;
        let roles = Role::all(&files)?;
        let adopted = project.or_warn(Config::load(&files)).unwrap_or_default().0.gate;
        let own = &project.config.gate;
        let models = [Purpose::Classify, Purpose::Review, Purpose::Solve]
            .map(|purpose| project.config.models.chain(purpose));
        let allowlist = files.read(ALLOWLIST.0).ok().flatten().unwrap_or_default();
        let settings = format!("{roles:?} {adopted:?} {own:?} {models:?}");
        Ok(Self {
            commit,
            roles,
            mode: adopted.mode,
            reviews_unattended: adopted.review_unattended || own.review_unattended,
            sensitive: Search {
                project_patterns: [&adopted.sensitive[..], &own.sensitive[..]].concat(),
            },
            hash: hash::of(&[&settings, &String::from_utf8_lossy(&allowlist)]),
        })
    }

    /// Returns the roles that review a deliverable, and those that would if there were a model.
    pub fn roles_for(&self, work: &Deliverable, models: &Models) -> (Vec<&Role>, Vec<&Role>) {
        let fitting = self.roles.iter().filter(|role| role.is_for(work));
        fitting.partition(|role| role.command.is_some() || models.has(Purpose::Review))
    }

    /// Warns if the roles in the work tree differ from those on the default branch, which are the
    /// ones in force.
    pub fn warn_of_other_roles_here(&self, project: &Project) -> Result<()> {
        let texts = |files: &Snapshot<'_>| {
            let read = |path: String| {
                Some(String::from_utf8_lossy(&files.read(&path).ok()??).replace('\r', ""))
            };
            let paths = files.list_through(role::FOLDER).ok()?;
            Some(paths.into_iter().map(read).collect::<Vec<_>>())
        };
        if texts(&project.files()?) != texts(&Snapshot::of_commit(&project.repo, self.commit)?) {
            let warning = Error::new(
                "the roles here differ from those on the default branch, which are the ones used",
            );
            let hint = "commit them there, or bring this checkout up to it";
            project.warn(warning.in_file(role::FOLDER).hint(hint));
        }
        Ok(())
    }
}

/// Lists what `penta trust` has to allow for the commands of the gate's reviewer roles, as the
/// default branch has them.
pub fn grants(project: &Project) -> Result<Vec<Grant>> {
    let roles = Role::all(&Snapshot::of_commit(&project.repo, commit(project)?)?)?;
    Ok(roles.iter().filter_map(Role::grant).collect())
}

/// Finds the latest known tip of the default branch. A fetched commit counts, because people who
/// work on other branches seldom pull it.
fn commit(project: &Project) -> Result<Option<Oid>> {
    let Some(base) = Base::look_up(&project.repo, &project.config)? else { return Ok(None) };
    Ok(Some(base.latest(&project.repo)?.tip))
}
