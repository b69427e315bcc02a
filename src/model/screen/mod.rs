//! Dropping channels that are only noise.
//!
//! Kernels draw their channels at random, so where most channels are noise, so are most features. Each channel
//! gets a few MiniRocket features of its own, and is kept if they relate to the targets by more than chance.
//! Channels may also matter only together, so a small fit with and without the others confirms the drop.

mod relevance;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use self::relevance::{Agreement, best_of_noise, chance};
use super::validation::Candidates;
use crate::error::Message;
use crate::groups::Groups;
use crate::kinship::Kinship;
use crate::parallel::evenly_spread;
use crate::ridge::{self, Cases, Validation};
use crate::series::{Preparation, Prepared, Subset};
use crate::transform::{Sample, Scaling, ScalingKind};
use crate::{Context, Member, MiniRocket, Result, Source, Transformer};

/// One look at each channel.
struct Look {
    cases: usize,
    features: usize,
}

const GLANCES: [Look; 2] = [Look { cases: 32, features: 84 }, Look { cases: 96, features: 168 }];
/// Among many more channels than this, so many show first whether glancing at all is worth while.
const SCOUTED_CHANNELS: usize = 12;
const CLOSE_LOOK: Look = Look { cases: 300, features: 336 };
/// Noise in at most one channel of this many does no harm to speak of.
const HARMLESS: usize = 3;
const CONFIRMATION: Look = Look { cases: 300, features: 1680 };
/// Among fewer channels than this, noise does little harm, so a drop takes as much evidence as among this many.
const FEW_CHANNELS: usize = 10;
/// With fewer cases than this, nothing can be told from chance.
const MIN_CASES: usize = 8;
/// With this many cases that did not choose the channels, only they confirm the choice.
const FRESH_CASES: usize = 100;
/// The cases that are taken of each class, at least, so that pairs of them can agree.
const CLASS_CASES: usize = 4;
/// Dropping channels must bring the left-out error below this fraction of what it was.
const GAIN: f64 = 0.95;
const ALPHAS: [f64; 4] = [0.01, 0.1, 1.0, 10.0];

pub(super) struct Screen<'a> {
    series: Prepared<'a>,
    candidates: Candidates<'a>,
    /// The group of each case.
    groups: Vec<usize>,
    seed: u64,
}

impl<'a> Screen<'a> {
    pub(super) fn new(
        series: Prepared<'a>,
        candidates: Candidates<'a>,
        kinship: &Kinship,
        seed: u64,
    ) -> Self {
        let groups = candidates.given_groups().unwrap_or_else(|| candidates.found_groups(kinship, None));
        Self { series, candidates, groups: groups.of_each_case(), seed }
    }

    /// The channels to keep, unless that is all of them. It warns of the others.
    pub(super) fn useful_channels(&self, context: &Context) -> Result<Option<Vec<usize>>> {
        let channels = self.series.layout().channels;
        let all_cases: Vec<_> = (0..self.groups.len()).collect();
        if channels == 1 || all_cases.len() < MIN_CASES {
            return Ok(None);
        }
        let all_channels: Vec<_> = (0..channels).collect();
        let scouted = evenly_spread(channels, SCOUTED_CHANNELS);
        let is_hopeful = channels < 3 * SCOUTED_CHANNELS
            || self.most_show_their_use_soon(&scouted, &all_cases, context)?;
        if is_hopeful && self.most_show_their_use_soon(&all_channels, &all_cases, context)? {
            return Ok(None);
        }
        let looked_at = self.choose_cases(&all_cases, CLOSE_LOOK.cases);
        let relevances = self.relevances(&looked_at, &all_channels, CLOSE_LOOK.features, context)?;
        let best = relevances.iter().copied().fold(0.0, f64::max);
        let least_useful = (best / 2.0).clamp(best_of_noise(channels), chance(channels));
        let is_useful = |&channel: &usize| relevances[channel] > least_useful;
        let (kept, dropped): (Vec<_>, Vec<_>) = (0..channels).partition(is_useful);
        if best <= chance(channels.max(FEW_CHANNELS)) || HARMLESS * dropped.len() <= channels {
            return Ok(None);
        }

        let fresh: Vec<_> =
            all_cases.into_iter().filter(|case| looked_at.binary_search(case).is_err()).collect();
        let judges = if fresh.len() >= FRESH_CASES {
            self.choose_cases(&fresh, CONFIRMATION.cases)
        } else {
            looked_at
        };
        let with_all = self.left_out_error(&judges, all_channels, context)?;
        if self.left_out_error(&judges, kept.clone(), context)? >= GAIN * with_all {
            return Ok(None);
        }
        context.warn(warning(&dropped, channels));
        Ok(Some(kept))
    }

