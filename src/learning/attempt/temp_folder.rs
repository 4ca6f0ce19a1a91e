//! Makes temporary folders that do not stay behind for long, even if penta is killed.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::files::{self, Lock};
use crate::base::trace::ATTEMPT_FOLDER;
use crate::base::{Context, Result};
use crate::store::project::Project;

/// A private temporary folder for one attempt by an agent at a task. While it is in use, a locked
/// marker file in the clone holds its path. So a marker that is not locked points to a folder that
/// a crash left behind.
pub struct TempFolder {
    folder: TempDir,
    marker: PathBuf,
    _lock: Lock,
}

impl TempFolder {
    pub fn new(project: &Project) -> Result<Self> {
        let markers = project.repo.local_dir().join("attempts");
        let _cleanup_lock = Lock::take(&markers.with_extension("lock"))?;
        remove_abandoned(&markers);
        let mut private = tempfile::Builder::new();
        #[cfg(unix)]
        private.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder =
            private.prefix(ATTEMPT_FOLDER).tempdir().could_not("make a temporary folder")?;
        let marker = markers.join(folder.path().file_name().unwrap_or_default());
        files::replace_private(&marker, folder.path().to_string_lossy().as_bytes())?;
        Ok(Self { _lock: Lock::take(&marker)?, marker, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Leaves the temporary folder on disk, where later runs of penta will not remove it.
    pub fn keep(mut self) -> Result<()> {
        self.folder.disable_cleanup(true);
        files::remove(&self.marker).map(drop)
    }

    pub fn scratch(&self) -> Result<PathBuf> {
        let scratch = self.path().join("scratch");
        fs::create_dir(&scratch).could_not("make a temporary folder")?;
        Ok(scratch)
    }
}

/// Removes the temporary folders that crashed runs left behind. A folder that cannot be removed now
/// is tried again next time.
fn remove_abandoned(markers: &Path) {
    let markers = fs::read_dir(markers).into_iter().flatten().flatten().map(|it| it.path());
    for marker in markers.filter(|it| matches!(Lock::if_free(it), Ok(Some(_)))) {
        let folder = PathBuf::from(fs::read_to_string(&marker).unwrap_or_default());
        let is_ours = folder.file_name() == marker.file_name();
        if !is_ours || files::absent_as_none(fs::remove_dir_all(folder)).is_ok() {
            fs::remove_file(marker).ok();
        }
    }
}
