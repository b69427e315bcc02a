//! Reading a source through a preparation, into batches.

use std::ops::Range;

use super::preparation::TASK_POINTS;
use super::{Batch, Chunk, Extension, Layout, PlacedBatch, Preparation, Source};
use crate::groups::Groups;
use crate::{Context, Result};

/// A source seen through a preparation whose layout admits it.
#[derive(Clone, Copy)]
pub(crate) struct Prepared<'a> {
    pub source: &'a dyn Source,
    pub preparation: &'a Preparation,
}

impl Prepared<'_> {
    /// The layout that transforms see, which lacks any channels that were dropped.
    pub(crate) fn layout(&self) -> Layout {
        self.preparation.prepared_layout()
    }

    /// Prepares each (case, channel) into its slice of zeros, of which `extension` fills what is left over.
    pub(crate) fn write<'a>(
        &self,
        items: impl Iterator<Item = ((usize, usize), &'a mut [f32])>,
        extension: Extension,
    ) -> Result<()> {
        let mut values = Vec::new();
        let mut last_case = None;
        for ((case, channel), out) in items {
            if last_case != Some(case) {
                values.resize(self.preparation.own_length(self.source, case)?, 0.0);
                last_case = Some(case);
            }
            let written = self.preparation.write(self.source, case, channel, &mut values, out)?;
            extension.complete(out, written);
        }
        Ok(())
    }

    /// Consecutive cases, between margins of `margin` points.
    pub(crate) fn chunk(&self, cases: Range<usize>, margin: usize, context: &Context) -> Result<Chunk> {
        let length_of = |case| self.preparation.prepared_length(self.source, case);
        let lengths = cases.clone().map(length_of).collect::<Result<Vec<_>>>()?;
        let mut batches = Vec::new();
        for rows in Groups::by_key(&lengths).iter() {
            let own: Vec<_> = rows.iter().map(|row| cases.start + row).collect();
            let mut batch = self.batch_of_length(&own, lengths[rows[0]], margin, context)?;
            if self.preparation.is_circular() {
                batch.make_circular();
            }
            batches.push(PlacedBatch { batch, rows: rows.to_vec() });
        }
        Ok(Chunk { first: cases.start, batches })
    }

    /// The chosen cases at the layout's length, between margins of `margin` zeros. Where cases keep their own
    /// lengths, that is the first window of each.
    pub(crate) fn batch(&self, cases: &[usize], margin: usize, context: &Context) -> Result<Batch> {
        self.batch_of_length(cases, self.layout().length, margin, context)
    }

    fn batch_of_length(
        &self,
        cases: &[usize],
        length: usize,
        margin: usize,
        context: &Context,
    ) -> Result<Batch> {
        let channels = self.layout().channels;
        let mut batch = Batch::zeros(cases.len(), channels, length, margin)?;
        let mut rows: Vec<_> = batch.series_mut().collect();
        let cost = (rows.len() * length) as f64;
        let size = (TASK_POINTS / length).max(1);
        context.run(cost, rows.chunks_mut(size).enumerate(), |(task, rows)| {
            let numbers = task * size..task * size + rows.len();
            let places = numbers.map(|row| (cases[row / channels], row % channels));
            self.write(places.zip(rows.iter_mut().map(|row| &mut **row)), self.preparation.extension)
        })?;
        Ok(batch)
    }
}
