//! Writing the starting files. It can be repeated, overwrites nothing and commits nothing.

use serde::Serialize;

use super::install;
use crate::config::{self, Module};
use crate::document::{Document, to_fields};
use crate::kit::{Error, Result, files};
use crate::memory::PROJECT_MEMORY;
use crate::project::Project;

pub(super) const HOOK: &str = ".githooks/pre-commit";

/// Each file, the module that it belongs to if any, and its text.
const TEMPLATES: [(&str, Option<Module>, &str); 5] = [
    (config::PATH, None, include_str!("../../templates/config.md")),
    (HOOK, None, include_str!("../../templates/pre-commit")),
    (PROJECT_MEMORY, Some(Module::Memory), include_str!("../../templates/project-memory.md")),
    (".memory/.gitignore", Some(Module::Memory), include_str!("../../templates/memory.gitignore")),
    (".gepa/README.md", Some(Module::Gepa), include_str!("../../templates/gepa-readme.md")),
];

#[derive(Debug, Default, Serialize)]
pub struct Initialised {
    pub created: Vec<&'static str>,
    /// Files that were there already, and were left as they are.
    pub kept: Vec<&'static str>,
    pub next: Vec<NextStep>,
}

#[derive(Debug, Serialize)]
pub struct NextStep {
    pub what: &'static str,
    pub command: String,
}

/// Sets up the modules in `only`; with none given, those that the settings have on.
pub fn init(project: &Project, only: &[Module]) -> Result<Initialised> {
    let (repo, existing) = (&project.repo, project.files()?);
    let is_on = |module| {
        if only.is_empty() { project.config.is_on(module) } else { only.contains(&module) }
    };
    let mut report = Initialised::default();
    // Every path is looked at first, so that one that cannot be used leaves nothing half done.
    let mut missing = Vec::new();
    for (path, _, text) in TEMPLATES.into_iter().filter(|(_, module, _)| module.is_none_or(is_on)) {
        if existing.exists(path)? { report.kept.push(path) } else { missing.push((path, text)) }
    }
    for (path, template) in missing {
        let mut text = template.to_owned();
        if path == config::PATH && !only.is_empty() {
            let modules = to_fields(&serde_json::json!({ "modules": only }))?;
            text = Document::parse(path, text)?.with_keys(&modules)?.text().to_owned();
        }
        repo.write_file(path, &text)?;
        if path == HOOK {
            files::make_executable(&repo.file(path)?)?;
        }
        report.created.push(path);
    }
    if only.iter().any(|&module| !project.config.is_on(module)) {
        let warning = Error::new("the settings were kept, and leave off a module that you named");
        project.warn(warning.in_file(config::PATH).hint("add it to `modules` there"));
    }
    report.next = next_steps(project, &report);
    Ok(report)
}

fn next_steps(project: &Project, report: &Initialised) -> Vec<NextStep> {
    let mut steps = Vec::new();
    let mut step = |what, command: &str| steps.push(NextStep { what, command: command.to_owned() });
    let mut folders: Vec<_> =
        report.created.iter().filter_map(|path| path.split('/').next()).collect();
    folders.dedup();
    if !folders.is_empty() {
        step(
            "From the repository's root, commit the new files",
            &format!("git add {} && git commit -m 'Set up penta'", folders.join(" ")),
        );
    }
    if !install::checks_commits(project) {
        step("Check every commit in this clone", "penta install git");
    }
    step("Archive your agents' runs", "penta library import");
    step("See who has earned what", "penta cluster list");
    steps
}
