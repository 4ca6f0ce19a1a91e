//! A temporary folder that does not stay behind for long, even if penta is killed.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::files::{self, Lock};
use crate::base::trace::ATTEMPT_FOLDER;
use crate::base::{Context, Result};
use crate::store::project::Project;

/// Each has a locked file in the clone that names it. One that is not locked was left by a crash.
pub struct Place {
    folder: TempDir,
    receipt: PathBuf,
    _lock: Lock,
}

impl Place {
    pub fn new(project: &Project) -> Result<Self> {
        let receipts = project.repo.local_dir().join("attempts");
        let _no_sweep = Lock::take(&receipts.with_extension("lock"))?;
        sweep(&receipts);
        let mut private = tempfile::Builder::new();
        #[cfg(unix)]
        private.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder =
            private.prefix(ATTEMPT_FOLDER).tempdir().could_not("make a temporary folder")?;
        let receipt = receipts.join(folder.path().file_name().unwrap_or_default());
        files::replace_private(&receipt, folder.path().to_string_lossy().as_bytes())?;
        Ok(Self { _lock: Lock::take(&receipt)?, receipt, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Leaves the folder on disk for good.
    pub fn keep(mut self) -> Result<()> {
        self.folder.disable_cleanup(true);
        files::remove(&self.receipt).map(drop)
    }

    pub fn scratch(&self) -> Result<PathBuf> {
        let scratch = self.path().join("scratch");
        fs::create_dir(&scratch).could_not("make a temporary folder").map(|()| scratch)
    }
}

/// What cannot be removed now is tried again next time.
fn sweep(receipts: &Path) {
    let receipts = fs::read_dir(receipts).into_iter().flatten().flatten().map(|it| it.path());
    for receipt in receipts.filter(|it| matches!(Lock::if_free(it), Ok(Some(_)))) {
        let folder = PathBuf::from(fs::read_to_string(&receipt).unwrap_or_default());
        let is_ours = folder.file_name() == receipt.file_name();
        if !is_ours || files::absent_as_none(fs::remove_dir_all(folder)).is_ok() {
            fs::remove_file(receipt).ok();
        }
    }
}
