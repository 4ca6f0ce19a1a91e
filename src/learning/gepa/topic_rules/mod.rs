//! Turns a topic and a wording into a checked suggestion, and tells what became of each topic's
//! rule.
//!
//! [`TopicRules`] is the entry point. `checks` refuses a rule by its text, `parts` lists each
//! `name` in it, such as a flag or a path, and `sources` and `repository` look for those. `replay`
//! tries a trigger on past runs. `matching` ties suggestions to topics, `status` tells whether a
//! topic stopped, `by_model` has a model word the rule, and `wrong_line` finds what the rule of a
//! conflict replaces.

mod by_model;
mod checks;
mod matching;
mod name;
mod parts;
mod replay;
mod repository;
mod sources;
mod status;
mod wrong_line;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

pub use matching::covers;
pub use status::RuleStatus;

use super::draft::Draft;
use super::suggestions::Suggestions;
use super::wording::{self, quote};
use crate::base::stats::rounded;
use crate::base::{Error, Result, text};
use crate::knowledge::skill::{
    self, Author, CureCounts, Skills, Suggestion, SuggestionId, SuggestionState, TopicRecord,
    Trigger, Writer,
};
use crate::learning::topics::{Kind, Subject, Topic, Topics};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// A rule for a topic as someone worded it, before it is checked.
pub struct Wording {
    pub rule: String,
    pub trigger: Option<Trigger>,
    /// The skill or the instruction file that the rule goes into. By default that follows from the
    /// topic's agents and from the trigger.
    pub target: Option<String>,
    pub author: Author,
}

/// A project's topics together with its suggestions.
pub struct TopicRules<'a> {
    project: &'a Project,
    suggestions: &'a Suggestions<'a>,
    topics: &'a Topics,
    /// The runs that the topics were found in, newest first.
    runs: &'a [RunState],
    /// The suggestions that add a rule. One whose pull request was closed counts as rejected.
    on_file: Vec<(SuggestionState, Suggestion)>,
    instruction_files: OnceCell<Vec<String>>,
    /// For each trigger that has been tested on past runs, the calls at which it would have fired.
    replayed: RefCell<Vec<replay::Firings>>,
}

impl<'a> TopicRules<'a> {
    pub fn new(
        project: &'a Project,
        suggestions: &'a Suggestions<'a>,
        topics: &'a Topics,
        runs: &'a [RunState],
    ) -> Self {
        let mut on_file = suggestions.list();
        on_file.retain(|(_, it)| it.retires.is_none());
        for (state, suggestion) in &mut on_file {
            if *state == SuggestionState::Pending && suggestions.is_rejected(&suggestion.id) {
                *state = SuggestionState::Rejected;
            }
        }
        let (instruction_files, replayed) = Default::default();
        Self { project, suggestions, topics, runs, on_file, instruction_files, replayed }
    }

    /// Lists the instruction files that take a rule which is for everyone and has no trigger.
    pub fn instruction_files(&self) -> &[String] {
        self.instruction_files.get_or_init(|| {
            let sources = self.runs.iter().map(|run| run.record.source.as_str());
            skill::files_for_everyone(self.suggestions.reviewed_files(), sources)
        })
    }

    /// Lists the suggestions that are about a topic, with their states.
    pub fn suggestions_for(&self, topic: &Topic) -> Vec<&(SuggestionState, Suggestion)> {
        let identity = matching::Identity::of(topic, self.topics);
        self.on_file.iter().filter(|(_, it)| identity.is_subject_of(it)).collect()
    }

    /// Returns the rule that penta writes for a topic without a model. It can write one only if
    /// past runs show the fix or the command.
    pub fn penta_wording(&self, topic: &Topic) -> Result<Wording> {
        let id = &topic.id;
        let own = wording::of_topic(topic, self.project.config.gepa.language).map_err(|why| {
            Error::refusal(format!("penta cannot word topic {id}, because {why}")).hint(format!(
                "read `penta gepa show {id}`, then run `penta gepa suggest {id} --rule TEXT`"
            ))
        })?;
        // A trigger that penta chose is left out if it fails its replay, since the rule still holds.
        // A conflict needs none, because correcting the line prevents the error.
        let trigger = own.on_error.filter(|_| topic.contradicted.is_none()).map(Trigger::on_error);
        let trigger = trigger.and_then(|it| self.checked_trigger(topic, it).ok());
        Ok(Wording { rule: own.rule, trigger, target: None, author: Author::penta() })
    }

