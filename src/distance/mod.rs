//! Euclidean and elastic distances between series.
//!
//! Each of the six elastic distances is a small cell [`rule`], in [`warping`] or [`edit`], written against
//! [`arithmetic`]. They share one [`walker`], which fills a [`table`] for a vector of pairs at a time.
//! [`pair`], [`pairwise`], [`mod@nearest`] and [`mod@alignment`] are the public functions. Features take
//! the [`rough`] way.

mod alignment;
mod arithmetic;
mod band;
mod bounded;
mod cases;
mod edges;
mod edit;
mod euclidean;
mod followers;
mod lanes;
mod measure;
mod metric;
mod narrow;
mod nearest;
mod pair;
mod pairwise;
mod rough;
mod rule;
mod scale;
mod search;
mod shortlist;
mod table;
mod tile;
mod trace;
mod units;
mod walker;
mod warping;
mod window;

pub use alignment::{Alignment, alignment};
pub use measure::{Channels, Measure};
pub use metric::Metric;
pub use nearest::{Neighbours, nearest};
pub use pair::distance;
pub use pairwise::pairwise_distances;
pub(crate) use rough::{Gang, RoughWalker};
pub(crate) use walker::Walker;
use walker::{Goal, Pairs};
pub use window::Window;
