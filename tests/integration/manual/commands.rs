//! Tests that the argument parser accepts every `penta` command that the manual shows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::assert_none;
use super::page::{Block, Page};
use crate::support::sandbox::Sandbox;

const WORD: &str = r#"(?:'[^']*'|"[^"]*"|[^\s'"`|;&<>#)])+"#;

/// Finds the calls of penta in a line of shell or YAML, and returns each call's arguments.
fn calls(line: &str) -> Vec<Vec<String>> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"(?:^\s*(?:- )?|run: |[|;&(] ?)(?:[A-Z_]+=\S* )*(?<xargs>xargs [^|]*)?";
        Regex::new(&format!("{start}penta(?<words>(?: +{WORD})+)")).unwrap()
    });
    static WORDS: LazyLock<Regex> = LazyLock::new(|| Regex::new(WORD).unwrap());
    let arguments = |call: regex::Captures<'_>| {
        let words = WORDS.find_iter(&call["words"]).map(|it| it.as_str().trim_matches(['\'', '"']));
        words.chain(call.name("xargs").map(|_| "PIPED")).map(str::to_owned).collect()
    };
    CALL.captures_iter(line).map(arguments).collect()
}

fn calls_in(block: &Block) -> Vec<Vec<String>> {
    let is_session = block.info().first() == Some(&"console");
    let lines = block.text.lines();
    let typed =
        lines.filter_map(|line| if is_session { line.strip_prefix("$ ") } else { Some(line) });
    typed.filter(|line| !is_synopsis(line)).flat_map(calls).collect()
}

/// Tells whether a line is a usage synopsis such as `penta init [OPTIONS]`, which nobody is meant
/// to type.
fn is_synopsis(line: &str) -> bool {
    line.contains("[OPTIONS]") || line.contains("<COMMAND>")
}

/// Returns the first line of the argument parser's complaint, or `None` if it accepts the
/// arguments. The command does not run: penta is told to enter a missing folder, and fails on that
/// straight after parsing.
fn parse_error(sandbox: &Sandbox, arguments: &[String]) -> Option<String> {
    let mut arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    if let Some(at) = arguments.iter().position(|&it| it == "-C") {
        arguments.drain(at..at + 2);
    }
    let output = sandbox.penta(&[&["-C", "nowhere"], &arguments[..]].concat());
    let parsed = output.stderr.is_empty() || output.stderr.contains("could not enter nowhere");
    (!parsed).then(|| output.stderr.lines().next().unwrap().to_owned())
}

#[test]
fn commands_in_code_blocks_parse() {
    let sandbox = Sandbox::no_repository();
    let blocks = Page::all().into_iter().flat_map(|page| page.blocks);
    let shown: BTreeMap<_, _> = blocks
        .flat_map(|block| calls_in(&block).into_iter().map(move |call| (call, block.place.clone())))
        .collect();
    assert!(shown.len() > 50, "only {} commands were found", shown.len());
    assert_none(shown.iter().filter_map(|(call, place)| {
        Some(format!("{place}: penta {}: {}", call.join(" "), parse_error(&sandbox, call)?))
    }));
}

/// A sentence may name a command without its arguments, or with a placeholder in capitals for one.
#[test]
fn commands_in_sentences_exist() {
    let sandbox = Sandbox::no_repository();
    let missing_argument_or_placeholder = Regex::new(
        "required arguments were not|a value is required|requires a subcommand|invalid value '[A-Z]+'",
    )
    .unwrap();
    let mut named = BTreeMap::new();
    for page in Page::all() {
        let spans = page.spans.iter().filter(|it| it.starts_with("penta ") && !is_synopsis(it));
        named.extend(spans.flat_map(|span| calls(span)).map(|call| (call, page.path.clone())));
    }
    assert!(named.len() > 50, "only {} commands were found", named.len());
    assert_none(named.iter().filter_map(|(call, path)| {
        let parse_error = parse_error(&sandbox, call)?;
        // A command group that is named without a subcommand prints its help, which is not an
        // error.
        let is_fault = parse_error.starts_with("error")
            && !missing_argument_or_placeholder.is_match(&parse_error);
        is_fault.then(|| format!("{}: penta {}: {parse_error}", path.display(), call.join(" ")))
    }));
}

#[test]
fn a_wrong_command_is_noticed_anywhere_in_a_line() {
    let sandbox = Sandbox::no_repository();
    for line in [
        "penta library improt",
        "  - run: penta -C app check --stagde",
        "cat ids | xargs -n 1 penta gepa aply || failed=1",
        "git pull && penta memory add 'a | b' extra   # a comment",
        "penta hook nobody",
    ] {
        assert!(parse_error(&sandbox, &calls(line)[0]).is_some(), "{line}");
    }
}

#[test]
fn the_readmes_hold_the_same_commands() {
    let [english, chinese] = ["README.md", "README.zh-CN.md"].map(|path| {
        let page = Page::read(path);
        let lines = page.blocks.iter().flat_map(|block| block.text.lines());
        let commands = lines.map(|line| line.split(" #").next().unwrap().trim_end().to_owned());
        let spans = page.spans.iter().filter(|span| span.starts_with("penta ")).cloned();
        Vec::from_iter(commands.chain(spans))
    });
    assert_eq!(english, chinese);
}