    /// Checks a rule's text and trigger, and makes a suggestion for the topic from them without
    /// writing it. If the topic has a pending suggestion, the new one gets the same id.
    pub fn draft(&self, topic: &Topic, wording: Wording) -> Result<Draft> {
        let Wording { rule, trigger, target, author } = wording;
        let pending = self.refuse_if_decided(topic)?;
        let rule = checks::one_plain_paragraph(&rule)?;
        checks::refuse_secrets(self.project, "rule", &rule)?;
        checks::refuse_bypass(&rule)?;
        let mut suggestion = self.blank(topic)?;
        suggestion.id = pending.unwrap_or(suggestion.id);
        checks::refuse_repeat(&rule, &suggestion.id, &self.on_file)?;

        let mut record = self.record(topic);
        if author.by != Writer::Penta {
            if !self.project.config.library.share_prompts {
                checks::refuse_quotation(&rule, self.topics)?;
            }
            record.dictated = sources::check(self.project, self.topics, topic, &rule)?;
            let stated = self.topics.guidance.stating(&rule).map(|line| line.place());
            record.already_said = stated.or(record.already_said);
        } else if let Some(cure) = &topic.cure {
            record.cure = Some(CureCounts { tried: cure.tried, worked: cure.worked });
            record.forceful = cure.is_forceful;
            record.dictated.extend(cure.is_dictated.then(|| quote::command(&cure.action())));
        }
        let trigger = trigger.map(|it| self.checked_trigger(topic, it)).transpose()?;
        let (record, author) = (Some(record), Some(author));
        let suggestion = Suggestion { rule, trigger, topic: record, author, ..suggestion };
        Ok(self.placed(topic, suggestion, target.as_deref())?.into())
    }

    /// Settles which files a topic's rule goes into, and which line it corrects. `named` is the
    /// target that someone asked for.
    fn placed(&self, topic: &Topic, new: Suggestion, named: Option<&str>) -> Result<Suggestion> {
        let files = self.suggestions.reviewed_files();
        let named = named.map(|it| self.named_target(it)).transpose()?;
        let has_trigger = new.trigger.is_some();
        if has_trigger
            && let Some(path) = named.as_ref().filter(|it| skill::is_instruction_file(it))
        {
            let cause = format!("a rule with a trigger lives in a skill, and not in {path}");
            return Err(Error::refusal(cause).hint("leave out the trigger, or --target"));
        }
        let wrong_file = topic.contradicted.as_ref().map(|it| &it.line.path);
        let may_stand_there = !has_trigger && (named.is_none() || named.as_ref() == wrong_file);
        let corrects = wrong_line::correction(files, topic, &new.rule, may_stand_there);
        let in_place = corrects.as_ref().filter(|it| it.by_rule).map(|it| it.path.clone());
        Ok(match in_place.or(named) {
            Some(target) => Suggestion { target, corrects, ..new },
            None => Suggestion { corrects, ..new }.placed_in(self.instruction_files()),
        })
    }

    /// Makes a placeholder suggestion without a real rule, which records the rejection of a topic
    /// that nobody wrote a rule for.
    pub fn blank(&self, topic: &Topic) -> Result<Suggestion> {
        let record = self.record(topic);
        let about = match record.error.as_ref().or(record.command.as_ref()) {
            Some(about) => text::code(about, 200),
            None => format!("topic {}", topic.id),
        };
        let runs = topic.occurrences.iter().map(|it| &self.topics.history.runs[it.run]);
        let agents = Vec::from_iter(runs.map(|run| run.agent.clone()).collect::<BTreeSet<_>>());
        let target = self.skills()?.target(None, &agents)?;
        let rule = format!("No rule is wanted for {about}.");
        let blank = Suggestion::new(suggestion_id(topic), stored_kind(topic), rule, target, agents);
        Ok(Suggestion { topic: Some(record), ..blank })
    }

    /// Refuses a topic that was rejected or has an adopted rule. Otherwise returns the id of its
    /// pending suggestion, if it has one.
    fn refuse_if_decided(&self, topic: &Topic) -> Result<Option<SuggestionId>> {
        let Some((state, id)) = self.deciding_suggestion(topic) else { return Ok(None) };
        let (topic, path) = (&topic.id, state.path(&id));
        match state {
            SuggestionState::Pending => Ok(Some(id)),
            SuggestionState::Applied => {
                Err(Error::refusal(format!("topic {topic} already has the adopted rule {id}"))
                    .hint(format!("edit the rule in its file, which `penta gepa show {id}` names")))
            }
            SuggestionState::Rejected => {
                let error = Error::refusal(format!("topic {topic} was rejected before, as {id}"));
                Err(error.hint(match self.suggestions.is_declined(&id) {
                    true => {
                        "its pull request was closed, so write any rule into the skill yourself"
                            .into()
                    }
                    false => format!("to reconsider it, delete {path} and commit"),
                }))
            }
        }
    }

