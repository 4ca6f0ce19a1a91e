//! Turns the instructions that an agent wrote for itself during a run into suggestions, which wait
//! for a person like any other.

use super::draft::Draft;
use super::suggestions::{SuggestionFile, Suggestions};
use crate::base::document::Document;
use crate::base::relevance::{content_terms, dice_coefficient};
use crate::base::safeguard;
use crate::base::trace::{AgentId, RunId};
use crate::base::{Error, Result, text};
use crate::hosts::kernel::Refinement;
use crate::knowledge::skill::{self, Kind, Skills, Suggestion, SuggestionId, SuggestionState};
use crate::store::project::Project;

/// The most characters that a rule written by an agent may have.
const MAX_RULE: usize = 400;
/// The similarity, from 0 to 1, at which an instruction that an agent wrote for itself counts as an
/// existing rule in other words.
const MIN_SIMILARITY: f64 = 0.85;

/// What became of the refinements from one run, which are instructions that the agent wrote for
/// itself.
#[derive(Debug, Default)]
pub struct Refined {
    pub suggestions: Vec<SuggestionFile>,
    /// How many of the instructions that the agent wrote for itself were empty, were already
    /// pending, applied or rejected, or were already in its skill.
    pub known: usize,
    /// How many of the instructions that the agent wrote for itself were dropped, because
    /// `gepa.limit` such instructions already wait as suggestions.
    pub beyond_limit: usize,
    /// How many of the instructions that the agent wrote for itself were dropped, because the run
    /// is a tenant's and `gepa.mine_tenants` is off.
    pub private: usize,
}

/// Writes a pending suggestion for each instruction that an agent wrote for itself in a run, if it
/// is new and gets round no safeguard.
pub fn suggest_refinements(
    project: &Project,
    agent: &AgentId,
    run: &RunId,
    refinements: &[Refinement],
) -> Result<Refined> {
    let settings = &project.config.gepa;
    let mut refined = Refined::default();
    if project.tenant.is_some() && !settings.mine_tenants {
        return Ok(Refined { private: refinements.len(), ..refined });
    }
    let suggestions = Suggestions::open(project)?;
    let agents = vec![agent.clone()];
    let target =
        Skills::find(suggestions.reviewed_files(), &project.config)?.target(None, &agents)?;
    let skill = project.or_warn(Document::read(suggestions.reviewed_files(), &target)).flatten();
    let instruction_files = skill::files_for_everyone(suggestions.reviewed_files(), [].into_iter());
    let on_file = suggestions.list();
    let waiting = on_file.iter().filter(|(state, it)| {
        let is_open = *state == SuggestionState::Pending && !suggestions.is_rejected(&it.id);
        is_open && it.kind == Kind::Refined && it.bypass().is_none()
    });
    let free_places = settings.limit.saturating_sub(waiting.count());
    let mut existing_rules: Vec<_> = on_file.into_iter().map(|(_, it)| it.rule).collect();
    existing_rules.extend(skill.iter().flat_map(Document::passages).map(|it| it.text));

    for refinement in refinements {
        // A comment would hide words from the reviewer, and could pose as another rule's marker.
        let rule = clean(project, &refinement.text, MAX_RULE).replace("<!--", "<! --");
        let id = SuggestionId::of(&["refined", &text::slug(&rule, usize::MAX)]);
        let is_decided = suggestions.contains(id.as_str()) || suggestions.is_rejected(&id);
        if rule.is_empty() || is_decided || existing_rules.iter().any(|old| is_alike(old, &rule)) {
            refined.known += 1;
        } else if let Some(bypass) = safeguard::in_rule(&rule) {
            project.warn(Error::new(format!(
                "the refinement {} of run {run} is left out, because it gets round a safeguard: {bypass}",
                text::code(&rule, 80)
            )));
        } else if refined.suggestions.len() >= free_places {
            refined.beyond_limit += 1;
        } else {
            existing_rules.push(rule.clone());
            let explanation = explain(project, refinement, &rule, run);
            let suggestion =
                Suggestion::new(id, Kind::Refined, rule, target.clone(), agents.clone())
                    .placed_in(&instruction_files);
            refined.suggestions.push(Draft { suggestion, explanation }.file(project)?);
        }
    }
    Ok(refined)
}

/// Redacts a text and cuts it to one line. Invisible characters are removed first, since they can
/// split a secret.
fn clean(project: &Project, words: &str, max: usize) -> String {
    text::line(&project.redactor().text(&text::visible(words)), max)
}

/// Tells whether two rules say the same in nearly the same words.
pub(super) fn is_alike(a: &str, b: &str) -> bool {
    let ours = content_terms(a);
    let theirs = content_terms(b);
    a == b
        || dice_coefficient(ours.intersection(&theirs).count(), ours.len(), theirs.len())
            >= MIN_SIMILARITY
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
