//! Types each page's examples into a shell in order, and checks that they print what the page
//! shows.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use rayon::prelude::*;
use regex::Regex;

use super::assert_none;
use super::page::{Block, Page, ROOT};
use crate::support::sandbox::{PENTA, Sandbox, run};

/// The only programs besides penta on an example's PATH, so that no example can start a real host
/// or `gh`.
const TOOLS: [&str; 7] = ["cat", "chmod", "git", "grep", "head", "mkdir", "sh"];
const SAMPLE_PROJECT: &str = "docs/examples/README.md";

/// A simulated terminal for the manual's examples. It starts in a temporary home folder that holds
/// penta's example files.
struct Terminal {
    sandbox: Sandbox,
}

impl Terminal {
    fn new() -> Self {
        let sandbox = Sandbox::no_repository().at("../home");
        let (bin, docs) = (sandbox.at("bin"), sandbox.at("penta/docs"));
        symlink(Path::new(ROOT).join("docs/examples"), docs.path("examples")).unwrap();
        symlink(PENTA, bin.path("penta")).unwrap();
        for tool in TOOLS {
            let path = env::var_os("PATH").unwrap();
            let found = env::split_paths(&path).map(|it| it.join(tool)).find(|it| it.is_file());
            symlink(found.unwrap(), bin.path(tool)).unwrap();
        }
        Self { sandbox }
    }

    /// Runs a command line, and returns its output and whether it succeeded. A `cd` also applies to
    /// later commands.
    fn enter(&mut self, command: &str) -> (String, bool) {
        let home = self.sandbox.home();
        let script = format!("exec 2>&1\n{command}\ncode=$?; pwd >~/.folder; exit $code");
        let output =
            run(self.sandbox.command("sh", &["-c", &script]).env("PATH", home.join("bin")), "");
        self.sandbox.dir = fs::read_to_string(home.join(".folder")).unwrap().trim_end().into();
        let shown = output.stdout.replace(home.canonicalize().unwrap().to_str().unwrap(), "~");
        match output.code {
            0 => (shown, true),
            code => (format!("{shown}[exit code {code}]\n"), false),
        }
    }

    fn run_page(&mut self, page: &Page) -> Result<(), String> {
        page.blocks.iter().try_for_each(|block| {
            self.run_block(block).map_err(|fault| format!("{}: {fault}", block.place))
        })
    }

    fn run_block(&mut self, block: &Block) -> Result<(), String> {
        match block.info()[..] {
            ["console"] => {
                for exchange in format!("\n{}", block.text).split("\n$ ").skip(1) {
                    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    let (printed, _) = self.enter(command);
                    if !output_matches(shown, &printed) {
                        return Err(format!("`{command}` shows\n{shown}\nbut prints\n{printed}"));
                    }
                }
            }
            ["sh", "run"] => {
                for command in block.text.lines() {
                    if let (printed, false) = self.enter(command) {
                        return Err(format!("`{command}` fails:\n{printed}"));
                    }
                }
            }
            ["yaml", "config", ..] => self.sandbox.configure(block.text.trim_end()),
            ["markdown", path] => self.sandbox.write(path, &block.text),
            _ => {}
        }
        Ok(())
    }
}

/// Tells whether the output that a page shows matches the real output. Ids, times and spacing may
/// differ. `...` within a line matches any text in that line, and a line of only `...` matches any
/// lines except the exit code.
fn output_matches(shown: &str, printed: &str) -> bool {
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[0-9a-f]{6,}\b|\d{4}-\d\d-\d\d( \d\d:\d\d)?").unwrap());
    let lines = |text: &str| {
        let normalised = VARYING.replace_all(text, "#");
        let lines = normalised.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
        Vec::from_iter(lines.filter(|line| !line.is_empty()))
    };
    let pattern = String::from_iter(lines(shown).iter().map(|line| match line.as_str() {
        "..." => r"(.*\n)*".to_owned(),
        line => regex::escape(line).replace(r"\.\.\.", ".*") + r"\n",
    }));
    let real = String::from_iter(lines(printed).into_iter().map(|line| line + "\n"));
    shown.contains("[exit code ") == printed.contains("[exit code ")
        && Regex::new(&format!("^{pattern}$")).unwrap().is_match(&real)
}

fn check_examples(page: &Page) -> Result<(), String> {
    let mut terminal = Terminal::new();
    match page.path.to_str().unwrap() {
        "docs/start.md" | "docs/team.md" | SAMPLE_PROJECT => {}
        "README.md" | "README.zh-CN.md" => {
            let (printed, succeeded) = terminal.enter("git init own && cd own");
            assert!(succeeded, "{printed}");
        }
        _ => terminal.run_page(&Page::read(SAMPLE_PROJECT))?,
    }
    terminal.run_page(page)
}

#[test]
fn examples_print_what_the_pages_show() {
    let runs = |block: &Block| matches!(block.info()[..], ["console"] | ["sh", "run"]);
    let pages = Vec::from_iter(Page::all().into_iter().filter(|it| it.blocks.iter().any(runs)));
    assert!(pages.iter().any(|page| page.path == Path::new("README.md")));
    assert_none(pages.par_iter().filter_map(|page| check_examples(page).err()).collect::<Vec<_>>());
}

#[test]
fn only_ids_times_spacing_and_what_is_left_out_may_differ() {
    let printed = "Landed   as 8d09b24b37 at 2026-01-05 09:30\n\n3 runs\nDone\n";
    for shown in
        ["Landed as 3f9a1c0000 at 2027-02-06 10:00\n3 runs\nDone", "...\n3 ...\n...", "..."]
    {
        assert!(output_matches(shown, printed), "{shown}");
    }
    for shown in ["", "...\n4 runs\n...", "Landed ...", "3 runs\nDone", "...\n[exit code 1]"] {
        assert!(!output_matches(shown, printed), "{shown}");
    }
    assert!(!output_matches("...", "No\n[exit code 1]\n"));
}
