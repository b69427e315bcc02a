//! Saving and loading. `docs/model-files.md` defines the file.

mod atomic;
mod container;
mod format;
mod format1;
mod read;
mod settings;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::atomic::write_atomically;
use super::distributed::Accumulator;
use crate::error::bad_parameter;
use crate::{Detector, Error, Layout, Model, Result, Transformer, WindowedModel};

/// What the names of the arrays that measure novelty start with.
const NOVELTY_PREFIX: &str = "novelty.";
/// The deepest that notes may nest. The JSON reader stops at 128 levels, the header's among them.
const MAX_NOTES_DEPTH: usize = 100;

/// What is saved with a model or transformer without affecting its results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    /// The name of each channel, in order.
    pub channel_names: Option<Vec<String>>,
    /// Anything else. The Python package keeps its estimator's class and label type here.
    pub notes: serde_json::Value,
}

impl Metadata {
    /// It is all that a user can change in a fitted model, and so all that could keep its file from opening.
    fn check(&self, layout: Layout) -> Result<()> {
        if let Some(names) = &self.channel_names
            && names.len() != layout.channels
        {
            let problem = format!("has {} names for {} channels", names.len(), layout.channels);
            return Err(bad_parameter("channel_names", problem));
        }
        if depth(&self.notes) > MAX_NOTES_DEPTH {
            return Err(bad_parameter("notes", format!("must nest at most {MAX_NOTES_DEPTH} deep")));
        }
        Ok(())
    }
}

fn depth(value: &serde_json::Value) -> usize {
    let deepest = match value {
        serde_json::Value::Array(items) => items.iter().map(depth).max(),
        serde_json::Value::Object(entries) => entries.values().map(depth).max(),
        _ => return 0,
    };
    1 + deepest.unwrap_or(0)
}

/// What the names of a member's arrays start with.
fn member_prefix(member: usize) -> String {
    format!("{member}.")
}

/// What the names of a head's arrays start with, in a model with this many `heads`.
fn head_prefix(head: usize, heads: usize) -> String {
    if heads == 1 { String::new() } else { format!("head{head}.") }
}

/// The error for something unknown in a file whose checksum matches.
fn from_newer_release(what: &str, cause: &serde_json::Error) -> Error {
    Error::ModelFile(format!("it has {what} in a form from a newer release ({cause}); upgrade sprocket-ts"))
}

/// What a model file holds.
#[derive(Clone)]
pub(crate) enum Saved {
    Transformer(Transformer),
    Model(Model),
    Windowed(WindowedModel),
    Detector(Detector),
}

impl Saved {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read::saved(bytes)
    }

    #[cfg(feature = "python")]
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Transformer(transformer) => transformer.to_bytes(),
            Self::Model(model) => model.to_bytes(),
            Self::Windowed(windowed) => windowed.to_bytes(),
            Self::Detector(detector) => detector.to_bytes(),
        }
    }

    #[cfg(feature = "python")]
    pub(crate) fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        match self {
            Self::Transformer(transformer) => transformer.save(path),
            Self::Model(model) => model.save(path),
            Self::Windowed(windowed) => windowed.save(path),
            Self::Detector(detector) => detector.save(path),
        }
    }

    /// The error for a file that holds this, where `wanted` was asked for.
    fn is_not(&self, wanted: &str) -> Error {
        let held = match self {
            Self::Transformer(_) => "a transformer",
            Self::Model(_) => "a whole model",
            Self::Windowed(_) => "a windowed model",
            Self::Detector(_) => "a detector",
        };
        Error::ModelFile(format!("it holds {held}, not {wanted}"))
    }
}

impl Model {
    /// Writes a model file atomically: a failed save keeps the old file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.metadata.check(self.layout())?;
        write_atomically(path.as_ref(), &self.to_bytes())
    }

    /// Opens a model file saved from Rust or from Python.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?)
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::model(self)
    }

    /// Reads the bytes of a model file, checking all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match Saved::from_bytes(bytes)? {
            Saved::Model(model) => Ok(model),
            other => Err(other.is_not("a classifier or regressor")),
        }
    }
}

impl Transformer {
    /// Writes a model file atomically: a failed save keeps the old file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.metadata.check(self.layout())?;
        write_atomically(path.as_ref(), &self.to_bytes())
    }

    /// Opens a model file saved from Rust or from Python.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?)
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::transformer(self)
    }

    /// Reads the bytes of a model file, checking all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match Saved::from_bytes(bytes)? {
            Saved::Transformer(transformer) => Ok(transformer),
            other => Err(other.is_not("a transformer")),
        }
    }
}

impl WindowedModel {
    /// Writes a model file atomically: a failed save keeps the old file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.model.metadata.check(self.model.layout())?;
        write_atomically(path.as_ref(), &self.to_bytes())
    }

    /// Opens a model file saved from Rust or from Python.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?)
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::windowed(self)
    }

    /// Reads the bytes of a model file, checking all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match Saved::from_bytes(bytes)? {
            Saved::Windowed(windowed) => Ok(windowed),
            other => Err(other.is_not("a windowed model")),
        }
    }
}

impl Detector {
    /// Writes a model file atomically: a failed save keeps the old file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.metadata.check(self.layout())?;
        write_atomically(path.as_ref(), &self.to_bytes())
    }

    /// Opens a model file saved from Rust or from Python.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?)
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::detector(self)
    }

    /// Reads the bytes of a model file, checking all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match Saved::from_bytes(bytes)? {
            Saved::Detector(detector) => Ok(detector),
            other => Err(other.is_not("a detector")),
        }
    }
}

impl Accumulator {
    /// Bytes to send to a worker that runs the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::accumulator(self)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read::accumulator(bytes)
    }
}
