//! Implements `penta check`. The other files here each print its findings in one format, except
//! [`explain`], which documents the rules.

mod explain;
mod github;
mod json;
mod sarif;
mod terminal;

use std::path::{Component, Path, PathBuf};

use crate::base::git::Repo;
use crate::base::{Error, Result, Severity};
use crate::cli::{Exit, Invocation};
use crate::quality::check::{self, Change, SchemaKind, Scope};

/// Validate settings, agents, memory, the wiki, skills and instruction files
///
/// Exits with 1 if there is an error. Warnings alone exit with 0.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta check
  penta check --staged
  penta check --base origin/main --format github
  penta check --fix skills
  penta check --explain broken-link")]
pub struct Args {
    /// Check only these files or folders
    paths: Vec<PathBuf>,
    /// Check what the next commit changes, as it is in the index
    #[arg(long)]
    staged: bool,
    /// Check the work tree as a change to REF, and point out any safeguard that it weakens
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    base: Option<String>,
    /// Make the repairs that cannot change what a file means
    #[arg(long, conflicts_with = "staged")]
    fix: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Explain a rule, or list them all
    #[arg(long, value_name = "RULE", conflicts_with_all = CHECKING)]
    explain: Option<Option<String>>,
    /// Print the JSON Schema of one kind of front matter, for editors
    #[arg(long, value_name = "KIND", conflicts_with_all = CHECKING, conflicts_with = "explain")]
    schema: Option<SchemaKind>,
}

/// The arguments of `penta check` that only apply to checking files, and so conflict with
/// `--explain` and `--schema`.
const CHECKING: [&str; 5] = ["paths", "staged", "base", "fix", "format"];

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For a person
    #[default]
    Text,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match (&self.explain, self.schema) {
            (Some(Some(rule)), _) => explain::one(invocation, rule),
            (Some(None), _) => explain::all(invocation),
            (None, Some(kind)) => {
                invocation.print_data(&format!("{:#}\n", kind.schema()))?;
                Ok(Exit::Fine)
            }
            (None, None) => self.check(invocation),
        }
    }

    fn check(&self, invocation: &Invocation) -> Result<Exit> {
        if invocation.json && self.format != Format::Text {
            return Err(Error::new("--json and --format each choose the output")
                .hint("give only one of them"));
        }
        let project = invocation.unconfigured_project()?;
        let scope = self.scope(&project.repo)?;
        let checked =
            if self.fix { check::fix(project, &scope) } else { check::check(project, &scope) }?;
        match self.format {
            Format::Text => {
                // A pre-commit hook that finds nothing stays silent.
                let is_silent = self.staged && checked.findings.is_empty();
                let rows: Vec<_> = checked.findings.iter().map(json::row).collect();
                invocation.show(&rows, |page, _| {
                    if !is_silent {
                        terminal::render(page, &checked);
                    }
                })?;
            }
            Format::Github => invocation.print_data(&github::render(&checked))?,
            Format::Sarif => {
                invocation.print_data(&format!("{:#}\n", sarif::log(&checked.findings)))?
            }
        }
        invocation.print_to_stderr(&mut terminal::fixed(&checked));
        Ok(Exit::no_if(checked.count(Severity::Error) > 0))
    }

    fn scope(&self, repo: &Repo) -> Result<Scope> {
        let change = match &self.base {
            Some(base) => Change::Since(base.clone()),
            None if self.staged => Change::Staged,
            None => Change::Uncommitted,
        };
        let paths = self.paths.iter().map(|path| from_root(repo, path));
        Ok(Scope { paths: paths.collect::<Result<_>>()?, change })
    }
}

/// Turns a path that the user typed into a path from the repository's root. The file may be a
/// symlink to elsewhere, or exist only in the index, so if the whole path cannot be resolved on
/// disk, only its parent folder is.
fn from_root(repo: &Repo, typed: &Path) -> Result<String> {
    repo.project_path(typed).or_else(|error| {
        match (typed.parent(), typed.components().next_back()) {
            (Some(parent), Some(Component::Normal(name))) => {
                let parent = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
                let parent = from_root(repo, parent).map_err(|_| error)?;
                Ok(format!("{parent}/{}", name.display()).trim_start_matches('/').to_owned())
            }
            _ => Err(error),
        }
    })
}
