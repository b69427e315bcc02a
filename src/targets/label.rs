//! The names of classes.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The name of a class.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Label {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Any text. The labels read from files are all of this kind.
    Text(String),
}

macro_rules! labels_from {
    ($($variant:ident($type:ty))*) => {$(
        impl From<$type> for Label {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
labels_from!(Bool(bool) Int(i32) Int(u32) Int(i64) Float(f64) Text(&str) Text(String));

impl Label {
    /// Whether two labels name the same class, as 1, 1.0 and true do in Python.
    pub(crate) fn means(&self, other: &Self) -> bool {
        match (self.whole_number(), other.whole_number()) {
            (Some(mine), Some(theirs)) => mine == theirs,
            _ => self == other,
        }
    }

    fn whole_number(&self) -> Option<i128> {
        match *self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Float(value) if value.fract() == 0.0 && value.abs() < 1e30 => Some(value as i128),
            _ => None,
        }
    }

    /// A total order, in which -0 equals 0.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Float(mine), Self::Float(theirs)) => (mine + 0.0).total_cmp(&(theirs + 0.0)),
            _ => self.partial_cmp(other).expect("only two floats can be unordered"),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}
