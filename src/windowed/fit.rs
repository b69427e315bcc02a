//! Learning from the windows that lie within labelled stretches.

use std::collections::BTreeSet;
use std::ops::Range;

use super::windows::{Place, Windows, check_channels};
use super::{WindowedModel, Windowing};
use crate::error::{Message, Remedy, ensure};
use crate::{Context, Recipe, Result, Source, Targets};

/// Steps of one recording that have one label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The recording, counted from 0.
    pub recording: usize,
    /// Its steps, counted from 0.
    pub steps: Range<usize>,
}

impl WindowedModel {
    /// Fits `recipe` to the windows that lie wholly within `stretches`, which have one of the `labels` each.
    ///
    /// The windows of one recording are left out together, or those of one group if the labels have groups.
    pub fn fit(
        recipe: &Recipe,
        windowing: Windowing,
        recordings: &dyn Source,
        stretches: &[Stretch],
        labels: &Targets,
        context: &Context,
    ) -> Result<Self> {
        windowing.check()?;
        check_stretches(recordings, stretches, labels)?;
        let lessons = Lessons::cut(windowing, recordings, stretches, context)?;
        let has_window = lessons.classes_with_windows(labels);
        if has_window.iter().filter(|&&has| has).count() < 2 && has_window.len() > 1 {
            return Err(too_few_windows(windowing, recordings, stretches).into());
        }

        let windows = Windows { source: recordings, places: &lessons.places };
        let recording_of = |window: usize| lessons.places[window].recording;
        let fitted = recipe.fit(&windows, &lessons.targets(labels)?, None, context);
        let model = fitted.map_err(|error| error.renumbered(recording_of))?;
        context.renumber_warnings(recording_of);
        for warning in lessons.warnings(windowing, stretches, labels, &has_window) {
            context.warn(warning);
        }

        let steps: usize = stretches.iter().map(|stretch| stretch.steps.len()).sum();
        Self::new(model, windowing, (steps as f64 / stretches.len() as f64).max(1.0))
    }
}

fn check_stretches(recordings: &dyn Source, stretches: &[Stretch], labels: &Targets) -> Result<()> {
    ensure!(recordings.cases() > 0, "there are no recordings; at least one is required");
    let (channels, steps) = recordings.extent(0);
    check_channels(recordings, channels).map_err(|error| suspect_transposition(error, channels, steps))?;
    ensure!(!stretches.is_empty(), "no step has a label");
    ensure!(!labels.is_regression(), "only a classifier can label windows, but the targets are real values");
    labels.check(stretches.len())?;
    for Stretch { recording, steps } in stretches {
        let exists = *recording < recordings.cases();
        let is_within = exists && steps.start <= steps.end && steps.end <= recordings.extent(*recording).1;
        ensure!(is_within, "the stretch {steps:?} is not within recording {recording}");
    }
    Ok(())
}

/// Adds advice to an error about recordings of which the first has more channels than steps.
fn suspect_transposition(mut error: crate::Error, channels: usize, steps: usize) -> crate::Error {
    if let crate::Error::Invalid(message) = &mut error
        && channels > steps
    {
        message.remedy = Some(Remedy::TransposeRecording);
    }
    error
}

fn too_few_windows(windowing: Windowing, recordings: &dyn Source, stretches: &[Stretch]) -> Message {
    let longest = stretches.iter().map(|stretch| stretch.steps.len()).max().expect("there is a stretch");
    let width = windowing.width;
    let message = Message::new(format!(
        "is {width}, and fewer than two classes have a window that long with one label and few gaps; the longest \
         labelled stretch has {longest} steps"
    ));
    let (channels, steps) = recordings.extent(0);
    let message = message.parameter("width");
    if channels > steps { message.remedy(Remedy::TransposeRecording) } else { message }
}

/// The windows to learn from.
struct Lessons {
    places: Vec<Place>,
    /// The stretch that each lies in.
    stretches: Vec<usize>,
}

impl Lessons {
    fn cut(
        windowing: Windowing,
        recordings: &dyn Source,
        stretches: &[Stretch],
        context: &Context,
    ) -> Result<Self> {
        let mut all = Self { places: Vec::new(), stretches: Vec::new() };
        for (number, stretch) in stretches.iter().enumerate() {
            all.places.extend(windowing.places(stretch.recording, stretch.steps.clone()));
            all.stretches.resize(all.places.len(), number);
        }
        let readable = Windows { source: recordings, places: &all.places }.readable(context)?;
        let kept = (0..readable.len()).filter(|&window| readable[window]);
        let (places, stretches) = kept.map(|window| (all.places[window], all.stretches[window])).unzip();
        Ok(Self { places, stretches })
    }

    fn classes_with_windows(&self, labels: &Targets) -> Vec<bool> {
        let mut has_window = vec![false; labels.classes().len()];
        for &stretch in &self.stretches {
            has_window[labels.class_of(stretch)] = true;
        }
        has_window
    }

    /// Each window's label and group, from the `labels` of the stretches.
    fn targets(&self, labels: &Targets) -> Result<Targets> {
        let indices: Vec<_> = self.stretches.iter().map(|&stretch| labels.class_of(stretch) as u32).collect();
        let targets = Targets::indexed(labels.classes().to_vec(), &indices)?;
        Ok(match labels.groups() {
            Some(groups) => targets.with_groups(self.stretches.iter().map(|&stretch| groups[stretch])),
            None => targets.with_groups(self.places.iter().map(|place| place.recording)),
        })
    }

    /// Warnings of the classes and the labelled recordings that teach nothing.
    fn warnings(
        &self,
        windowing: Windowing,
        stretches: &[Stretch],
        labels: &Targets,
        has_window: &[bool],
    ) -> Vec<Message> {
        let width = windowing.width;
        let mut warnings = Vec::new();
        for (class, _) in labels.classes().iter().zip(has_window).filter(|&(_, &has)| !has) {
            let problem =
                format!("is {width}, and the class {class} has no window that long, so it is not learnt");
            warnings.push(Message::new(problem).parameter("width"));
        }

        let mut unused: BTreeSet<_> = stretches.iter().map(|stretch| stretch.recording).collect();
        for place in &self.places {
            unused.remove(&place.recording);
        }
        if let Some(&first) = unused.first() {
            let problem = format!(
                "has no window of {width} steps with one label and few gaps, so it is not used ({} such in all)",
                unused.len()
            );
            warnings.push(Message::new(problem).case(first));
        }
        warnings
    }
}
