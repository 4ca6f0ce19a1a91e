//! One file, read once for all the rules.

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;

use super::mask::Mask;
use super::{Problem, Severity};
use crate::config::Config;
use crate::document::{Document, Fields};
use crate::kit::{Error, Result};
use crate::redact::{Redactor, Secret};
use crate::skill::{Shelf, Suggestion};
use crate::trace::AgentId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    Config,
    Agent(AgentId),
    /// A note in an agent's folder, which is specialist memory too.
    Note(AgentId),
    Memory,
    Suggestion(Shelf),
    Case,
    Template,
    /// One of the gate's roles.
    Reviewer,
    Allowlist,
    Wiki,
    Skill,
    /// A host's definition of an agent.
    Definition,
}

pub struct Subject {
    pub path: String,
    pub role: Role,
    /// Absent if the file is not text, or could not be read.
    pub document: Option<Document>,
    /// Why there is no document, or why its front matter was not found.
    pub fault: Option<Error>,
    /// The front matter as hosts read it.
    pub fields: Fields,
    /// Found even while their rule is off, since no other rule may print them either.
    pub secrets: Vec<Secret>,
    pub mask: Mask,
    suggestion: Option<Suggestion>,
}

impl Role {
    /// Files that penta owns are held strictly. What the user already had is at most a warning.
    pub fn severity(&self) -> Severity {
        match self {
            Self::Wiki | Self::Skill | Self::Definition => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

impl Subject {
    pub fn new(path: &str, role: &Role, content: Result<Vec<u8>>, config: &Config) -> Self {
        let (document, fault) = match content.and_then(|bytes| Document::salvage(path, bytes)) {
            Ok((file, _)) if *role == Role::Wiki && file.opens_with_rule() => {
                (Some(file.into_all_body()), None)
            }
            Ok((file, fault)) => (Some(file), fault),
            Err(fault) => (None, Some(fault)),
        };
        let text = document.as_ref().map_or("", Document::text);
        let secrets = Redactor::new(&config.redact.patterns).secrets(text);
        let is_suggestion = matches!(role, Role::Suggestion(_));
        Self {
            path: path.to_owned(),
            role: role.clone(),
            fields: document.as_ref().map(Document::loose_fields).unwrap_or_default(),
            suggestion: document.as_ref().filter(|_| is_suggestion).and_then(|it| it.data().ok()),
            mask: Mask::of(text, &secrets),
            secrets,
            document,
            fault,
        }
    }

    /// The document, if its front matter was found. Otherwise one rule has said so already.
    pub fn fenced(&self) -> Option<&Document> {
        self.document.as_ref().filter(|_| self.fault.is_none())
    }

    /// The document, if its front matter is also sound YAML.
    pub fn well_formed(&self) -> Option<&Document> {
        self.fenced().filter(|file| file.strict_fields().is_ok())
    }

    pub fn suggestion(&self) -> Option<(&Suggestion, &Document)> {
        self.suggestion.as_ref().zip(self.document.as_ref())
    }

    /// A key's value, if it is text.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// The `id` as it is spelled, also where YAML would take it for a number, as it does `12e3`.
    pub fn id(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Identified {
            id: String,
        }
        match self.fields.get("id")? {
            Value::String(id) => Some(id.clone()),
            Value::Null => None,
            _ => self.document.as_ref()?.data().ok().map(|Identified { id }| id),
        }
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The file's name without `.md`.
    pub fn stem(&self) -> &str {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        name.strip_suffix(".md").unwrap_or(name)
    }

    /// A problem that weighs as much as this kind of file does.
    pub fn problem(&self, error: Error) -> Problem {
        Problem::new(self.role.severity(), error)
    }

    /// A problem with some bytes of the text.
    pub fn problem_at(&self, span: Range<usize>, error: Error) -> Problem {
        let line = self.document.as_ref().map_or(1, |file| file.line_at(span.start));
        Problem { span: Some(span), ..self.problem(error.at(&self.path, line)) }
    }
}
