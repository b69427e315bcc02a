//! From fitted state to the bytes of a file.

use super::settings::Recorded;
use super::{NOVELTY_PREFIX, container, format, head_prefix, member_prefix};
use crate::arrays::Arrays;
use crate::model::distributed::Accumulator;
use crate::model::head::Predictor;
use crate::model::input::HeadInput;
use crate::model::novelty::Novelty;
use crate::ridge::Precision;
use crate::{Detector, Metadata, Model, Transformer, WindowedModel, Windowing};

pub(super) fn transformer(transformer: &Transformer) -> Vec<u8> {
    let alone = std::slice::from_ref(transformer);
    file(alone, format::Content::Transformer, &transformer.metadata, Arrays::default())
}

pub(super) fn model(model: &Model) -> Vec<u8> {
    let mut arrays = Arrays::default();
    let record = model_record(model, &mut arrays);
    file(&model.transformers, format::Content::Model(Box::new(record)), &model.metadata, arrays)
}

pub(super) fn windowed(windowed: &WindowedModel) -> Vec<u8> {
    let model = &windowed.model;
    let Windowing { width, step } = windowed.windowing();
    let mut arrays = Arrays::default();
    let record =
        format::Windowed { model: model_record(model, &mut arrays), width, step, dwell: windowed.dwell() };
    file(&model.transformers, format::Content::Windowed(Box::new(record)), &model.metadata, arrays)
}

/// Adds the arrays of a model's heads and novelty to `arrays`.
fn model_record(model: &Model, arrays: &mut Arrays) -> format::Model {
    let mut heads = Vec::new();
    for (index, head) in model.heads.iter().enumerate() {
        let mut own = Arrays::default();
        let alpha = match &head.predictor {
            Predictor::Ridge { scorer, alpha } => {
                scorer.save(&mut own);
                Some(*alpha)
            }
            Predictor::Trees(forest) => {
                forest.save(&mut own);
                None
            }
        };
        arrays.nest(&head_prefix(index, model.heads.len()), own);
        let reads = input(&head.input, arrays);
        let weight = model.vote.weights[index];
        heads.push(format::Head { reads, alpha, factor: head.factor, weight });
    }
    if let Some(novelty) = &model.novelty {
        save_novelty(novelty, arrays);
    }
    let recipe = model.recipe.to_record();
    format::Model { recipe, classes: model.classes.to_record(), heads, factor: model.vote.factor }
}

pub(super) fn detector(detector: &Detector) -> Vec<u8> {
    let mut arrays = Arrays::default();
    save_novelty(&detector.novelty, &mut arrays);
    let recipe = &detector.recipe;
    let record = format::Detector {
        members: recipe.members.to_record(),
        contamination: recipe.contamination,
        lengths: recipe.lengths.to_record(),
        seed: recipe.seed,
        threshold: detector.threshold,
    };
    file(&detector.transformers, format::Content::Detector(record), &detector.metadata, arrays)
}

fn save_novelty(novelty: &Novelty, arrays: &mut Arrays) {
    let mut own = Arrays::default();
    novelty.save(&mut own);
    arrays.nest(NOVELTY_PREFIX, own);
}

pub(super) fn accumulator(accumulator: &Accumulator) -> Vec<u8> {
    let mut arrays = Arrays::default();
    arrays.put("weights", &[accumulator.weights.len()], &accumulator.weights);
    accumulator.targets.save(&mut arrays);
    let single_up_to = |precision: &Precision| match *precision {
        Precision::Single(most) => Some(most),
        Precision::Double => None,
    };
    let record = format::Accumulator {
        classes: accumulator.targets.classes().to_vec().to_record(),
        heads: accumulator.inputs.iter().map(|own| input(own, &mut arrays)).collect(),
        single_up_to: accumulator.precisions.iter().map(single_up_to).collect(),
    };
    file(&accumulator.transformers, format::Content::Accumulator(record), &Metadata::default(), arrays)
}

/// Adds a head's scalings to `arrays`, each under its member's name, and the length feature that all heads
/// have alike.
fn input(input: &HeadInput, arrays: &mut Arrays) -> Vec<format::Reading> {
    if let Some(length) = input.length {
        length.save(arrays);
    }
    let mut reads = Vec::new();
    for (&member, scaling) in input.members.iter().zip(input.scalings.iter()) {
        let mut own = Arrays::default();
        scaling.save(&mut own);
        arrays.nest(&member_prefix(member), own);
        reads.push(format::Reading { member, scaling: scaling.kind.to_record() });
    }
    reads
}

/// The file of some transformers, with the `content` and `arrays` that go with them.
fn file(
    transformers: &[Transformer],
    content: format::Content,
    metadata: &Metadata,
    mut arrays: Arrays,
) -> Vec<u8> {
    let mut members = Vec::new();
    for (index, transformer) in transformers.iter().enumerate() {
        arrays.nest(&member_prefix(index), transformer.arrays());
        members.push(transformer.member().to_record());
    }
    let layout = transformers[0].layout().to_record();
    let header =
        format::Header { format: format::FORMAT, layout, members, content, metadata: metadata.to_record() };
    container::pack(serde_json::to_string(&header).expect("the header is plain data"), arrays)
}
