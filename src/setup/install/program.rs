//! Finds programs on the PATH, and tells whether hooks will find penta there.

use std::env;
use std::path::{Path, PathBuf};

use super::checksum::is_executable;
use crate::base::Error;

const NODE_MODULES: &str = "node_modules";

/// A tool that runs a package for one command, and does not leave it on the PATH.
#[derive(Clone, Copy)]
enum Runner {
    Uvx,
    Pipx,
    /// `npx`, or its equivalent in pnpm, Yarn or Bun.
    Npx,
}

impl Runner {
    /// Returns the package runner, such as `npx` or `uvx`, that started this process and keeps its
    /// packages at `folder`, if any.
    fn of(folder: &Path) -> Option<Self> {
        let names: Vec<_> = folder.iter().filter_map(|name| name.to_str()).collect();
        let is_set = |variable| env::var_os(variable).is_some();
        let is_uvs_cache =
            |name: &&str| name.starts_with("archive-v") || name.starts_with("environments-v");
        if is_set("UV") && names.iter().any(is_uvs_cache) {
            Some(Self::Uvx)
        } else if is_set("npm_config_user_agent") && names.contains(&NODE_MODULES) {
            Some(Self::Npx)
        } else if names.contains(&"pipx") && names.contains(&".cache") {
            Some(Self::Pipx)
        } else {
            None
        }
    }

    fn install_command(self) -> &'static str {
        match self {
            Self::Uvx => "uv tool install penta-harness",
            Self::Pipx => "pipx install penta-harness",
            Self::Npx => "npm install --global penta-harness",
        }
    }
}

/// Finds the file that the PATH has for a program. It leaves out the folders that `uvx` or `npx`
/// added for this command alone.
pub fn find(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| Runner::of(folder).is_none());
    folders.map(|folder| folder.join(&name)).find(|it| it.is_file() && is_executable(it))
}

/// Finds the penta that hooks will run. The error says how to put one on the PATH.
pub fn for_hooks() -> Result<PathBuf, Error> {
    find("penta").ok_or_else(|| {
        let own = own_folder();
        let hint = match Runner::of(&own) {
            Some(runner) => format!("install it with `{}`", runner.install_command()),
            None => format!("add {} to the PATH that the host starts with", own.display()),
        };
        Error::new("`penta` is not on the PATH, so hooks do nothing").hint(hint)
    })
}

/// Returns a warning if hooks would run `file`, and that belongs to another install than the
/// running program.
pub fn other_install(file: &Path) -> Option<Error> {
    let own = own_folder();
    let folder = real_folder(file)?;
    // From npm, the PATH has a script, which runs the program in a package beside or below it.
    let packages = folder.ancestors().find(|it| it.ends_with(NODE_MODULES)).unwrap_or(&folder);
    let is_its_package = own.starts_with(packages) && own.iter().any(|it| it == NODE_MODULES);
    (folder != own && !is_its_package && Runner::of(&own).is_none()).then(|| {
        Error::new(format!("hooks run {}, which is not this program", file.display()))
            .hint(format!("unless that is meant, put {} first on the PATH", own.display()))
    })
}

fn own_folder() -> PathBuf {
    env::current_exe().ok().and_then(|file| real_folder(&file)).unwrap_or_default()
}

fn real_folder(file: &Path) -> Option<PathBuf> {
    Some(file.canonicalize().ok()?.parent()?.to_owned())
}
