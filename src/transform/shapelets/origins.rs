//! Which training cases went into each shapelet.

use ndarray::{ArrayViewMut2, s};

use super::FEATURES;
use crate::Result;
use crate::arrays::Arrays;

pub(super) struct Origins {
    /// The cases of each blend, by their places in the training set.
    pub cases: Vec<Vec<u32>>,
    /// The blend that each shapelet was cut from.
    pub blends: Vec<u32>,
}

impl Origins {
    /// A case is nearer to a shapelet that it went into than any new case will be. This raises such a
    /// distance to the least of the other cases'.
    pub(super) fn hide_self_matches(&self, numbers: &[usize], mut features: ArrayViewMut2<f32>) {
        let mut distances = features.slice_mut(s![.., ..;FEATURES]);
        let example_of =
            |&case: &u32| numbers.binary_search(&(case as usize)).expect("blends are made of examples");
        let examples: Vec<Vec<_>> =
            self.cases.iter().map(|cases| cases.iter().map(example_of).collect()).collect();
        let mut blend_of = vec![None; distances.nrows()];
        for (blend, examples) in examples.iter().enumerate() {
            for &example in examples {
                blend_of[example] = Some(blend as u32);
            }
        }

        let mut least_of_others = vec![f32::INFINITY; self.blends.len()];
        for (row, own_blend) in distances.rows().into_iter().zip(blend_of) {
            for (shapelet, least) in least_of_others.iter_mut().enumerate() {
                if own_blend != Some(self.blends[shapelet]) {
                    *least = least.min(row[shapelet]);
                }
            }
        }
        for (shapelet, least) in least_of_others.into_iter().enumerate() {
            let has_other_cases = least.is_finite();
            if has_other_cases {
                for &example in &examples[self.blends[shapelet] as usize] {
                    let distance = &mut distances[[example, shapelet]];
                    *distance = distance.max(least);
                }
            }
        }
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        let sizes: Vec<_> = self.cases.iter().map(|cases| cases.len() as u32).collect();
        let cases = self.cases.concat();
        arrays.put("blend_sizes", &[sizes.len()], &sizes);
        arrays.put("blend_cases", &[cases.len()], &cases);
        arrays.put("blends", &[self.blends.len()], &self.blends);
    }

    pub(super) fn load(arrays: &Arrays, shapelets: usize) -> Result<Self> {
        let count = arrays.size("blend_sizes", 0)?;
        let sizes = arrays.within("blend_sizes", &[count], 1..usize::MAX)?;
        let total = sizes.iter().map(|&size| size as usize).sum();
        let mut all_cases = arrays.get::<u32>("blend_cases", &[total])?.into_iter();
        let cases = sizes.iter().map(|&size| all_cases.by_ref().take(size as usize).collect()).collect();
        let blends = arrays.within("blends", &[shapelets], 0..count)?;
        Ok(Self { cases, blends })
    }
}
