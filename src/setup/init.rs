//! Writes the starting files of a project for `penta init`. It can be repeated, commits nothing, and
//! overwrites nothing that a person has written.
//!
//! A module gets all its starting files if it is named, on the command line or in the settings.
//! Otherwise it works from what is built in, and its files appear when they are first used.

use clap::ValueEnum;
use serde::Serialize;

use super::install::{self, HOOK, renewal};
use super::{needed, sharing};
use crate::base::document::{Document, to_fields};
use crate::base::{Context, Error, Result, files};
use crate::knowledge::skill::{BUNDLED, Bundled, Skills};
use crate::knowledge::{memory, wiki};
use crate::quality::gate;
use crate::store::config::{self, Module};
use crate::store::project::Project;

const HOOK_SCRIPT: &str = include_str!("../../templates/pre-commit");
/// The path and text of the `.gitattributes` file that keeps git from checking penta's pre-commit
/// hook out with CRLF, with which it cannot run.
pub(super) const HOOK_ATTRIBUTES: (&str, &str) =
    (".githooks/.gitattributes", "pre-commit text eol=lf\n");
/// The folders in which people write files by hand, with the module of each.
const FOLDERS: [(&str, Module); 3] = [
    (memory::FOLDER, Module::Memory),
    (wiki::FOLDER, Module::Wiki),
    (gate::ROLES_FOLDER, Module::Gate),
];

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

/// What `penta init` is asked to do.
#[derive(Default)]
pub struct Request<'a> {
    /// The modules whose starter files and skills are written, and which new settings turn on. If
    /// the list is empty, the existing settings decide.
    pub only: &'a [Module],
    /// Whether `penta init` replaces the skills and the pre-commit hook that an earlier version
    /// wrote, if they have not been edited.
    pub update: bool,
    /// Whether `penta init` leaves writing new skills to `penta install`, which knows the folder
    /// that each host loads skills from.
    pub leaves_skills_to_hosts: bool,
}

/// The starter files that `penta init` is to write. Every path is checked before any is written, so
/// that an unusable path leaves nothing half done.
#[derive(Default)]
pub struct Starters {
    pub report: Initialised,
    /// The path and text of each file that `penta init` is to create or change.
    texts: Vec<(String, String)>,
    folders: Vec<&'static str>,
}

/// Sets up a project.
pub fn init(project: &Project, request: &Request<'_>) -> Result<Initialised> {
    let mut report = Starters::plan(project, request)?.write_and_advise(project)?;
    if request.only.iter().any(|&module| !project.config.is_on(module)) {
        let warning = Error::new(
            "a module that you named is off in the existing settings, which were not changed",
        );
        project.warn(warning.in_file(config::PATH).hint("add it to `modules` there"));
    }
    if !install::checks_commits(project) {
        report.step("Check every commit in this clone", "penta install git");
    }
    report.step("Archive your agents' runs", "penta library import");
    report.step("See what keeps coming up in them", "penta gepa candidates");
    Ok(report)
}

/// Sets up one module, and turns it on if the settings have it off.
pub fn init_module(project: &Project, module: Module) -> Result<Initialised> {
    let mut starters = Starters::default();
    starters.add_files_of(project, module)?;
    starters.add_skills(project, skills_of(&[module]))?;
    let mut report = starters.write_and_advise(project)?;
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

/// Writes the missing bundled skills of a module, such as the wiki, that has just come into use,
/// and returns their paths. Nothing is written if the project is not set up, or has the module off.
pub fn start_using(project: &Project, module: Module) -> Result<Vec<String>> {
    let mut starters = Starters::default();
    if project.config.is_on(module) && project.files()?.exists(config::PATH)? {
        starters.add_skills(project, skills_of(&[module]))?;
        starters.write(project)?;
    }
    Ok(starters.report.created)
}

/// Lists the files that `penta init --update` would bring up to date.
pub fn outdated_files(project: &Project) -> Result<Vec<String>> {
    let mut starters = Starters::default();
    starters.renew(project)?;
    Ok(starters.report.changed)
}

/// Turns on `review.protected` in the settings, and keeps the rest of the file as it is.
pub(super) fn set_protected(project: &Project) -> Result<()> {
    let Some(settings) = Document::read(&project.files()?, config::PATH)? else { return Ok(()) };
    let fields = settings.fields()?;
    let review = fields.get("review").and_then(|it| it.as_object());
    let mut review = review.cloned().unwrap_or_default();
    review.insert("protected".into(), true.into());
    let settings = settings.with_keys(&to_fields(&serde_json::json!({ "review": review }))?)?;
    project.repo.write_file(config::PATH, settings.text())
}

fn with_modules(settings: &Document, modules: &[Module]) -> Result<Document> {
    settings.with_keys(&to_fields(&serde_json::json!({ "modules": modules }))?)
}

fn skills_of(modules: &[Module]) -> Vec<&'static Bundled> {
    BUNDLED.iter().filter(|skill| modules.contains(&skill.module)).collect()
}

