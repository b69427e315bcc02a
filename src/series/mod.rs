//! Series on their way in: where they come from, and how they are made fit for a transform.

mod batch;
mod chunk;
mod extension;
mod gaps;
mod hilbert;
mod layout;
mod limits;
mod oddities;
mod preparation;
mod prepared;
mod source;
mod spread;
mod survey;
#[cfg(feature = "python")]
mod unscaled;

pub(crate) use batch::{Batch, wrap};
pub(crate) use chunk::{Chunk, PlacedBatch};
pub(crate) use extension::Extension;
pub(crate) use gaps::{is_padding, unpadded_lengths, without_tail};
pub(crate) use layout::MAX_LENGTH;
pub use layout::{Layout, Lengths};
pub(crate) use oddities::warnings_about;
pub(crate) use preparation::Preparation;
pub(crate) use prepared::Prepared;
pub(crate) use source::Subset;
pub use source::{Source, Value};
pub(crate) use spread::Spread;
pub(crate) use survey::Extreme;
pub use survey::Survey;
#[cfg(feature = "python")]
pub(crate) use unscaled::fill_gaps;
