//! Learning from archived runs: lessons and their impact, agents' stages, the context that an agent
//! starts with, evaluations and the evolution of skills.
//!
//! Start with [`gepa`], which turns runs into suggested rules, and [`context`], which delivers them.

pub mod attempt;
pub mod cluster;
pub mod context;
pub mod eval;
pub mod evolve;
pub mod gepa;
