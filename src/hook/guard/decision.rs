//! Which arguments of penta and of git make a decision that is a person's.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    AcceptReview,
    ApproveGate,
    /// `penta trust`.
    Trust,
    /// The global `--trust`.
    SkipTrust,
    /// What is named with `--check`, `--evaluator` or `--kernel` needs no other trust.
    TrustTypedCommand,
    /// `--yes` lets the journal go to a remote from then on.
    AgreeToPush,
}

/// The words of a command line, sorted into options and the rest.
#[derive(Default)]
struct Arguments<'a> {
    operands: Vec<&'a str>,
    /// Each without its value, and each letter of a group such as `-yC` by itself.
    options: Vec<String>,
}

impl Decision {
    pub fn of_penta(arguments: &[String]) -> Option<Self> {
        let arguments = Arguments::read(arguments, &["-C", "--user", "--answer"]);
        if arguments.has(&["-h", "--help", "-V", "--version"]) {
            return None;
        }
        match arguments.operands[..] {
            ["help", ..] => None,
            ["review", "accept", ..] => Some(Self::AcceptReview),
            ["gate", "approve", ..] => Some(Self::ApproveGate),
            ["trust", ..] if !arguments.has(&["--list", "--revoke", "--revoke-all"]) => {
                Some(Self::Trust)
            }
            _ if arguments.has(&["--trust"]) => Some(Self::SkipTrust),
            ["task" | "eval", ..] if arguments.has(&["--check", "--evaluator", "--kernel"]) => {
                Some(Self::TrustTypedCommand)
            }
            ["sync", ..] if arguments.has(&["--fetch-only"]) => None,
            ["sync", ..] | ["review", "push", ..] | ["task", "work", ..] => {
                arguments.has(&["-y", "--yes"]).then_some(Self::AgreeToPush)
            }
            _ => None,
        }
    }

    /// Merging a review branch with git lands it as `penta review accept` does.
    pub fn of_git(arguments: &[String]) -> Option<Self> {
        let with_values = ["-C", "-c", "--git-dir", "--work-tree", "-m", "--message", "-F"];
        match Arguments::read(arguments, &with_values).operands[..] {
            ["merge" | "cherry-pick", ref commits @ ..] | ["pull", _, ref commits @ ..] => {
                commits.iter().any(|it| is_review_branch(it)).then_some(Self::AcceptReview)
            }
            _ => None,
        }
    }

    /// Whether its arguments are unusual enough to be penta's, where the program is not known.
    pub fn is_typical_of_penta(self) -> bool {
        matches!(self, Self::AcceptReview | Self::ApproveGate | Self::Trust)
    }
}

/// Completes the sentence "Only a person may ...".
impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AcceptReview => "land a review branch",
            Self::ApproveGate => "approve work that a gate holds",
            Self::Trust => "trust what this repository's settings name",
            Self::SkipTrust => "use `--trust`, which runs what this clone has not trusted",
            Self::TrustTypedCommand => {
                "name a check, an evaluator or a kernel, since penta then trusts it"
            }
            Self::AgreeToPush => "agree with `--yes` that the journal goes to a remote",
        })
    }
}

/// Whether it is `penta/KIND/NAME`, here or on a remote.
fn is_review_branch(name: &str) -> bool {
    let name = name.trim_start_matches("refs/").trim_start_matches("remotes/");
    matches!(Vec::from_iter(name.split('/'))[..], ["penta", _, _, ..] | [_, "penta", _, _, ..])
}

impl<'a> Arguments<'a> {
    /// `with_values` are the options whose value could be mistaken for a subcommand or an option.
    fn read(words: &'a [String], with_values: &[&str]) -> Self {
        let (mut read, mut words) = (Self::default(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            if word == "--" {
                read.operands.extend(words.by_ref());
            } else if word.starts_with("--") {
                read.options.extend(word.split('=').next().map(str::to_owned));
                if with_values.contains(&word) {
                    words.next();
                }
            } else if let Some(letters) = word.strip_prefix('-') {
                if read.add_letters(letters, with_values) {
                    words.next();
                }
            } else {
                read.operands.push(word);
            }
        }
        read
    }

    /// Adds a group of short options. Returns whether the next word is the value of its last.
    fn add_letters(&mut self, letters: &str, with_values: &[&str]) -> bool {
        let mut letters = letters.chars();
        while let Some(letter) = letters.next() {
            let option = format!("-{letter}");
            if with_values.contains(&option.as_str()) {
                return letters.as_str().is_empty();
            }
            self.options.push(option);
        }
        false
    }

    fn has(&self, any_of: &[&str]) -> bool {
        self.options.iter().any(|option| any_of.contains(&option.as_str()))
    }
}
