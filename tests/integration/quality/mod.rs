//! Tests `penta check` and the gates.

mod check;
mod classify;
mod gate;
