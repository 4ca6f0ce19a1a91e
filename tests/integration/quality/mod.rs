//! Checks and gates.

mod check;
mod classify;
mod gate;
