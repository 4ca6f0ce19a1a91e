//! Validates the project's files for `penta check`. Findings are returned as data, and only
//! [`fix()`] writes anything.
//!
//! [`catalog`] lists the files that penta knows, and [`subject`] reads each of them once. [`rules`]
//! has one file for each rule, and every rule returns [`Diagnostic`]s. [`baseline`] and [`staged`]
//! describe the change that is being checked, and [`context`] hands all of that to the rules.
//! [`mask`] and [`excerpt`] keep secrets out of what is printed.

mod baseline;
mod catalog;
mod context;
mod excerpt;
mod fix;
mod mask;
mod rules;
mod schemas;
mod staged;
mod subject;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;
use serde::Deserialize;

use crate::base::document::{Document, Splice};
use crate::base::git::Snapshot;
use crate::base::{Diagnostic, Result, Severity};
use crate::hosts::loaded;
use crate::store::config::{self, Config, Level};
use crate::store::project::Project;
use baseline::Baseline;
pub use baseline::Change;
use catalog::Catalog;
use context::Context;
pub use fix::fix;
pub use mask::reveal;
use rules::Check;
pub use rules::{ALL as RULES, Rule, SECRET};
pub use schemas::SchemaKind;
use staged::Staged;
use subject::{Role, Subject};

/// The files and the change that `penta check` is asked to check.
pub struct Scope {
    /// The files or folders to check, relative to the repository's root. An empty list means every
    /// file that penta knows.
    pub paths: Vec<String>,
    pub change: Change,
}

/// The result of one run of `penta check`.
#[derive(Default)]
pub struct Checked {
    /// How many files were checked.
    pub files: usize,
    /// The diagnostics, sorted by file and line, with the secrets that the rules can find masked.
    pub findings: Vec<Diagnostic>,
    /// The paths of the files that `--fix` rewrote.
    pub fixed: Vec<String>,
}

/// A file, and the edits that would repair the file without changing its meaning.
struct Repair {
    file: Document,
    splices: Vec<Splice>,
}

/// Checks the files in scope against every rule, and changes nothing.
pub fn check(project: &Project, scope: &Scope) -> Result<Checked> {
    let (checked, _repairs) = examine(project, scope)?;
    Ok(checked)
}

