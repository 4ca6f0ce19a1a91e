//! Implements `penta man`, which writes the man pages.

use std::io;
use std::path::PathBuf;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::base::{Context, Result, files, text};
use crate::cli::{Exit, Invocation, help};

/// Write the man pages, one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder for the man pages, which is made if it is missing
    dir: PathBuf,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let mut written = Vec::new();
        for command in help::every_command() {
            let path = self.dir.join(format!("{}.1", help::name(&command).replace(' ', "-")));
            files::replace_unsynced(&path, &roff(&command).could_not("render a man page")?)?;
            written.push(path);
        }
        invocation.show(&written, |page, written| {
            let pages = text::count(written.len(), "page");
            page.line(format_args!("Wrote {pages} to {}.", self.dir.display()));
            let first = std::path::absolute(&written[0]).unwrap_or_default().display().to_string();
            page.next("Read the first", format_args!("man {}", text::shell_word(&first)));
        })
    }
}

fn roff(command: &Command) -> io::Result<Vec<u8>> {
    // The synopsis that clap_mangen makes by itself leaves out the options' values.
    let man = Man::new(command.clone().override_usage(help::usage(command)))
        .source(concat!("penta ", env!("CARGO_PKG_VERSION")))
        .manual("penta manual")
        // An empty date would shift the later fields of the title line.
        .date(" ");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    man.render_options_section(&mut page)?;
    closing_sections(command).to_writer(&mut page)?;
    Ok(page)
}

fn closing_sections(command: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in help::examples(command) {
        roff.text([roman(example)]);
    }
    roff.control("fi", []);
    match help::name(command).rsplit_once(' ') {
        Some((parent, _)) => {
            roff.control("SH", ["SEE ALSO"]).text([bold(parent.replace(' ', "-")), roman("(1)")])
        }
        None => roff.control("SH", ["EXIT STATUS"]).text([roman(help::EXIT_CODES)]),
    };
    roff
}
