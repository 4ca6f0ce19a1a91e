//! Handles clones whose git hooks another tool manages. Such a tool would overwrite or bypass
//! penta's hook, and its files are the user's, so penta says what to add to those files and writes
//! nothing.

use std::path::{Path, PathBuf};

use super::HOOK;
use super::checksum::is_executable;
use super::plan::Plan;
use crate::base::git::Repo;
use crate::base::{Result, files, text};

const CHECK: &str = "check --staged";

/// A tool that runs a clone's git hooks, and the file in which the user tells that tool what to
/// run.
pub struct Manager {
    kind: Kind,
    file: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Husky,
    Lefthook,
    PreCommit,
    /// Git is set to take its hooks from another folder than this clone's own, which may serve
    /// other repositories too.
    Folder,
}

impl Manager {
    /// Finds the tool that runs the pre-commit hook now. Returns `None` if the hook is a plain
    /// script of this clone, or is missing.
    pub fn in_charge(repo: &Repo) -> Result<Option<Self>> {
        let folder = repo.hooks_in_use()?;
        let hook = folder.join("pre-commit");
        let script = code_in(&hook)?;
        let (kind, file) = if folder.ends_with(".husky/_") {
            // Husky 9 generates this folder, and runs the scripts in the folder above it.
            (Kind::Husky, folder.with_file_name("pre-commit"))
        } else if folder.ends_with(".husky") {
            (Kind::Husky, hook)
        } else if let Some(file) = lefthook_file(repo).filter(|_| script.contains("call_lefthook"))
        {
            (Kind::Lefthook, file)
        } else if script.contains("hook-impl --config") {
            (Kind::PreCommit, pre_commit_file(repo, &script))
        } else if folder != repo.own_hooks() || folder.is_symlink() {
            (Kind::Folder, hook)
        } else {
            return Ok(None);
        };
        Ok(Some(Self { kind, file }))
    }

    /// Finds a tool that the project uses for hooks, and that will displace penta's hook once this
    /// clone turns the tool on.
    pub fn expected(repo: &Repo) -> Option<Self> {
        let husky = repo.root().join(".husky");
        if husky.is_dir() {
            return Some(Self { kind: Kind::Husky, file: husky.join("pre-commit") });
        }
        lefthook_file(repo).map(|file| Self { kind: Kind::Lefthook, file })
    }

    /// Adds to an install's plan what the user has to put into the file of a hook manager such as
    /// Husky, unless that file runs `penta check` already.
    pub fn ask_to_add(&self, repo: &Repo, plan: &mut Plan) -> Result<()> {
        if self.line_that_checks()?.is_none() {
            // The manager's file is shared, so the command has to pass where penta is missing.
            let has_script = code_in(&repo.root().join(HOOK))?.contains(CHECK);
            let command = if has_script {
                format!("sh {HOOK}")
            } else {
                format!("sh -c '! command -v penta >/dev/null || penta {CHECK}'")
            };
            let (how, template) = self.addition();
            plan.ask(&self.file, how, template.replace("@COMMAND@", &command));
        } else if self.kind == Kind::Folder && !is_executable(&self.file) {
            let command = format!("chmod +x {}", text::shell_word(&self.file.to_string_lossy()));
            plan.ask(&self.file, "Git passes over a hook that is not executable. Run", command);
        } else {
            plan.keep(&self.file, "it runs penta's check already");
        }
        Ok(())
    }

    /// Adds to an uninstall's plan what the user has to do so that a hook manager such as Husky
    /// stops running `penta check`.
    pub fn ask_to_remove(&self, plan: &mut Plan) -> Result<()> {
        let Some(line) = self.line_that_checks()? else { return Ok(()) };
        if self.file.ends_with(HOOK) {
            // That script belongs to the whole team, and only the git setting belongs to this
            // clone.
            let command = "git config --unset core.hooksPath".into();
            plan.ask(&self.file, "Git still runs penta through this file. To stop that", command);
        } else {
            plan.ask(&self.file, "This file still runs penta. Take out the part with", line);
        }
        Ok(())
    }

    fn line_that_checks(&self) -> Result<Option<String>> {
        let checks = |line: &&str| {
            let is_our_id = self.kind == Kind::PreCommit && line.contains("id: penta");
            line.contains(CHECK) || line.contains(HOOK) || is_our_id
        };
        Ok(code_in(&self.file)?.lines().find(checks).map(|line| line.trim().to_owned()))
    }

    fn addition(&self) -> (&'static str, String) {
        let text = match (self.kind, self.file.extension().and_then(|it| it.to_str())) {
            (Kind::Husky, _) => include_str!("../../../templates/hooks/husky.sh"),
            (Kind::Folder, _) => include_str!("../../../templates/hooks/any-folder.sh"),
            (Kind::PreCommit, _) => include_str!("../../../templates/hooks/pre-commit-config.yaml"),
            (_, Some("toml")) => include_str!("../../../templates/hooks/lefthook.toml"),
            (_, Some("json" | "jsonc")) => include_str!("../../../templates/hooks/lefthook.json"),
            (Kind::Lefthook, _) => include_str!("../../../templates/hooks/lefthook.yml"),
        };
        let how = match self.kind {
            Kind::Husky | Kind::Folder if !self.file.exists() => {
                let how = "Git will look for its hook here. Create this file, executable, with";
                return (how, format!("#!/bin/sh\n{text}"));
            }
            Kind::Husky => "Husky runs your hooks. Add this line, above the other commands",
            Kind::Folder => {
                "Git runs this hook, and none in .git/hooks. Add this above its other commands, or \
                 the same in its language"
            }
            Kind::Lefthook => {
                "lefthook runs your hooks. Merge this in, then run `lefthook install`"
            }
            Kind::PreCommit => "pre-commit runs your hooks. Add this to the list under `repos`",
        };
        (how, text.to_owned())
    }
}

fn lefthook_file(repo: &Repo) -> Option<PathBuf> {
    let files = ["lefthook", ".lefthook", ".config/lefthook"].into_iter().flat_map(|name| {
        ["yml", "yaml", "toml", "json", "jsonc"].map(|kind| format!("{name}.{kind}"))
    });
    files.map(|name| repo.root().join(name)).find(|file| file.is_file())
}

/// Returns the pre-commit framework's settings file, which the framework's hook script names.
fn pre_commit_file(repo: &Repo, script: &str) -> PathBuf {
    let named = script.split_whitespace().find_map(|word| word.strip_prefix("--config="));
    repo.root().join(named.unwrap_or(".pre-commit-config.yaml"))
}

/// Reads a file's text without its comment lines. A missing file gives an empty text.
fn code_in(path: &Path) -> Result<String> {
    let bytes = files::read(path)?.unwrap_or_default();
    let text = text::decode(&bytes);
    Ok(text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')).collect())
}
