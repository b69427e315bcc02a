//! Series for nearest neighbours, which compare them in their own units and at their own lengths.

use ndarray::Array2;

use super::gaps::read_filled;
use super::{Source, Survey, without_tail};
use crate::{Context, Result};

/// The cases with their gaps filled and their padding dropped.
///
/// `padded` says whether NaN that ends all channels of a case is padding. With `None` the cases decide, as
/// they do in a fit. The choice made is returned, to be passed in for later cases.
pub(crate) fn fill_gaps(
    source: &dyn Source,
    padded: Option<bool>,
    context: &Context,
) -> Result<(Vec<Array2<f64>>, bool)> {
    let survey = Survey::of_shapes(source, context)?;
    let padded = match padded {
        Some(padded) => padded,
        None => survey.layout(0..source.cases(), None)?.lengths.is_some(),
    };
    let mut cases = Vec::with_capacity(source.cases());
    for case in 0..source.cases() {
        let (channels, width) = source.extent(case);
        let length = if padded { without_tail(source, case)? } else { width };
        let mut values = vec![0.0; channels * length];
        for (channel, out) in values.chunks_exact_mut(length).enumerate() {
            read_filled(source, case, channel, out)?;
        }
        cases.push(Array2::from_shape_vec((channels, length), values).expect("the sizes agree"));
    }
    Ok((cases, padded))
}