/// Runs `penta check` on every file that it knows in a snapshot, such as a commit. The
/// `unearned-stage` rule is left out, since judging an agent's stage can cost a read of the whole
/// journal.
pub fn files(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Diagnostic>> {
    let before = Baseline::of(&project.repo, &Change::Uncommitted)?;
    let mut config = settings(files);
    config.check.severity.insert(rules::STAGE.into(), Level::Off);
    let catalog = Catalog::list(files, &config, &files.unignored()?)?.select(project, &[], None)?;
    let context = Context::new(project, files, &config, &before, catalog);
    Ok(report(&context, run_all_rules(&context)?).findings)
}

/// Checks the files in scope, and also returns the repairs that `--fix` can make.
fn examine(project: &Project, scope: &Scope) -> Result<(Checked, Vec<Repair>)> {
    if scope.change == Change::Staged {
        return Ok((examine_staged(project, &scope.paths)?, Vec::new()));
    }
    let before = Baseline::of(&project.repo, &scope.change)?;
    let files = project.files()?;
    let config = settings(&files);
    let catalog = Catalog::list(&files, &config, &files.unignored()?)?;
    let catalog = catalog.select(project, &scope.paths, None)?;
    let context = Context::new(project, &files, &config, &before, catalog);
    let checked = report(&context, run_all_rules(&context)?);
    let repairs = repairs(&context, &checked.findings);
    Ok((checked, repairs))
}

/// Checks the files that the next commit changes, and finds what that commit breaks in other files.
fn examine_staged(project: &Project, paths: &[String]) -> Result<Checked> {
    let (changes, documents) = Snapshot::of_staged(&project.repo, &loaded::ENDINGS)?;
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
    let mut diagnostics = run_all_rules(&context)?;
    if !paths.is_empty() {
        return Ok(report(&context, diagnostics));
    }
    drop_preexisting(&context, &staged, &mut diagnostics)?;
    let checked = report(&context, diagnostics);
    let reported = checked.findings.iter().map(Diagnostic::path);
    let unchanged: BTreeSet<_> = reported.filter(|it| !staged.paths.contains(*it)).collect();
    Ok(Checked { files: known_count + unchanged.len(), ..checked })
}

/// Drops each diagnostic that is in a file which the next commit leaves unchanged, and that HEAD
/// has too, so that an old fault does not block the commit.
fn drop_preexisting(
    context: &Context<'_>,
    staged: &Staged,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<()> {
    // The rule for stages makes this comparison itself.
    let may_be_old = |it: &Diagnostic| !staged.paths.contains(it.path()) && it.rule != rules::STAGE;
    let paths: BTreeSet<_> =
        diagnostics.iter().filter(|it| may_be_old(it)).map(Diagnostic::path).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let files = &context.before.files;
    let config = settings(files);
    let catalog = Catalog::list(files, &config, &staged.candidates)?.select_known(&paths);
    let at_head = Context::new(context.project, files, &config, context.before, catalog);
    // Running a rule again that found nothing in the unchanged files would only cost time.
    let rules = RULES
        .iter()
        .filter(|rule| diagnostics.iter().any(|it| it.rule == rule.name && may_be_old(it)));
    let identity = |it: &Diagnostic| (it.rule, it.severity, it.detail().to_string());
    let earlier: HashSet<_> = run_rules(&at_head, rules)?.iter().map(identity).collect();
    diagnostics.retain(|it| !may_be_old(it) || !earlier.contains(&identity(it)));
    Ok(())
}

/// Runs every rule. The diagnostics may quote a secret until they have been through [`report`].
fn run_all_rules(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let diagnostics = run_rules(context, RULES.iter());
    // The warnings are printed even if a rule could not run, so they are redacted in either case.
    mask::redact_warnings(context.project, context.config);
    diagnostics
}

/// Reads the settings for a check. If they are invalid, a rule reports that, and the defaults are
/// used in their place. `redact.patterns` is still kept if possible, since those patterns say what
/// must not be printed.
fn settings(files: &Snapshot<'_>) -> Config {
    #[derive(Deserialize)]
    struct Salvaged {
        redact: config::Redact,
    }
    let Ok(Some(file)) = Document::read(files, config::PATH) else { return Config::default() };
    if let Ok((config, _)) = Config::parse(&file) {
        return config;
    }
    let mut config = Config::default();
    if let Ok(Salvaged { redact }) = serde_json::from_value(file.loose_fields().into()) {
        config.redact = redact;
    }
    config
}

/// Runs some rules on the selected files, at the severities that `check.severity` sets.
fn run_rules(
    context: &Context<'_>,
    rules: impl Iterator<Item = &'static Rule>,
) -> Result<Vec<Diagnostic>> {
    let Context { config, catalog, .. } = context;
    let is_affected = |subject: &&Subject| catalog.staged.is_none_or(|it| it.affects(subject));
    let subjects: Vec<_> = catalog.selected.iter().filter(is_affected).collect();
    let mut found = Vec::new();
    for rule in rules {
        let configured = match configured_level(context, rule) {
            Some(Level::Off) => continue,
            Some(Level::Error) => Some(Severity::Error),
            Some(Level::Warning) => Some(Severity::Warning),
            None => None,
        };
        let diagnostics: Vec<Diagnostic> = match rule.check {
            Check::File(check) => {
                subjects.par_iter().flat_map_iter(|it| check(it, config)).collect()
            }
            Check::Project(check) => check(context)?,
        };
        for mut diagnostic in diagnostics {
            diagnostic.severity = configured.unwrap_or(diagnostic.severity);
            found.push(diagnostic);
        }
    }
    Ok(found)
}

/// Returns the level that `check.severity` sets for a rule of `penta check`, if it sets one. With
/// `--staged` or `--base`, `unearned-stage` and `weakened-safeguard` take the stricter of the
/// levels before and after the change, so that a change cannot lower the rules that judge it.
fn configured_level(context: &Context<'_>, rule: &Rule) -> Option<Level> {
    let level_in = |config: &Config| config.check.severity.get(rule.name).copied();
    let now = level_in(context.config);
    let judges_the_change = [rules::STAGE, rules::WEAKENED].contains(&rule.name);
    if !judges_the_change || context.before.change == Change::Uncommitted {
        return now;
    }
    std::cmp::max_by_key(now, level_in(context.config_before()), |it| Level::strictness(*it))
}

/// Makes the rules' diagnostics safe to show, and sorts them by file and line. Every diagnostic
/// that leaves this module passes through here.
fn report(context: &Context<'_>, diagnostics: Vec<Diagnostic>) -> Checked {
    let mut findings = Vec::new();
    for diagnostic in diagnostics {
        let mut diagnostic = diagnostic.with_default_line();
        if let Some(subject) = context.catalog.get(diagnostic.path()) {
            diagnostic.excerpt = excerpt::of(subject, diagnostic.line(), diagnostic.span.clone());
            // The secret rule quotes nothing, and masking the password "password" would garble
            // that rule's own message.
            if diagnostic.rule != rules::SECRET {
                diagnostic.message = subject.mask().hide(&diagnostic.message);
                diagnostic.hint = diagnostic.hint.map(|hint| subject.mask().hide(&hint));
            }
        }
        findings.push(diagnostic);
    }
    findings.sort_by(|a, b| (a.path(), a.line()).cmp(&(b.path(), b.line())));
    Checked { files: context.catalog.selected.len(), findings, fixed: Vec::new() }
}

/// Groups the edits that the diagnostics offer by file.
fn repairs(context: &Context<'_>, diagnostics: &[Diagnostic]) -> Vec<Repair> {
    let mut by_path = BTreeMap::new();
    for diagnostic in diagnostics.iter().filter(|it| it.is_fixable()) {
        let subject = context.catalog.get(diagnostic.path());
        let Some(file) = subject.and_then(|it| it.document.as_ref()) else { continue };
        let empty = || Repair { file: file.clone(), splices: Vec::new() };
        let repair = by_path.entry(file.path()).or_insert_with(empty);
        repair.splices.extend_from_slice(&diagnostic.repair);
    }
    by_path.into_values().collect()
}

impl Checked {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
