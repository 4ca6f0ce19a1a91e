//! Checks that a file is no larger than `check.budgets` allows.

use super::{Check, Rule, Subject};
use crate::base::{Diagnostic, Error, text};
use crate::quality::check::Role;
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "size-budget",
    summary: "A file is no larger than `check.budgets` allows",
    explanation: "What an agent loads takes room from its task. The finding is on the line where \
        the budget runs out. In your skills, agent definitions and wiki it is a warning.",
    bad: &[
        (".penta/config.md", "---\nformat: 1\ncheck: {budgets: {wiki: 40}}\n---\n"),
        ("wiki/setup.md", "It has been decided that, going forward, we will be using pnpm.\n"),
    ],
    good: &[
        (".penta/config.md", "---\nformat: 1\ncheck: {budgets: {wiki: 40}}\n---\n"),
        ("wiki/setup.md", "Use pnpm.\n"),
    ],
    check: Check::File(check),
};

fn check(subject: &Subject, config: &Config) -> Vec<Diagnostic> {
    let Some(file) = &subject.document else { return Vec::new() };
    let budgets = &config.check.budgets;
    let (key, budget) = match subject.role {
        Role::Config | Role::Case | Role::Template | Role::Reviewer | Role::Allowlist => {
            return Vec::new();
        }
        Role::Instructions | Role::SkillResource | Role::Docs => return Vec::new(),
        Role::Agent(_) | Role::Note(_) | Role::Memory => ("memory", budgets.memory),
        Role::Suggestion(_) => ("suggestion", budgets.suggestion),
        Role::Wiki => ("wiki", budgets.wiki),
        Role::Skill | Role::Definition => ("skill", budgets.skill),
    };
    let over = |key: &str, size: usize, unit: &str, budget: usize, line: usize| {
        let (size, budget) = (text::count(size, unit), text::number(budget));
        let error = Error::new(format!("this file has {size}, and its budget is {budget}"))
            .at(file.path(), line)
            .hint(format!("shorten or split it, or raise `check.budgets.{key}`"));
        vec![subject.diagnostic(RULE.name, error)]
    };
    let line_feeds = file.text().bytes().filter(|&byte| byte == b'\n').count();
    let lines = line_feeds + usize::from(!file.text().ends_with('\n'));
    // A line ending counts as one byte, so that a checkout with CRLF gets the same answer.
    let is_over = |bytes: usize| budget > 0 && bytes > budget;
    let bytes = || file.text().len() - file.text().matches("\r\n").count();
    if subject.role == Role::Skill && budgets.skill_lines > 0 && lines > budgets.skill_lines {
        over("skill_lines", lines, "line", budgets.skill_lines, budgets.skill_lines + 1)
    } else if is_over(file.text().len()) && is_over(bytes()) {
        over(key, bytes(), "byte", budget, file.line_at(budget))
    } else {
        Vec::new()
    }
}
