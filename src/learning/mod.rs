//! Learns from archived runs. This folder holds topics, mined lessons and their impact, agents' stages, the
//! context that an agent starts with, evaluations and the evolution of skills.
//!
//! Start with [`topics`], which finds what keeps coming up, [`gepa`], which turns that into
//! suggested rules, and [`context`], which gives the adopted rules to agents.

pub mod attempt;
pub mod cluster;
pub mod context;
pub mod eval;
pub mod evolve;
pub mod gepa;
pub mod topics;
