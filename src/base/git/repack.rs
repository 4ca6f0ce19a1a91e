//! Packs loose objects. Each takes a whole block of the disk however small it is, and one commit to
//! the journal makes about six.

use std::fs;

use super::Repo;
use crate::base::files::{self, Lock};
use crate::base::{Result, dry_run};

/// The approximate number of new loose objects at which penta has git pack them.
const LOOSE_LIMIT: usize = 400;
/// To estimate the number of loose git objects, penta counts them in only one of every this many
/// object folders. Ids are evenly spread, so that is a fair sample.
const SAMPLE_STEP: usize = 16;
/// The file in `.git/penta` that records how many objects the last repack left loose. Git never
/// packs unreachable objects, so without this count a repository with many of them would be
/// repacked at every commit.
const LEFT_LOOSE: &str = "left-loose.json";

impl Repo {
    /// Packs loose objects once there are many new ones, unless the user has turned off `gc.auto`.
    pub fn repack_if_needed(&self) -> Result<()> {
        if dry_run::is_on() {
            return Ok(());
        }
        let record = self.local_dir().join(LEFT_LOOSE);
        let left: usize = files::read_json(&record).ok().flatten().unwrap_or(0);
        let loose = self.estimate_loose_objects();
        if loose < left {
            return files::replace_json(&record, &loose);
        }
        if loose - left < LOOSE_LIMIT || self.setting("gc.auto")?.as_deref() == Some("0") {
            return Ok(());
        }
        let Some(_only_repack) = Lock::if_free(&self.local_dir().join("repack.lock"))? else {
            return Ok(());
        };
        let packed = self.git().args(["repack", "-d", "-l", "-q", "--no-write-bitmap-index"]).run();
        files::replace_json(&record, &self.estimate_loose_objects())?;
        packed?;
        // Git joins the packs once there are many.
        self.git().args(["gc", "--auto", "--quiet"]).run()
    }

    fn estimate_loose_objects(&self) -> usize {
        let folder = |byte: u8| fs::read_dir(format!("{}/{byte:02x}", self.objects.dir));
        let sample = (0..=u8::MAX).step_by(SAMPLE_STEP).flat_map(folder);
        sample.map(Iterator::count).sum::<usize>() * SAMPLE_STEP
    }
}
