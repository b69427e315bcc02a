//! The JSON entry of model format 2, as `docs/model-files.md` defines it.
//!
//! These types are the file's own, so that the public settings can change without changing the format. A
//! reader refuses any key that it does not know, since a newer release may have given it a meaning.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(super) const FORMAT: u64 = 2;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub format: u64,
    pub layout: Layout,
    pub members: Vec<Member>,
    pub content: Content,
    pub metadata: Metadata,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layout {
    pub channels: usize,
    pub length: usize,
    pub lengths: Option<Lengths>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Lengths {
    Own,
    Pad,
    Resample,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Member {
    pub method: String,
    /// The method's own settings, by name.
    pub settings: Map<String, Value>,
    pub normalize: bool,
    pub share: Option<f64>,
    pub seed: Option<u64>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Content {
    Transformer,
    Model(Box<Model>),
    Windowed(Box<Windowed>),
    Detector(Detector),
    /// An unfinished fit, on its way between processes of one release.
    Accumulator(Accumulator),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    pub recipe: Recipe,
    pub classes: Vec<Value>,
    pub heads: Vec<Head>,
    /// The factor of the last softmax. A regressor has none.
    pub factor: Option<f64>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Windowed {
    pub model: Model,
    pub width: usize,
    pub step: usize,
    /// The mean steps that a label lasted in training.
    pub dwell: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Detector {
    /// The recipe that was asked for.
    pub members: Vec<Member>,
    pub contamination: f64,
    pub lengths: Option<Lengths>,
    pub seed: u64,
    /// The strangeness above which a case is novel.
    pub threshold: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Head {
    pub reads: Vec<Reading>,
    /// Trees have none.
    pub alpha: Option<f64>,
    pub factor: f64,
    /// Its say in the vote.
    pub weight: f64,
}

/// One member of a head.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reading {
    pub member: usize,
    pub scaling: Scaling,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scaling {
    Standard,
    Relative,
    Sparse,
    Clipped,
    Centred,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recipe {
    pub members: Vec<Member>,
    pub heads: Vec<AskedHead>,
    pub shrink: bool,
    pub lengths: Option<Lengths>,
    pub alphas: Vec<f64>,
    pub class_weight: Option<ClassWeight>,
    pub max_memory: f64,
    pub seed: u64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AskedHead {
    pub members: Vec<usize>,
    pub prior: f64,
    /// A ridge head has none.
    pub trees: Option<usize>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ClassWeight {
    Balanced,
    Given(Vec<(Value, f64)>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Accumulator {
    pub classes: Vec<Value>,
    pub heads: Vec<Vec<Reading>>,
    /// For each head, the largest squared norm that may be summed in f32, if any may.
    pub single_up_to: Vec<Option<f64>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Metadata {
    pub channel_names: Option<Vec<String>>,
    pub notes: Value,
}
