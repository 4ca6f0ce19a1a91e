//! Finds the files that git ignores, and the pattern that makes it ignore each.

use super::Repo;
use crate::base::Result;

/// A file that `git add` would leave out.
#[derive(Debug)]
pub struct Ignored {
    pub path: String,
    /// The place of the pattern that makes git ignore a file, as a file and a line such as
    /// `.gitignore:3`.
    pub pattern_at: String,
}

impl Repo {
    /// Picks the paths that any of git's ignore files excludes. The files need not exist, and a
    /// tracked file is never ignored. No path may lead through a symlink.
    pub fn ignored<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Result<Vec<Ignored>> {
        let input: String = paths.into_iter().map(|path| format!("{path}\0")).collect();
        if input.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.git().args(["check-ignore", "--verbose", "-z", "--stdin"]).input(input);
        let output = git.text_if_yes()?.unwrap_or_default();
        let fields: Vec<_> = output.split('\0').collect();
        let (rows, _) = fields.as_chunks();
        let ignored = |&[source, line, pattern, path]: &[&str; 4]| {
            let pattern_at = format!("{source}:{line}");
            (!pattern.starts_with('!')).then(|| Ignored { path: path.to_owned(), pattern_at })
        };
        Ok(rows.iter().filter_map(ignored).collect())
    }
}
