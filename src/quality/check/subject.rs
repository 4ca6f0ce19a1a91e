//! Reads and parses each checked file once, so that all the rules can share the result.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::mask::Mask;
use crate::base::document::{Document, Fields};
use crate::base::redact::{Redactor, Secret};
use crate::base::trace::AgentId;
use crate::base::{Diagnostic, Error, Severity, text};
use crate::hosts::loaded::is_markdown;
use crate::knowledge::skill::{Suggestion, SuggestionState};

/// The kind of a file that `penta check` reads, such as a skill, a note or the settings. It decides
/// which rules apply, and at what severity.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    Config,
    /// An agent's own file in `.memory/agents`, which holds its stage.
    Agent(AgentId),
    /// A note in an agent's folder, which is part of that agent's specialist memory.
    Note(AgentId),
    Memory,
    Suggestion(SuggestionState),
    Case,
    Template,
    /// A file that defines one of the gate's reviewer roles.
    Reviewer,
    Allowlist,
    Wiki,
    Skill,
    /// A host's definition of an agent.
    Definition,
    /// Any other file that a host gives to agents, such as `AGENTS.md`, or a file imported by one.
    Instructions,
    /// A file that comes with a skill, or a skill that the settings do not name.
    SkillResource,
    /// One of the project's own documents, which the setting `docs` names.
    Docs,
}

/// A file's bytes, or the reason why they could not be read.
pub enum Content {
    Bytes(Vec<u8>),
    /// The file's path is a symlink that leads out of the repository, so its content is never
    /// committed.
    Outside(Error),
    Unreadable(Error),
}

/// One file that `penta check` has read, with its role and its parsed front matter.
pub struct Subject {
    pub path: String,
    pub role: Role,
    /// The parsed file, or `None` if the file is not text or could not be read. Text that is not
    /// UTF-8 is decoded as far as possible, so that a stray byte hides no secret.
    pub document: Option<Document>,
    /// Why the file could not be read or parsed, or why its front matter was not found. It is
    /// `None` if there was no such problem.
    pub fault: Option<Error>,
    /// The file's front matter, read as leniently as hosts read it.
    pub fields: Fields,
    /// Whether the file could be committed although no rule can read its content.
    pub is_unchecked: bool,
    patterns: Arc<[Regex]>,
    secrets: OnceLock<Vec<Secret>>,
    mask: OnceLock<Mask>,
    suggestion: Option<Suggestion>,
}

impl Role {
    /// Returns the default severity for this kind of file. A fault in a file that penta owns is an
    /// error, and a fault in the user's own wiki, skills or instructions is a warning.
    pub fn severity(&self) -> Severity {
        match self {
            Self::Wiki | Self::Skill | Self::Definition => Severity::Warning,
            _ if self.is_free_form() => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// Tells whether penta expects no structure of the file, and looks only at its characters.
    pub fn is_free_form(&self) -> bool {
        matches!(self, Self::Instructions | Self::SkillResource | Self::Docs)
    }
}

impl Subject {
    pub fn new(path: &str, role: &Role, content: Content, patterns: &Arc<[Regex]>) -> Self {
        let is_outside = matches!(content, Content::Outside(_));
        let (document, fault) = match content {
            Content::Bytes(bytes) => parse(path, role, bytes),
            Content::Outside(fault) | Content::Unreadable(fault) => (None, Some(fault)),
        };
        let is_suggestion = matches!(role, Role::Suggestion(_));
        Self {
            path: path.to_owned(),
            role: role.clone(),
            fields: document.as_ref().map(Document::loose_fields).unwrap_or_default(),
            suggestion: document.as_ref().filter(|_| is_suggestion).and_then(|it| it.data().ok()),
            is_unchecked: document.is_none() && fault.is_some() && !is_outside,
            patterns: Arc::clone(patterns),
            secrets: OnceLock::new(),
            mask: OnceLock::new(),
            document,
            fault,
        }
    }

    /// Finds the file's secrets. They are needed even while the `secret` rule is off, since no
    /// other rule may print them either.
    pub fn secrets(&self) -> &[Secret] {
        self.secrets.get_or_init(|| Redactor::new(&self.patterns).secrets(self.text()))
    }

    pub fn mask(&self) -> &Mask {
        self.mask.get_or_init(|| Mask::of(self.text(), self.secrets()))
    }

    fn text(&self) -> &str {
        self.document.as_ref().map_or("", Document::text)
    }

    /// Returns the parsed file, unless its encoding or the `---` lines around its front matter are
    /// faulty. The `front-matter` rule reports those faults, so other rules can skip the file.
    pub fn fenced(&self) -> Option<&Document> {
        self.document.as_ref().filter(|_| self.fault.is_none())
    }

    /// Returns the parsed file if it has no fault and its front matter is valid YAML.
    pub fn well_formed(&self) -> Option<&Document> {
        self.fenced().filter(|file| file.strict_fields().is_ok())
    }

    pub fn suggestion(&self) -> Option<(&Suggestion, &Document)> {
        self.suggestion.as_ref().zip(self.document.as_ref())
    }

    /// Returns the value of a front matter key, if that value is text.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// Returns the file's `id` exactly as it is spelled, even where YAML would read a number, as in
    /// `12e3`.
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

    /// Returns the file's name without `.md`.
    pub fn stem(&self) -> &str {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        name.strip_suffix(".md").unwrap_or(name)
    }

    /// Makes a diagnostic with the default severity for this kind of file.
    pub fn diagnostic(&self, rule: &'static str, detail: Error) -> Diagnostic {
        Diagnostic::new(rule, self.role.severity(), detail)
    }

    /// Makes a diagnostic about some bytes of this file, with the default severity for its kind.
    pub fn diagnostic_at(
        &self,
        rule: &'static str,
        span: Range<usize>,
        detail: Error,
    ) -> Diagnostic {
        let line = self.document.as_ref().map_or(1, |file| file.line_at(span.start));
        Diagnostic { span: Some(span), ..self.diagnostic(rule, detail.at(&self.path, line)) }
    }
}

/// Parses a file for `penta check`. Returns the document unless the file is binary, and any fault
/// in its encoding or in the `---` lines around its front matter.
fn parse(path: &str, role: &Role, bytes: Vec<u8>) -> (Option<Document>, Option<Error>) {
    match Document::parse_leniently(path, bytes.clone()) {
        Ok((file, _))
            if role.is_free_form()
                || (*role == Role::Wiki && file.opens_with_horizontal_rule()) =>
        {
            (Some(file.into_all_body()), None)
        }
        Ok((file, fault)) => (Some(file), fault),
        Err(fault) => match decode(&bytes) {
            Some(text) => {
                let file = Document::parse_leniently(path, text.into()).ok();
                (file.map(|(file, _)| file.into_all_body()), Some(fault))
            }
            // An instruction file may import a picture.
            None if role.is_free_form() && !is_markdown(path) => (None, None),
            None => (None, Some(fault)),
        },
    }
}

/// Decodes text as far as that is possible. Returns `None` for binary data.
fn decode(bytes: &[u8]) -> Option<String> {
    let decoded = text::decode(bytes);
    (!decoded.contains('\0')).then(|| decoded.into_owned())
}
