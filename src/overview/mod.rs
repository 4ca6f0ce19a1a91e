//! Shows what a project holds and what in it needs a person: `penta insights`, `penta status`,
//! `penta digest`, `penta doctor` and the review desk that `penta report` writes.
//!
//! Start with [`status`], the overview of a project. The list of what needs a person comes from
//! [`crate::automation::waiting`], which the watcher's daily report shows too.

pub mod digest;
pub mod doctor;
pub mod insights;
pub mod report;
pub mod status;
