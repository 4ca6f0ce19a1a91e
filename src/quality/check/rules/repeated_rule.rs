//! Checks that no host loads an adopted rule from two instruction files.

use super::{Check, Context, Rule};
use crate::base::{Diagnostic, Result};
use crate::hosts;
use crate::knowledge::skill;
use crate::quality::check::Role;

const APPLIED: (&str, &str) = (
    ".gepa/applied/a1.md",
    "---\nid: a1\nkind: pitfall\nrule: Use pnpm.\ntarget: AGENTS.md\nagents: [main]\n---\n",
);
const SHARED: (&str, &str) = ("AGENTS.md", "- Use pnpm. <!-- penta:a1 -->\n");

pub const RULE: Rule = Rule {
    name: "repeated-rule",
    summary: "No host loads an adopted rule from two files",
    explanation: "Where hosts load different instruction files, a rule has a copy in each. An \
        import or a host that is added later can bring two copies to one agent, at the cost of its \
        attention. This only warns, and says which copy to delete or move. Once the change is on \
        the default branch, penta proposes the same on a review branch.",
    bad: &[APPLIED, SHARED, ("CLAUDE.md", "@AGENTS.md\n\n- Use pnpm. <!-- penta:a1 -->\n")],
    good: &[APPLIED, SHARED, ("CLAUDE.md", "@AGENTS.md\n")],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let catalog = &context.catalog;
    let is_any_touched = catalog.touches_any(|role| *role == Role::Instructions)
        || hosts::instruction_files().any(|path| catalog.touches(path));
    if !is_any_touched {
        return Ok(Vec::new());
    }
    let repeats = skill::repeated_rules(context.project, context.files)?;
    Ok(repeats.into_iter().map(|it| Diagnostic::warning(RULE.name, it.problem)).collect())
}
