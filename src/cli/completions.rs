//! Implements `penta completions`, which prints a shell's completion script.

use std::path::PathBuf;

use clap_complete::Shell;
use serde::Serialize;

use crate::base::Result;
use crate::cli::{Exit, Invocation, help};

/// The program's other name, for machines where another `penta` is installed.
const LONG_NAME: &str = "penta-harness";

/// Print the script that completes penta's commands in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta completions bash > ~/.local/share/bash-completion/completions/penta
  penta completions zsh > ~/.zfunc/_penta
  penta completions fish > ~/.config/fish/completions/penta.fish")]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

#[derive(Serialize)]
struct Completions {
    shell: String,
    script: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let called_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
        let name =
            if called_as.file_stem() == Some(LONG_NAME.as_ref()) { LONG_NAME } else { "penta" };
        // The generated bash script breaks if the program's name has a hyphen, so the script is
        // made for a name with an underscore and corrected afterwards.
        let plain = name.replace('-', "_");
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut help::public(), &plain, &mut script);
        let script = String::from_utf8_lossy(&script).replace(&plain, name);
        invocation
            .show_data(&Completions { shell: self.shell.to_string(), script }, |it| &it.script)
    }
}
