//! The training series that a fitted SPROCKET keeps.

use ndarray::ArrayViewMut2;

use crate::arrays::Arrays;
use crate::series::{Batch, Layout};
use crate::transform::Examples;
use crate::{Context, Result};

/// The prepared training series that serve as prototypes, each kept once.
pub(super) struct Prototypes {
    pub series: Batch,
    /// The index in the training data of each of `series`.
    cases: Vec<u32>,
    /// For each kernel, `count` rows of `series`. So there is one for each column of features.
    rows: Vec<u32>,
    /// How many prototypes each kernel has.
    pub count: usize,
}

impl Prototypes {
    /// Keeps the examples that `chosen` lists for each kernel.
    pub(super) fn new(chosen: &[Vec<usize>], examples: &Examples, context: &Context) -> Result<Self> {
        let mut kept = chosen.concat();
        kept.sort_unstable();
        kept.dedup();
        let row_of = |case| kept.binary_search(case).expect("every chosen case is kept") as u32;
        let margin = Batch::widest_reach(examples.series.layout().length);
        Ok(Self {
            series: examples.series.batch(&kept, margin, context)?,
            cases: kept.iter().map(|&case| examples.sample.numbers[case] as u32).collect(),
            rows: chosen.iter().flatten().map(row_of).collect(),
            count: chosen[0].len(),
        })
    }

    /// Where in `self.series` one of a kernel's prototypes is.
    #[inline(always)]
    pub(super) fn row(&self, kernel: usize, prototype: usize) -> usize {
        self.rows[kernel * self.count + prototype] as usize
    }

    /// Replaces each prototype's zero distance to itself, which no new case will ever show, by the smallest
    /// other value in its column.
    pub(super) fn hide_self_matches(&self, numbers: &[usize], mut features: ArrayViewMut2<f32>) {
        if features.nrows() < 2 {
            return;
        }
        let own_cases = self.cases_by_column(numbers);
        for (column, &case) in own_cases.iter().enumerate() {
            features[[case, column]] = f32::INFINITY;
        }
        let mut smallest = features.row(0).to_owned();
        for row in features.rows() {
            smallest.zip_mut_with(&row, |smallest, &value| *smallest = smallest.min(value));
        }
        for (column, &case) in own_cases.iter().enumerate() {
            features[[case, column]] = smallest[column];
        }
    }

    /// Which of the examples with these `numbers` each column's prototype is.
    fn cases_by_column(&self, numbers: &[usize]) -> Vec<usize> {
        let mut cases = Vec::with_capacity(self.rows.len());
        for &row in &self.rows {
            let wanted = self.cases[row as usize] as usize;
            cases.push(numbers.partition_point(|&number| number < wanted));
        }
        cases
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        let Batch { cases, channels, length, .. } = self.series;
        let mut values = Vec::with_capacity(cases * channels * length);
        for case in 0..cases {
            for channel in 0..channels {
                values.extend_from_slice(self.series.series(case, channel));
            }
        }
        let kernels = self.rows.len() / self.count;
        arrays.put("prototype_series", &[cases, channels, length], &values);
        arrays.put("prototype_cases", &[cases], &self.cases);
        arrays.put("prototype_rows", &[kernels, self.count], &self.rows);
    }

    pub(super) fn load(arrays: &Arrays, kernels: usize, layout: Layout) -> Result<Self> {
        let kept = arrays.size("prototype_cases", 0)?;
        let count = arrays.size("prototype_rows", 1)?;
        let values: Vec<f32> = arrays.get("prototype_series", &[kept, layout.channels, layout.length])?;
        let margin = Batch::widest_reach(layout.length);
        let mut series = Batch::zeros(kept, layout.channels, layout.length, margin)?;
        for (out, values) in series.series_mut().zip(values.chunks_exact(layout.length)) {
            out.copy_from_slice(values);
        }
        let rows = arrays.within("prototype_rows", &[kernels, count], 0..kept)?;
        let cases = arrays.get("prototype_cases", &[kept])?;
        Ok(Self { series, cases, rows, count })
    }
}
