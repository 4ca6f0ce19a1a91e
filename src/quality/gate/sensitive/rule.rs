//! Matches one command against the table of destructive commands in `commands.txt`, which explains
//! its own notation.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::paths;

const TABLE: &str = include_str!("commands.txt");

/// The options with which a command changes nothing.
const DRY_RUNS: [&str; 5] = ["--dry-run", "--dryrun", "--help", "-whatif", "-help"];

/// The arguments that make a program destructive, from one row of `commands.txt`.
#[derive(Clone, Default)]
struct Rule {
    words: Vec<&'static str>,
    options: Vec<&'static str>,
    forbidden: Vec<&'static str>,
}

/// Tells whether running a program with these arguments matches a row of `commands.txt`. The
/// program's name must be in lower case and have no folder.
pub fn is_destructive(program: &str, arguments: &[String]) -> bool {
    static RULES: LazyLock<HashMap<&str, Vec<Rule>>> = LazyLock::new(rules_by_program);
    // Programs such as `mkfs.ext4` share the rows of `mkfs`.
    let family = if program.starts_with("mkfs.") { "mkfs" } else { program };
    RULES.get(family).is_some_and(|rules| {
        !arguments.iter().any(|it| is_dry_run(it)) && rules.iter().any(|it| it.matches(arguments))
    })
}

fn rules_by_program() -> HashMap<&'static str, Vec<Rule>> {
    let mut rules = HashMap::<_, Vec<_>>::new();
    for row in TABLE.lines().filter(|row| !row.starts_with('#')) {
        let mut terms = row.split_whitespace();
        let mut rule = Rule::default();
        let Some(programs) = terms.next() else { continue };
        for term in terms {
            match term.strip_prefix('!') {
                Some(forbidden) => rule.forbidden.push(forbidden),
                None if term.starts_with('-') => rule.options.push(term),
                None => rule.words.push(term),
            }
        }
        for program in programs.split('|') {
            rules.entry(program).or_default().push(rule.clone());
        }
    }
    rules
}

impl Rule {
    fn matches(&self, arguments: &[String]) -> bool {
        let has = |term: &&str| arguments.iter().any(|argument| fits(term, argument));
        self.options.iter().all(has)
            && !self.forbidden.iter().any(has)
            && has_words(&self.words, arguments)
    }
}

/// Tells whether the words of a row of `commands.txt` appear in order among a command's arguments,
/// with only options, their values and variables between them. Where the row has `...`, any
/// arguments may stand.
fn has_words(words: &[&str], arguments: &[String]) -> bool {
    let (may_skip_any, words) =
        words.strip_prefix(&["..."]).map_or((false, words), |it| (true, it));
    let Some((word, later_words)) = words.split_first() else { return true };
    let mut may_be_value = false;
    for (at, argument) in arguments.iter().enumerate() {
        if fits(word, argument) && has_words(later_words, &arguments[at + 1..]) {
            return true;
        }
        let is_option = argument.starts_with('-');
        if !(may_skip_any || is_option || may_be_value || argument.starts_with(['$', '{'])) {
            break;
        }
        may_be_value = is_option && !argument.contains('=');
    }
    false
}

/// Tells whether a command's argument matches one of the alternatives in a term of `commands.txt`,
/// such as `rm|remove`.
fn fits(term: &str, argument: &str) -> bool {
    term.split('|').any(|wanted| match wanted {
        "<system>" => paths::is_system(argument),
        "<data>" => paths::is_data(argument),
        "<remote>" => paths::is_remote(argument),
        "<collection>" => paths::is_collection(argument),
        "<contents>" => argument.ends_with("/*") && paths::is_system(argument),
        "<file>" => std::path::Path::new(argument).extension().is_some_and(|it| !it.is_empty()),
        "<everything>" => paths::is_everything(argument),
        "<name>" => argument.starts_with(|c: char| c.is_alphanumeric() || "$%{/._".contains(c)),
        _ if wanted.starts_with('-') => is_option(wanted, argument),
        _ => {
            // A sentence may end right after the command.
            let word = argument.trim_end_matches(['.', ',']).to_lowercase();
            match (wanted.strip_suffix('*'), wanted.strip_prefix('*')) {
                (Some(start), _) => word.len() > start.len() && word.starts_with(start),
                (_, Some(end)) => word.ends_with(end),
                _ => word == wanted || argument == wanted,
            }
        }
    })
}

/// Tells whether a command's argument is the option `wanted`, ignoring any value after `=`.
fn is_option(wanted: &str, argument: &str) -> bool {
    let name = argument.split('=').next().unwrap_or(argument).trim_end_matches(['.', ',']);
    if wanted.len() > 2 {
        return name.eq_ignore_ascii_case(wanted);
    }
    // A short option may be grouped with others, as in `-rf`.
    let letters = name.strip_prefix('-').filter(|it| it.chars().all(char::is_alphanumeric));
    letters.is_some_and(|letters| letters.contains(&wanted[1..]))
}

fn is_dry_run(argument: &str) -> bool {
    let is_off = argument.ends_with("=none") || argument.ends_with("=false");
    !is_off && DRY_RUNS.iter().any(|option| is_option(option, argument))
}
