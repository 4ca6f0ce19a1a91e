//! Writes the starting files of a project for `penta init`. It can be repeated, overwrites nothing
//! and commits nothing.

use std::collections::BTreeSet;
use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;

use crate::base::document::{Document, to_fields};
use crate::base::{Error, Result, files, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{BUNDLED, Skills};
use crate::knowledge::wiki;
use crate::quality::gate;
use crate::setup::install::{self, HOOK};
use crate::store::config::{self, Module};
use crate::store::project::Project;

/// The files that `penta init` wrote or left alone, and what the user should do next.
#[derive(Debug, Default, Serialize)]
pub struct Initialised {
    pub created: Vec<String>,
    pub changed: Vec<String>,
    /// The files that existed already, and were left as they are.
    pub kept: Vec<String>,
    pub next: Vec<NextStep>,
}

/// A command that the user is advised to run next, with its purpose.
#[derive(Debug, Serialize)]
pub struct NextStep {
    pub what: &'static str,
    pub command: String,
}

/// The path and text of a starting file.
type Starter = (String, String);

/// Sets up the modules in `only`. If the list is empty, it sets up the modules that the settings
/// turn on.
pub fn init(project: &Project, only: &[Module]) -> Result<Initialised> {
    let mut settings = Document::parse(config::PATH, config::TEMPLATE)?;
    if !only.is_empty() {
        settings = with_modules(&settings, only)?;
    }
    let mut starters = vec![
        (config::PATH.into(), settings.text().into()),
        (HOOK.into(), include_str!("../../templates/pre-commit").into()),
    ];
    for &module in Module::value_variants() {
        if only.contains(&module) || (only.is_empty() && project.config.is_on(module)) {
            starters.extend(starters_of(project, module)?);
        }
    }
    let mut report = write_missing(project, starters)?;
    if only.iter().any(|&module| !project.config.is_on(module)) {
        let warning = Error::new(
            "a module that you named is off in the existing settings, which were not changed",
        );
        project.warn(warning.in_file(config::PATH).hint("add it to `modules` there"));
    }
    if !install::checks_commits(project) {
        report.step("Check every commit in this clone", "penta install git");
    }
    report.step("Archive your agents' runs", "penta library import");
    report.step("See each agent's stage", "penta cluster list");
    Ok(report)
}

/// Sets up one module, and turns it on if the settings have it off.
pub fn init_module(project: &Project, module: Module) -> Result<Initialised> {
    let mut report = write_missing(project, starters_of(project, module)?)?;
    if !project.config.is_on(module)
        && let Some(settings) = Document::read(&project.files()?, config::PATH)?
    {
        let on =
            Module::value_variants().iter().filter(|&&it| it == module || project.config.is_on(it));
        let settings = with_modules(&settings, &on.copied().collect::<Vec<_>>())?;
        project.repo.write_file(config::PATH, settings.text())?;
        report.changed.push(config::PATH.into());
    }
    match module {
        Module::Wiki => report.step("Start a page", "penta wiki new TITLE"),
        _ => report.step("Write a note", "penta memory add TEXT"),
    }
    Ok(report)
}

fn with_modules(settings: &Document, modules: &[Module]) -> Result<Document> {
    settings.with_keys(&to_fields(&serde_json::json!({ "modules": modules }))?)
}

fn starters_of(project: &Project, module: Module) -> Result<Vec<Starter>> {
    let plain = |(path, text): (&str, &str)| (path.to_owned(), text.to_owned());
    let files = project.files()?;
    let mut starters = match module {
        Module::Memory => vec![
            plain((memory::PROJECT_MEMORY, include_str!("../../templates/project-memory.md"))),
            plain(memory::IGNORE_FILE),
        ],
        // A wiki that people have already started gets no starting pages.
        Module::Wiki if wiki::has_own_pages(&files)? => Vec::new(),
        Module::Wiki => {
            wiki::STARTERS.map(|(path, it, title)| (path.into(), it.with_title(title))).into()
        }
        Module::Gepa => {
            vec![plain((".gepa/README.md", include_str!("../../templates/gepa-readme.md")))]
        }
        Module::Gate => [plain(gate::ALLOWLIST)].into_iter().chain(gate::starters()).collect(),
        Module::Library | Module::Cluster => Vec::new(),
    };
    let skills = Skills::find(&files, &project.config)?;
    for skill in BUNDLED.iter().filter(|skill| skill.module == module) {
        let path = project.or_warn(skills.named_or_new(skill.name));
        starters.extend(path.map(|path| (path, skill.text.into())));
    }
    Ok(starters)
}

fn write_missing(project: &Project, starters: Vec<Starter>) -> Result<Initialised> {
    let repo = &project.repo;
    let existing = project.files()?;
    let mut report = Initialised::default();
    let mut missing = Vec::new();
    // Every path is checked before any is written, so that an unusable path leaves nothing half
    // done.
    for (path, text) in starters {
        if existing.exists(&path)? { report.kept.push(path) } else { missing.push((path, text)) }
    }
    for (path, text) in missing {
        repo.write_file(&path, &text)?;
        if path == HOOK {
            files::make_executable(&repo.file(&path)?)?;
        }
        report.created.push(path);
    }
    // A host's folder holds more than skills, so the suggested `git add` names only its skills
    // folder.
    let skills = project.config.skills.folders();
    let top = |path: &String| {
        let of_skills =
            skills.iter().copied().find(|it| !it.is_empty() && Path::new(path).starts_with(it));
        text::shell_word(of_skills.or(path.split('/').next()).unwrap_or_default())
    };
    let folders = Vec::from_iter(report.created.iter().map(top).collect::<BTreeSet<_>>()).join(" ");
    if !folders.is_empty() {
        let command = format!("git add {folders} && git commit -m 'Set up penta'");
        report.step("From the repository's root, commit the new files", &command);
    }
    Ok(report)
}

impl Initialised {
    fn step(&mut self, what: &'static str, command: &str) {
        self.next.push(NextStep { what, command: command.to_owned() });
    }
}
