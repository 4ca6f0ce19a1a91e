//! Searches the names and the text of the work tree's files. Files that git ignores are left out.

use super::Repo;
use crate::base::Result;

impl Repo {
    /// Lists the paths of the work tree's files, except those in the folder `except`.
    pub fn paths_outside(&self, except: &str) -> Result<Vec<String>> {
        let git = self.git().args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
        let listing = git.args(all_but(except)).text()?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Lists the lines in the work tree's text files that contain `literal`, each preceded by its
    /// file's path. Files in the folder `except` are left out.
    pub fn lines_with(&self, literal: &str, except: &str) -> Result<Vec<(String, String)>> {
        let options = ["--untracked", "--no-color", "--no-line-number", "--no-column", "-IFz"];
        let git = self.git().arg("grep").args(options).args(["-e", literal]);
        let found = git.args(all_but(except)).text_if_yes()?.unwrap_or_default();
        let lines = found.lines().filter_map(|line| line.split_once('\0'));
        Ok(lines.map(|(path, line)| (path.to_owned(), line.to_owned())).collect())
    }
}

fn all_but(folder: &str) -> [String; 3] {
    ["--".into(), ".".into(), format!(":(exclude){folder}")]
}
