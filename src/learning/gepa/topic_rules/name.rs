//! Defines a name in a rule, such as a flag or a path, and tells whether a text has it.

use crate::base::trace::signature::MASK;
use crate::base::trace::{shell, wrappers};

/// A command, flag, path, URL or identifier that a rule mentions. It must occur in past runs or in
/// the repository for the rule to be accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub sort: Sort,
    /// The command, flag or path as the rule writes it, with `…` for a placeholder.
    pub text: String,
    /// The program that this subcommand or flag in a rule belongs to.
    pub program: Option<String>,
    /// The subcommand that this flag in a rule belongs to.
    pub subcommand: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Command,
    Flag,
    Path,
    Address,
    /// The name in the rule is a variable, an identifier or a plain argument.
    Word,
}

impl Name {
    pub fn new(sort: Sort, text: &str, program: Option<&str>) -> Self {
        Self { sort, text: text.to_owned(), program: program.map(str::to_owned), subcommand: None }
    }

    /// Returns a name from a rule without a trailing slash and, if it is a path, without a leading
    /// `./`, `/` or `~`.
    pub fn bare(&self) -> &str {
        match self.sort {
            Sort::Path => self.text.trim_start_matches(['.', '/', '~']).trim_end_matches('/'),
            _ => self.text.trim_end_matches('/'),
        }
    }

    /// Tells whether a text contains a command, flag or path that a rule mentions, with or without
    /// its program. In the text, a path may have backslashes.
    pub fn is_named_in(&self, whole: &str) -> bool {
        if self.sort == Sort::Path && whole.contains('\\') {
            return has_words(&whole.replace(r"\\", "/").replace('\\', "/"), self.bare());
        }
        has_words(whole, self.bare())
    }

    /// Tells whether a text contains the program and the subcommand that a flag or subcommand in a
    /// rule belongs to.
    pub fn has_owners_in(&self, whole: &str) -> bool {
        self.program.iter().chain(&self.subcommand).all(|it| has_words(whole, it))
    }

    /// Tells whether a text contains a command, flag or path that a rule mentions, on the same line
    /// and in the same code span as the program that it belongs to.
    pub fn is_in(&self, whole: &str) -> bool {
        let has_all = |part: &str| self.is_named_in(part) && self.has_owners_in(part);
        has_all(whole) && whole.split(['\n', '`']).any(has_all)
    }

    /// Tells whether a shell line contains a flag or other name from a rule, in the same command as
    /// the program that it belongs to. A runner such as `npx` only passes a flag on to its
    /// subcommand, so the line may use another runner or none.
    pub fn is_in_command(&self, line: &str) -> bool {
        let kind = self.program.as_deref().and_then(wrappers::kind_of);
        let passed_to =
            self.subcommand.as_deref().filter(|_| kind == Some(wrappers::Kind::AfterOptions));
        let has_all = |part: &str| {
            self.is_named_in(part)
                && passed_to.map_or_else(|| self.has_owners_in(part), |it| has_words(part, it))
        };
        let in_one_command = || {
            let commands = shell::split(line);
            let inner = commands.iter().flat_map(|it| &it.substitutions);
            commands.iter().chain(inner).any(|it| has_all(&it.words.join(" ")))
        };
        has_all(line) && (self.program.is_none() || in_one_command())
    }
}

/// Tells whether a text has some words, and not just as part of a longer word. A `…` in the words
/// stands for any text.
pub fn has_words(whole: &str, words: &str) -> bool {
    let mut rest = whole;
    if words.contains(MASK) {
        return words
            .split(MASK)
            .all(|piece| rest.split_once(piece).map(|(_, after)| rest = after).is_some());
    }
    let continues = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    whole.match_indices(words).any(|(at, found)| {
        !whole[..at].ends_with(continues) && !whole[at + found.len()..].starts_with(continues)
    })
}
