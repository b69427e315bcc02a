//! Fast time-series classification and regression: SPROCKET, the ROCKET family and elastic distances.
//!
//! A [`Recipe`] names some transforms and fits them, with their heads, into a [`Model`].
//!
//! ```
//! use sprocket_ts::{Context, Label, Model, Recipe, Sprocket, Targets, ndarray::Array2};
//!
//! // Twenty waves of 60 points, slow and fast in turn.
//! let wave = |(case, time): (usize, usize)| (time as f64 * [0.2, 0.5][case % 2] + case as f64).sin();
//! let series = Array2::from_shape_fn((20, 60), wave);
//! let labels = Targets::labels((0..20).map(|case| ["slow", "fast"][case % 2]));
//!
//! let context = Context::default();
//! let model = Recipe::new(Sprocket::default()).fit(&series, &labels, None, &context)?;
//! let copy = Model::from_bytes(&model.to_bytes())?;
//! assert_eq!(copy.predict(&series, &context)?[1], Label::from("fast"));
//! # Ok::<(), sprocket_ts::Error>(())
//! ```
//!
//! [`Recipe::committee`] is the most accurate model, in which six transforms vote. A
//! [`Transformer`] gives features for a head of your own, [`pairwise_distances`] gives the distances alone,
//! and [`read`] loads the archives' files. Series come from any [`Source`]. A [`WindowedModel`] labels
//! continuous recordings and live streams.

#[cfg(target_endian = "big")]
compile_error!("model files are little-endian, and their arrays are copied as they are");

mod allocate;
mod arrays;
mod distance;
pub mod error;
mod forest;
mod groups;
mod io;
mod kernel;
mod kinship;
mod model;
mod parallel;
#[cfg(feature = "python")]
mod python;
mod random;
pub mod ridge;
mod series;
mod simd;
mod targets;
mod transform;
mod windowed;

pub use distance::{
    Alignment, Channels, Measure, Metric, Neighbours, Window, alignment, distance, nearest,
    pairwise_distances,
};
#[doc(no_inline)]
pub use error::{Error, Result};
pub use io::{Dataset, TableFormat, parse, read};
pub use model::{
    ClassWeight, Detector, DetectorRecipe, Head, Learner, Member, Metadata, Model, Recipe, Transformer,
    distributed,
};
pub use ndarray;
pub use parallel::{Context, Progress};
pub use series::{Layout, Lengths, Source, Value};
pub use simd::{Float, SimdLevel};
pub use targets::{Label, Targets};
pub use transform::{
    Hydra, Kgmtp, Method, MiniRocket, MultiRocket, Padding, Quant, Rocket, Selection, Shapelets, Sprocket,
    Words,
};
pub use windowed::{Segment, Stream, Stretch, WindowedModel, Windowing};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
