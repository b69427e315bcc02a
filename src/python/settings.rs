//! Settings from JSON, with errors that name the parameter and say what it must be.
//!
//! `serde_json` words a value of the wrong type for Rust programmers ("expected usize"). So the parsed JSON is
//! read through [`Setting`], which knows what type is asked for at each step.

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::errors::Fields;
use crate::{Error, Metric, Window};

/// Reads the argument `name`. An error names the innermost field at fault, or else the argument.
pub(super) fn settings<T: DeserializeOwned>(name: &str, json: &str) -> PyResult<T> {
    let value: Value =
        serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?;
    serde_path_to_error::deserialize(Setting(&value)).map_err(|error| {
        let mut parameter = name;
        let mut at_fault = &value;
        for segment in error.path() {
            match segment {
                Segment::Map { key } => {
                    parameter = key;
                    at_fault = &at_fault[key];
                }
                Segment::Enum { variant } => at_fault = &at_fault[variant],
                Segment::Seq { index } => at_fault = &at_fault[index],
                Segment::Unknown => {}
            }
        }
        if let Some(refusal) = refusal(parameter, at_fault) {
            return refusal.into();
        }
        let problem = error.inner().to_string();
        Fields { problem, parameter: Some(parameter.into()), ..Fields::default() }.into()
    })
}

/// The crate's own error, for a setting that it checks as it is read. serde passes on only the text of such
/// an error, so the check is made again to get its fields.
fn refusal(parameter: &str, value: &Value) -> Option<Error> {
    match parameter {
        "window" => Window::try_from(value.clone()).err(),
        "distance" | "mix" => {
            let mut parameters = Vec::new();
            for (name, number) in value["parameters"].as_object()? {
                parameters.push((name, number.as_f64()?));
            }
            Metric::named(value["name"].as_str()?, parameters).err()
        }
        _ => None,
    }
}

/// What is wrong with a setting. It goes on from the setting's name.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Problem(String);

impl de::Error for Problem {
    fn custom<T: Display>(reason: T) -> Self {
        Self(format!("cannot be used: {reason}"))
    }

    fn unknown_variant(given: &str, choices: &'static [&'static str]) -> Self {
        Self(format!("must be one of {choices:?}, but is {given:?}"))
    }
}

/// A JSON value that is being read as one of the crate's types.
#[derive(Clone, Copy)]
struct Setting<'a>(&'a Value);

impl<'a> Setting<'a> {
    /// Reads the value if it `fits`, and otherwise says that it must be what is `wanted`.
    fn expect<V: Visitor<'a>>(self, fits: bool, wanted: &str, visitor: V) -> Result<V::Value, Problem> {
        if !fits {
            return Err(self.is_not(wanted));
        }
        self.deserialize_any(visitor)
    }

    fn is_not(self, wanted: &str) -> Problem {
        let in_python = match self.0 {
            Value::Null => "None".into(),
            Value::Bool(true) => "True".into(),
            Value::Bool(false) => "False".into(),
            other => other.to_string(),
        };
        Problem(format!("must be {wanted}, but is {in_python}"))
    }
}

fn entries(map: &Map<String, Value>) -> impl Iterator<Item = (&str, Setting<'_>)> {
    map.iter().map(|(key, value)| (key.as_str(), Setting(value)))
}

impl<'a> IntoDeserializer<'a, Problem> for Setting<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Setting<'a> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.0 {
            Value::Array(items) => SeqDeserializer::new(items.iter().map(Setting)).deserialize_any(visitor),
            Value::Object(map) => MapDeserializer::new(entries(map)).deserialize_any(visitor),
            scalar => scalar.deserialize_any(visitor).map_err(de::Error::custom),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.expect(self.0.is_boolean(), "True or False", visitor)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.expect(self.0.is_u64(), "a positive whole number", visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.expect(self.0.is_number(), "a number", visitor)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.expect(self.0.is_string(), "text", visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.expect(self.0.is_array(), "a list", visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.expect(self.0.is_object(), "a dict", visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _name: &str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &str,
        choices: &[&str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match self.0 {
            Value::String(choice) => visitor.visit_enum(choice.as_str().into_deserializer()),
            Value::Object(map) if map.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries(map))))
            }
            _ => Err(self.is_not(&format!("one of {choices:?}"))),
        }
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 u32 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct struct
        identifier ignored_any
    }
}
