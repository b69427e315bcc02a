//! The model file: safetensors, with the settings in one JSON entry. `docs/model-files.md` is its definition.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::input::Features;
use super::{Accumulator, Member, Model, Recipe, Transformer};
use crate::arrays::{Array, Arrays};
use crate::error::ensure;
use crate::ridge::{Linear, Precision};
use crate::targets::scores_for;
use crate::transform::{Scaling, ScalingKind};
use crate::{Error, Label, Layout, Result, Targets};

const FORMAT: u64 = 1;
const ENTRY: &str = "sprocket-ts";
const CHECKSUM: &str = "checksum";

/// What is saved with a model or transformer without affecting its results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    /// The name of each channel, in order.
    pub channel_names: Option<Vec<String>>,
    /// Anything else. The Python package keeps its estimator's class and label type here.
    pub notes: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    layout: Layout,
    members: Vec<Member>,
    /// One for each member, or none for a transformer on its own.
    scalings: Vec<ScalingKind>,
    content: Content,
    metadata: Metadata,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Transformer,
    Model { recipe: Recipe, classes: Vec<Label>, alpha: f64, factor: f64 },
    Accumulator { classes: Vec<Label>, precision: Precision },
}

fn checksum(settings: &str, arrays: &Arrays) -> Vec<u8> {
    let mut hash = Xxh3::new();
    hash.update(settings.as_bytes());
    for (name, array) in &arrays.by_name {
        hash.update(format!("{name} {} {:?}", array.dtype, array.shape).as_bytes());
        hash.update(&array.bytes);
    }
    hash.digest128().to_le_bytes().to_vec()
}

fn encode(
    transformers: &[Transformer],
    scalings: &[Scaling],
    content: Content,
    metadata: &Metadata,
    mut arrays: Arrays,
) -> Vec<u8> {
    for (index, transformer) in transformers.iter().enumerate() {
        let mut own = transformer.arrays();
        scalings.get(index).inspect(|scaling| scaling.save(&mut own));
        arrays.nest(&format!("{index}."), own);
    }
    let header = Header {
        format: FORMAT,
        layout: transformers[0].layout(),
        members: transformers.iter().map(|transformer| transformer.member().clone()).collect(),
        scalings: scalings.iter().map(|scaling| scaling.kind).collect(),
        content,
        metadata: metadata.clone(),
    };
    let settings = serde_json::to_string(&header).expect("the header is plain data");
    let bytes = checksum(&settings, &arrays);
    arrays
        .by_name
        .insert(CHECKSUM.into(), Array { dtype: Dtype::U8, shape: vec![bytes.len()], bytes: bytes.into() });
    let tensors = arrays.by_name.iter().map(|(name, array)| {
        (
            name,
            TensorView::new(array.dtype, array.shape.clone(), &array.bytes).expect("an array has its shape"),
        )
    });
    safetensors::serialize(tensors, Some(HashMap::from([(ENTRY.into(), settings)])))
        .expect("the header is small")
}

/// The verified settings and arrays of a file.
fn unpack(bytes: &[u8]) -> Result<(Header, Arrays<'_>)> {
    let damaged =
        |error| Error::ModelFile(format!("it is cut short, damaged, or not a model file ({error})"));
    let (_, index) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let settings = index.metadata().as_ref().and_then(|entries| entries.get(ENTRY));
    let settings = settings.ok_or_else(|| Error::ModelFile("it was not saved by sprocket-ts".into()))?;
    let unreadable = |error| Error::ModelFile(format!("its settings are damaged ({error})"));
    let format =
        serde_json::from_str::<serde_json::Value>(settings).map_err(unreadable)?.get("format").cloned();
    let format = format.unwrap_or_default();
    ensure!(
        format == FORMAT,
        "it has format {format}, and this release reads format {FORMAT}; upgrade sprocket-ts if the file \
         is newer"
    );
    let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let mut arrays = Arrays::default();
    for (name, view) in tensors.iter() {
        arrays.by_name.insert(
            name.into(),
            Array { dtype: view.dtype(), shape: view.shape().to_vec(), bytes: view.data().into() },
        );
    }
    let stored = arrays.by_name.remove(CHECKSUM);
    ensure!(
        stored.is_some_and(|stored| stored.bytes == checksum(settings, &arrays)),
        "its checksum does not match, so it was altered or damaged"
    );
    Ok((serde_json::from_str(settings).map_err(unreadable)?, arrays))
}