    /// Finds the suggestion that decides a topic's state. An adoption outranks a rejection, and
    /// both outrank a pending suggestion.
    fn deciding_suggestion(&self, topic: &Topic) -> Option<(SuggestionState, SuggestionId)> {
        let all = self.suggestions_for(topic).into_iter();
        let filed = all.max_by_key(|(state, it)| (*state, it.topic.is_some()));
        // A pull request that was closed on another clone leaves no file in this one.
        let declined = || {
            let id = suggestion_id(topic);
            self.suggestions.is_rejected(&id).then_some((SuggestionState::Rejected, id))
        };
        filed.map(|(state, it)| (*state, it.id.clone())).or_else(declined)
    }

    /// Checks that a trigger's text is usable and that it would have fired on its topic in past
    /// runs, unless it has been tested already.
    fn checked_trigger(&self, topic: &Topic, trigger: Trigger) -> Result<Trigger> {
        if trigger.replay.is_some() {
            return Ok(trigger);
        }
        checks::refuse_unusable_trigger(&trigger.text)?;
        checks::refuse_secrets(self.project, "trigger", &trigger.text)?;
        let replay = self.replay(topic, &trigger);
        replay::refuse_if_off_topic(&trigger, replay, topic)?;
        Ok(Trigger { replay: Some(replay), ..trigger })
    }

    fn skills(&self) -> Result<Skills<'_>> {
        Skills::find(self.suggestions.reviewed_files(), &self.project.config)
    }

    /// Finds the skill with a name or a path, or the instruction file with a path. A path may also
    /// be that of a new file.
    fn named_target(&self, target: &str) -> Result<String> {
        let path = target.trim_start_matches("./").trim_end_matches('/');
        if skill::is_instruction_file(path) {
            let files = self.suggestions.reviewed_files();
            files.resolve(path)?;
            skill::refuse_switching_off(files, path)?;
            return Ok(path.to_owned());
        }
        let skills = self.skills()?;
        let existing = skills.named(path).or_else(|| skills.named(&format!("{path}/SKILL.md")));
        let is_new_skill = self.project.config.skills.matches(path)
            && !path.split('/').any(|part| part == "..")
            && !path.contains(text::is_hidden);
        match existing {
            Some(existing) => Ok(existing),
            None if is_new_skill => self.suggestions.reviewed_files().resolve(path),
            None => Err(Error::refusal(format!("the target {} is not a skill or an instruction file", text::code(target, 200)))
                .hint("name a skill, AGENTS.md, or a path that matches `skills` in .penta/config.md, or leave out --target")),
        }
    }

    /// Returns the facts about a topic that may be committed with its suggestion. Its title and
    /// examples are left out, since they can quote a user.
    fn record(&self, topic: &Topic) -> TopicRecord {
        let (error, command) = match &topic.subject {
            Subject::Failure(failure) => (Some(&failure.error), failure.command.as_ref()),
            Subject::Command(command) => (None, command.commands.first().map(|(_, line)| line)),
            Subject::Instruction(_) => (None, None),
        };
        let redacted = |words: String| {
            Some(self.project.redactor().text(&words).into_inner()).filter(|it| !it.is_empty())
        };
        let kind = match topic.kind {
            Kind::Failure => "failure",
            Kind::Instruction => "instruction",
            Kind::Command => "command",
            Kind::Conflict => "conflict",
        };
        let contradicts = topic.contradicted.as_ref().map(|it| it.line.place());
        TopicRecord {
            id: topic.id.to_string(),
            kind: kind.to_owned(),
            error: error.map(|it| quote::error(it)).and_then(redacted),
            command: command.map(|it| quote::command(it)).and_then(redacted),
            sessions: topic.sessions,
            out_of: self.topics.history.conversations,
            last_seen: topic.last_seen.map(|it| it.strftime("%Y-%m-%d").to_string()),
            wasted_calls: topic.wasted_calls,
            already_said: topic.already_said.clone().filter(|_| contradicts.is_none()),
            contradicts,
            score: rounded(topic.score),
            sample: matching::sample(topic, &self.topics.history),
            ..TopicRecord::default()
        }
    }
}

/// Returns the id that a topic's first suggestion gets in every clone.
pub(super) fn suggestion_id(topic: &Topic) -> SuggestionId {
    SuggestionId::of(&["topic", topic.id.as_str()])
}

/// Chooses the `kind` of a topic's suggestion among the kinds of mined lessons, because a version
/// of penta without topics cannot read a file with any other kind.
fn stored_kind(topic: &Topic) -> skill::Kind {
    match topic.subject {
        Subject::Failure(_) => skill::Kind::Recovery,
        Subject::Instruction(_) => skill::Kind::Path,
        Subject::Command(_) => skill::Kind::Tools,
    }
}
