//! From the bytes of a file to fitted state, checking all of it.

use std::sync::Arc;

use serde::Deserialize;

use super::container::{Unpacked, unpack};
use super::format::{self, FORMAT};
use super::settings::Recorded;
use super::{NOVELTY_PREFIX, Saved, format1, from_newer_release, head_prefix, member_prefix};
use crate::arrays::Arrays;
use crate::error::ensure;
use crate::forest::Forest;
use crate::model::distributed::Accumulator;
use crate::model::head::{FittedHead, Predictor, check_each_member_is_read_once};
use crate::model::input::HeadInput;
use crate::model::inputs::summary_for;
use crate::model::length_feature::LengthFeature;
use crate::model::member::MAX_MEMBERS;
use crate::model::novelty::Novelty;
use crate::model::vote::Vote;
use crate::ridge::{Precision, Scorer};
use crate::targets::scores_for;
use crate::transform::Scaling;
use crate::{
    Detector, DetectorRecipe, Error, Label, Layout, Member, Metadata, Model, Result, Targets, Transformer,
    WindowedModel, Windowing,
};

/// The largest factor of a softmax that a file may have.
const MAX_FACTOR: f64 = 1e6;

/// What all kinds of file have.
struct Members<'a> {
    transformers: Vec<Transformer>,
    metadata: Metadata,
    arrays: Arrays<'a>,
}

pub(super) fn saved(bytes: &[u8]) -> Result<Saved> {
    let read = || {
        let (content, members) = open(bytes)?;
        match content {
            format::Content::Transformer => members.into_transformer().map(Saved::Transformer),
            format::Content::Model(record) => members.into_model(*record).map(Saved::Model),
            format::Content::Windowed(record) => members.into_windowed(*record).map(Saved::Windowed),
            format::Content::Detector(record) => members.into_detector(record).map(Saved::Detector),
            format::Content::Accumulator(_) => Err(Error::ModelFile("it holds an unfinished fit".into())),
        }
    };
    read().map_err(blame_the_file)
}

pub(super) fn accumulator(bytes: &[u8]) -> Result<Accumulator> {
    let read = || match open(bytes)? {
        (format::Content::Accumulator(record), members) => members.into_accumulator(record),
        _ => Err(Error::ModelFile("it does not hold an unfinished fit".into())),
    };
    read().map_err(blame_the_file)
}

/// A setting that fails its check is the file's fault, and not the caller's.
fn blame_the_file(error: Error) -> Error {
    match error {
        Error::Invalid(message) => Error::ModelFile(message.to_string()),
        other => other,
    }
}

fn header(file: &Unpacked) -> Result<format::Header> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let damaged = |error| Error::ModelFile(format!("its settings are damaged ({error})"));
    let Version { format } = serde_json::from_str(&file.json).map_err(damaged)?;
    // A newer format may have another checksum, so this comes first.
    ensure!(
        (1..=FORMAT).contains(&format),
        "it has format {format}, and this release reads formats up to {FORMAT}; upgrade sprocket-ts"
    );
    file.verify()?;
    if format == 1 {
        return format1::migrate(&file.json).map_err(damaged);
    }
    serde_json::from_str(&file.json).map_err(|error| from_newer_release("a setting", &error))
}

fn open(bytes: &[u8]) -> Result<(format::Content, Members<'_>)> {
    let file = unpack(bytes)?;
    let header = header(&file)?;
    let layout = Layout::from_record(header.layout)?;
    let metadata = Metadata::from_record(header.metadata)?;
    metadata.check(layout)?;
    let count = header.members.len();
    ensure!((1..=MAX_MEMBERS).contains(&count), "it has {count} members");
    let mut transformers = Vec::new();
    for (index, record) in header.members.into_iter().enumerate() {
        let arrays = file.arrays.nested(&member_prefix(index));
        transformers.push(Transformer::from_arrays(&arrays, Member::from_record(record)?, layout)?);
    }
    Ok((header.content, Members { transformers, metadata, arrays: file.arrays }))
}

fn check_factor(factor: f64) -> Result<()> {
    ensure!(factor > 0.0 && factor <= MAX_FACTOR, "it has a probability factor of {factor}");
    Ok(())
}

