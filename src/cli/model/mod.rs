//! `penta model`.

mod ask;
mod list;

use super::{Door, Exit};
use crate::kit::Result;

/// Try the models that the settings name
#[derive(clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Ask(ask::Args),
}

impl Command {
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::List(args) => args.run(door),
            Self::Ask(args) => args.run(door),
        }
    }
}
