//! Checks that front matter which names a skill or a task template names a valid one.

use std::collections::HashSet;

use super::{Check, Context, Rule, Subject, did_you_mean};
use crate::base::{Diagnostic, Error, Result, text};
use crate::knowledge::skill::{self, Skills, SuggestionState};
use crate::knowledge::template::{self, Registry, Template};
use crate::quality::check::Role;
use crate::store::config;

pub const RULE: Rule = Rule {
    name: "broken-reference",
    summary: "`target` and `agents.<id>.skill` name a skill, and `after` a task template",
    explanation: "A rule that is written anywhere but in a skill reaches no agent. A pending \
        suggestion's target need not exist yet, but has to be a path that `skills` matches. A \
        skill that the settings give to an agent and that is not there is a warning, since the \
        agent's first lesson would start it. A task template cannot be queued if its `after` \
        names one that is not there, or leads back to itself.",
    bad: &[(
        ".gepa/pending/a1.md",
        "---\nid: a1\nkind: pitfall\nrule: Use pnpm.\ntarget: README.md\nagents: [web]\n---\n",
    )],
    good: &[(
        ".gepa/pending/a1.md",
        "---\nid: a1\nkind: pitfall\nrule: Use pnpm.\ntarget: skills/web/SKILL.md\nagents: [web]\n---\n",
    )],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let targets = context.catalog.selected.iter().filter_map(|subject| target(subject, context));
    Ok(targets.chain(agents_skills(context)?).chain(prerequisites(context)?).collect())
}

/// Checks that a suggestion's `target` is an instruction file, or a path where a skill may be.
fn target(subject: &Subject, context: &Context<'_>) -> Option<Diagnostic> {
    let (suggestion, file) = subject.suggestion()?;
    // A rejected suggestion is history, and the skills may have moved since.
    if subject.role == Role::Suggestion(SuggestionState::Rejected) {
        return None;
    }
    let is_skill = |real: String| {
        context.config.skills.matches(&suggestion.target)
            || context.catalog.places.role(&real) == Some(Role::Skill)
            || context.catalog.get(&real).is_some_and(|it| it.role == Role::Skill)
    };
    let is_allowed = || skill::stray_path(suggestion, context.files, context.config).is_none();
    if context.files.resolve(&suggestion.target).is_ok_and(|real| is_skill(real) || is_allowed()) {
        return None;
    }
    let message = format!("{} is not a place for a skill", text::code(&suggestion.target, 200));
    let hint = format!("name a path in the repository that `skills` in {} matches", config::PATH);
    Some(subject.diagnostic(RULE.name, file.error_at("target", message).hint(hint)))
}

/// Checks that each skill that the settings give to an agent exists.
fn agents_skills(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let Context { catalog, config, files, .. } = context;
    let given: Vec<_> =
        config.agents.iter().filter_map(|(agent, it)| Some((agent, it.skill.as_ref()?))).collect();
    if given.is_empty() || !catalog.touches_any(|role| matches!(role, Role::Config | Role::Skill)) {
        return Ok(Vec::new());
    }
    let Some(file) = catalog.get(config::PATH).and_then(Subject::fenced) else {
        return Ok(Vec::new());
    };
    let skills = Skills::find(files, config)?;
    let paths: HashSet<_> = skills.paths.iter().collect();
    let missing = given.into_iter().filter(|(agent, name)| {
        let target = skills.target(Some(name), std::slice::from_ref(agent));
        !target.is_ok_and(|path| paths.contains(&path))
    });
    let warn = |(agent, name): (_, &String)| {
        let meant = did_you_mean(name, skills.paths.iter().map(|path| skill::name_of(path)));
        let message = format!("there is no skill {}", text::code(name, 80));
        let error = file.error_at(&format!("agents.{agent}.skill"), message);
        Diagnostic::warning(
            RULE.name,
            error.hint(meant.unwrap_or_else(|| "add it, or correct the name".into())),
        )
    };
    Ok(missing.map(warn).collect())
}

/// Checks the `after` key of each task template that is being checked, or that names a template
/// being checked.
fn prerequisites(Context { catalog, files, .. }: &Context<'_>) -> Result<Vec<Diagnostic>> {
    if !catalog.touches_any(|role| *role == Role::Template) {
        return Ok(Vec::new());
    }
    let registry = Registry::read(files)?;
    let is_touched = |name: &String| catalog.touches(&format!("{}/{name}.md", template::FOLDER));
    let diagnostic = |subject: &Subject| {
        let file = subject.well_formed()?;
        let Template { name, after, .. } = Template::read(file).ok()?;
        if !catalog.touches(&subject.path) && !after.iter().any(is_touched) {
            return None;
        }
        // A fault is reported in the template whose `after` causes it. In a cycle, that is the last
        // template.
        let is_its_own =
            |error: &Error| error.place.as_ref().is_some_and(|at| skill::name_of(&at.path) == name);
        let mut faults =
            [&name].into_iter().chain(&after).filter_map(|it| registry.chain(it).err());
        Some(subject.diagnostic(
            RULE.name,
            faults.find(is_its_own)?.at(&subject.path, file.line_of("after")),
        ))
    };
    Ok(catalog.every(|role| *role == Role::Template).filter_map(diagnostic).collect())
}
