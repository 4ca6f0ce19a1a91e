//! Finds the folder in which a host keeps one user's settings and history.

use std::path::{Path, PathBuf};

use crate::base::{Error, Result, files};

/// Where a host keeps a user's settings and history.
#[derive(Clone, Copy)]
pub struct FolderLocation {
    /// The environment variable that moves the folder elsewhere.
    pub variable: &'static str,
    /// The folder's usual path below the user's home folder.
    pub usual: &'static str,
}

/// The folder in which a host keeps the current user's settings.
pub struct UserFolder {
    pub path: PathBuf,
    /// The folder above `path` at which `penta uninstall` stops removing empty folders.
    pub base: PathBuf,
}

impl FolderLocation {
    /// Returns the folder that the environment variable names, or else the usual folder in `home`.
    pub fn path(self, home: &Path) -> PathBuf {
        named_by(self.variable, home).unwrap_or_else(|| home.join(self.usual))
    }

    /// Finds the host's folder for the current user. The folder need not exist.
    pub fn find(self) -> Result<UserFolder> {
        let Self { variable, usual } = self;
        let moved =
            files::folder_from_env(variable).and_then(|path| std::path::absolute(path).ok());
        if let Some(path) = moved {
            return Ok(UserFolder { base: path.parent().unwrap_or(&path).to_owned(), path });
        }
        let home = std::env::home_dir().ok_or_else(|| {
            Error::new("could not find your home folder").hint(format!("set HOME or {variable}"))
        })?;
        Ok(UserFolder { path: home.join(usual), base: home })
    }
}

/// Returns the folder that an environment variable names, if it is set. A leading `~` stands for
/// `home`.
pub fn named_by(variable: &str, home: &Path) -> Option<PathBuf> {
    let folder = files::folder_from_env(variable)?;
    Some(folder.strip_prefix("~").map_or_else(|_| folder.clone(), |below| home.join(below)))
}

impl UserFolder {
    /// Returns the path of a file in the folder, or the file's target if the file is a symlink.
    /// Settings are often links into a repository of dotfiles, and writing must not replace a link.
    pub fn file(&self, name: &str) -> PathBuf {
        let path = self.path.join(name);
        path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or(path)
    }
}
