//! Caches the results of costly scans in the git folder. A lost result is simply computed again.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Scan;
use crate::base::{Result, dry_run, files, hash};
use crate::store::config;

#[derive(Serialize, Deserialize)]
struct Cached<T> {
    key: String,
    value: T,
}

impl Scan<'_> {
    /// Returns a scan's cached result if penta's version, the settings and `inputs` are unchanged
    /// and `is_valid` accepts it. Otherwise it calls `work`, and caches the new result.
    pub(super) fn cached<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        inputs: &[&str],
        is_valid: impl FnOnce(&T) -> bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let project = self.project;
        let settings = project.files()?.read(config::PATH)?.unwrap_or_default();
        let settings = String::from_utf8_lossy(&settings);
        let key = hash::of(&[&[env!("CARGO_PKG_VERSION"), &settings], inputs].concat());
        let path = project.repo.work_tree_dir().join("scans").join(hash::of(&[name]));
        let old = files::read_json::<Cached<T>>(&path).ok().flatten();
        if let Some(old) = old.filter(|it| it.key == key && is_valid(&it.value)) {
            return Ok(old.value);
        }
        let new = Cached { key, value: work()? };
        if !dry_run::is_on() {
            project.or_warn(files::replace_json(&path, &new));
        }
        Ok(new.value)
    }
}
