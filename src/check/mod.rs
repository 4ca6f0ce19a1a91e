//! Validating the project's files. Findings are data, and only [`fix`] writes anything.

mod baseline;
mod catalog;
mod context;
mod finding;
mod fix;
mod mask;
mod rules;
mod schemas;
mod subject;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;

use crate::config::{self, Config, Level};
use crate::document::{Document, Splice};
use crate::git::Snapshot;
use crate::kit::Result;
use crate::project::Project;
use baseline::Baseline;
pub use baseline::Change;
use catalog::{Catalog, Places};
use context::Context;
use finding::Problem;
pub use finding::{Finding, Severity};
pub use fix::fix;
pub use mask::reveal;
use rules::Check;
pub use rules::{ALL as RULES, Rule, SECRET};
pub use schemas::SchemaKind;
use subject::{Role, Subject};

/// What to check.
pub struct Scope {
    /// Files or folders from the repository's root. With none, everything that penta knows.
    pub paths: Vec<String>,
    pub change: Change,
}

#[derive(Default)]
pub struct Checked {
    pub files: usize,
    pub findings: Vec<Finding>,
    /// The files that [`fix`] rewrote.
    pub fixed: Vec<String>,
}

/// A file, and what would safely repair it.
struct Repair {
    file: Document,
    splices: Vec<Splice>,
}

pub fn check(project: &Project, scope: &Scope) -> Result<Checked> {
    examine(project, scope).map(|(checked, _)| checked)
}

/// What is wrong in some files as they stand. Stages are left out: judging one can cost a read of
/// the whole journal.
pub fn files(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Finding>> {
    let scope = Scope { paths: Vec::new(), change: Change::Uncommitted };
    let (before, mut config) = (Baseline::of(&project.repo, &scope.change)?, settings(files));
    config.check.severity.insert(rules::STAGE.into(), Level::Off);
    let catalog = Catalog::load(project, files, Places::of(files, &config), &scope)?;
    Ok(judge(&Context::new(project, files, &config, &before, catalog))?.0.findings)
}

fn examine(project: &Project, scope: &Scope) -> Result<(Checked, Vec<Repair>)> {
    let repo = &project.repo;
    let staged = (scope.change == Change::Staged).then(|| Snapshot::of_staged(repo)).transpose()?;
    let stages_none = |files: &Snapshot<'_>, is_ours: &dyn Fn(&str) -> bool| {
        scope.change == Change::Staged
            && scope.paths.is_empty()
            && !files.staged_paths().any(is_ours)
    };
    // Most commits end here, before even HEAD is looked up.
    if staged.as_ref().is_some_and(|staged| stages_none(staged, &|path| path.ends_with(".md"))) {
        return Ok(Default::default());
    }
    let before = Baseline::of(repo, &scope.change)?;
    let files = staged.map_or_else(|| project.files(), |staged| staged.over(before.commit))?;
    let config = settings(&files);
    let places = Places::of(&files, &config);
    if stages_none(&files, &|path| places.role(path).is_some()) {
        return Ok(Default::default());
    }
    let catalog = Catalog::load(project, &files, places, scope)?;
    judge(&Context::new(project, &files, &config, &before, catalog))
}

fn judge(context: &Context<'_>) -> Result<(Checked, Vec<Repair>)> {
    let problems = apply_rules(context);
    // Also if a rule could not run.
    mask::warnings(context.project, context.config);
    Ok(report(context, problems?))
}

/// Settings that cannot be read are a finding of their own, and the defaults stand in. The
/// patterns are kept if they can be, since they say what must not be printed.
fn settings(files: &Snapshot<'_>) -> Config {
    #[derive(Deserialize)]
    struct Salvaged {
        redact: config::Redact,
    }
    let Ok(Some(file)) = Document::read(files, config::PATH) else { return Config::default() };
    Config::parse(&file).map(|(config, _)| config).unwrap_or_else(|_| {
        let mut config = Config::default();
        if let Ok(Salvaged { redact }) = serde_json::from_value(file.loose_fields().into()) {
            config.redact = redact;
        }
        config
    })
}

fn apply_rules(context: &Context<'_>) -> Result<Vec<(&'static Rule, Problem)>> {
    let (config, subjects) = (context.config, &context.catalog.selected);
    let mut found = Vec::new();
    for rule in &RULES {
        let forced = match context.level(rule) {
            Some(Level::Off) => continue,
            Some(Level::Error) => Some(Severity::Error),
            Some(Level::Warning) => Some(Severity::Warning),
            None => None,
        };
        let problems = match rule.check {
            Check::File(check) => {
                subjects.par_iter().flat_map_iter(|it| check(it, config)).collect()
            }
            Check::Project(check) => check(context)?,
        };
        found.extend(problems.into_iter().map(|problem| {
            (rule, Problem { severity: forced.unwrap_or(problem.severity), ..problem })
        }));
    }
    Ok(found)
}

fn report(
    context: &Context<'_>,
    problems: Vec<(&'static Rule, Problem)>,
) -> (Checked, Vec<Repair>) {
    let (mut findings, mut repairs) = (Vec::new(), BTreeMap::new());
    for (rule, problem) in problems {
        let subject = context.catalog.get(problem.path());
        findings.push(Finding::new(rule, &problem, subject));
        let file = subject.and_then(|subject| subject.document.as_ref());
        if let Some(file) = file.filter(|_| !problem.repair.is_empty()) {
            let repair = || Repair { file: file.clone(), splices: Vec::new() };
            repairs.entry(file.path()).or_insert_with(repair).splices.extend(problem.repair);
        }
    }
    findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    let checked = Checked { files: context.catalog.selected.len(), findings, fixed: Vec::new() };
    (checked, repairs.into_values().collect())
}

impl Checked {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
