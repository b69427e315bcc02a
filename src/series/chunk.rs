//! Consecutive cases, prepared once for every transform that reads them.

use super::Batch;

/// A batch has one length, so a chunk has a batch for each length among its cases.
pub(crate) struct Chunk {
    /// Which case of its source it starts with.
    pub first: usize,
    pub batches: Vec<PlacedBatch>,
}

pub(crate) struct PlacedBatch {
    pub batch: Batch,
    /// Where in the chunk each of the batch's cases is.
    pub rows: Vec<usize>,
}
