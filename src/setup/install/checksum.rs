//! Tells penta's files from the user's. Each file that penta installs ends with a checksum of the
//! rest of its text, so any version of penta can tell whether the file has been edited.

use std::path::Path;

use super::plan::{Action, Plan};
use crate::base::{Result, files, hash, text};

/// The command that wrote a file. `penta uninstall` removes only what `penta install` wrote.
#[derive(Clone, Copy)]
pub enum Writer {
    Init,
    Install,
}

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

impl Writer {
    /// Returns a file's text with its checksum as the last line.
    pub fn with_checksum(self, path: &Path, text: &str) -> String {
        let (open, close) = self.comment(path);
        format!("{text}{open}{}{close}\n", hash::of(&[text]))
    }

    /// Returns the text before and after the checksum on a file's last line, which makes that line
    /// a comment in the file's language.
    fn comment(self, path: &Path) -> (String, &'static str) {
        let (open, close) = match path.extension().and_then(|it| it.to_str()) {
            Some("md") => ("\n<!--", " -->"),
            Some("ts") => ("//", ""),
            _ => ("#", ""),
        };
        let label = match self {
            Self::Init => "`penta init`, and renewed by `penta init --update` until it is edited",
            Self::Install => "`penta install`, which leaves this file alone once it is edited",
        };
        (format!("{open} Written by {label}: "), close)
    }
}

/// Reads a file without a byte order mark and with LF line endings, since what git or an editor
/// changes in those does not count as an edit.
pub fn read_normalized(path: &Path) -> Result<Option<String>> {
    let normalize =
        |bytes: Vec<u8>| text::without_bom(&String::from_utf8_lossy(&bytes)).replace("\r\n", "\n");
    Ok(files::read(path)?.map(normalize))
}

impl Found {
    /// Finds out whether `penta install` wrote the file at `path`.
    pub fn at(path: &Path) -> Result<Self> {
        Self::written_by(Writer::Install, path)
    }

    pub fn written_by(writer: Writer, path: &Path) -> Result<Self> {
        if path.is_symlink() {
            return Ok(Self::Theirs);
        }
        let Some(text) = read_normalized(path)? else { return Ok(Self::Nothing) };
        Ok(match text.split_once(&writer.comment(path).0) {
            Some((body, _)) if writer.with_checksum(path, body) == text => Self::Ours(text),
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
        let text = Writer::Install.with_checksum(path, text);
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
