//! Lists the adopted rules that did harm, quickly enough for `penta status`.
//!
//! Measuring a rule's impact reads runs. So every measurement leaves its harmful verdicts in a
//! small file in the git folder, and a large archive is answered from that file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Impact, Verdict, of_adopted};
use crate::base::{Result, dry_run, files};
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::learning::gepa::material;
use crate::learning::gepa::suggestions::Suggestions;
use crate::store::cache::Cache;
use crate::store::project::Project;

/// The most runs that an archive may have for its harmful rules to be measured on every request.
const MAX_RUNS_TO_MEASURE: u64 = 1_000;

/// How each harmful rule made runs worse, by the rule's id.
type Reasons = BTreeMap<String, String>;

/// An adopted rule with which runs did worse than without it.
pub struct HarmfulRule {
    pub rule: Suggestion,
    /// How the runs that were given the adopted rule did worse, such as "fewer runs succeed".
    pub reason: String,
    /// The id that a suggestion to retire the rule has, or would have once it is mined.
    pub retirement: SuggestionId,
}

/// Lists the harmful rules that are still adopted, except those that a person has chosen to keep.
/// In a large archive this reads no run, and gives the verdicts of the last measurement, as it
/// always does for a topic's rule.
pub fn harmful_rules(project: &Project) -> Result<Vec<HarmfulRule>> {
    let on_file = Suggestions::open(project)?;
    let mut adopted = on_file.list();
    adopted.retain(|(state, _)| *state == SuggestionState::Applied);
    if adopted.is_empty() {
        return Ok(Vec::new());
    }
    // Looking for topics takes too long for a status, so their rules keep their last verdicts.
    let mut reasons = saved_reasons(project);
    if adopted.iter().any(|(_, rule)| rule.topic.is_none())
        && Cache::open(project)?.total()?.runs <= MAX_RUNS_TO_MEASURE
    {
        let (_, runs) = material::select(project)?;
        let samples = material::read(project, &runs);
        update(&mut reasons, &of_adopted(project, &on_file, &adopted, &runs, &samples)?);
    }
    let mut harmful = Vec::new();
    for (_, rule) in adopted {
        let Some(reason) = reasons.remove(rule.id.as_str()) else { continue };
        let retirement = retirement_id(&rule.id);
        if !on_file.is_rejected(&retirement) {
            harmful.push(HarmfulRule { rule, reason, retirement });
        }
    }
    Ok(harmful)
}

/// Returns the id of the suggestion to retire a rule, which is the same in every clone.
pub fn retirement_id(rule: &SuggestionId) -> SuggestionId {
    SuggestionId::of(&["retire", rule.as_str()])
}

/// Saves which rules did harm, given the newly measured impact of some adopted rules.
pub(super) fn save(project: &Project, impacts: &[Impact]) {
    let saved = saved_reasons(project);
    let mut reasons = saved.clone();
    update(&mut reasons, impacts);
    if !dry_run::is_on() && reasons != saved {
        project.or_warn(files::replace_json(&path(project), &reasons));
    }
}

fn update(reasons: &mut Reasons, impacts: &[Impact]) {
    for Impact { id, verdict, reason, .. } in impacts {
        match verdict {
            Verdict::Harmed => reasons.insert(id.to_string(), reason.clone()),
            _ => reasons.remove(id.as_str()),
        };
    }
}

/// Reads which adopted rules did harm when their impact was last measured. A damaged file counts as
/// empty until a measurement replaces it.
fn saved_reasons(project: &Project) -> Reasons {
    files::read_json(&path(project)).ok().flatten().unwrap_or_default()
}

fn path(project: &Project) -> PathBuf {
    project.repo.local_dir().join("harmful-rules.json")
}
