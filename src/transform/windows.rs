//! Running a transform that needs one length on series of others.
//!
//! A shorter series is extended. A longer one is covered by the fewest evenly spaced windows, and its features
//! are the mean of theirs.

use super::Request;
use super::apply::{CHUNK_BYTES, apply_to_chunk};
use crate::allocate::zeros;
use crate::series::{Batch, Chunk, Extension, Layout, PlacedBatch};
use crate::{Context, Result};

struct Window<'a> {
    batch: &'a Batch,
    /// Its case, by its place in the batch and in the chunk.
    case: usize,
    row: usize,
    start: usize,
    /// One over the number of its case's windows.
    weight: f32,
}

fn windows(chunk: &Chunk, length: usize) -> Vec<Window<'_>> {
    let mut windows = Vec::new();
    for PlacedBatch { batch, rows } in &chunk.batches {
        let count = batch.length.div_ceil(length);
        let last_start = batch.length.saturating_sub(length);
        for (case, &row) in rows.iter().enumerate() {
            for window in 0..count {
                let start = window * last_start / (count - 1).max(1);
                windows.push(Window { batch, case, row, start, weight: (count as f32).recip() });
            }
        }
    }
    windows
}

pub(super) fn apply_in_windows(
    request: Request,
    chunk: &Chunk,
    layout: Layout,
    extension: Extension,
    context: &Context,
) -> Result<()> {
    let Request { fitted, mut out } = request;
    out.fill(0.0);
    let window_bytes = Batch::case_bytes(layout) + (out.ncols() * size_of::<f32>()) as f64;
    let at_once = ((CHUNK_BYTES / window_bytes) as usize).max(1);
    for windows in windows(chunk, layout.length).chunks(at_once) {
        let batch = cut(windows, layout, fitted.reach(), extension)?;
        let of_windows =
            Chunk { first: 0, batches: vec![PlacedBatch { batch, rows: (0..windows.len()).collect() }] };
        let mut features = zeros(windows.len(), out.ncols())?;
        let applied =
            apply_to_chunk(vec![Request { fitted, out: features.view_mut() }], &of_windows, layout, context);
        applied.map_err(|error| error.renumbered(|window| chunk.first + windows[window].row))?;
        for (window, features) in windows.iter().zip(features.rows()) {
            out.row_mut(window.row).scaled_add(window.weight, &features);
        }
    }
    Ok(())
}

/// A batch with a case for each window.
fn cut(windows: &[Window], layout: Layout, margin: usize, extension: Extension) -> Result<Batch> {
    let mut batch = Batch::zeros(windows.len(), layout.channels, layout.length, margin)?;
    for (index, out) in batch.series_mut().enumerate() {
        let window = &windows[index / layout.channels];
        let rest = &window.batch.series(window.case, index % layout.channels)[window.start..];
        let known = rest.len().min(out.len());
        out[..known].copy_from_slice(&rest[..known]);
        extension.complete(out, known);
    }
    Ok(batch)
}
