//! Has a configured model word a topic's rule from its evidence, under the checks that any other
//! wording has to pass.

use serde::Deserialize;

use super::checks::MAX_RULE;
use super::{TopicRules, Wording};
use crate::base::model::{Models, Purpose};
use crate::base::{Error, Result, hash};
use crate::knowledge::skill::{Author, Trigger};
use crate::learning::gepa::draft::Draft;
use crate::learning::gepa::polish::TIMEOUT;
use crate::learning::topics::Topic;
use crate::learning::topics::evidence::Evidence;
use crate::store::config::Language;

/// The reply of a model that was asked to write a rule for a topic.
#[derive(Deserialize)]
struct Reply {
    /// The rule that the model wrote, or `None` if it finds the topic not worth one. The model's
    /// JSON reply must have this key in either case.
    #[serde(deserialize_with = "Option::deserialize")]
    rule: Option<String>,
    on_error: Option<String>,
    on_command: Option<String>,
}

impl TopicRules<'_> {
    /// Asks a model to word a topic's rule. Returns `None` if the model finds the topic not worth a
    /// rule. If the model fails, or its rule is refused, a warning says why, and penta's own wording
    /// is used if there is one.
    pub fn draft_by_model(&self, models: &Models, topic: &Topic) -> Option<Draft> {
        let own = self.penta_wording(topic).and_then(|it| self.draft(topic, it)).ok();
        let id = &topic.id;
        let worded = self
            .ask(models, topic)
            .and_then(|wording| wording.map(|wording| self.draft(topic, wording)).transpose());
        match worded {
            Ok(Some(draft)) => Some(draft),
            Ok(None) => {
                let warning = Error::new(format!("the model found topic {id} not worth a rule"));
                self.project
                    .warn(warning.hint(format!("if you agree, run `penta gepa reject {id}`")));
                None
            }
            Err(Error { message, .. }) => {
                let outcome = if own.is_some() { "keeps penta's wording" } else { "gets no rule" };
                let warning = Error::new(format!("topic {id} {outcome}: {message}"));
                self.project.warn(
                    warning.hint(format!("`penta gepa suggest {id} --rule TEXT` takes yours")),
                );
                own
            }
        }
    }

    fn ask(&self, models: &Models, topic: &Topic) -> Result<Option<Wording>> {
        let evidence = Evidence::of(self.topics, topic).to_text();
        let prompt = prompt(&evidence, self.project.config.gepa.language);
        let answer = models
            .ask(Purpose::Reflect, &self.project.redactor().text(&prompt), TIMEOUT)
            .map_err(|failure| Error::new(failure.cause))?;
        let Reply { rule, on_error, on_command } = parse(&answer.text)?;
        let filled = |text: Option<String>| text.filter(|it| !it.trim().is_empty());
        let trigger =
            filled(on_error).map(Trigger::on_error).or(filled(on_command).map(Trigger::on_command));
        let author = Author::model(answer.model);
        Ok(filled(rule).map(|rule| Wording { rule, trigger, target: None, author }))
    }
}

/// Writes the prompt that asks a model for a topic's rule. The delimiter lines around the evidence
/// contain its hash, so the evidence cannot imitate them.
fn prompt(evidence: &str, language: Language) -> String {
    let language = match language {
        Language::English => "English",
        Language::Chinese => "Chinese",
    };
    let fence = format!("EVIDENCE-{}", hash::of(&[evidence]));
    format!(
        include_str!("../../../../templates/topic-rule-prompt.txt"),
        language = language,
        max_rule = MAX_RULE,
        fence = fence,
        evidence = evidence.trim_end(),
    )
}

/// Reads the JSON object in a model's answer, which may have a code fence or words around it.
fn parse(answer: &str) -> Result<Reply> {
    let object =
        answer.find('{').zip(answer.rfind('}')).and_then(|(start, end)| answer.get(start..=end));
    object
        .and_then(|it| serde_json::from_str(it).ok())
        .ok_or_else(|| Error::new("the model's reply was not a JSON object with the key `rule`"))
}
