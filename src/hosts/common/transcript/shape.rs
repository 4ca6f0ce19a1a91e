//! Parses a large field whose shape differs from row to row, in one pass.
//!
//! An untagged enum or a [`Value`] would first copy all of the field, and a `Value` would also hash
//! each of its keys.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::base::trace::lenient;

/// Any JSON value, parsed as `L` if it is a list and as `O` if it is an object.
pub enum Shape<'a, L = Value, O = Value> {
    List(L),
    Object(O),
    /// A string, which is borrowed from the row unless it has escapes.
    Text(Cow<'a, str>),
    Scalar(Value),
}

impl<'a> Shape<'a> {
    /// Converts the value to text as [`lenient::to_text`] does, without copying a string.
    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text,
            other => lenient::to_text(other.into()).into(),
        }
    }

    /// Returns the value if it is a string.
    pub fn into_string(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text.into_owned()) } else { None }
    }
}

impl<L: Into<Value>, O: Into<Value>> From<Shape<'_, L, O>> for Value {
    fn from(shape: Shape<'_, L, O>) -> Self {
        match shape {
            Shape::List(list) => list.into(),
            Shape::Object(object) => object.into(),
            Shape::Text(text) => text.into(),
            Shape::Scalar(value) => value,
        }
    }
}

impl<'de: 'a, 'a, L: Deserialize<'de>, O: Deserialize<'de>> Deserialize<'de> for Shape<'a, L, O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor(PhantomData))
    }
}

struct ShapeVisitor<L, O>(PhantomData<(L, O)>);

impl<'de, L: Deserialize<'de>, O: Deserialize<'de>> Visitor<'de> for ShapeVisitor<L, O> {
    type Value = Shape<'de, L, O>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(items)).map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        O::deserialize(MapAccessDeserializer::new(fields)).map(Shape::Object)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Shape::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        self.visit_string(text.to_owned())
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Self::Value, E> {
        Ok(Shape::Text(text.into()))
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(flag.into()))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(number.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(number.into()))
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(Value::Null))
    }
}

/// The fields of an object that has only a few, in their order.
pub struct Fields<'a>(Vec<(Text<'a>, Shape<'a>)>);

/// A string, which is borrowed from the row unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'a> Fields<'a> {
    /// Returns the value of the last field with a name.
    pub fn get(&self, name: &str) -> Option<&Shape<'a>> {
        self.0.iter().rfind(|(key, _)| key.0 == name).map(|(_, value)| value)
    }

    /// Takes out the value of the last field that has one of the names, or else returns null.
    pub fn take(&mut self, names: &[&str]) -> Shape<'a> {
        let null = || Shape::Scalar(Value::Null);
        let field = self.0.iter_mut().rfind(|(key, _)| names.contains(&&**key));
        field.map_or_else(null, |(_, value)| std::mem::replace(value, null()))
    }
}

impl From<Fields<'_>> for Value {
    fn from(fields: Fields<'_>) -> Self {
        fields.0.into_iter().map(|(key, value)| (key.0, Value::from(value))).collect()
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Fields<'de>, A::Error> {
        let entries = std::iter::from_fn(|| fields.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Fields)
    }
}
