//! Cutting a recording into segments of one class.

use std::ops::Range;

use ndarray::s;

use super::smoothing::likeliest_classes;
use super::windows::{Place, Windows, check_channels};
use super::{WindowedModel, no_readable_window};
use crate::error::ensure;
use crate::{Context, Label, Result, Source};

/// Training on short clips says nothing of how long a class lasts.
const LEAST_ODDS_OF_STAYING: f64 = 8.0;

/// Steps of a recording that have one class.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// Counted from 0.
    pub steps: Range<usize>,
    /// The class.
    pub label: Label,
    /// The mean probability that its windows give that class.
    pub confidence: f64,
}

impl WindowedModel {
    /// The segments of one of the `recordings`, in order and with no holes.
    ///
    /// A class changes only where the windows' evidence outweighs how long labels lasted in training. Windows that
    /// are mostly gaps give none, so a class goes on through them, with a lower confidence.
    pub fn timeline(
        &self,
        recordings: &dyn Source,
        recording: usize,
        context: &Context,
    ) -> Result<Vec<Segment>> {
        check_channels(recordings, self.model.layout().channels)?;
        ensure!(recording < recordings.cases(), "there is no recording {recording}");
        let (_, length) = recordings.extent(recording);
        let mut places: Vec<_> = self.windowing.places(recording, 0..length).collect();
        if places.is_empty() {
            places.push(Place { recording, start: 0, width: length });
        }
        let verdicts = self.judge(Windows { source: recordings, places: &places }, context)?;
        if !verdicts.readable.contains(&true) {
            return Err(no_readable_window(recording).into());
        }

        let classes = likeliest_classes(verdicts.probabilities.view(), self.switch_cost());
        let mut segments: Vec<Segment> = Vec::new();
        let mut first = 0;
        for run in classes.chunk_by(|a, b| a == b) {
            let end = first + run.len();
            let start = segments.last().map_or(0, |before| before.steps.end);
            let stop = if end == places.len() { length } else { between(places[end - 1], places[end]) };
            let probabilities = verdicts.probabilities.slice(s![first..end, run[0]]);
            let confidence = probabilities.mean().expect("a run has a window");
            segments.push(Segment {
                steps: start..stop,
                label: self.model.classes()[run[0]].clone(),
                confidence,
            });
            first = end;
        }
        Ok(segments)
    }

    /// The log odds against a change from one window to the next. Windows that are less than half a width apart
    /// repeat each other's evidence, so it takes more of them.
    fn switch_cost(&self) -> f64 {
        let step = self.windowing.step as f64;
        let spacing = step.max(self.windowing.width as f64 / 2.0);
        let odds_of_staying = (self.dwell / spacing).max(LEAST_ODDS_OF_STAYING);
        spacing / step * odds_of_staying.ln()
    }
}

/// The step halfway between the middles of two windows.
fn between(earlier: Place, later: Place) -> usize {
    (earlier.start + later.start + later.width) / 2
}
