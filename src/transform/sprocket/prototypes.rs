//! The series that a fitted SPROCKET compares cases with.

use ndarray::ArrayViewMut2;

use crate::arrays::Arrays;
use crate::series::{Batch, Layout};
use crate::transform::Examples;
use crate::transform::blends::Blend;
use crate::{Context, Result};

/// The prepared series that serve as prototypes, each kept once.
pub(super) struct Prototypes {
    pub series: Batch,
    /// The training cases that each of `series` was made of, by their places in the training set.
    cases: Vec<Vec<u32>>,
    /// For each kernel, `count` rows of `series`. So there is one for each column of features.
    rows: Vec<u32>,
    /// How many prototypes each kernel has.
    pub count: usize,
}

impl Prototypes {
    /// Keeps the `candidates` that `chosen` lists for each kernel.
    pub(super) fn new(
        candidates: &[Blend],
        chosen: &[Vec<usize>],
        examples: &Examples,
        context: &Context,
    ) -> Result<Self> {
        let mut kept = chosen.concat();
        kept.sort_unstable();
        kept.dedup();
        let layout = examples.series.layout();
        let mut series =
            Batch::zeros(kept.len(), layout.channels, layout.length, Batch::widest_reach(layout.length))?;
        let mut channels: Vec<_> = series.series_mut().collect();
        let mut cases = Vec::new();
        for (&candidate, out) in kept.iter().zip(channels.chunks_mut(layout.channels)) {
            let blend = &candidates[candidate];
            blend.add_to(out, examples.series, context)?;
            cases
                .push(blend.ingredients.iter().map(|own| examples.sample.numbers[own.case] as u32).collect());
        }
        let row_of = |candidate| kept.binary_search(candidate).expect("all that is chosen is kept") as u32;
        let rows = chosen.iter().flatten().map(row_of).collect();
        Ok(Self { series, cases, rows, count: chosen[0].len() })
    }

    /// Where in `self.series` one of a kernel's prototypes is.
    #[inline(always)]
    pub(super) fn row(&self, kernel: usize, prototype: usize) -> usize {
        self.rows[kernel * self.count + prototype] as usize
    }

    /// A case is nearer to a prototype that it went into than any new case will be. This raises such a
    /// distance to the least of the other cases'.
    pub(super) fn hide_self_matches(&self, numbers: &[usize], mut features: ArrayViewMut2<f32>) {
        let mut own_distances = Vec::new();
        for (column, &row) in self.rows.iter().enumerate() {
            for &case in &self.cases[row as usize] {
                let example =
                    numbers.binary_search(&(case as usize)).expect("prototypes are made of examples");
                let cell = [example, column];
                own_distances.push((cell, std::mem::replace(&mut features[cell], f32::INFINITY)));
            }
        }
        let mut least = features.row(0).to_owned();
        for row in features.rows() {
            least.zip_mut_with(&row, |least, &value| *least = least.min(value));
        }
        for (cell @ [_, column], distance) in own_distances {
            let has_other_cases = least[column].is_finite();
            features[cell] = if has_other_cases { distance.max(least[column]) } else { distance };
        }
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        let Batch { cases: kept, channels, length, .. } = self.series;
        let mut values = Vec::with_capacity(kept * channels * length);
        for row in 0..kept {
            for channel in 0..channels {
                values.extend_from_slice(self.series.series(row, channel));
            }
        }
        arrays.put("prototype_series", &[kept, channels, length], &values);
        arrays.put("prototype_rows", &[self.rows.len() / self.count, self.count], &self.rows);
        let cases = self.cases.concat();
        arrays.put("prototype_cases", &[cases.len()], &cases);
        if cases.len() > kept {
            let sizes: Vec<_> = self.cases.iter().map(|cases| cases.len() as u32).collect();
            arrays.put("blend_sizes", &[kept], &sizes);
        }
    }

    pub(super) fn load(arrays: &Arrays, kernels: usize, layout: Layout) -> Result<Self> {
        let kept = arrays.size("prototype_series", 0)?;
        let values: Vec<f32> = arrays.get("prototype_series", &[kept, layout.channels, layout.length])?;
        let mut series =
            Batch::zeros(kept, layout.channels, layout.length, Batch::widest_reach(layout.length))?;
        for (out, values) in series.series_mut().zip(values.chunks_exact(layout.length)) {
            out.copy_from_slice(values);
        }
        let count = arrays.size("prototype_rows", 1)?;
        let rows = arrays.within("prototype_rows", &[kernels, count], 0..kept)?;

        let mut sizes = vec![1; kept];
        if arrays.has("blend_sizes") {
            sizes = arrays.within("blend_sizes", &[kept], 1..usize::MAX)?;
        }
        let total = sizes.iter().map(|&size| size as usize).sum();
        let mut all_cases = arrays.get::<u32>("prototype_cases", &[total])?.into_iter();
        let cases = sizes.iter().map(|&size| all_cases.by_ref().take(size as usize).collect()).collect();
        Ok(Self { series, cases, rows, count })
    }
}
