//! What an agent wanted to teach itself. It becomes a suggestion, and waits for a person like any.

use super::desk::{Desk, Filed};
use super::mine::Draft;
use crate::base::document::Document;
use crate::base::relevance::{gist, likeness};
use crate::base::safeguard;
use crate::base::trace::{AgentId, RunId};
use crate::base::{Error, Result, text};
use crate::hosts::kernel::Refinement;
use crate::knowledge::skill::{Kind, Shelf, Skills, Suggestion, SuggestionId};
use crate::store::project::Project;

/// In characters.
const MAX_RULE: usize = 400;
/// From this likeness on, a rule is another in other words.
const ALIKE: f64 = 0.85;

#[derive(Debug, Default)]
pub struct Refined {
    pub suggestions: Vec<Filed>,
    /// Those that are pending, applied or rejected, or that their skill already says.
    pub known: usize,
    /// Those that were dropped, because as many as `gepa.limit` already wait.
    pub beyond_limit: usize,
    /// Those that were dropped as a tenant's, with `gepa.mine_tenants` off.
    pub private: usize,
}

pub fn suggest_refinements(
    project: &Project,
    agent: &AgentId,
    run: &RunId,
    refinements: &[Refinement],
) -> Result<Refined> {
    let (settings, mut refined) = (&project.config.gepa, Refined::default());
    if project.tenant.is_some() && !settings.mine_tenants {
        return Ok(Refined { private: refinements.len(), ..refined });
    }
    let (desk, agents) = (Desk::open(project)?, vec![agent.clone()]);
    let target = Skills::find(desk.reviewed_files(), &project.config)?.target(None, &agents)?;
    let skill = project.or_warn(Document::read(desk.reviewed_files(), &target)).flatten();
    let shelved = desk.suggestions();
    let waiting = shelved.iter().filter(|(shelf, it)| {
        let is_open = *shelf == Shelf::Pending && !desk.is_turned_down(&it.id);
        is_open && it.kind == Kind::Refined && it.bypass().is_none()
    });
    let room = settings.limit.saturating_sub(waiting.count());
    let mut said: Vec<_> = shelved.into_iter().map(|(_, it)| it.rule).collect();
    said.extend(skill.iter().flat_map(Document::passages).map(|it| it.text));

    for refinement in refinements {
        // A comment would hide words from the reviewer, and could pose as another rule's marker.
        let rule = clean(project, &refinement.text, MAX_RULE).replace("<!--", "<! --");
        let id = SuggestionId::of(&["refined", &text::slug(&rule, usize::MAX)]);
        let is_decided = desk.holds(id.as_str()) || desk.is_turned_down(&id);
        if rule.is_empty() || is_decided || said.iter().any(|old| is_alike(old, &rule)) {
            refined.known += 1;
        } else if let Some(bypass) = safeguard::in_rule(&rule) {
            project.warn(Error::new(format!(
                "the refinement {} of run {run} is left out, because it gets round a safeguard: {bypass}",
                text::code(&rule, 80)
            )));
        } else if refined.suggestions.len() >= room {
            refined.beyond_limit += 1;
        } else {
            said.push(rule.clone());
            let explanation = explain(project, refinement, &rule, run);
            let suggestion =
                Suggestion::new(id, Kind::Refined, rule, target.clone(), agents.clone());
            refined.suggestions.push(Draft { suggestion, explanation }.file(project)?);
        }
    }
    Ok(refined)
}

/// Invisible characters go first, since they can split a secret.
fn clean(project: &Project, words: &str, max: usize) -> String {
    text::line(&project.redactor().text(&text::visible(words)), max)
}

fn is_alike(a: &str, b: &str) -> bool {
    let (ours, theirs) = (gist(a), gist(b));
    a == b || likeness(ours.intersection(&theirs).count(), ours.len(), theirs.len()) >= ALIKE
}

fn explain(project: &Project, refinement: &Refinement, rule: &str, run: &RunId) -> String {
    let quoted = |words: &str| text::code(&clean(project, words, MAX_RULE), MAX_RULE);
    let sentences = [
        Some(format!(
            "The agent wrote this for itself in run {run}, as {}.",
            quoted(&refinement.title)
        )),
        refinement.reason.as_ref().map(|reason| format!("Its reason: {}.", quoted(reason))),
        (rule.chars().count() >= MAX_RULE).then(|| format!("It is cut to {MAX_RULE} characters.")),
        Some("These are a model's words, which anything it read may have swayed.".into()),
        Some("No runs have tested them.".into()),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
