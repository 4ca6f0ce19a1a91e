//! Parses a large field whose shape differs from row to row, in one pass.
//!
//! An untagged enum or a [`Value`] would first copy all of the field, and a `Value` would also hash
//! each of its keys.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Any JSON value, parsed as `L` if it is a list and as `O` if it is an object.
pub enum Shape<L, O> {
    List(L),
    Object(O),
    Scalar(Value),
}

impl<L: Into<Value>, O: Into<Value>> From<Shape<L, O>> for Value {
    fn from(shape: Shape<L, O>) -> Self {
        match shape {
            Shape::List(list) => list.into(),
            Shape::Object(object) => object.into(),
            Shape::Scalar(value) => value,
        }
    }
}

impl<'de, L: Deserialize<'de>, O: Deserialize<'de>> Deserialize<'de> for Shape<L, O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor(PhantomData))
    }
}

struct ShapeVisitor<L, O>(PhantomData<(L, O)>);

impl<'de, L: Deserialize<'de>, O: Deserialize<'de>> Visitor<'de> for ShapeVisitor<L, O> {
    type Value = Shape<L, O>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(items)).map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        O::deserialize(MapAccessDeserializer::new(fields)).map(Shape::Object)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(text.into()))
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(text.into()))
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
pub struct Fields<'a>(Vec<(Key<'a>, Value)>);

/// A field's name, which is borrowed from the row unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Fields<'_> {
    /// Returns the value of the last field with a name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().rfind(|(key, _)| key.0 == name).map(|(_, value)| value)
    }

    /// Takes out the value of the last field that has one of the names, or else returns null.
    pub fn take(&mut self, names: &[&str]) -> Value {
        let field = self.0.iter_mut().rfind(|(key, _)| names.contains(&&*key.0));
        field.map(|(_, value)| value.take()).unwrap_or_default()
    }
}

impl From<Fields<'_>> for Value {
    fn from(fields: Fields<'_>) -> Self {
        fields.0.into_iter().map(|(key, value)| (key.0, value)).collect()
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
