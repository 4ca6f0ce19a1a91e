//! Learns from archived runs. This folder holds mined lessons and their impact, agents' stages, the
//! context that an agent starts with, evaluations and the evolution of skills.
//!
//! Start with [`gepa`], which turns runs into suggested rules for skills, and [`context`], which
//! delivers the adopted rules to agents.

pub mod attempt;
pub mod cluster;
pub mod context;
pub mod eval;
pub mod evolve;
pub mod gepa;
pub mod topics;
