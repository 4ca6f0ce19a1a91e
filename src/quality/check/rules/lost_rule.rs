//! Checks that the rule of an applied suggestion is still in its file.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{Check, Context, Rule};
use crate::base::{Diagnostic, Result, text};
use crate::hosts;
use crate::knowledge::skill::{self, SuggestionState};
use crate::quality::check::Role;

const APPLIED: (&str, &str) = (
    ".gepa/applied/a1.md",
    "---\nid: a1\nkind: pitfall\nrule: Use pnpm.\ntarget: skills/web/SKILL.md\nagents: [web]\n---\n",
);

pub const RULE: Rule = Rule {
    name: "lost-rule",
    summary: "An applied suggestion's rule is still in its file",
    explanation: "An applied suggestion counts toward an agent's stage and is never suggested \
        again, so its rule has to be in force. You may reword the rule while its \
        `<!-- penta:ID -->` comment stays, or drop the comment while the words stay. A change to \
        the skill or the instruction file alone is checked too. Deleting a rule that was adopted \
        earlier only warns: agents no longer get it.",
    bad: &[
        APPLIED,
        ("skills/web/SKILL.md", "---\nname: web\ndescription: Builds the site.\n---\n"),
    ],
    good: &[
        APPLIED,
        (
            "skills/web/SKILL.md",
            "---\nname: web\ndescription: Builds the site.\n---\n\n- Prefer pnpm. <!-- penta:a1 -->\n",
        ),
    ],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let catalog = &context.catalog;
    let applied = Role::Suggestion(SuggestionState::Applied);
    let is_any_touched = catalog.touches_any(|role| *role == Role::Skill || *role == applied)
        || hosts::instruction_files().any(|path| catalog.touches(path));
    if !is_any_touched {
        return Ok(Vec::new());
    }
    let mut diagnostics = Vec::new();
    let mut skills = BTreeMap::new();
    let in_force = OnceCell::new();
    for subject in catalog.every(|role| *role == applied) {
        let Some((suggestion, file)) = subject.suggestion() else { continue };
        // Lines that evolution wrote are ordinary text of the skill, which anyone may change.
        if suggestion.evolution.is_some() {
            continue;
        }
        let Ok(real) = context.files.resolve(&suggestion.target) else { continue };
        if ![&subject.path, &suggestion.target, &real].iter().any(|path| catalog.touches(path)) {
            continue;
        }
        let words = skills.entry(real).or_insert_with_key(|real| words_of(context, real));
        let signs = [skill::marker(&suggestion.id), text::line(&suggestion.rule, usize::MAX)];
        let target = text::code(&suggestion.target, 200);
        let error = match words {
            Some(words) if signs.iter().any(|it| !it.is_empty() && words.contains(it)) => continue,
            Some(_) => file.error_at("rule", format!("this rule is no longer in {target}")),
            None => file.error_at("target", format!("the file {target} with this rule is gone")),
        };
        // The rule may have moved to another file, with its marker.
        let rules = in_force.get_or_init(|| skill::adopted_rules(context.project, context.files));
        if rules.iter().flatten().any(|rule| rule.id == suggestion.id) {
            continue;
        }
        diagnostics.push(if context.before.files.exists(&subject.path)? {
            let hint = format!(
                "agents no longer get it; `penta gepa revert {}` records that",
                suggestion.id
            );
            Diagnostic::warning(RULE.name, error.hint(hint))
        } else {
            let rejected = SuggestionState::Rejected.folder();
            let hint = format!("put the rule back, or move this file to {rejected}");
            subject.diagnostic(RULE.name, error.hint(hint))
        });
    }
    Ok(diagnostics)
}

/// Returns a skill's text joined into one line, so that a rule is found however it was wrapped.
fn words_of(context: &Context<'_>, path: &str) -> Option<String> {
    match context.catalog.get(path).and_then(|subject| subject.document.as_ref()) {
        Some(file) => Some(text::line(file.text(), usize::MAX)),
        None => {
            let bytes = context.files.read(path).ok()??;
            Some(text::line(&text::decode(&bytes), usize::MAX))
        }
    }
}
