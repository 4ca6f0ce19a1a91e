//! Tells penta's files from the user's. Each file that penta installs ends with a checksum of the
//! rest of its text, so any version of penta can tell whether the file has been edited.

use std::path::Path;

use super::plan::{Action, Plan};
use crate::base::{Result, files, hash};

const LABEL: &str = "Written by `penta install`, which leaves this file alone once it is edited: ";

/// What is at a path where penta would install a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Found {
    Nothing,
    /// The file is as some version of penta wrote it, and has this text.
    Ours(String),
    /// penta wrote the file, and it has been edited since.
    Edited,
    /// penta did not write the file.
    Theirs,
}

/// Returns the text before and after the checksum on the last line of an installed file, which
/// makes that line a comment in the file's language.
fn comment(path: &Path) -> (String, &'static str) {
    let (open, close) = match path.extension().and_then(|it| it.to_str()) {
        Some("md") => ("\n<!--", " -->"),
        Some("ts") => ("//", ""),
        _ => ("#", ""),
    };
    (format!("{open} {LABEL}"), close)
}

fn with_checksum(path: &Path, text: &str) -> String {
    let (open, close) = comment(path);
    format!("{text}{open}{}{close}\n", hash::of(&[text]))
}

impl Found {
    pub fn at(path: &Path) -> Result<Self> {
        if path.is_symlink() {
            return Ok(Self::Theirs);
        }
        let Some(bytes) = files::read(path)? else { return Ok(Self::Nothing) };
        // Line endings that git converted on checkout do not count as an edit.
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        Ok(match text.split_once(&comment(path).0) {
            Some((body, _)) if with_checksum(path, body) == text => Self::Ours(text),
            Some(_) => Self::Edited,
            None => Self::Theirs,
        })
    }

    /// Tells whether penta wrote the file, even if it has been edited since.
    pub fn is_written_by_penta(&self) -> bool {
        matches!(self, Self::Ours(_) | Self::Edited)
    }

    /// Plans to put `text` at `path`, unless the file there is the user's or has been edited.
    pub fn write(self, plan: &mut Plan, path: &Path, text: &str, executable: bool) {
        let text = with_checksum(path, text);
        match self {
            Self::Ours(old) if old == text && (!executable || is_executable(path)) => {
                plan.keep(path, "it is up to date");
            }
            Self::Nothing | Self::Ours(_) => plan.step(path, Action::Write { text, executable }),
            Self::Edited => plan.keep(path, "it has been edited; delete it to get a new one"),
            Self::Theirs => plan.keep(path, "penta did not write it; rename it to get penta's"),
        }
    }

    /// Plans to remove the file at `path`, unless it is the user's or has been edited.
    pub fn remove(self, plan: &mut Plan, path: &Path) {
        match self {
            Self::Nothing => {}
            Self::Ours(_) => plan.step(path, Action::Remove),
            Self::Edited => plan.keep(path, "it has been edited; delete it yourself"),
            Self::Theirs => plan.keep(path, "penta did not write it"),
        }
    }
}

/// Tells whether a file's owner may execute it. Git skips a hook that is not executable.
pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        path.metadata().is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
    }
    #[cfg(not(unix))]
    path.is_file()
}
