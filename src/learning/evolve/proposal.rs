//! Turns a candidate skill into a suggestion for review.

use std::collections::BTreeSet;

use super::candidate::Candidate;
use super::reflect;
use crate::base::document::Document;
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::knowledge::skill::{
    Ancestor, Evolution, Kind, Origin, Suggestion, SuggestionId, SuggestionState,
};
use crate::learning::gepa::Draft;

/// The skill that is being evolved, and the agents that its cases are for.
pub struct Subject {
    pub path: String,
    pub agents: BTreeSet<AgentId>,
}

impl Subject {
    /// Returns the skill's file and its suggestion's file as they would be once this version of the
    /// skill was adopted, so that an agent under evaluation gets the same context as it would then.
    pub fn overlay(&self, candidate: &Candidate) -> Result<Vec<(String, String)>> {
        let mut files = vec![(self.path.clone(), candidate.skill.text().to_owned())];
        if candidate.edits.iter().any(|edit| edit.new.is_some()) {
            let suggestion = self.suggestion(candidate);
            files.push((
                SuggestionState::Applied.path(&suggestion.id),
                Document::render(&suggestion, "")?,
            ));
        }
        Ok(files)
    }

    pub fn draft(&self, candidate: &Candidate, evolution: Evolution) -> Draft {
        let explanation = explain(&evolution);
        Draft {
            suggestion: Suggestion { evolution: Some(evolution), ..self.suggestion(candidate) },
            explanation,
        }
    }

    /// Makes the suggestion that proposes an edited version of the skill. The same edits in any
    /// order give the same id.
    fn suggestion(&self, Candidate { edits, .. }: &Candidate) -> Suggestion {
        let each = BTreeSet::from_iter(edits.chunks(1).map(reflect::describe));
        let id = SuggestionId::of(&Vec::from_iter(
            [&self.path].into_iter().chain(&each).map(String::as_str),
        ));
        let lines: Vec<_> = edits.iter().filter_map(|edit| edit.new.as_deref()).collect();
        let rule = if lines.is_empty() { reflect::describe(edits) } else { lines.join(" ") };
        Suggestion::new(
            id,
            Kind::Evolved,
            rule,
            self.path.clone(),
            self.agents.iter().cloned().collect(),
        )
    }
}

fn explain(Evolution { held_out, lineage, seed, evaluations, .. }: &Evolution) -> String {
    let step = |Ancestor { candidate, parents, origin, score, cases }: &Ancestor| {
        let parents = parents.iter().map(usize::to_string).collect::<Vec<_>>().join(" and ");
        let origin = match origin {
            Origin::Start => "the skill as it was".into(),
            Origin::Lesson => format!("{parents} with a mined lesson"),
            Origin::Reflection => format!("{parents} with the model's edit"),
            Origin::Merge => format!("{parents} merged"),
        };
        format!(
            "- Candidate {candidate}, {origin}: {score:.2} on {}\n",
            text::count(*cases, "case")
        )
    };
    format!(
        "{held_out} The search never saw those cases. It took {} in all, with seed {seed}.\n\n\
         Its lineage, each with its score on the cases that the search ran it on:\n\n{}",
        text::count(*evaluations, "evaluation"),
        lineage.iter().map(step).collect::<String>()
    )
}
