//! Invalid files and secrets: what `penta check` finds, less what another scanner tells of.

use std::collections::BTreeSet;

use super::problems::{self, Problem};
use super::{Observation, Scan, Severity};
use crate::base::git::Snapshot;
use crate::base::{Error, Result};
use crate::knowledge::memory::{self, AgentFile, Scope};
use crate::knowledge::skill::Shelf;
use crate::knowledge::wiki;
use crate::quality::check::{self, Finding};
use crate::store::config::{self, Module};

/// A file that breaks one of these rules breaks others only for that reason.
const CAUSES: [&str; 2] = ["conflict-marker", "front-matter"];
const INVISIBLE: &str = "invisible-character";

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    if !scan.project.files()?.exists(config::PATH)? {
        let missing = Observation::no_source("settings", "This repository is not set up for penta");
        seen.push(missing.next("penta init"));
    }
    seen.extend(problems::observe(scan, "penta check", |files| find(scan, files))?);
    Ok(())
}

fn find(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<Problem>> {
    let config = &scan.project.config;
    let stale = super::memory::stale(scan, files)?;
    let wiki_folder = format!("{}/", files.resolve(wiki::FOLDER).unwrap_or(wiki::FOLDER.into()));
    let is_ours = |it: &Finding| match module_of(&it.path, &wiki_folder) {
        // A secret is pushed whichever modules are on.
        _ if it.rule == check::SECRET => true,
        Some(module) if !config.is_on(module) => false,
        Some(Module::Wiki) if wiki::is_page(&it.path) => {
            it.rule != "broken-link" && wiki::read(files, &it.path).is_ok()
        }
        // Findings are shared, and a tenant's notes are not.
        _ if Scope::of(&it.path).is_some_and(|scope| scope.tenant.is_some()) => false,
        _ => !stale.iter().any(|note| note.message == it.message),
    };
    let mut findings = check::files(scan.project, files)?;
    for cause in CAUSES {
        let broken = findings.iter().filter(|it| it.rule == cause).map(|it| it.path.clone());
        let broken: BTreeSet<_> = broken.collect();
        findings.retain(|it| {
            [cause, check::SECRET, INVISIBLE].contains(&it.rule) || !broken.contains(&it.path)
        });
    }
    Ok(findings.into_iter().filter(is_ours).map(problem).collect())
}

fn module_of(path: &str, wiki_folder: &str) -> Option<Module> {
    match path {
        _ if path.starts_with(wiki_folder) => Some(Module::Wiki),
        _ if AgentFile::owner(path).is_some() => Some(Module::Cluster),
        _ if path.starts_with(memory::FOLDER) => Some(Module::Memory),
        _ => Shelf::of(path).map(|_| Module::Gepa),
    }
}

fn problem(it: Finding) -> Problem {
    let is_secret = it.rule == check::SECRET;
    let severity = match (it.severity, is_secret) {
        (check::Severity::Error, true) => Severity::High,
        (check::Severity::Error, false) | (check::Severity::Warning, true) => Severity::Medium,
        (check::Severity::Warning, false) => Severity::Low,
    };
    let gist = match is_secret {
        true => "seems to hold a secret".into(),
        false => format!("fails the check `{}`", it.rule),
    };
    // Hidden text may be orders for whoever reads it, and the settings say what agents may do.
    let takes_a_person = is_secret || it.rule == INVISIBLE || it.path == config::PATH;
    Problem {
        rule: format!("files/{}", it.rule),
        severity,
        gist,
        error: Error { hint: it.hint, ..Error::new(it.message).at(it.path, it.line) },
        template: (!takes_a_person).then_some("fix-files"),
    }
}
