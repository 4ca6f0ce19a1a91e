//! Checks of the project's files, and gates on agents' deliverables.
//!
//! Start with [`check`] for `penta check`, and [`gate`] for `penta gate`.

pub mod check;
pub mod gate;
