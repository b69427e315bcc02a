//! The centres of the training cases: their classes' means, or k-means centres without classes. Each is the mean
//! of at least three cases, so that none is kept as it is.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView2};

use crate::arrays::Arrays;
use crate::groups::Groups;
use crate::kinship::squared_distance;
use crate::parallel::{evenly_spread, ranges};
use crate::{Context, Result};

pub(in crate::model) const MIN_CASES: usize = 3;
/// Without classes there is a centre for this many cases, up to the most.
const CASES_A_CENTRE: usize = 16;
const MAX_CENTRES: usize = 32;
/// The same for a detector.
const CASES_A_DETECTOR_CENTRE: usize = 6;
const MAX_DETECTOR_CENTRES: usize = 256;
/// A cluster's spread is drawn toward that of all clusters, as if by this many cases.
const PRIOR_CASES: f32 = 8.0;
const K_MEANS_ROUNDS: usize = 3;
/// Cases that one task measures.
const TASK_CASES: usize = 64;

pub(super) struct Centres {
    /// As (centres, features).
    means: Array2<f32>,
    /// What multiplies the squared distance from each. Only a detector's are other than 1.
    weights: Vec<f32>,
}

/// A centre, and a case's squared distance from it.
#[derive(Clone, Copy)]
struct Nearest {
    centre: usize,
    distance: f32,
}

fn row<'a>(matrix: &'a ArrayView2<f32>, index: usize) -> &'a [f32] {
    matrix.row(index).to_slice().expect("the layout is standard")
}

impl Centres {
    /// Also gives each case's squared distance from the nearest centre, had its group been left out.
    pub(super) fn fit(
        sketches: ArrayView2<f32>,
        classes: Option<&[usize]>,
        groups: &Groups,
        context: &Context,
    ) -> Result<(Self, Vec<f32>)> {
        let homes = match classes {
            Some(classes) => classes.to_vec(),
            None => k_means(sketches, (sketches.nrows() / CASES_A_CENTRE).clamp(1, MAX_CENTRES), context)?,
        };
        let homes = dissolve_small(sketches, &homes, context)?;
        let members = Groups::by_key(&homes);
        let centres = Self::means(sketches, members.iter());

        let level = context.level();
        let cost = 0.1 * (sketches.len() * (members.count() + 10)) as f64;
        let left_out = LeftOut { centres: &centres, sketches, homes: &homes, members: &members };
        let found = context.map(cost, groups.bundles(0..groups.count(), TASK_CASES), |bundle| {
            Ok(bundle.flat_map(|group| left_out.distances(groups.get(group), level)).collect::<Vec<_>>())
        })?;
        let distances = found.concat();
        Ok((centres, distances))
    }

    /// More centres, with each distance relative to how far its cluster spreads. Otherwise the varied
    /// kinds of normal case would raise the alarms, and hide what is novel near the regular kinds.
    pub(super) fn of_normal_cases(sketches: ArrayView2<f32>, context: &Context) -> Result<Self> {
        let count = (sketches.nrows() / CASES_A_DETECTOR_CENTRE).clamp(1, MAX_DETECTOR_CENTRES);
        let homes = k_means(sketches, count, context)?;
        let members = Groups::by_key(&dissolve_small(sketches, &homes, context)?);
        let mut centres = Self::means(sketches, members.iter());

        let mut sums = Vec::new();
        for (centre, cases) in members.iter().enumerate() {
            let mean = centres.means.row(centre).to_slice().expect("the layout is standard");
            sums.push(cases.iter().map(|&case| squared_distance(row(&sketches, case), mean)).sum::<f32>());
        }
        let usual = (sums.iter().sum::<f32>() / sketches.nrows() as f32).max(f32::EPSILON);
        for ((weight, sum), cases) in centres.weights.iter_mut().zip(sums).zip(members.iter()) {
            let spread = (sum + PRIOR_CASES * usual) / (cases.len() as f32 + PRIOR_CASES);
            *weight = usual / spread;
        }
        Ok(centres)
    }

