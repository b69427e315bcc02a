//! How unlike the training cases a series is.
//!
//! A series is strange if its features lie far from every centre of the training cases, or if a channel's
//! size or roughness, or its length, is well outside the training range. Strangeness is 1 where doubt begins.

mod centres;
mod ranges;
mod sketch;
mod summary;

use ndarray::{Array2, ArrayView2, Axis};

use self::centres::Centres;
pub(super) use self::centres::MIN_CASES;
use self::ranges::Ranges;
pub(super) use self::sketch::Sketch;
pub(super) use self::summary::{Summary, write_overshoots};
use super::features::Block;
use crate::arrays::Arrays;
use crate::groups::Groups;
use crate::parallel::evenly_spread;
use crate::{Context, Result};

/// Doubt begins at this many times the distance that nearly all left-out training cases stay within.
const MARGIN: f32 = 1.25;
const USUAL_QUANTILE: f64 = 0.95;
/// A distance is never unusual below this fraction of the features' variance, however tight the classes are.
const LEAST_USUAL: f32 = 0.1;
/// Scores are multiplied by no less than this, so that the most probable class stays the same.
const LEAST_TRUST: f64 = 1e-4;
/// The most training cases whose strangeness is kept.
const KEPT_CASES: usize = 1000;

pub(super) struct Novelty {
    sketch: Sketch,
    centres: Centres,
    /// The distance from the nearest centre at which doubt begins.
    far: f32,
    ranges: Ranges,
    /// The strangeness of the left-out training cases, in rising order.
    training: Vec<f32>,
}

/// What [`Novelty`] is fitted from.
pub(super) struct Evidence {
    pub sketch: Sketch,
    /// The training cases' sketches, and their [`Summary`] features.
    pub sketches: Array2<f32>,
    pub summaries: Array2<f32>,
}

impl Novelty {
    /// `classes` has one for each case, unless it is a regression.
    pub(super) fn fit(
        evidence: Evidence,
        classes: Option<&[usize]>,
        groups: &Groups,
        context: &Context,
    ) -> Result<Self> {
        let (centres, distances) = Centres::fit(evidence.sketches.view(), classes, groups, context)?;
        Ok(Self::new(evidence, centres, distances))
    }

    /// For a detector, whose centres come from half of the `distinct` cases.
    ///
    /// A case is near the centre that it helped to make. The other half is as far as new cases are, so at most
    /// twice the share of new cases lies beyond a quantile of all.
    pub(super) fn of_normal_cases(evidence: Evidence, distinct: &[usize], context: &Context) -> Result<Self> {
        let half = evenly_spread(distinct.len(), (distinct.len() / 2).max(MIN_CASES));
        let chosen: Vec<_> = half.into_iter().map(|place| distinct[place]).collect();
        let centres = Centres::of_normal_cases(evidence.sketches.select(Axis(0), &chosen).view(), context)?;
        let distances = centres.distances(evidence.sketches.view(), context)?;
        Ok(Self::new(evidence, centres, distances))
    }

    /// `distances` are those of the training cases from the nearest of the `centres`.
    fn new(Evidence { sketch, summaries, .. }: Evidence, centres: Centres, mut distances: Vec<f32>) -> Self {
        distances.sort_unstable_by(f32::total_cmp);
        let usual = distances[(USUAL_QUANTILE * distances.len() as f64) as usize];
        let far = MARGIN * usual.max(LEAST_USUAL);
        let kept = evenly_spread(distances.len(), KEPT_CASES);
        let training =
            kept.iter().rev().map(|from_end| distances[distances.len() - 1 - from_end] / far).collect();
        Self { sketch, centres, far, ranges: Ranges::fit(summaries.view()), training }
    }

    /// The strangeness of the cases with these unscaled `features` and `summaries`.
    pub(super) fn strangeness(
        &self,
        features: &[Block],
        summaries: ArrayView2<f32>,
        context: &Context,
    ) -> Result<Vec<f32>> {
        let sketches = self.sketch.of(features, context)?;
        let mut strangeness = self.centres.distances(sketches.view(), context)?;
        for (own, summary) in strangeness.iter_mut().zip(summaries.rows()) {
            *own = (*own / self.far).max(self.ranges.strangeness(summary));
        }
        Ok(strangeness)
    }

    /// The share of the training cases that are less strange. It goes on rising past the last of them.
    pub(super) fn rank(&self, strangeness: f32) -> f64 {
        let less_strange = self.training.partition_point(|&own| own < strangeness);
        let mut rank = less_strange as f64;
        if less_strange == self.training.len() {
            rank += 1.0 - f64::from(self.training[less_strange - 1]) / f64::from(strangeness);
        }
        (rank / (self.training.len() + 1) as f64).clamp(0.0, 1.0)
    }

    pub(super) fn save(&self, arrays: &mut Arrays) {
        self.sketch.save(arrays);
        self.centres.save(arrays);
        self.ranges.save(arrays);
        arrays.put("far", &[1], &[self.far]);
        arrays.put("training", &[self.training.len()], &self.training);
    }

    /// `widths` are those of the members, head by head.
    pub(super) fn load(arrays: &Arrays, widths: &[usize], summary: Summary) -> Result<Self> {
        let sketch = Sketch::load(arrays, widths)?;
        Ok(Self {
            centres: Centres::load(arrays, sketch.width())?,
            sketch,
            far: arrays.get::<f32>("far", &[1])?[0].max(LEAST_USUAL),
            ranges: Ranges::load(arrays, summary.width())?,
            training: arrays.get("training", &[arrays.size("training", 0)?])?,
        })
    }
}

/// What a classifier's scores are multiplied by, for a case of this strangeness.
pub(super) fn trust(strangeness: f32) -> f64 {
    f64::from(strangeness.max(1.0)).powi(-3).max(LEAST_TRUST)
}
