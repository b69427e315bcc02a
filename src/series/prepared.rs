//! Reading a source through a preparation, into batches.

use std::ops::Range;

use super::preparation::TASK_POINTS;
use super::{Batch, Chunk, Layout, PlacedBatch, Preparation, Source};
use crate::{Context, Result};

/// A source seen through a preparation whose layout admits it.
#[derive(Clone, Copy)]
pub(crate) struct Prepared<'a> {
    pub source: &'a dyn Source,
    pub preparation: &'a Preparation,
}

impl Prepared<'_> {
    pub(crate) fn layout(&self) -> Layout {
        self.preparation.layout
    }

    /// Prepares each (case, channel) into its slice of zeros.
    pub(crate) fn write<'a>(
        &self,
        items: impl Iterator<Item = ((usize, usize), &'a mut [f32])>,
    ) -> Result<()> {
        let mut values = Vec::new();
        let mut last_case = None;
        for ((case, channel), out) in items {
            if last_case != Some(case) {
                values.resize(self.preparation.own_length(self.source, case)?, 0.0);
                last_case = Some(case);
            }
            self.preparation.write(self.source, case, channel, &mut values, out)?;
        }
        Ok(())
    }

    /// Consecutive cases, between margins of `margin` zeros.
    pub(crate) fn chunk(&self, cases: Range<usize>, margin: usize, context: &Context) -> Result<Chunk> {
        let all: Vec<_> = cases.clone().collect();
        let batch = self.batch(&all, margin, context)?;
        let rows = (0..cases.len()).collect();
        Ok(Chunk { first: cases.start, batches: vec![PlacedBatch { batch, rows }] })
    }

    /// The chosen cases at the layout's length, between margins of `margin` zeros.
    pub(crate) fn batch(&self, cases: &[usize], margin: usize, context: &Context) -> Result<Batch> {
        let Layout { channels, length, .. } = self.layout();
        let mut batch = Batch::zeros(cases.len(), channels, length, margin)?;
        let mut rows: Vec<_> = batch.series_mut().collect();
        let cost = (rows.len() * length) as f64;
        let size = (TASK_POINTS / length).max(1);
        context.run(cost, rows.chunks_mut(size).enumerate(), |(task, rows)| {
            let numbers = task * size..task * size + rows.len();
            let places = numbers.map(|row| (cases[row / channels], row % channels));
            self.write(places.zip(rows.iter_mut().map(|row| &mut **row)))
        })?;
        Ok(batch)
    }
}
