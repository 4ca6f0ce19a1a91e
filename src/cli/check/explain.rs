//! Implements `penta check --explain`, which needs no repository.

use serde::Serialize;

use crate::base::Result;
use crate::cli::page::{BOLD, DIM, GREEN, PLAIN, Page, RED};
use crate::cli::{Exit, Invocation};
use crate::quality::check::{RULES, Rule, reveal};

#[derive(Serialize)]
struct Explained {
    name: &'static str,
    summary: &'static str,
    explanation: &'static str,
    bad: Vec<File>,
    good: Vec<File>,
}

#[derive(Serialize)]
struct File {
    path: &'static str,
    text: &'static str,
}

impl From<&Rule> for Explained {
    fn from(rule: &Rule) -> Self {
        let [bad, good] = [rule.bad, rule.good]
            .map(|files| files.iter().map(|&(path, text)| File { path, text }).collect());
        Self { name: rule.name, summary: rule.summary, explanation: rule.explanation, bad, good }
    }
}

/// Prints the name and summary of every rule of `penta check`.
pub fn all(invocation: &Invocation) -> Result<Exit> {
    invocation.show(&RULES.iter().map(Explained::from).collect::<Vec<_>>(), |page, rules| {
        let rows = rules.iter().map(|rule| [rule.name.to_owned(), rule.summary.to_owned()]);
        page.table(["RULE", "HOLDS THAT"], rows);
        page.blank().next("More about one", "penta check --explain RULE");
    })
}

/// Prints the explanation and examples of one rule of `penta check`.
pub fn one(invocation: &Invocation, name: &str) -> Result<Exit> {
    invocation.show(&Explained::from(Rule::named(name)?), |page, rule| {
        page.styled(BOLD, format_args!("{}: {}", rule.name, rule.summary));
        page.blank().line(rule.explanation);
        example(page.blank().styled(RED, "Bad:"), &rule.bad);
        example(page.blank().styled(GREEN, "Good:"), &rule.good);
    })
}

fn example(page: &mut Page, files: &[File]) {
    for file in files {
        page.styled(DIM, format_args!("  {}", file.path));
        for line in file.text.lines() {
            page.verbatim(PLAIN, format_args!("    {}", reveal(line)));
        }
    }
}
