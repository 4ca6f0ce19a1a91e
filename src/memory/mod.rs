//! What agents know, in `.memory/`.

mod agent_file;

pub use agent_file::{AgentFile, Evidence, Override, Stage};

pub const PROJECT_MEMORY: &str = ".memory/project-memory.md";
