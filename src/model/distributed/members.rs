//! Fitting a plan's members to its sample.

use super::Plan;
use crate::kinship::Kinship;
use crate::model::preparations::Preparations;
use crate::model::screen::Screen;
use crate::model::validation::{Candidates, target_ranges};
use crate::series::Prepared;
use crate::transform::Sample;
use crate::{Context, Result, Source, Transformer};

/// The transformers, and the kinship of the sample's cases, which `source` holds.
pub(super) fn fit_members(
    plan: &Plan,
    source: &dyn Source,
    context: &Context,
) -> Result<(Vec<Transformer>, Kinship)> {
    let indices = plan.targets.indices();
    let classes_of = |cases: &[usize]| -> Option<Vec<u32>> {
        indices.as_ref().map(|indices| cases.iter().map(|&case| indices[case]).collect())
    };
    let classes = classes_of(&plan.sample);
    let all_classes = classes_of(&plan.kept);
    let sample = Sample {
        numbers: &plan.sample,
        total: plan.kept.len(),
        classes: classes.as_deref(),
        all_classes: all_classes.as_deref(),
    };

    // A far value that goes with the targets is no fill value.
    let kinds = kinds_of_sample(plan);
    let sample_by_kind = Sample { classes: Some(&kinds), ..sample };

    let mut preparations =
        Preparations::fit(&plan.members, source, sample_by_kind, &plan.extremes, plan.layout, context)?;
    let series = Prepared { source, preparation: preparations.plainest() };
    let kinship = Kinship::find(series, context)?;
    let screen = Screen::new(series, plan.candidates(), &kinship, plan.recipe.seed);
    if let Some(channels) = screen.useful_channels(context)? {
        preparations.keep(&channels);
    }
    Ok((preparations.fit_members(&plan.members, source, sample, context)?, kinship))
}

/// Each sampled case's class or, in regression, which of four equally full ranges its first target is in.
pub(super) fn kinds_of_sample(plan: &Plan) -> Vec<u32> {
    if !plan.targets.is_regression() {
        return plan.sample.iter().map(|&case| plan.targets.class_of(case) as u32).collect();
    }
    let cases = Candidates { numbers: &plan.sample, targets: &plan.targets };
    target_ranges(&cases, 4).into_iter().map(|range| range as u32).collect()
}
