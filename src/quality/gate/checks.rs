//! Handles the commands that a user gives to one gate with `--check`. Each reviews as a role does.
//!
//! A typed command is the user's own, so it needs no trust. It is kept on this machine, beside the
//! gate's deliverable, and is only ever run from there. The journal, which anyone may have written,
//! has a copy that is shown and never run.

use std::path::PathBuf;

use super::copies;
use super::machine::Gate;
use super::role::Role;
use super::step::Opening;
use crate::base::process::CommandLine;
use crate::base::trace::shell;
use crate::base::{Error, Result, files, hash};
use crate::store::project::Project;

/// The shell commands, such as `true`, that always succeed, and so prove nothing as a gate's check.
const ALWAYS_SUCCEEDING: [&str; 5] = ["true", ":", "echo", "printf", "sleep"];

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

/// Tells whether a gate's only reviewers are checks that cannot fail, so that its pass says nothing
/// about the work.
pub fn prove_nothing(gate: &Gate) -> bool {
    let Opening { roles, checks, .. } = &gate.opening;
    !checks.is_empty() && roles.len() == checks.len() && checks.iter().all(|it| cannot_fail(it))
}

/// Tells whether a shell line plainly succeeds in any case, as `true` and `make test || true` do.
fn cannot_fail(line: &str) -> bool {
    let succeeds = |command: &shell::Command| match &command.words[..] {
        [program, code] if program == "exit" => code == "0",
        [program, ..] => ALWAYS_SUCCEEDING.contains(&program.rsplit('/').next().unwrap_or(program)),
        [] => true,
    };
    // An earlier command of the line may end the shell before the fallback is reached.
    let fallback =
        line.rsplit_once("||").filter(|(tried, _)| !tried.contains("exit") && !tried.contains(';'));
    shell::split(fallback.map_or(line, |(_, fallback)| fallback)).iter().all(succeeds)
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
