//! The committee: each transform under a head of its own.

use super::{Head, Learner, Member, Recipe};
use crate::{Hydra, Kgmtp, Method, Quant, Shapelets, Sprocket, Words};

const TREES: usize = 300;
/// SPROCKET is the dearest member and adds least, so it gets a tenth of its usual kernels.
const SPROCKET_KERNELS: usize = 48;

impl Recipe {
    /// The most accurate model: KG-MTP, shapelets, words, HYDRA, SPROCKET and QUANT, which vote. They shrink if
    /// they would not fit in `max_memory`.
    ///
    /// ```
    /// let recipe = sprocket_ts::Recipe { seed: 7, ..sprocket_ts::Recipe::committee() };
    /// assert_eq!(recipe.heads.len(), 6);
    /// ```
    pub fn committee() -> Self {
        let members = vec![
            Kgmtp::default().into(),
            Shapelets::default().into(),
            Words::default().into(),
            Hydra::default().into(),
            Sprocket { n_kernels: SPROCKET_KERNELS, ..Sprocket::default() }.into(),
            Quant::default().into(),
        ];
        Self { shrink: true, ..Self::committee_of(members) }
    }

    /// A committee of these members. QUANT's head is extra trees, and any other's is ridge. KG-MTP's has a
    /// prior of 2.
    pub fn committee_of(members: Vec<Member>) -> Self {
        let heads = members.iter().enumerate().map(|(place, member)| head_of(place, member)).collect();
        Self { members, heads, shrink: false, ..Self::default() }
    }
}

fn head_of(place: usize, member: &Member) -> Head {
    let ridge = Head::new([place]);
    match member.method {
        Method::Kgmtp(_) => Head { prior: 2.0, ..ridge },
        Method::Quant(_) => Head { learner: Learner::Trees(TREES), ..ridge },
        _ => ridge,
    }
}