impl Starters {
    /// Works out what `penta init` would write, and changes nothing.
    pub fn plan(project: &Project, request: &Request<'_>) -> Result<Self> {
        let Request { only, update, leaves_skills_to_hosts } = *request;
        let config = &project.config;
        let mut starters = Self::default();
        let mut settings = Document::parse(config::PATH, config::TEMPLATE)?;
        if !only.is_empty() {
            settings = with_modules(&settings, only)?;
        }
        starters.add(project, config::PATH, settings.text())?;
        starters.add_hook(project)?;
        for &module in Module::value_variants() {
            if only.contains(&module) || (only.is_empty() && config.names(module)) {
                starters.add_files_of(project, module)?;
            }
        }
        if !only.is_empty() {
            starters.add_skills(project, skills_of(only))?;
        } else if !leaves_skills_to_hosts {
            starters.add_skills(project, needed::skills(&project.files()?, config))?;
            let folders = FOLDERS.into_iter().filter(|(_, module)| config.is_on(*module));
            starters.folders.extend(folders.map(|(folder, _)| folder));
        }
        if update {
            starters.renew(project)?;
        }
        Ok(starters)
    }

    pub fn paths(&self) -> Vec<String> {
        self.texts.iter().map(|(path, _)| path.clone()).collect()
    }

    pub fn write(&self, project: &Project) -> Result<()> {
        let repo = &project.repo;
        for (path, text) in &self.texts {
            repo.write_file(path, text)?;
            if path == HOOK {
                files::make_executable(&repo.file(path)?)?;
            }
        }
        let folders = self.folders.iter().filter_map(|folder| repo.file(folder).ok());
        for folder in folders.filter(|folder| !folder.exists()) {
            std::fs::create_dir_all(&folder)
                .could_not(format_args!("make {}", folder.display()))?;
        }
        Ok(())
    }

    /// Writes the files that `penta init` has planned, and says how to commit them and which of
    /// them git ignores.
    fn write_and_advise(mut self, project: &Project) -> Result<Initialised> {
        let commit = sharing::commit_command(&project.repo, &self.paths());
        self.write(project)?;
        for warning in sharing::warnings(&project.repo, &self.paths()) {
            project.warn(warning);
        }
        if let Some(command) = commit {
            self.report.step("From the repository's root, commit the new files", &command);
        }
        Ok(self.report)
    }

    /// Plans to create a file unless it exists. The path is reported with its symlinks followed,
    /// as git knows it.
    fn add(&mut self, project: &Project, path: &str, text: &str) -> Result<()> {
        let files = project.files()?;
        let path = files.resolve(path)?;
        if files.exists(&path)? {
            self.report.kept.push(path);
        } else {
            install::require_folders(&project.repo, &project.repo.file(&path)?)?;
            self.report.created.push(path.clone());
            self.texts.push((path, text.to_owned()));
        }
        Ok(())
    }

    fn add_hook(&mut self, project: &Project) -> Result<()> {
        // The project's hooks may be a symlink to a folder that other repositories share.
        let Some(present) = project.or_warn(project.files()?.read(HOOK)) else { return Ok(()) };
        self.add(project, HOOK, &renewal::stamped(HOOK, HOOK_SCRIPT))?;
        if present.is_none_or(|script| String::from_utf8_lossy(&script).contains("penta")) {
            let (path, text) = HOOK_ATTRIBUTES;
            self.add(project, path, text)?;
        }
        Ok(())
    }

    fn add_files_of(&mut self, project: &Project, module: Module) -> Result<()> {
        let plain = |(path, text): (&str, &str)| (path.to_owned(), text.to_owned());
        let starters: Vec<(String, String)> = match module {
            Module::Memory => vec![
                plain((memory::PROJECT_MEMORY, include_str!("../../templates/project-memory.md"))),
                plain(memory::IGNORE_FILE),
            ],
            // A wiki that people have already started gets no starting pages.
            Module::Wiki if wiki::has_own_pages(&project.files()?)? => Vec::new(),
            Module::Wiki => {
                wiki::STARTERS.map(|(path, it, title)| (path.into(), it.with_title(title))).into()
            }
            Module::Gepa => {
                vec![plain((".gepa/README.md", include_str!("../../templates/gepa-readme.md")))]
            }
            Module::Gate => [plain(gate::ALLOWLIST)].into_iter().chain(gate::starters()).collect(),
            Module::Library | Module::Cluster => Vec::new(),
        };
        starters.iter().try_for_each(|(path, text)| self.add(project, path, text))
    }

    fn add_skills(&mut self, project: &Project, wanted: Vec<&Bundled>) -> Result<()> {
        let files = project.files()?;
        let skills = Skills::find(&files, &project.config)?;
        for skill in wanted {
            let added = skills
                .named_or_new(skill.name)
                .and_then(|path| self.add(project, &path, &renewal::stamped(&path, skill.text)));
            project.or_warn(added);
        }
        Ok(())
    }

    /// Plans to replace the hook and the bundled skills that an earlier version wrote, unless they
    /// have been edited. That includes a skill which the project would not be given today.
    fn renew(&mut self, project: &Project) -> Result<()> {
        let files = project.files()?;
        let skills = Skills::find(&files, &project.config)?.paths;
        let with_text = |path: String| Some((Bundled::at(&path)?.text, path));
        let hook = files.resolve(HOOK).ok().map(|path| (HOOK_SCRIPT, path));
        for (text, path) in skills.into_iter().filter_map(with_text).chain(hook) {
            let file = project.repo.root().join(&path);
            if let Some(new) = renewal::renewed(&file, text)? {
                self.report.kept.retain(|kept| *kept != path);
                self.report.changed.push(path.clone());
                self.texts.push((path, new));
            }
        }
        Ok(())
    }
}

impl Initialised {
    fn step(&mut self, what: &'static str, command: &str) {
        self.next.push(NextStep { what, command: command.to_owned() });
    }
}
