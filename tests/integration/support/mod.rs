//! Defines the helpers that the tests of every folder share.

pub mod model_server;
pub mod runs;
pub mod sandbox;
mod snapshot;
