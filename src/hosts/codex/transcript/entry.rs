//! Parses one row of a rollout. Codex writes a row's type before its payload, so one pass is enough.

use std::fmt;

use jiff::Timestamp;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::rows::{Context, Event, Item, Meta, UsageRecord};
use crate::base;
use crate::base::trace::lenient;
use crate::hosts::common::transcript::content;
use crate::hosts::common::transcript::input::Row;

pub struct Entry {
    pub time: Option<Timestamp>,
    pub ordinal: Option<u64>,
    pub body: Body,
}

pub enum Body {
    Meta(Box<Meta>),
    Context(Context),
    Item(Item),
    Event(Event),
    Usage(UsageRecord),
}

impl Entry {
    /// Parses a row, or returns `None` for a row of a type that penta does not use.
    pub fn parse(row: &Row) -> base::Result<Option<Self>> {
        row.parse().map(|Parsed(entry)| entry)
    }
}

/// The top-level keys of a row in a Codex transcript.
#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Timestamp,
    Ordinal,
    Type,
    Payload,
    #[serde(other)]
    Other,
}

/// The type of a row, which decides how its payload is parsed.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    SessionMeta,
    TurnContext,
    ResponseItem,
    EventMsg,
    TokenUsageRecord,
    #[serde(other)]
    Other,
}

impl<'de> DeserializeSeed<'de> for Kind {
    type Value = Option<Body>;

    fn deserialize<D: Deserializer<'de>>(self, payload: D) -> Result<Option<Body>, D::Error> {
        Ok(Some(match self {
            Self::SessionMeta => Body::Meta(Deserialize::deserialize(payload)?),
            Self::TurnContext => Body::Context(Context::deserialize(payload)?),
            Self::ResponseItem => Body::Item(Item::deserialize(payload)?),
            Self::EventMsg => Body::Event(Event::deserialize(payload)?),
            Self::TokenUsageRecord => Body::Usage(UsageRecord::deserialize(payload)?),
            Self::Other => return IgnoredAny::deserialize(payload).map(|_| None),
        }))
    }
}

/// A parsed row of a Codex transcript, which is `None` if penta does not use the row's type.
struct Parsed(Option<Entry>);

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(row: D) -> Result<Self, D::Error> {
        row.deserialize_map(RowVisitor)
    }
}

struct RowVisitor;

impl<'de> Visitor<'de> for RowVisitor {
    type Value = Parsed;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Parsed, A::Error> {
        let (mut time, mut ordinal, mut body) = (None, None, None);
        let mut kind: Option<Kind> = None;
        // A program that sorts a row's keys puts the payload before the type.
        let mut early_payload: Option<Value> = None;
        while let Some(key) = fields.next_key()? {
            match (key, kind) {
                (Key::Timestamp, _) => time = read_next(&mut fields, content::time)?,
                (Key::Ordinal, _) => ordinal = read_next(&mut fields, lenient::amount)?,
                (Key::Type, _) => kind = read_next(&mut fields, content::or_default)?,
                (Key::Payload, Some(kind)) => body = fields.next_value_seed(kind)?,
                (Key::Payload, None) => early_payload = Some(fields.next_value()?),
                (Key::Other, _) => fields.next_value().map(|IgnoredAny| ())?,
            }
        }
        let Some(kind) = kind.filter(|it| *it != Kind::Other) else { return Ok(Parsed(None)) };
        if let Some(payload) = early_payload {
            body = kind.deserialize(payload).map_err(Error::custom)?;
        }
        let body = body.ok_or_else(|| Error::missing_field("payload"))?;
        Ok(Parsed(Some(Entry { time, ordinal, body })))
    }
}

/// Deserializes the value of a map's current key with the given function, which can accept several
/// spellings of the value.
fn read_next<'de, A: MapAccess<'de>, T>(
    fields: &mut A,
    read: fn(Value) -> serde_json::Result<T>,
) -> Result<T, A::Error> {
    read(fields.next_value()?).map_err(Error::custom)
}
