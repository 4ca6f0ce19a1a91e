//! Handles the commands that a user gives to one gate with `--check`. Each reviews as a role does.
//!
//! A typed command is the user's own, so it needs no trust. It is kept on this machine, beside the
//! gate's deliverable, and is only ever run from there. The journal, which anyone may have written,
//! has a copy that is shown and never run.

use std::path::PathBuf;

use super::copies;
use super::machine::Gate;
use super::role::Role;
use crate::base::process::CommandLine;
use crate::base::{Error, Result, files, hash};
use crate::store::project::Project;

/// Makes a role of each check command. The roles are named `check 1`, `check 2` and so on.
pub fn roles(commands: &[String]) -> Vec<Role> {
    let role = |(number, command): (usize, &String)| {
        Role::of_command(format!("check {number}"), CommandLine::Shell(command.clone()))
    };
    (1..).zip(commands).map(role).collect()
}

/// Returns an error if a check would take the place of one of the project's roles.
pub fn refuse_name_clash(checks: &[Role], project_roles: &[&Role]) -> Result<()> {
    match project_roles.iter().find(|role| checks.iter().any(|check| check.name == role.name)) {
        Some(role) => Err(Error::new(format!("the role `{}` has the name of a check", role.name))
            .hint("rename its file on the default branch")),
        None => Ok(()),
    }
}

/// Returns an error if a check command holds a secret, since the journal and findings quote it.
pub fn refuse_secrets(project: &Project, commands: &[String]) -> Result<()> {
    match commands.iter().position(|command| !project.redactor().secrets(command).is_empty()) {
        Some(at) => {
            Err(Error::new(format!("check {} holds a secret, and gates are shared", at + 1))
                .hint("put the secret in an environment variable, and name that in single quotes"))
        }
        None => Ok(()),
    }
}

/// Returns a hash that tells one list of check commands from another, or `None` for an empty list.
pub fn hash(commands: &[String]) -> Option<String> {
    let commands: Vec<_> = commands.iter().map(String::as_str).collect();
    (!commands.is_empty()).then(|| hash::of(&commands))
}

/// Saves a gate's check commands on this machine, so that the gate can be resumed. The caller must
/// hold the gate's lock.
pub fn keep(project: &Project, gate: &Gate, commands: &[String]) -> Result<()> {
    if commands.is_empty() {
        return Ok(());
    }
    files::replace_json(&file(project, gate), &commands)
}

/// Reads the checks that were typed on this machine for a gate, as roles.
pub fn typed_here(project: &Project, gate: &Gate) -> Result<Vec<Role>> {
    let commands: Vec<String> = files::read_json(&file(project, gate))?.unwrap_or_default();
    Ok(roles(&commands))
}

fn file(project: &Project, gate: &Gate) -> PathBuf {
    copies::folder_of(project, gate).join("checks.json")
}
