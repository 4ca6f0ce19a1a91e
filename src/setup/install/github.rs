//! Installs and uninstalls penta's GitHub Actions workflows.

use std::path::Path;

use super::checksum::{Found, read_normalized};
use super::plan::{Action, Plan};
use super::release::Release;
use crate::base::{Error, Result};
use crate::store::config;
use crate::store::project::Project;
use crate::store::review::Base;

const FOLDER: &str = ".github/workflows";

const WORKFLOWS: [(&str, &str); 3] = [
    ("penta-check.yml", include_str!("../../../templates/github/penta-check.yml")),
    ("penta-refresh.yml", include_str!("../../../templates/github/penta-refresh.yml")),
    ("penta-nightly.yml", include_str!("../../../templates/github/penta-nightly.yml")),
];

/// The placeholders in the workflow templates, each with the YAML of the shared GitHub Actions
/// steps that replace it.
const PARTS: [(&str, &str); 3] = [
    ("@SET_UP@\n", include_str!("../../../templates/github/set-up.steps.yml")),
    ("@PREPARE@\n", include_str!("../../../templates/github/prepare.steps.yml")),
    ("@PUSH@\n", include_str!("../../../templates/github/push.steps.yml")),
];

const NO_RELEASE: &str = "The workflows cannot install penta yet. Run this again with `--release URL`, \
    or set the repository variable PENTA_GIT_URL to a git URL of its source, for them to build it.";

const NOTES: [&str; 3] = [
    "Commit the workflows, and get them onto the default branch.",
    "Turn on \"Allow GitHub Actions to create and approve pull requests\", under Settings > \
     Actions > General > Workflow permissions.",
    "Pull requests opened with the default token start no checks by themselves, so the workflows \
     start penta's. For your other checks to start too, add a secret PENTA_TOKEN that may write \
     contents and pull requests.",
];

pub fn install(project: &Project, release: Option<Release>) -> Result<Plan> {
    let base = default_branch(project)?;
    let mut plan = Plan::new(&project.repo);
    let folder = project.repo.file(FOLDER)?;
    let release = release.or_else(|| Release::following(current_release(&folder)));
    let url = release.as_ref().map_or("", Release::url);
    for (name, template) in WORKFLOWS {
        let parts = PARTS.into_iter().chain([("@BASE@", base.as_str()), ("@RELEASE@", url)]);
        let text = parts.fold(template.to_owned(), |text, (mark, part)| text.replace(mark, part));
        let path = folder.join(name);
        Found::at(&path)?.write(&mut plan, &path, &text, false);
    }
    plan.notes.extend(release.is_none().then_some(NO_RELEASE));
    plan.notes.extend(NOTES);
    Ok(plan)
}

/// Reads which release of penta the installed GitHub workflows download.
fn current_release(folder: &Path) -> Option<Release> {
    WORKFLOWS.iter().find_map(|(name, _)| {
        let text = read_normalized(&folder.join(name)).ok()??;
        let url = text.lines().find_map(|line| line.strip_prefix("  PENTA_RELEASE: "))?;
        url.trim_matches('"').parse().ok()
    })
}

pub fn uninstall(project: &Project) -> Result<Plan> {
    let folder = project.repo.file(FOLDER)?;
    let mut plan = Plan::new(&project.repo);
    for path in WORKFLOWS.map(|(name, _)| folder.join(name)) {
        Found::at(&path)?.remove(&mut plan, &path);
    }
    if !plan.changes_nothing() {
        plan.step(&folder, Action::Tidy);
        plan.step(&project.repo.file(".github")?, Action::Tidy);
    }
    Ok(plan)
}

fn default_branch(project: &Project) -> Result<String> {
    let repo = &project.repo;
    // Before the first commit there is no branch yet, only the name that it will have.
    let unborn = match repo.resolve("HEAD")? {
        Some(_) => None,
        None => repo.symbolic_target("HEAD")?.map(|name| name.replacen("refs/heads/", "", 1)),
    };
    let name = match project.config.review.base.clone().or(unborn) {
        Some(name) => name,
        None => Base::find(project)?.name,
    };
    // Git allows characters that a workflow would read as a pattern or an expression.
    match name.chars().find(|&c| !c.is_alphanumeric() && !"._-/".contains(c)) {
        None => Ok(name),
        Some(c) => Err(Error::new(format!("the branch `{name}` cannot be named in a workflow"))
            .hint(format!("rename it without `{c}`, or set `review.base` in {}", config::PATH))),
    }
}
