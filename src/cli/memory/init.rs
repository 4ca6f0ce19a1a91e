//! Implements `penta memory init`.

use crate::base::Result;
use crate::cli::init::render;
use crate::cli::{Exit, Invocation};
use crate::setup::init::init_module;
use crate::store::config::Module;

/// Set up project memory, and the skills that explain it
///
/// It overwrites nothing and commits nothing. If the settings have the module off, it turns it on.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta memory init")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&init_module(invocation.project()?, Module::Memory)?, render)
    }
}
