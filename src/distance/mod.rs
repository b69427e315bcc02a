//! Euclidean and elastic distances between series.
//!
//! The six elastic distances share one [`walker`]; each is a small cell rule in [`warping`] or [`edit`].

mod band;
mod edit;
mod euclidean;
mod metric;
mod pairwise;
mod rule;
mod tile;
mod walker;
mod warping;
mod window;

pub use metric::Metric;
pub use pairwise::{distance, pairwise_distances};
pub(crate) use walker::Walker;
pub use window::Window;
