//! Heads: what turns the features of some members into scores.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::input::HeadInput;
use super::vote::Ballot;
use crate::allocate::zeros;
use crate::error::{bad_parameter, in_range};
use crate::ridge::Linear;
use crate::{Context, Result};

/// The settings of one ridge head of a [`Recipe`](super::Recipe).
///
/// ```
/// use sprocket_ts::{Head, Hydra, MiniRocket, Recipe};
///
/// let members = vec![MiniRocket::default().into(), Hydra::default().into()];
/// let heads = vec![Head { prior: 2.0, ..Head::new([0]) }, Head::new([1])];
/// Recipe { members, heads, ..Recipe::default() }.check()?;
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Head {
    /// The members whose features it reads, by their places in the recipe.
    pub members: Vec<usize>,
    /// Its say in the vote, relative to the other heads', before the training cases adjust it.
    pub prior: f64,
}

impl Head {
    /// A head that reads these members, with a prior of 1.
    pub fn new(members: impl IntoIterator<Item = usize>) -> Self {
        Self { members: members.into_iter().collect(), prior: 1.0 }
    }
}

pub(super) fn check_heads(heads: &[Head], members: usize) -> Result<()> {
    for head in heads {
        in_range("prior", head.prior, 1e-9..=1e9)?;
    }
    check_each_member_is_read_once(heads.iter().map(|head| &head.members[..]), members)
}

/// `read` has the members of each head.
pub(super) fn check_each_member_is_read_once<'a>(
    read: impl Iterator<Item = &'a [usize]>,
    members: usize,
) -> Result<()> {
    let mut all = Vec::new();
    for own in read {
        if own.is_empty() {
            return Err(bad_parameter("heads", "must each read a member, but one reads none"));
        }
        all.extend_from_slice(own);
    }
    all.sort_unstable();
    if !all.iter().copied().eq(0..members) {
        let problem = format!("must read each of the {members} members once, but read {all:?}");
        return Err(bad_parameter("heads", problem));
    }
    Ok(())
}

pub(super) struct FittedHead {
    pub input: HeadInput,
    pub linear: Linear,
    pub alpha: f64,
    /// What multiplies its scores before a softmax, to calibrate it.
    pub factor: f64,
}

impl FittedHead {
    /// What it says of the cases with these scaled features.
    pub(super) fn ballot(&self, features: ArrayView2<f32>, context: &Context) -> Result<Ballot> {
        let mut scores = zeros(features.nrows(), self.linear.intercepts.len())?;
        self.linear.score(features, scores.view_mut(), context)?;
        Ok(Ballot { scores, factor: self.factor })
    }
}
