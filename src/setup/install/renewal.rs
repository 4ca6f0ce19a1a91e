//! Tells whether a skill, script or section that penta wrote can be brought up to date, which is so
//! while nobody has edited it.

use std::path::Path;

use super::checksum::{Found, Writer, read_normalized};
use crate::base::{Result, hash};

/// The hashes of the texts that earlier releases of penta installed without a checksum at their
/// end, by which unedited copies are recognised.
const RELEASED: [&str; 9] = [
    "ca79c3581135697e", // gepa
    "013eae5449b06923", // liquid-cluster
    "d7280934f5415e82", // memory-inheritance
    "ed0c622f660c1a3d", // memory-system
    "fd7d4247fd49af75", // quality-gate
    "05986973a83bc15b", // sub-agent-archiver
    "eec28e6d58ad697a", // wiki-knowledge
    "8dc23b4125032dbf", // pre-commit
    "9b6ea837d614c63c", // penta's section of an instruction file
];

/// Tells whether a text with LF line endings is exactly what an earlier release wrote.
pub(super) fn is_released(text: &str) -> bool {
    RELEASED.contains(&hash::of(&[text]).as_str())
}

/// Returns a file's text as `penta init` writes it, with the checksum that shows later edits.
pub fn stamped(path: &str, text: &str) -> String {
    Writer::Init.with_checksum(Path::new(path), text)
}

/// Returns the new content for a file, if `penta init` wrote the file with another text than `text`
/// and it has not been edited since.
pub fn renewed(file: &Path, text: &str) -> Result<Option<String>> {
    let new = Writer::Init.with_checksum(file, text);
    let is_outdated = match Found::written_by(Writer::Init, file)? {
        Found::Ours(old) => old != new,
        Found::Theirs => read_normalized(file)?.is_some_and(|old| old != text && is_released(&old)),
        Found::Nothing | Found::Edited => false,
    };
    Ok(is_outdated.then_some(new))
}
