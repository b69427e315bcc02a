//! Heads: what turns the features of some members into scores.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::input::HeadInput;
use super::vote::Ballot;
use crate::allocate::zeros;
use crate::error::{bad_parameter, in_range};
use crate::forest::{FOLDS, Forest};
use crate::ridge::Scorer;
use crate::{Context, Result};

/// The settings of one head of a [`Recipe`](super::Recipe).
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
    /// How it learns from those features.
    pub learner: Learner,
}

/// How a [`Head`] learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Learner {
    /// Ridge regression.
    Ridge,
    /// This many extra trees.
    Trees(usize),
}

impl Head {
    /// A ridge head that reads these members, with a prior of 1.
    pub fn new(members: impl IntoIterator<Item = usize>) -> Self {
        Self { members: members.into_iter().collect(), prior: 1.0, learner: Learner::Ridge }
    }
}

pub(super) fn check_heads(heads: &[Head], members: usize) -> Result<()> {
    for head in heads {
        in_range("prior", head.prior, 1e-9..=1e9)?;
        if let Learner::Trees(count) = head.learner {
            in_range("trees", count, FOLDS..=10_000)?;
        }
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

pub(super) enum Predictor {
    Ridge { scorer: Scorer, alpha: f64 },
    Trees(Forest),
}

pub(super) struct FittedHead {
    pub input: HeadInput,
    pub predictor: Predictor,
    /// What multiplies its scores before a softmax, to calibrate it.
    pub factor: f64,
}

impl FittedHead {
    /// The number of scores that it gives a case.
    pub(super) fn scores(&self) -> usize {
        match &self.predictor {
            Predictor::Ridge { scorer, .. } => scorer.intercepts().len(),
            Predictor::Trees(forest) => forest.scores(),
        }
    }

    /// What it says of the cases with these scaled features.
    pub(super) fn ballot(&self, features: ArrayView2<f32>, context: &Context) -> Result<Ballot> {
        let mut scores = zeros(features.nrows(), self.scores())?;
        match &self.predictor {
            Predictor::Ridge { scorer, .. } => scorer.score(features, scores.view_mut(), context)?,
            Predictor::Trees(forest) => forest.score(features, scores.view_mut(), context)?,
        }
        Ok(Ballot { scores, factor: self.factor })
    }
}