impl Members<'_> {
    fn into_transformer(mut self) -> Result<Transformer> {
        ensure!(self.transformers.len() == 1, "it has several members and no head");
        let mut transformer = self.transformers.remove(0);
        transformer.metadata = self.metadata;
        Ok(transformer)
    }

    fn into_model(self, record: format::Model) -> Result<Model> {
        let recipe = Recorded::from_record(record.recipe)?;
        let classes: Vec<Label> = Recorded::from_record(record.classes)?;
        ensure!(classes.len() != 1, "it has one class");
        ensure!(classes.is_empty() == record.factor.is_none(), "its classes and its vote disagree");
        record.factor.map(check_factor).transpose()?;

        let count = record.heads.len();
        let inputs = self.inputs(record.heads.iter().map(|head| &head.reads[..]))?;
        check_each_member_is_read_once(
            inputs.iter().map(|input| &input.members[..]),
            self.transformers.len(),
        )?;
        let mut heads = Vec::new();
        for (index, (head, input)) in record.heads.iter().zip(inputs).enumerate() {
            check_factor(head.factor)?;
            let arrays = self.arrays.nested(&head_prefix(index, count));
            let features = input.width(&self.transformers);
            let predictor = match head.alpha {
                Some(alpha) => Predictor::Ridge { scorer: Scorer::load(&arrays, features)?, alpha },
                None => Predictor::Trees(Forest::load(&arrays, features, classes.len())?),
            };
            heads.push(FittedHead { input, predictor, factor: head.factor });
        }
        let scores = if classes.is_empty() { heads[0].scores() } else { scores_for(classes.len()) };
        ensure!(heads.iter().all(|head| head.scores() == scores), "a head has the wrong number of scores");

        let weights: Vec<_> = record.heads.iter().map(|head| head.weight).collect();
        let sum_to_one = (weights.iter().sum::<f64>() - 1.0).abs() < 1e-6;
        ensure!(sum_to_one && weights.iter().all(|&weight| weight >= 0.0), "its heads weigh {weights:?}");
        Ok(Model {
            recipe,
            novelty: self.novelty(&heads)?,
            transformers: self.transformers.into(),
            heads: heads.into(),
            vote: Vote { weights, factor: record.factor },
            classes,
            metadata: self.metadata,
        })
    }

    fn into_windowed(self, record: format::Windowed) -> Result<WindowedModel> {
        let windowing = Windowing { width: record.width, step: record.step };
        WindowedModel::new(self.into_model(record.model)?, windowing, record.dwell)
    }

    fn into_detector(self, record: format::Detector) -> Result<Detector> {
        let recipe = DetectorRecipe {
            members: Recorded::from_record(record.members)?,
            contamination: record.contamination,
            lengths: Recorded::from_record(record.lengths)?,
            seed: record.seed,
        };
        recipe.check()?;
        let widths: Vec<_> = self.transformers.iter().map(Transformer::width).collect();
        let novelty =
            Novelty::load(&self.arrays.nested(NOVELTY_PREFIX), &widths, summary_for(&self.transformers))?;
        Ok(Detector {
            recipe,
            transformers: self.transformers.into(),
            novelty: Arc::new(novelty),
            threshold: record.threshold,
            metadata: self.metadata,
        })
    }

    fn novelty(&self, heads: &[FittedHead]) -> Result<Option<Arc<Novelty>>> {
        let arrays = self.arrays.nested(NOVELTY_PREFIX);
        if arrays.by_name.is_empty() {
            return Ok(None);
        }
        let members = heads.iter().flat_map(|head| &head.input.members);
        let widths: Vec<_> = members.map(|&member| self.transformers[member].width()).collect();
        Ok(Some(Arc::new(Novelty::load(&arrays, &widths, summary_for(&self.transformers))?)))
    }

    fn into_accumulator(self, record: format::Accumulator) -> Result<Accumulator> {
        let inputs = self.inputs(record.heads.iter().map(Vec::as_slice))?;
        ensure!(record.single_up_to.len() == inputs.len(), "its heads and their precisions disagree");
        let precision = |single_up_to: Option<f64>| single_up_to.map_or(Precision::Double, Precision::Single);
        let precisions = record.single_up_to.into_iter().map(precision).collect();
        let targets = Targets::load(&self.arrays, Recorded::from_record(record.classes)?)?;
        let weights = self.arrays.get("weights", &[targets.cases()])?;
        Ok(Accumulator { transformers: self.transformers, inputs, precisions, targets, weights })
    }

    /// The input of each head.
    fn inputs<'a>(
        &self,
        heads: impl Iterator<Item = &'a [format::Reading]> + Clone,
    ) -> Result<Vec<HeadInput>> {
        let members_of = |reads: &[format::Reading]| reads.iter().map(|reading| reading.member).collect();
        let members: Vec<Vec<_>> = heads.clone().map(members_of).collect();
        let exist =
            |own: &Vec<usize>| !own.is_empty() && own.iter().all(|&member| member < self.transformers.len());
        ensure!(!members.is_empty() && members.iter().all(exist), "its heads read members that it lacks");
        let mut inputs = Vec::new();
        for (reads, members) in heads.zip(members) {
            let mut scalings = Vec::new();
            for reading in reads {
                let arrays = self.arrays.nested(&member_prefix(reading.member));
                let kind = Recorded::from_record(reading.scaling)?;
                scalings.push(Scaling::load(&arrays, kind, self.transformers[reading.member].width())?);
            }
            inputs.push(HeadInput {
                members,
                scalings: scalings.into(),
                length: LengthFeature::load(&self.arrays)?,
            });
        }
        Ok(inputs)
    }
}
