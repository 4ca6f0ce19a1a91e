//! What penta knows about the programs that run agents.
//!
//! Start with [`kernel`].

pub mod kernel;
