//! The preparations of several members, of which those that z-normalise alike have one between them.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use super::transformer::prepare;
use super::{Member, Transformer};
use crate::series::{Extreme, Preparation};
use crate::transform::Sample;
use crate::{Context, Layout, Result, Source};

/// By whether they z-normalise.
pub(super) struct Preparations(BTreeMap<bool, Arc<Preparation>>);

impl Preparations {
    /// Fits them to the `sample` that `source` holds. `extremes` are those of the whole training set.
    pub(super) fn fit(
        members: &[Member],
        source: &dyn Source,
        sample: Sample,
        extremes: &[Extreme],
        layout: Layout,
        context: &Context,
    ) -> Result<Self> {
        let mut preparations = BTreeMap::new();
        for member in members {
            if let Entry::Vacant(entry) = preparations.entry(member.normalize) {
                entry.insert(Arc::new(prepare(source, sample, extremes, layout, member.normalize, context)?));
            }
        }
        Ok(Self(preparations))
    }

    /// The one that keeps most of the series.
    pub(super) fn plainest(&self) -> &Preparation {
        self.0.values().next().expect("there is a member")
    }

    /// Shows transforms only these channels.
    pub(super) fn keep(&mut self, channels: &[usize]) {
        for preparation in self.0.values_mut() {
            *preparation = Arc::new(preparation.keeping(channels.to_vec()));
        }
    }

    /// Fits each of the `members` that they were made for.
    pub(super) fn fit_members(
        &self,
        members: &[Member],
        source: &dyn Source,
        sample: Sample,
        context: &Context,
    ) -> Result<Vec<Transformer>> {
        let mut transformers = Vec::new();
        for member in members {
            let preparation = self.0[&member.normalize].clone();
            transformers.push(Transformer::fit_prepared(
                member.clone(),
                preparation,
                source,
                sample,
                context,
            )?);
        }
        Ok(transformers)
    }
}
