//! What a project holds and what in it needs a person: `penta status`, `penta doctor` and the
//! review desk that `penta report` writes.
//!
//! Start with [`status`], the shortest of the three.

pub mod doctor;
pub mod report;
pub mod status;
