//! `status`, `doctor` and the review desk.

mod health;
mod report;
