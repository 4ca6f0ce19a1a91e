//! Writes the suggestion for one topic or lesson, or rejects a topic, at someone's request.

use super::budget::Budget;
use super::decide::{apply, reject};
use super::draft::Draft;
use super::mine::mine;
use super::suggestions::{SuggestionFile, Suggestions};
use super::topic_drafts::Effort;
use super::topic_rules::{TopicRules, Wording};
use super::{impact, material};
use crate::base::error::by_prefix;
use crate::base::{Error, Result, text};
use crate::knowledge::skill::{self, Author, Suggestion, SuggestionState, Trigger};
use crate::learning::topics::Topics;
use crate::store::journal::RunState;
use crate::store::project::Project;
use crate::store::review::Status;

/// The text, target file and author that `penta gepa suggest` was given for a topic's rule.
pub struct Request {
    /// The rule's text. Without it, penta words the rule.
    pub rule: Option<String>,
    pub trigger: Option<Trigger>,
    /// The skill, by name or path, or the instruction file that the rule goes into.
    pub target: Option<String>,
    /// Who wrote the text of the rule that is being suggested for a topic.
    pub author: Author,
}

/// Checks a rule for the topic `id` and writes it as a pending suggestion, in place of any that the
/// topic has. `id` may also name a mined lesson that `gepa run` has not written yet.
pub fn suggest(project: &Project, id: &str, request: Request) -> Result<SuggestionFile> {
    let (_, runs) = material::select(project)?;
    let topics = Topics::of(project, &runs)?;
    if !has_topic(&topics, id) {
        return suggest_lesson(project, id, &request);
    }
    let topic = topics.get(id)?;
    let suggestions = Suggestions::open(project)?;
    let rules = TopicRules::new(project, &suggestions, &topics, &runs);
    let Request { rule, trigger, target, author } = request;
    let wording = match rule {
        Some(rule) => Wording { rule, trigger, target, author },
        None => {
            let own = rules.penta_wording(topic)?;
            // A rule that is meant for an instruction file is always loaded, and needs no trigger.
            let path = target.as_deref().unwrap_or_default().trim_start_matches("./");
            let own_trigger = own.trigger.filter(|_| !skill::is_instruction_file(path));
            Wording { trigger: trigger.or(own_trigger), target, ..own }
        }
    };
    let draft = rules.draft(topic, wording)?;
    let fitted = fit_into_skill(project, &suggestions, &runs, draft.suggestion)?;
    let mut filed = Draft::from(fitted).file(project)?;
    filed.branch = update_review_branch(project, &filed)?;
    Ok(filed)
}

fn has_topic(topics: &Topics, id: &str) -> bool {
    !id.is_empty() && topics.all.iter().any(|it| it.id.as_str().starts_with(id))
}

/// Writes a mined lesson as a pending suggestion, in its mined wording.
fn suggest_lesson(project: &Project, id: &str, request: &Request) -> Result<SuggestionFile> {
    let drafts = mine(project, &Suggestions::open(project)?, Effort::default())?.drafts;
    let noun = "topic or new lesson";
    let draft =
        by_prefix(drafts, |it| it.suggestion.id.as_str(), id, noun, "penta gepa candidates")?;
    if request.rule.is_some() || request.trigger.is_some() || request.target.is_some() {
        let id = &draft.suggestion.id;
        let error = Error::new(format!("{id} is a mined lesson, and only a topic takes a wording"));
        return Err(error.hint(format!("run `penta gepa suggest {id}` alone, then edit its file")));
    }
    draft.file(project)
}

/// Makes room for a rule in its skill as `gepa run` does, or refuses the rule if there is none.
fn fit_into_skill(
    project: &Project,
    suggestions: &Suggestions<'_>,
    runs: &[RunState],
    new: Suggestion,
) -> Result<Suggestion> {
    let mut on_file = suggestions.list();
    on_file.retain(|(_, old)| old.id != new.id && !suggestions.is_rejected(&old.id));
    let fit = |impacts: &[impact::Impact]| {
        Budget::new(&project.config, suggestions.reviewed_files(), &on_file, impacts)
            .fit(new.clone())
    };
    // Measuring the adopted rules reads every run, so it is only done for a full skill.
    if let Some(fitted) = fit(&[]) {
        return Ok(fitted);
    }
    let samples = material::read(project, runs);
    fit(&impact::of_adopted(project, suggestions, &on_file, runs, &samples)?).ok_or_else(|| {
        let limits = match skill::is_instruction_file(&new.target) {
            true => "`gepa.max_rules`, `gepa.max_section_bytes`",
            false => "`gepa.max_rules`, `check.budgets.skill`",
        };
        let target = text::code(&new.target, 200);
        Error::refusal(format!("{target} is full of adopted and pending rules ({limits})")).hint(
            "name another file with --target, or make room with `penta gepa reject` or `penta gepa revert`",
        )
    })
}

/// Brings a suggestion's review branch up to date with its new wording, and returns the branch's
/// name. Returns `None` if the suggestion has no review branch.
fn update_review_branch(project: &Project, filed: &SuggestionFile) -> Result<Option<String>> {
    let Some(branch) = filed.review_branch(project)? else { return Ok(None) };
    let id = &filed.suggestion.id;
    let cause = match apply(project, id.as_str()) {
        Ok(applied) if applied.proposed.status != Status::Edited => return Ok(Some(branch.name)),
        Ok(_) => "a person has edited it".to_owned(),
        Err(error) => error.to_string(),
    };
    let name = &branch.name;
    let warning = Error::new(format!("{name} still has the old wording: {cause}"));
    project.warn(
        warning.hint(format!("run `penta review drop {name}`, then `penta gepa apply {id}`")),
    );
    Ok(Some(branch.name))
}

/// Rejects the suggestion `id`, or else the topic `id` with the suggestion that it may have.
pub fn reject_suggestion_or_topic(
    project: &Project,
    id: &str,
    reason: Option<&str>,
) -> Result<SuggestionFile> {
    let suggestions = Suggestions::open(project)?;
    if suggestions.has_id_starting_with(id) {
        return reject(project, id, reason);
    }
    let (_, runs) = material::select(project)?;
    let topics = Topics::of(project, &runs)?;
    if !has_topic(&topics, id) {
        return Err(Error::new(format!("no suggestion or topic matches `{id}`"))
            .hint("`penta gepa pending` and `penta gepa candidates` show what there is"));
    }
    let topic = topics.get(id)?;
    let rules = TopicRules::new(project, &suggestions, &topics, &runs);
    let existing = rules.suggestions_for(topic);
    let Some((state, deciding)) = existing.iter().max_by_key(|(state, _)| *state) else {
        let blank = Draft::from(rules.blank(topic)?).file(project)?;
        return reject(project, blank.suggestion.id.as_str(), reason);
    };
    let rejected = reject(project, deciding.id.as_str(), reason)?;
    if *state == SuggestionState::Pending {
        for (_, other) in existing.iter().filter(|(_, it)| it.id != deciding.id) {
            reject(project, other.id.as_str(), reason)?;
        }
    }
    Ok(rejected)
}
