//! The last results of costly work, in the git folder. Losing one only costs doing the work again.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Scan;
use crate::base::{Result, dry_run, files, hash};
use crate::store::config;

#[derive(Serialize, Deserialize)]
struct Memo<T> {
    key: String,
    value: T,
}

impl Scan<'_> {
    /// What `work` gave before, if the settings and the `grounds` are the same and it still `holds`.
    pub(super) fn recall<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        grounds: &[&str],
        holds: impl FnOnce(&T) -> bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let project = self.project;
        let settings = project.files()?.read(config::PATH)?.unwrap_or_default();
        let settings = String::from_utf8_lossy(&settings);
        let key = hash::of(&[&[env!("CARGO_PKG_VERSION"), &settings], grounds].concat());
        let path = project.repo.work_tree_dir().join("scans").join(hash::of(&[name]));
        let old = files::read_json::<Memo<T>>(&path).ok().flatten();
        if let Some(old) = old.filter(|it| it.key == key && holds(&it.value)) {
            return Ok(old.value);
        }
        let new = Memo { key, value: work()? };
        if !dry_run::is_on() {
            project.or_warn(files::replace_json(&path, &new));
        }
        Ok(new.value)
    }
}