    /// Whether a glance or two leave few of `channels` in doubt. That is so in most data, and spares a close look.
    fn most_show_their_use_soon(
        &self,
        channels: &[usize],
        all_cases: &[usize],
        context: &Context,
    ) -> Result<bool> {
        let by_chance = chance(self.series.layout().channels);
        let mut doubtful = channels.to_vec();
        for glance in GLANCES {
            let cases = self.choose_cases(all_cases, glance.cases);
            let relevances = self.relevances(&cases, &doubtful, glance.features, context)?;
            let found = doubtful.into_iter().zip(relevances);
            doubtful = found.filter(|&(_, own)| own <= by_chance).map(|(channel, _)| channel).collect();
            if HARMLESS * doubtful.len() <= channels.len() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// About `most` of `cases`, in order, spread evenly over each class or over some of the classes.
    fn choose_cases(&self, cases: &[usize], most: usize) -> Vec<usize> {
        if cases.len() <= most {
            return cases.to_vec();
        }
        let class_of = |&case: &usize| self.candidates.targets.class_of(self.candidates.numbers[case]);
        let classes = Groups::by_key(&cases.iter().map(class_of).collect::<Vec<_>>());
        let chosen_classes = evenly_spread(classes.count(), most / CLASS_CASES);
        let mut chosen = Vec::new();
        for &class in &chosen_classes {
            let class = classes.get(class);
            let places = evenly_spread(class.len(), most / chosen_classes.len());
            chosen.extend(places.into_iter().map(|place| cases[class[place]]));
        }
        chosen.sort_unstable();
        chosen
    }

    fn ideal_scores(&self, cases: &[usize]) -> Array2<f64> {
        let numbers: Vec<_> = cases.iter().map(|&case| self.candidates.numbers[case]).collect();
        let scores = self.candidates.targets.ideal_scores(&numbers);
        // This keeps their squares in range for targets in any unit.
        &scores / scores.fold(f64::MIN_POSITIVE, |largest, score| largest.max(score.abs()))
    }

    fn groups_of(&self, cases: &[usize]) -> Vec<usize> {
        cases.iter().map(|&case| self.groups[case]).collect()
    }

    /// For each of `channels`, by how many deviations of chance its features agree with the targets.
    fn relevances(
        &self,
        cases: &[usize],
        channels: &[usize],
        features: usize,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let agreement = Agreement::new(self.ideal_scores(cases).view(), &self.groups_of(cases));
        let layout = self.series.layout();
        let simd = context.simd();
        let cost = (channels.len() * cases.len() * features) as f64 * (0.3 * layout.length as f64 + 30.0);
        context.map(cost, channels, |&channel| {
            let alone = Context::new(1).with_simd(simd);
            Ok(agreement.with(self.features(cases, vec![channel], features, &alone)?.view()))
        })
    }

    /// The scaled MiniRocket features of some cases, from some channels.
    fn features(
        &self,
        cases: &[usize],
        channels: Vec<usize>,
        count: usize,
        context: &Context,
    ) -> Result<Array2<f32>> {
        let source: &dyn Source = &Subset { source: self.series.source, rows: cases };
        let preparation: Arc<Preparation> = self.series.preparation.keeping(channels).into();
        let member = Member { seed: Some(self.seed), ..MiniRocket { n_kernels: count }.into() };
        let sample = Sample { numbers: cases, total: cases.len(), classes: None, all_classes: None };
        let transformer = Transformer::fit_prepared(member, preparation, source, sample, context);
        let features = transformer.and_then(|transformer| transformer.transform_quietly(source, context));
        let mut features = features.map_err(|error| error.renumbered(|case| cases[case]))?;
        Scaling::fit(ScalingKind::Standard, Vec::new(), features.view_mut(), 1.0, context)?;
        Ok(features)
    }

    /// The squared error of a small model of these channels, on the groups that it leaves out.
    fn left_out_error(&self, cases: &[usize], channels: Vec<usize>, context: &Context) -> Result<f64> {
        let groups = Groups::by_key(&self.groups_of(cases));
        if groups.count() == 1 {
            return Ok(0.0);
        }
        let features = self.features(cases, channels, CONFIRMATION.features, context)?;
        let targets = self.ideal_scores(cases);
        let targets: ArrayView2<f64> = targets.view();
        let weights = vec![1.0; cases.len()];
        let validation = Validation { groups: &groups, importance: &weights, slack: 0.0 };
        let lessons = Cases { features: features.view(), targets: targets.view(), weights: &weights };
        let fit = ridge::fit_cases(lessons, validation, &ALPHAS, context)?;
        Ok((fit.left_out - targets).pow2().sum())
    }
}

fn warning(dropped: &[usize], channels: usize) -> Message {
    let problem = format!(
        "says nothing of the targets, so the model ignores it; it ignores {} of the {channels} channels in all",
        dropped.len()
    );
    Message::new(problem).channel(dropped[0])
}
