//! How things stand: `status` in one screen, and `doctor` with the reasons.

pub mod doctor;
pub mod status;