/// Unpacks a file and its members, and lets `build` make something of them.
fn decode<T>(
    bytes: &[u8],
    build: impl FnOnce(Content, Features, Metadata, Arrays) -> Result<T>,
) -> Result<T> {
    let decode = || {
        let (Header { layout, members, scalings, content, metadata, .. }, arrays) = unpack(bytes)?;
        let alone = matches!(content, Content::Transformer);
        let counts = if alone { (1, 0) } else { (members.len().clamp(1, 1000), members.len()) };
        ensure!((members.len(), scalings.len()) == counts, "it has the wrong number of members");
        let names = metadata.channel_names.as_ref().map_or(layout.channels, Vec::len);
        ensure!(names == layout.channels, "it has {names} names for {} channels", layout.channels);
        let mut features = Features { transformers: Vec::new(), scalings: Vec::new() };
        for (index, member) in members.into_iter().enumerate() {
            let own = arrays.nested(&format!("{index}."));
            let transformer = Transformer::from_arrays(&own, member, layout)?;
            features.scalings.extend(
                scalings
                    .get(index)
                    .map(|&kind| Scaling::load(&own, kind, transformer.width()))
                    .transpose()?,
            );
            features.transformers.push(transformer);
        }
        build(content, features, metadata, arrays)
    };
    decode().map_err(|error| {
        if let Error::Invalid(message) = error { Error::ModelFile(message.to_string()) } else { error }
    })
}

/// Replaces the file at `path` in one step, so that a failure leaves the old one.
fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        ensure!(old.is_file(), "{} is not a regular file, so no model is saved over it", path.display());
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// What a model file holds.
#[derive(Clone)]
pub enum Saved {
    /// A transform on its own.
    Transformer(Transformer),
    /// A classifier or a regressor.
    Model(Model),
}

impl Saved {
    /// Reads the bytes of a model file, checking all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        decode(bytes, |content, mut features, metadata, arrays| match content {
            Content::Transformer => {
                let mut transformer = features.transformers.swap_remove(0);
                transformer.metadata = metadata;
                Ok(Self::Transformer(transformer))
            }
            Content::Model { recipe, classes, alpha, factor } => {
                recipe.check()?;
                ensure!(
                    classes.len() != 1 && factor > 0.0 && factor <= 1e6,
                    "its classes or its probability factor are unusable"
                );
                let scores = if classes.is_empty() {
                    arrays.size("intercepts", 0)?
                } else {
                    scores_for(classes.len())
                };
                let shape = [scores, features.width()];
                let coefficients = Array2::from_shape_vec(shape, arrays.get("coefficients", &shape)?)
                    .expect("the sizes agree");
                let linear = Arc::new(Linear {
                    coefficients,
                    intercepts: arrays.get("intercepts", &[scores])?.into(),
                });
                Ok(Self::Model(Model {
                    recipe,
                    features: features.into(),
                    linear,
                    alpha,
                    factor,
                    classes,
                    metadata,
                }))
            }
            Content::Accumulator { .. } => Err(Error::ModelFile("it holds an unfinished fit".into())),
        })
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Transformer(transformer) => transformer.to_bytes(),
            Self::Model(model) => model.to_bytes(),
        }
    }

    /// Writes its model file atomically: a failed save keeps the old file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes();
        // A file that would not open again must not replace one that does.
        Self::from_bytes(&bytes)?;
        write_atomically(path.as_ref(), &bytes)
    }
}

macro_rules! files {
    ($name:ident, $wrong:literal) => {
        impl $name {
            /// Writes a model file atomically: a failed save keeps the old file.
            pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
                Saved::$name(self.clone()).save(path)
            }

            /// Opens a model file saved from Rust or from Python.
            pub fn load(path: impl AsRef<Path>) -> Result<Self> {
                Self::from_bytes(&std::fs::read(path)?)
            }

            /// Reads the bytes of a model file.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
                let Saved::$name(found) = Saved::from_bytes(bytes)? else {
                    return Err(Error::ModelFile($wrong.into()));
                };
                Ok(found)
            }
        }
    };
}
files!(Model, "it holds a transformer, not a classifier or regressor");
files!(Transformer, "it holds a whole model, not a transformer");

impl Transformer {
    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(std::slice::from_ref(self), &[], Content::Transformer, &self.metadata, Arrays::default())
    }
}

impl Model {
    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (Linear { coefficients, intercepts }, mut arrays) = (&*self.linear, Arrays::default());
        arrays.put(
            "coefficients",
            coefficients.shape(),
            coefficients.as_slice().expect("the layout is standard"),
        );
        arrays.put("intercepts", intercepts.shape(), &intercepts.to_vec());
        let (recipe, classes) = (self.recipe.clone(), self.classes.clone());
        let content = Content::Model { recipe, classes, alpha: self.alpha, factor: self.factor };
        encode(&self.features.transformers, &self.features.scalings, content, &self.metadata, arrays)
    }
}

impl Accumulator {
    /// Bytes to send to a worker that runs the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut arrays = Arrays::default();
        arrays.put("weights", &[self.weights.len()], &self.weights);
        self.targets.save(&mut arrays);
        let content =
            Content::Accumulator { classes: self.targets.classes().to_vec(), precision: self.precision };
        encode(&self.features.transformers, &self.features.scalings, content, &Metadata::default(), arrays)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        decode(bytes, |content, features, _, arrays| {
            let Content::Accumulator { classes, precision } = content else {
                return Err(Error::ModelFile("it does not hold an unfinished fit".into()));
            };
            let targets = Targets::load(&arrays, classes)?;
            Ok(Self {
                features: features.into(),
                weights: arrays.get("weights", &[targets.cases()])?,
                targets,
                precision,
            })
        })
    }
}
