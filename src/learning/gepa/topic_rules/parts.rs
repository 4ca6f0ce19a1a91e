//! Lists the commands, flags, paths and addresses that a rule names, in backticks or outside them.
//! Placeholders and free text, such as a commit message in quotes, name nothing.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser};
use regex::Regex;

use super::name::{Name, Sort};
use crate::base::relevance::content_terms;
use crate::base::text;
use crate::base::trace::signature::MASK;
use crate::base::trace::{shell, wrappers};
use crate::base::word_list::has;

/// How many words after a program can be its subcommands, as in `npm run lint`.
const SUBCOMMANDS: usize = 2;
/// The shell's keywords and built-in commands, which a rule may mention even if they occur in no
/// past run.
const SHELL_WORDS: &str = "cd do done echo else env export fi for if set source then unset while";
/// The words after which a sentence names a command.
const RUNNING_VERBS: &str = "run rerun re-run execute invoke";
/// The general words, such as "tests" in "run tests", that can follow "run" in a rule without
/// naming a program.
const KINDS_OF_WORK: &str =
    "build check code format formatter lint linter setup test tests typecheck";

/// The commands, flags and paths that a rule mentions in one code span, or in its text outside code
/// spans.
pub struct Part {
    /// The whole code span of the rule, with `…` for a placeholder. It is `None` for the rule's
    /// text outside code spans.
    pub code: Option<String>,
    pub names: Vec<Name>,
}

/// Splits a rule into its code spans and its other text, and lists the commands, flags and paths in
/// each. `is_program` tells whether a word is known to be a program.
pub fn in_rule(rule: &str, is_program: impl Fn(&str) -> bool) -> Vec<Part> {
    let (mut parts, mut prose) = (Vec::new(), String::new());
    for event in Parser::new(rule) {
        match event {
            Event::Code(code) => {
                let code = without_placeholders(&code);
                parts.push(Part { names: in_code(&code), code: Some(code) });
                prose += " , ";
            }
            Event::Text(words) => prose += &words,
            _ => {}
        }
    }
    parts.push(Part { code: None, names: in_prose(&without_placeholders(&prose), is_program) });
    parts
}

/// Replaces each placeholder, such as `<file>`, `{id}`, `$DIR`, `path/to/x` and `*`, by `…`.
fn without_placeholders(words: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"<[^<>\s][^<>]*>|\$?\{[\w.,:-]*\}|\$\w+|%\w+%|\[[a-z. -]+\]|\.\.\.|\*+",
            r"|(?-u:\b)(?:path/to|my[-_]|your[-_]|some[-_/])[A-Za-z0-9_./-]*",
            r"|[A-Za-z]*(?:Foo|Bar|Xxx|Name)(?-u:\b)|(?-u:\b)(?:foo|bar|baz|xxx|xyz)(?-u:\b)",
        ))
    });
    PLACEHOLDER.replace_all(words, MASK).into_owned()
}

fn in_code(code: &str) -> Vec<Name> {
    static SOURCE_CODE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"^[^'"]*(?:[^$'"]\(|\{ | (?:=|:=|==|===|!=|=>|->) )|^\S+: |^(?:import|from) "#,
        )
    });
    let mut names = Vec::new();
    if SOURCE_CODE.is_match(code) {
        // An example of source code has names of its own, so only what it would run or fetch counts.
        let words = code.split(|c: char| c.is_whitespace() || "'\"(),;".contains(c));
        let marked = words.filter_map(|word| by_form(word, None));
        names.extend(marked.filter(|it| matches!(it.sort, Sort::Flag | Sort::Address)));
    } else {
        shell::split(&code.replace('\\', "/")).iter().for_each(|it| add_command(it, &mut names));
    }
    names
}

fn add_command(command: &shell::Command, names: &mut Vec<Name>) {
    command.substitutions.iter().for_each(|it| add_command(it, names));
    let (prefix, words) = wrappers::split_prefix(&command.words);
    names.extend(prefix.iter().filter_map(|word| argument(word, None)));
    let Some((first, arguments)) = words.split_first() else { return };
    let is_program = !first.starts_with('-') && !first.contains(MASK) && is_plain(first);
    if !is_program || has(SHELL_WORDS, first) {
        let skipped = usize::from(is_program);
        names.extend(words.iter().skip(skipped).filter_map(|word| argument(word, None)));
        return;
    }
    let sort = if arguments.is_empty() { Sort::Word } else { Sort::Command };
    names.push(by_form(first, None).unwrap_or_else(|| Name::new(sort, first, None)));
    let program = first.rsplit('/').next();
    let is_subcommand = |word: &&String| {
        word.starts_with(|c: char| c.is_ascii_lowercase()) && by_form(word, None).is_none()
    };
    let subcommands = arguments.iter().take(SUBCOMMANDS).take_while(is_subcommand).count();
    let subcommand = arguments[..subcommands]
        .iter()
        .find(|it| is_plain(it) && !wrappers::is_launching_subcommand(it));
    for (at, word) in arguments.iter().enumerate() {
        names.extend(argument(word, program).map(|name| match name.sort {
            Sort::Word if at < subcommands => Name::new(Sort::Command, &name.text, program),
            Sort::Flag => Name { subcommand: subcommand.cloned(), ..name },
            _ => name,
        }));
    }
}

