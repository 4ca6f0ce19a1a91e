//! One search of a text by all built-in rules.

use super::secret::Secret;
use super::{assignment, rules};

pub fn find(text: &str) -> Vec<Secret> {
    rules::find(text).chain(assignment::find(text)).collect()
}
