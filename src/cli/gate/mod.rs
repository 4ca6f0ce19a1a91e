//! `penta gate`.

mod classify;

use super::{Door, Exit};
use crate::kit::Result;

/// Review an agent's work before it is delivered
#[derive(clap::Subcommand)]
pub enum Command {
    Classify(classify::Args),
}

impl Command {
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::Classify(args) => args.run(door),
        }
    }
}
