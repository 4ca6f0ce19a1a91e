//! Holds what agents can be told: notes, wiki pages, skills, regression cases and task templates.
//! One search covers the notes, pages and skills.
//!
//! Start with [`memory`] for notes, and [`skill`] for skills and their rules.

pub mod case;
pub mod memory;
pub mod search;
pub mod skill;
pub mod template;
pub mod wiki;
