//! Defines the arguments and the output of `penta gepa pending`.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa;

/// List the suggestions that await a decision, best first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa pending")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&gepa::pending(invocation.project()?)?, |page, pending| {
            pending.iter().for_each(|filed| super::card(page, filed));
            match pending.len() {
                0 => page.next("No suggestion is pending. Look for some", "penta gepa run"),
                _ => page.next("Read one with its evidence", "penta gepa show ID"),
            };
        })
    }
}
