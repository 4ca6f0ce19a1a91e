//! Chooses and writes the review desk's file. The page quotes transcripts, so it must not be
//! committed by accident.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::audience::Audience;
use super::html::MARK;
use crate::archive;
use crate::base::{Context, Error, Result, files, text};
use crate::store::project::Project;

/// How many bytes at the start of an existing file are searched for the `<meta>` tag that shows it
/// to be an earlier output of `penta report`.
const MARK_SEARCH_BYTES: u64 = 1024;

/// The file that the review desk is written to.
pub enum Destination {
    /// The default file, which is in the git folder and which only its owner can read.
    Private(PathBuf),
    /// A file that the user named with `--output`.
    Chosen(PathBuf),
}

impl Destination {
    /// Chooses the file for the review desk's HTML page, and refuses one that holds anything but an
    /// earlier report. A private page always goes into the git folder.
    pub fn choose(project: &Project, output: Option<&Path>, audience: Audience) -> Result<Self> {
        let Some(output) = output.filter(|_| !audience.is_private()) else {
            let tenant =
                project.tenant.as_ref().map(|it| format!("-{}", text::escape(it.as_str())));
            let prefix = if audience.is_private() { "private-" } else { "" };
            let name = format!("{prefix}report{}.html", tenant.unwrap_or_default());
            return Ok(Self::Private(archive::pages_folder(&project.repo).join(name)));
        };
        if output == Path::new("-") {
            return Err(Error::new("the page is written to a file, and not to standard output")
                .hint("name a file; `--json` gives its path to a script"));
        }
        let what = format!("write {}", output.display());
        let path = std::path::absolute(output).could_not(&what)?;
        let mut head = Vec::new();
        if path.is_file() {
            File::open(&path)
                .and_then(|it| it.take(MARK_SEARCH_BYTES).read_to_end(&mut head))
                .could_not(&what)?;
        }
        if !head.is_empty() && !String::from_utf8_lossy(&head).contains(MARK) {
            return Err(Error::new("this file is not an earlier report, so it is not replaced")
                .in_file(output.display())
                .hint("name another file, or remove this one"));
        }
        Ok(Self::Chosen(path))
    }

    /// Writes the review desk's HTML page and returns its path, with a warning if git would add the
    /// file.
    pub fn write(self, project: &Project, page: &str) -> Result<PathBuf> {
        match self {
            Self::Private(path) => {
                files::replace_private(&path, page.as_bytes())?;
                Ok(path)
            }
            Self::Chosen(path) => {
                files::replace(&path, page.as_bytes())?;
                if project.or_warn(project.repo.would_add(&path)) == Some(true) {
                    let warning =
                        Error::new("the page quotes transcripts, and git does not ignore it");
                    let hint = "add it to .gitignore, or leave out --output";
                    project.warn(warning.in_file(path.display()).hint(hint));
                }
                Ok(path)
            }
        }
    }
}
