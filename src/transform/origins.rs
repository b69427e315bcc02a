//! Which training cases went into each of the blends that a fitted transform keeps.

use ndarray::ArrayViewMut2;

use super::blends::Blend;
use crate::Result;
use crate::arrays::Arrays;

/// The cases of each blend, by their places in the training set.
pub(super) struct Origins(Vec<Vec<u32>>);

impl Origins {
    /// `numbers` are the examples' places in the training set.
    pub(super) fn new<'a>(blends: impl IntoIterator<Item = &'a Blend>, numbers: &[usize]) -> Self {
        let cases_of = |blend: &Blend| blend.ingredients.iter().map(|own| numbers[own.case] as u32).collect();
        Self(blends.into_iter().map(cases_of).collect())
    }

    pub(super) fn blend_count(&self) -> usize {
        self.0.len()
    }

    /// A case is nearer to a blend that it went into than any new case will be. This raises such a distance to
    /// the least of the other cases'. `blends` has the blend that each column of `distances` is measured from.
    pub(super) fn hide_self_matches(
        &self,
        blends: &[u32],
        numbers: &[usize],
        mut distances: ArrayViewMut2<f32>,
    ) {
        let example_of =
            |&case: &u32| numbers.binary_search(&(case as usize)).expect("blends are made of examples");
        let examples: Vec<Vec<_>> =
            self.0.iter().map(|cases| cases.iter().map(example_of).collect()).collect();
        // No case is in two blends.
        let mut blend_of = vec![None; distances.nrows()];
        for (blend, examples) in examples.iter().enumerate() {
            for &example in examples {
                blend_of[example] = Some(blend as u32);
            }
        }

        let mut least_of_others = vec![f32::INFINITY; blends.len()];
        for (row, own_blend) in distances.rows().into_iter().zip(blend_of) {
            for (column, least) in least_of_others.iter_mut().enumerate() {
                if own_blend != Some(blends[column]) {
                    *least = least.min(row[column]);
                }
            }
        }
        for (column, least) in least_of_others.into_iter().enumerate() {
            let has_other_cases = least.is_finite();
            if has_other_cases {
                for &example in &examples[blends[column] as usize] {
                    let distance = &mut distances[[example, column]];
                    *distance = distance.max(least);
                }
            }
        }
    }

    /// Saves all the cases under `name`, and the blends' sizes unless each is one case.
    pub(super) fn save(&self, name: &str, arrays: &mut Arrays) {
        let cases = self.0.concat();
        arrays.put(name, &[cases.len()], &cases);
        if cases.len() > self.blend_count() {
            let sizes: Vec<_> = self.0.iter().map(|cases| cases.len() as u32).collect();
            arrays.put("blend_sizes", &[sizes.len()], &sizes);
        }
    }

    pub(super) fn load(name: &str, arrays: &Arrays) -> Result<Self> {
        let sizes = if arrays.has("blend_sizes") {
            arrays.within("blend_sizes", &[arrays.size("blend_sizes", 0)?], 1..usize::MAX)?
        } else {
            vec![1; arrays.size(name, 0)?]
        };
        let total = sizes.iter().map(|&size| size as usize).sum();
        let mut all_cases = arrays.get::<u32>(name, &[total])?.into_iter();
        Ok(Self(sizes.iter().map(|&size| all_cases.by_ref().take(size as usize).collect()).collect()))
    }
}
