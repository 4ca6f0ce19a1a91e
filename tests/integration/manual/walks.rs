//! Each page's examples, typed in order into a shell, print what the page shows.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use rayon::prelude::*;
use regex::Regex;

use super::assert_none;
use super::page::{Block, Page, ROOT};
use crate::support::sandbox::{PENTA, Sandbox, run};

/// All that an example finds on its PATH besides penta, so that none can start a real host or `gh`.
const TOOLS: [&str; 7] = ["cat", "chmod", "git", "grep", "head", "mkdir", "sh"];
const SAMPLE_PROJECT: &str = "docs/examples/README.md";

/// A reader at a terminal, who starts in a home folder that has penta's examples.
struct Reader {
    here: Sandbox,
}

impl Reader {
    fn new() -> Self {
        let here = Sandbox::no_repository().at("../home");
        let (bin, docs) = (here.at("bin"), here.at("penta/docs"));
        symlink(Path::new(ROOT).join("docs/examples"), docs.path("examples")).unwrap();
        symlink(PENTA, bin.path("penta")).unwrap();
        for tool in TOOLS {
            let path = env::var_os("PATH").unwrap();
            let found = env::split_paths(&path).map(|it| it.join(tool)).find(|it| it.is_file());
            symlink(found.unwrap(), bin.path(tool)).unwrap();
        }
        Self { here }
    }

    /// What the terminal shows after a command, and whether that succeeded. A `cd` lasts.
    fn enter(&mut self, command: &str) -> (String, bool) {
        let home = self.here.home();
        let script = format!("exec 2>&1\n{command}\ncode=$?; pwd >~/.folder; exit $code");
        let output =
            run(self.here.command("sh", &["-c", &script]).env("PATH", home.join("bin")), "");
        self.here.dir = fs::read_to_string(home.join(".folder")).unwrap().trim_end().into();
        let shown = output.stdout.replace(home.canonicalize().unwrap().to_str().unwrap(), "~");
        match output.code {
            0 => (shown, true),
            code => (format!("{shown}[exit code {code}]\n"), false),
        }
    }

    fn follow(&mut self, page: &Page) -> Result<(), String> {
        page.blocks.iter().try_for_each(|block| {
            self.follow_block(block).map_err(|fault| format!("{}: {fault}", block.place))
        })
    }

    fn follow_block(&mut self, block: &Block) -> Result<(), String> {
        match block.info()[..] {
            ["console"] => {
                for exchange in format!("\n{}", block.text).split("\n$ ").skip(1) {
                    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    let (printed, _) = self.enter(command);
                    if !shows(shown, &printed) {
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
            ["yaml", "config", ..] => self.here.configure(block.text.trim_end()),
            ["markdown", path] => self.here.write(path, &block.text),
            _ => {}
        }
        Ok(())
    }
}

/// Whether a page's output stands for the real one. Ids, times and spacing may differ, `...` in a line
/// is any text in that line, and a line of only `...` is any lines but the exit code.
fn shows(shown: &str, printed: &str) -> bool {
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[0-9a-f]{6,}\b|\d{4}-\d\d-\d\d( \d\d:\d\d)?").unwrap());
    let lines = |text: &str| {
        let steady = VARYING.replace_all(text, "#");
        let lines = steady.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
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

fn walk(page: &Page) -> Result<(), String> {
    let mut reader = Reader::new();
    match page.path.to_str().unwrap() {
        "docs/adoption.md" | SAMPLE_PROJECT => {}
        "README.md" | "README.zh-CN.md" => assert!(reader.enter("git init own && cd own").1),
        _ => reader.follow(&Page::read(SAMPLE_PROJECT))?,
    }
    reader.follow(page)
}

#[test]
fn examples_print_what_the_pages_show() {
    let runs = |block: &Block| matches!(block.info()[..], ["console"] | ["sh", "run"]);
    let pages = Vec::from_iter(Page::all().into_iter().filter(|it| it.blocks.iter().any(runs)));
    assert!(pages.iter().any(|page| page.path == Path::new("README.md")));
    assert_none(pages.par_iter().filter_map(|page| walk(page).err()).collect::<Vec<_>>());
}

#[test]
fn only_ids_times_spacing_and_what_is_left_out_may_differ() {
    let printed = "Landed   as 8d09b24b37 at 2026-01-05 09:30\n\n3 runs\nDone\n";
    for shown in
        ["Landed as 3f9a1c0000 at 2027-02-06 10:00\n3 runs\nDone", "...\n3 ...\n...", "..."]
    {
        assert!(shows(shown, printed), "{shown}");
    }
    for shown in ["", "...\n4 runs\n...", "Landed ...", "3 runs\nDone", "...\n[exit code 1]"] {
        assert!(!shows(shown, printed), "{shown}");
    }
    assert!(!shows("...", "No\n[exit code 1]\n"));
}