    fn means<'a>(sketches: ArrayView2<f32>, clusters: impl ExactSizeIterator<Item = &'a [usize]>) -> Self {
        let mut means = Array2::zeros((clusters.len(), sketches.ncols()));
        for (cases, mut mean) in clusters.zip(means.rows_mut()) {
            for &case in cases {
                mean += &sketches.row(case);
            }
            mean /= cases.len() as f32;
        }
        Self { weights: vec![1.0; means.nrows()], means }
    }

    /// The nearest of the centres that are not to `skip`, of which there may be none.
    fn nearest(&self, sketch: &[f32], skip: &[usize], level: Level) -> Nearest {
        let all = self.means.as_slice().expect("the layout is standard");
        let mut nearest = Nearest { centre: 0, distance: f32::INFINITY };
        dispatch!(level, _ => for (centre, mean) in all.chunks_exact(sketch.len()).enumerate() {
            let distance = self.weights[centre] * squared_distance(sketch, mean);
            if distance < nearest.distance && !skip.contains(&centre) {
                nearest = Nearest { centre, distance };
            }
        });
        nearest
    }

    fn nearest_to_each(&self, sketches: ArrayView2<f32>, context: &Context) -> Result<Vec<Nearest>> {
        let level = context.level();
        let cost = 0.1 * (sketches.len() * self.means.nrows()) as f64;
        let found = context.map(cost, ranges(sketches.nrows(), TASK_CASES), |cases| {
            Ok(cases.map(|case| self.nearest(row(&sketches, case), &[], level)).collect::<Vec<_>>())
        })?;
        Ok(found.concat())
    }

    /// Each case's squared distance from the nearest centre.
    pub(super) fn distances(&self, sketches: ArrayView2<f32>, context: &Context) -> Result<Vec<f32>> {
        Ok(self.nearest_to_each(sketches, context)?.iter().map(|nearest| nearest.distance).collect())
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        arrays.put("centres", self.means.shape(), self.means.as_slice().expect("the layout is standard"));
        if self.weights.iter().any(|&weight| weight != 1.0) {
            arrays.put("centre_weights", &[self.weights.len()], &self.weights);
        }
    }

    pub(super) fn load(arrays: &Arrays, width: usize) -> Result<Self> {
        let shape = [arrays.size("centres", 0)?, width];
        let means = Array2::from_shape_vec(shape, arrays.get("centres", &shape)?).expect("the sizes agree");
        let mut weights = vec![1.0; means.nrows()];
        if arrays.has("centre_weights") {
            weights = arrays.get("centre_weights", &[means.nrows()])?;
        }
        Ok(Self { means, weights })
    }
}

/// One of at most `count` clusters for each case.
fn k_means(sketches: ArrayView2<f32>, count: usize, context: &Context) -> Result<Vec<usize>> {
    let mut centres = Centres::means(sketches, evenly_spread(sketches.nrows(), count).chunks(1));
    let mut homes = Vec::new();
    for _ in 0..K_MEANS_ROUNDS {
        homes = centres.nearest_to_each(sketches, context)?.iter().map(|nearest| nearest.centre).collect();
        centres = Centres::means(sketches, Groups::by_key(&homes).iter());
    }
    Ok(homes)
}

/// Numbers the clusters from 0, and moves the cases of those that are too small to the nearest other.
fn dissolve_small(sketches: ArrayView2<f32>, homes: &[usize], context: &Context) -> Result<Vec<usize>> {
    let clusters = Groups::by_key(homes);
    let (large, small): (Vec<_>, Vec<_>) = clusters.iter().partition(|cases| cases.len() >= MIN_CASES);
    let mut homes = vec![0; homes.len()];
    for (centre, cases) in large.iter().enumerate() {
        for &case in *cases {
            homes[case] = centre;
        }
    }
    let centres = Centres::means(sketches, large.into_iter());
    for case in small.concat() {
        homes[case] = centres.nearest(row(&sketches, case), &[], context.level()).centre;
        context.poll()?;
    }
    Ok(homes)
}

/// What it takes to move the centres to where they would be without some cases.
struct LeftOut<'a, 'sketches> {
    centres: &'a Centres,
    sketches: ArrayView2<'sketches, f32>,
    /// Each case's centre, and each centre's cases.
    homes: &'a [usize],
    members: &'a Groups,
}

impl LeftOut<'_, '_> {
    /// Each case's squared distance from the nearest centre, without the cases of its `group`.
    fn distances(&self, group: &[usize], level: Level) -> Vec<f32> {
        let homes: Vec<_> = group.iter().map(|&case| self.homes[case]).collect();
        let mut moved = Vec::new();
        let mut replacements = Vec::new();
        for leaving in Groups::by_key(&homes).iter() {
            let centre = homes[leaving[0]];
            moved.push(centre);
            replacements.extend(self.without(centre, leaving.iter().map(|&place| group[place])));
        }
        let distance = |&case: &usize| {
            let sketch = row(&self.sketches, case);
            let mut distance = self.centres.nearest(sketch, &moved, level).distance;
            for centre in &replacements {
                distance =
                    distance.min(squared_distance(sketch, centre.as_slice().expect("it is contiguous")));
            }
            // A lone case has nothing to be far from.
            if distance.is_finite() { distance } else { 0.0 }
        };
        group.iter().map(distance).collect()
    }

    /// A centre without the `leaving` cases, unless they are all that it has.
    fn without(&self, centre: usize, leaving: impl ExactSizeIterator<Item = usize>) -> Option<Array1<f32>> {
        let size = self.members.get(centre).len();
        let staying = size - leaving.len();
        if staying == 0 {
            return None;
        }
        let mut sum = &self.centres.means.row(centre) * size as f32;
        for case in leaving {
            sum -= &self.sketches.row(case);
        }
        Some(sum / staying as f32)
    }
}
