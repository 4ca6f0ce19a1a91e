//! Where git looks for hooks.

use std::path::PathBuf;

use super::Repo;
use crate::kit::Result;

impl Repo {
    /// The folder whose hooks git runs. `core.hooksPath` or a link may have put it anywhere.
    pub fn hooks_in_use(&self) -> Result<PathBuf> {
        let git = self.git().args(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
        git.text().map(PathBuf::from)
    }

    /// This clone's own hooks folder. All work trees share it, and no checkout changes it.
    pub fn own_hooks(&self) -> PathBuf {
        self.common_dir.join("hooks")
    }
}