/// Classifies one argument of a command in a rule as a URL, a flag, a path or a plain word. Returns
/// `None` for a placeholder or a value.
fn argument(word: &str, program: Option<&str>) -> Option<Name> {
    if let Some(name) = by_form(word, program) {
        return Some(name);
    }
    // A word without a small letter, such as `FILE` or `10`, is a placeholder or a value.
    let is_name =
        is_plain(word) && word.contains(|c: char| c.is_ascii_lowercase()) && word.len() > 1;
    is_name.then(|| Name::new(Sort::Word, word, None))
}

/// Recognises a word of a rule as a URL, a flag, a variable or a path by its spelling alone.
fn by_form(word: &str, program: Option<&str>) -> Option<Name> {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?:[a-z][a-z+]*://|www\.|git@)[^\s'"]+"#));
    static FLAG: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(--?[A-Za-z][A-Za-z0-9_.-]*)(?:[=:…]|$)"));
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^[\w.…-]*[A-Za-z…_]\.[a-z][a-z0-9]{0,9}$|^\.[a-z][\w.-]+$")
    });
    if let Some(address) = ADDRESS.find(word) {
        return Some(Name::new(Sort::Address, address.as_str(), None));
    }
    if let Some(flag) = FLAG.captures(word) {
        return Some(Name::new(Sort::Flag, &flag[1], program));
    }
    if wrappers::is_assignment(word) {
        return word.split('=').next().map(|variable| Name::new(Sort::Word, variable, None));
    }
    let is_path = is_plain(word) && (word.contains('/') || FILE.is_match(word));
    is_path.then(|| Name::new(Sort::Path, &without_capital_parts(word), None))
}

/// Replaces the parts of a path that are in capitals, as in `pulls/N/comments`, by `…`.
fn without_capital_parts(path: &str) -> String {
    let is_placeholder =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let parts = path.split('/').map(|part| if is_placeholder(part) { MASK } else { part });
    parts.collect::<Vec<_>>().join("/")
}

/// Lists the commands, flags and paths that a rule mentions outside backticks. They are told from
/// ordinary language only by their spelling, or by a verb such as "run" before them.
fn in_prose(prose: &str, is_program: impl Fn(&str) -> bool) -> Vec<Name> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"[[!-~…]&&[^,;()"']]*[[!-~…]&&[^,;()"'.:!?]]|[^\s"']"#));
    let prose = prose.replace("运行", " run ").replace("执行", " run ").replace('\\', "/");
    let words: Vec<_> = WORD.find_iter(&prose).map(|it| it.as_str()).collect();
    let is_content = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase()) && !content_terms(word).is_empty()
    };
    let mut names = Vec::new();
    for (at, &word) in words.iter().enumerate() {
        if let Some(name) = by_form(word, None) {
            names.extend((name.sort != Sort::Path || is_path_in_prose(word)).then_some(name));
        } else if at > 0 && has(RUNNING_VERBS, &words[at - 1].to_lowercase()) {
            let next = words.get(at + 1).copied().filter(is_content).filter(|it| !is_everyday(it));
            if is_program(word) {
                let subcommand = next.filter(|it| by_form(it, None).is_none());
                names.extend(subcommand.map(|it| Name::new(Sort::Command, it, Some(word))));
            } else if is_content(&word) && !is_everyday(word) {
                // In "run integration tests", the word after the verb only describes the next one.
                let describes_next = words.get(at + 1).is_some_and(|it| is_kind_of_work(it));
                names.extend((!describes_next).then(|| Name::new(Sort::Command, word, None)));
            }
        }
    }
    names
}

/// Tells a path from words such as "and/or", "e.g" and "Node.js".
fn is_path_in_prose(word: &str) -> bool {
    let file = word.rsplit('/').next().unwrap_or(word);
    let is_product = file.ends_with(".js") && file.starts_with(|c: char| c.is_ascii_uppercase());
    let is_file = file.contains('.') && !is_product && !has("e.g i.e a.k.a", word);
    is_file || word.starts_with(['.', '~', '/']) || word.ends_with('/')
}

/// Tells whether a word that follows "run" is likely to be ordinary English.
fn is_everyday(word: &str) -> bool {
    is_kind_of_work(word)
        || ["ly", "ing", "ed"].iter().any(|ending| word.ends_with(ending))
        || has("afterwards first inside instead last once outside twice without", word)
}

fn is_kind_of_work(word: &str) -> bool {
    has(KINDS_OF_WORK, word) || (word.len() > 4 && word.ends_with('s'))
}

/// Tells whether a word in a rule could be the name of a command or a path, and is not a sentence,
/// a pattern or an operator.
fn is_plain(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_alphanumeric() || "_-./:@+~[]…".contains(c))
}
