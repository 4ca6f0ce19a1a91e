//! Validating the project's files. Findings are data, and only [`fix`] writes anything.

mod baseline;
mod catalog;
mod context;
mod finding;
mod fix;
mod instructions;
mod mask;
mod rules;
mod schemas;
mod staged;
mod subject;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;
use serde::Deserialize;

use crate::base::Result;
use crate::base::document::{Document, Splice};
use crate::base::git::Snapshot;
use crate::store::config::{self, Config, Level};
use crate::store::project::Project;
use baseline::Baseline;
pub use baseline::Change;
use catalog::Catalog;
use context::Context;
use finding::Problem;
pub use finding::{Finding, Severity};
pub use fix::fix;
pub use mask::reveal;
use rules::Check;
pub use rules::{ALL as RULES, Rule, SECRET};
pub use schemas::SchemaKind;
use staged::Staged;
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

/// A rule, and one place that breaks it.
type Broken = (&'static Rule, Problem);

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
    let before = Baseline::of(&project.repo, &Change::Uncommitted)?;
    let mut config = settings(files);
    config.check.severity.insert(rules::STAGE.into(), Level::Off);
    let catalog = Catalog::list(files, &config, &files.unignored()?)?.select(project, &[], None)?;
    Ok(judge(&Context::new(project, files, &config, &before, catalog))?.0.findings)
}

fn examine(project: &Project, scope: &Scope) -> Result<(Checked, Vec<Repair>)> {
    if scope.change == Change::Staged {
        return Ok((examine_staged(project, &scope.paths)?, Vec::new()));
    }
    let (before, files) = (Baseline::of(&project.repo, &scope.change)?, project.files()?);
    let config = settings(&files);
    let catalog = Catalog::list(&files, &config, &files.unignored()?)?;
    let catalog = catalog.select(project, &scope.paths, None)?;
    judge(&Context::new(project, &files, &config, &before, catalog))
}

/// Finds all that is wrong in the files that the next commit changes, and what it breaks in others.
fn examine_staged(project: &Project, paths: &[String]) -> Result<Checked> {
    let (changes, documents) = Snapshot::of_staged(&project.repo, &instructions::ENDINGS)?;
    let staged = Staged::of(&changes, &documents);
    // Most commits end here, before even HEAD is looked up.
    if paths.is_empty() && staged.is_only_source(&documents) {
        return Ok(Checked::default());
    }
    let before = Baseline::of(&project.repo, &Change::Staged)?;
    let files = changes.over(before.commit)?;
    let config = settings(&files);
    let catalog = Catalog::list(&files, &config, &staged.candidates)?;
    let known_count = staged.paths.iter().filter(|path| catalog.knows(path)).count();
    if paths.is_empty() && known_count == 0 && !staged.can_break_links() {
        return Ok(Checked::default());
    }
    let catalog = catalog.select(project, paths, Some(&staged))?;
    let context = Context::new(project, &files, &config, &before, catalog);
    let mut problems = find_problems(&context)?;
    if !paths.is_empty() {
        return Ok(report(&context, problems).0);
    }
    drop_earlier_problems(&context, &staged, &mut problems)?;
    let (checked, _) = report(&context, problems);
    let reported = checked.findings.iter().map(|finding| &finding.path);
    let unchanged: BTreeSet<_> = reported.filter(|it| !staged.paths.contains(*it)).collect();
    Ok(Checked { files: known_count + unchanged.len(), ..checked })
}

/// Drops the problems in unchanged files that HEAD has too, so that an old fault stops no commit.
fn drop_earlier_problems(
    context: &Context<'_>,
    staged: &Staged,
    problems: &mut Vec<Broken>,
) -> Result<()> {
    // The rule for stages makes this comparison itself.
    let may_be_old = |(rule, problem): &Broken| {
        !staged.paths.contains(problem.path()) && rule.name != rules::STAGE
    };
    let paths: BTreeSet<_> =
        problems.iter().filter(|it| may_be_old(it)).map(|(_, problem)| problem.path()).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let (project, files) = (context.project, &context.before.files);
    let config = settings(files);
    let catalog = Catalog::list(files, &config, &staged.candidates)?.select_known(&paths);
    let at_head = Context::new(project, files, &config, context.before, catalog);
    // Running a rule again that found nothing in those files would only cost time.
    let rules = RULES
        .iter()
        .filter(|rule| problems.iter().any(|it| it.0.name == rule.name && may_be_old(it)));
    let identity =
        |(rule, problem): &Broken| (rule.name, problem.severity, problem.error.to_string());
    let earlier: HashSet<_> = apply_rules(&at_head, rules)?.iter().map(identity).collect();
    problems.retain(|it| !may_be_old(it) || !earlier.contains(&identity(it)));
    Ok(())
}

fn judge(context: &Context<'_>) -> Result<(Checked, Vec<Repair>)> {
    Ok(report(context, find_problems(context)?))
}

fn find_problems(context: &Context<'_>) -> Result<Vec<Broken>> {
    let problems = apply_rules(context, RULES.iter());
    // Also if a rule could not run.
    mask::warnings(context.project, context.config);
    problems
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

fn apply_rules(
    context: &Context<'_>,
    rules: impl Iterator<Item = &'static Rule>,
) -> Result<Vec<Broken>> {
    let (config, catalog) = (context.config, &context.catalog);
    let is_affected = |subject: &&Subject| catalog.staged.is_none_or(|it| it.affects(subject));
    let subjects: Vec<_> = catalog.selected.iter().filter(is_affected).collect();
    let mut found = Vec::new();
    for rule in rules {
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

fn report(context: &Context<'_>, problems: Vec<Broken>) -> (Checked, Vec<Repair>) {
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
