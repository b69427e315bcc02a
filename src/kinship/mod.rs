//! Training cases that are really one: jittered copies, and windows that overlap.
//!
//! Such cases must be left out together, or each vouches for the other. And a blend of them would be no blend.

mod copies;
mod outlines;
mod overlaps;

use ndarray::Array2;

use self::copies::first_copies;
pub(crate) use self::outlines::{outlines, squared_distance};
pub(crate) use self::overlaps::Stretch;
use self::overlaps::stretches;
use crate::series::Prepared;
use crate::{Context, Result};

pub(crate) struct Kinship {
    /// A few points of each case, as (cases, points).
    pub outlines: Array2<f32>,
    /// For each case, the first of its near-copies, which may be itself.
    pub first_copies: Vec<usize>,
    /// Where each case lies in the recording that it was cut from.
    pub stretches: Vec<Stretch>,
}

impl Kinship {
    pub(crate) fn find(series: Prepared, context: &Context) -> Result<Self> {
        let outlines = outlines(series, context)?;
        let first_copies = first_copies(outlines.view(), context)?;
        Ok(Self { outlines, first_copies, stretches: stretches(series, context)? })
    }
}
