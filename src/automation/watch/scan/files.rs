//! Scans for invalid files and secrets with the rules of `penta check`, leaving out what the wiki
//! and memory scanners report.

use std::collections::BTreeSet;

use super::diagnostics::Checker;
use super::{Observation, Scan, Severity};
use crate::base::git::Snapshot;
use crate::base::{Diagnostic, Result};
use crate::knowledge::memory::{self, AgentFile, Scope};
use crate::knowledge::skill::SuggestionState;
use crate::knowledge::wiki;
use crate::quality::check;
use crate::store::config::{self, Module};

/// The rules of `penta check` whose violation, such as a conflict marker, makes a file break other
/// rules too. For such a file the watcher reports only that rule, secrets and invisible characters.
const ROOT_CAUSES: [&str; 2] = ["conflict-marker", "front-matter"];
const INVISIBLE: &str = "invisible-character";

const CHECK: Checker =
    Checker { name: "files", command: "penta check", urgency, summary, template };

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    if !scan.project.files()?.exists(config::PATH)? {
        let missing = Observation::no_source("settings", "This repository is not set up for penta");
        seen.push(missing.next("penta init"));
    }
    seen.extend(CHECK.observe(scan, |files| find(scan, files))?);
    Ok(())
}

/// Runs `penta check` on a snapshot of the repository's files, and keeps the diagnostics that the
/// watcher's `files` scanner should report.
fn find(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<Diagnostic>> {
    let config = &scan.project.config;
    let stale = super::memory::stale(scan, files)?;
    let wiki_folder = format!("{}/", files.resolve(wiki::FOLDER).unwrap_or(wiki::FOLDER.into()));
    let is_reported = |it: &Diagnostic| match module_of(it.path(), &wiki_folder) {
        // A secret is pushed whichever modules are on.
        _ if it.rule == check::SECRET => true,
        Some(module) if !config.is_on(module) => false,
        Some(Module::Wiki) if wiki::is_page(it.path()) => {
            it.rule != "broken-link" && wiki::read(files, it.path()).is_ok()
        }
        // Findings are shared with the team, so they must not mention a tenant's private notes.
        _ if Scope::of(it.path()).is_some_and(|scope| scope.tenant.is_some()) => false,
        _ => !stale.iter().any(|note| note.message == it.message),
    };
    let mut findings = check::files(scan.project, files)?;
    for cause in ROOT_CAUSES {
        let broken = findings.iter().filter(|it| it.rule == cause).map(|it| it.path().to_owned());
        let broken: BTreeSet<_> = broken.collect();
        findings.retain(|it| {
            [cause, check::SECRET, INVISIBLE].contains(&it.rule) || !broken.contains(it.path())
        });
    }
    Ok(findings.into_iter().filter(is_reported).collect())
}

/// Returns the optional feature of penta, such as memory or the wiki, that a file belongs to, if
/// any.
fn module_of(path: &str, wiki_folder: &str) -> Option<Module> {
    match path {
        _ if path.starts_with(wiki_folder) => Some(Module::Wiki),
        _ if AgentFile::owner(path).is_some() => Some(Module::Cluster),
        _ if path.starts_with(memory::FOLDER) => Some(Module::Memory),
        _ => SuggestionState::of(path).map(|_| Module::Gepa),
    }
}

fn urgency(diagnostic: &Diagnostic) -> Severity {
    let is_secret = diagnostic.rule == check::SECRET;
    match (diagnostic.is_error(), is_secret) {
        (true, true) => Severity::High,
        (true, false) | (false, true) => Severity::Medium,
        (false, false) => Severity::Low,
    }
}

fn summary(diagnostic: &Diagnostic) -> String {
    match diagnostic.rule {
        check::SECRET => "seems to hold a secret".into(),
        other => format!("fails the check `{other}`"),
    }
}

/// Returns the task template `fix-files`, with which an agent can fix a diagnostic, or `None` if
/// only a person should fix it. That is so for a secret, which must not reach a model, for
/// invisible text, which may instruct the agent, and for the settings file, which decides what
/// agents may do.
fn template(diagnostic: &Diagnostic) -> Option<&'static str> {
    let needs_a_person =
        [check::SECRET, INVISIBLE].contains(&diagnostic.rule) || diagnostic.path() == config::PATH;
    (!needs_a_person).then_some("fix-files")
}
