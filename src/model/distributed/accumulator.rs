//! Summing the cases of a streamed fit that are not in its sample.

use std::fmt;

use ndarray::ArrayView2;

use crate::error::{Message, ensure};
use crate::model::input::HeadInput;
use crate::model::inputs::Inputs;
use crate::ridge::{Cases, Moments, Precision};
use crate::series::Subset;
use crate::{Context, Result, Source, Targets, Transformer};

/// Cases whose features are held at once.
const CHUNK: usize = 1024;
/// The most that a streamed case may outweigh the sample's, whose scaled features have a squared norm of 1.
const MAX_SQUARED_NORM: f64 = 1e15;

/// What a worker needs to turn its part of the training set into [`Sums`]. See the [module](super).
#[derive(Clone)]
pub struct Accumulator {
    pub(in crate::model) transformers: Vec<Transformer>,
    pub(in crate::model) inputs: Vec<HeadInput>,
    /// For each head.
    pub(in crate::model) precisions: Vec<Precision>,
    pub(in crate::model) targets: Targets,
    /// For every training case; 0 for those that are dropped or already counted.
    pub(in crate::model) weights: Vec<f64>,
}

impl fmt::Debug for Accumulator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Accumulator").field("transformers", &self.transformers).finish_non_exhaustive()
    }
}

/// Each ridge head's weighted sums over some cases: of their features, their targets and the products of those.
///
/// The sums of two sets of cases merge by adding their [`values`](Self::values), whose number does not depend
/// on the cases.
#[derive(Debug)]
pub struct Sums {
    pub(super) heads: Vec<Moments>,
}

impl Sums {
    /// The sums as one flat array.
    pub fn values(self) -> Vec<f64> {
        let mut heads = self.heads.into_iter().map(Moments::values);
        let mut values = heads.next().expect("there is a head");
        for more in heads {
            values.extend(more);
        }
        values
    }

    /// Adds the [`values`](Self::values) of other cases.
    pub(super) fn merge(&mut self, mut values: &[f64]) -> Result<()> {
        let expected: usize = self.heads.iter().map(Moments::len).sum();
        ensure!(values.len() == expected, "these sums belong to another model");
        for moments in &mut self.heads {
            let own = values.split_off(..moments.len()).expect("the sizes agree");
            moments.merge(own);
        }
        Ok(())
    }
}

impl Accumulator {
    /// The sums of `part`, which holds the training cases from number `first` on.
    pub fn moments(&self, part: &dyn Source, first: usize, context: &Context) -> Result<Sums> {
        let mut sums = self.no_sums()?;
        self.add(part, first, &mut sums, context)?;
        Ok(sums)
    }

    /// The sums of no cases.
    pub(super) fn no_sums(&self) -> Result<Sums> {
        let mut heads = Vec::new();
        for input in &self.inputs {
            heads.push(Moments::zeros(input.width(&self.transformers), self.targets.scores())?);
        }
        Ok(Sums { heads })
    }

    pub(super) fn add(
        &self,
        part: &dyn Source,
        first: usize,
        sums: &mut Sums,
        context: &Context,
    ) -> Result<()> {
        let end = first.saturating_add(part.cases());
        ensure!(end <= self.weights.len(), "this part runs past the last training case");
        let rows: Vec<_> = (0..part.cases()).filter(|row| self.weights[first + row] > 0.0).collect();
        let mut inputs = Inputs::new(&self.transformers, self.inputs.clone(), rows.len().min(CHUNK))?;
        for rows in rows.chunks(CHUNK) {
            let numbers: Vec<_> = rows.iter().map(|row| first + row).collect();
            let added = self.add_chunk(&Subset { source: part, rows }, &numbers, &mut inputs, sums, context);
            added.map_err(|error| error.renumbered(|case| numbers[case]))?;
        }
        Ok(())
    }

    /// Adds the training cases with these `numbers`, which `chunk` holds.
    fn add_chunk(
        &self,
        chunk: &dyn Source,
        numbers: &[usize],
        inputs: &mut Inputs,
        sums: &mut Sums,
        context: &Context,
    ) -> Result<()> {
        self.transformers[0].preparation().admit(chunk)?;
        inputs.transform(chunk, 0..numbers.len(), context)?;

        let targets = self.targets.ideal_scores(numbers);
        let weights: Vec<_> = numbers.iter().map(|&case| self.weights[case]).collect();
        for (head, features) in inputs.scale(context)?.iter().enumerate() {
            let cases = Cases { features: features.view(), targets: targets.view(), weights: &weights };
            if let Some(case) = cases.squared_norms().iter().position(|&norm| norm >= MAX_SQUARED_NORM) {
                let problem = "is so far from the other training cases that it would drown them in rounding; \
                               check it for a faulty value";
                return Err(Message::new(problem).case(case).into());
            }
            sums.heads[head].add(cases, &origin(cases.features), self.precisions[head], context)?;
        }
        Ok(())
    }
}

/// What the sums are taken about: scaled features are near enough centred already.
pub(super) fn origin(features: ArrayView2<f32>) -> Vec<f64> {
    vec![0.0; features.ncols()]
}
