//! Series on their way in: where they come from, and how they are made fit for a transform.

mod batch;
mod gaps;
mod prepare;
mod source;
mod survey;

pub(crate) use batch::Batch;
pub use gaps::fill_gaps;
pub(crate) use gaps::{is_padding, without_tail};
pub(crate) use prepare::{Preparation, Prepared};
pub use source::{Source, Subset, Value};
pub use survey::{Layout, Lengths, MAX_LENGTH, Survey};
