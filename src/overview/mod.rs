//! Shows what a project holds and what in it needs a person: `penta status`, `penta digest`,
//! `penta doctor` and the review desk that `penta report` writes.
//!
//! Start with [`status`], the shortest of the three. The list of what needs a person comes from
//! [`crate::automation::waiting`], which the watcher's daily report shows too.

pub mod digest;
pub mod doctor;
pub mod report;
pub mod status;
