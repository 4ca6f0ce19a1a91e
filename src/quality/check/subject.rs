//! One file, read once for all the rules.

use std::io::Read;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs_io::DecodeReaderBytes;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::mask::Mask;
use super::{Problem, Severity};
use crate::base::Error;
use crate::base::document::{Document, Fields};
use crate::base::redact::{Redactor, Secret};
use crate::base::trace::AgentId;
use crate::knowledge::skill::{Shelf, Suggestion};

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
    /// Any other file that a host gives to agents, such as `AGENTS.md`, or one that it imports.
    Instructions,
    /// A file that comes with a skill, or a skill that the settings do not name.
    SkillResource,
}

/// A file's bytes, or why there are none.
pub enum Content {
    Bytes(Vec<u8>),
    /// A symlink leads out of the repository, so the content is never committed.
    Outside(Error),
    Unreadable(Error),
}

pub struct Subject {
    pub path: String,
    pub role: Role,
    /// Absent if the file is not text, or could not be read. Text that is not UTF-8 is here as far
    /// as it can be decoded, so that a stray byte hides no secret.
    pub document: Option<Document>,
    /// Why there is no document, or why its front matter was not found.
    pub fault: Option<Error>,
    /// The front matter as hosts read it.
    pub fields: Fields,
    /// The content could be committed, and no rule can look at it.
    pub is_unchecked: bool,
    patterns: Arc<[Regex]>,
    secrets: OnceLock<Vec<Secret>>,
    mask: OnceLock<Mask>,
    suggestion: Option<Suggestion>,
}

impl Role {
    /// Files that penta owns are held strictly. What the user already had is at most a warning.
    pub fn severity(&self) -> Severity {
        match self {
            Self::Wiki | Self::Skill | Self::Definition => Severity::Warning,
            _ if self.is_free_form() => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// Tells whether penta expects no structure of the file, and looks only at its characters.
    pub fn is_free_form(&self) -> bool {
        matches!(self, Self::Instructions | Self::SkillResource)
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

    /// Finds the secrets, also while their rule is off, since no other rule may print them either.
    pub fn secrets(&self) -> &[Secret] {
        self.secrets.get_or_init(|| Redactor::new(&self.patterns).secrets(self.text()))
    }

    pub fn mask(&self) -> &Mask {
        self.mask.get_or_init(|| Mask::of(self.text(), self.secrets()))
    }

    fn text(&self) -> &str {
        self.document.as_ref().map_or("", Document::text)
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

/// Returns the file's document, and what is wrong with its encoding or its front matter's fences.
fn parse(path: &str, role: &Role, bytes: Vec<u8>) -> (Option<Document>, Option<Error>) {
    match Document::salvage(path, bytes.clone()) {
        Ok((file, _)) if role.is_free_form() || (*role == Role::Wiki && file.opens_with_rule()) => {
            (Some(file.into_all_body()), None)
        }
        Ok((file, fault)) => (Some(file), fault),
        Err(fault) => match decode(&bytes) {
            Some(text) => {
                let file = Document::salvage(path, text.into()).ok();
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
    let mut decoded = Vec::new();
    DecodeReaderBytes::new(bytes).read_to_end(&mut decoded).ok()?;
    (!decoded.contains(&0)).then(|| String::from_utf8_lossy(&decoded).into_owned())
}

/// Tells whether a file's name marks it as Markdown.
pub fn is_markdown(path: &str) -> bool {
    has_ending(path, &[".md", ".mdc", ".cursorrules"])
}

/// Tells whether a path has one of some endings, in any letter case.
pub fn has_ending(path: &str, endings: &[&str]) -> bool {
    let ends_with = |ending: &&str| {
        let end = path.get(path.len().saturating_sub(ending.len())..);
        end.is_some_and(|end| end.eq_ignore_ascii_case(ending))
    };
    endings.iter().any(ends_with)
}
