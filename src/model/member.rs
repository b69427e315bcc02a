//! The settings of one transform within a model.

use serde::{Deserialize, Serialize};

use crate::error::{bad_parameter, in_range};
use crate::{Method, Result};

pub(super) const MAX_MEMBERS: usize = 1000;
/// Members' seeds lie this far apart: 2^64 over the golden ratio.
const SEED_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// One transform of a model. Each transform's settings convert into it, with that transform's defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    /// The transform.
    pub method: Method,
    /// Whether each channel of each case is z-normalised first. By default that is so for ROCKET alone.
    pub normalize: bool,
    /// Its share of the variance of its head's features, relative to the other members of that head. `None`
    /// is 2 for MultiRocket and KG-MTP, and 1 for any other.
    pub share: Option<f64>,
    /// Its own seed. `None` derives one from the recipe's, and is 0 for a transformer on its own.
    pub seed: Option<u64>,
}

impl<M: Into<Method>> From<M> for Member {
    fn from(method: M) -> Self {
        let method = method.into();
        let normalize = method.settings().facts().normalize;
        Self { method, normalize, share: None, seed: None }
    }
}

impl Member {
    pub(super) fn share(&self) -> f64 {
        self.share.unwrap_or(self.method.settings().facts().share)
    }

    pub(super) fn check(&self) -> Result<()> {
        in_range("share", self.share(), 1e-9..=1e9)?;
        self.method.settings().check()
    }
}

pub(super) fn check_members(members: &[Member]) -> Result<()> {
    let count = members.len();
    if !(1..=MAX_MEMBERS).contains(&count) {
        let problem = format!("must have from 1 to {MAX_MEMBERS} transforms, but has {count}");
        return Err(bad_parameter("members", problem));
    }
    members.iter().try_for_each(Member::check)
}

/// The members, with a seed that is derived from `seed` for each that has none.
pub(super) fn seeded(mut members: Vec<Member>, seed: u64) -> Vec<Member> {
    for (member, place) in members.iter_mut().zip(0_u64..) {
        member.seed.get_or_insert(seed.wrapping_add(place.wrapping_mul(SEED_STEP)));
    }
    members
}
