//! Classifying continuous recordings, a window at a time.

mod fit;
mod smoothing;
mod stream;
mod timeline;
mod windows;

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

pub use self::fit::Stretch;
pub use self::stream::Stream;
pub use self::timeline::Segment;
use self::windows::{Place, Windows, check_channels};
use crate::error::{Message, ensure, in_range};
use crate::model::first_highest;
use crate::series::{MAX_LENGTH, without_tail};
use crate::{Context, Label, Model, Result, Source};

/// How recordings are cut into windows, in steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Windowing {
    /// The length of a window.
    pub width: usize,
    /// How far each window starts after the one before it.
    pub step: usize,
}

impl Windowing {
    /// Windows that are half a width apart.
    pub fn new(width: usize) -> Self {
        Self { width, step: width.div_ceil(2) }
    }

    fn check(self) -> Result<()> {
        in_range("width", self.width, 2..=MAX_LENGTH)?;
        in_range("step", self.step, 1..=u32::MAX as usize)
    }

    /// The windows that fit in this many steps.
    fn count(self, steps: usize) -> usize {
        steps.checked_sub(self.width).map_or(0, |spare| spare / self.step + 1)
    }
}

/// A classifier of windows, which labels whole recordings, their stretches, and live streams.
///
/// A recording is a case of any [`Source`], and may have any length. Its windows are read where they lie.
///
/// ```
/// use sprocket_ts::ndarray::Array2;
/// use sprocket_ts::{Context, MiniRocket, Recipe, Stretch, Targets, WindowedModel, Windowing};
///
/// // One recording of one channel, which is slow for 1,000 steps and then fast.
/// let wave = |(_, time): (usize, usize)| (time as f64 * if time < 1000 { 0.2 } else { 0.7 }).sin();
/// let recordings = vec![Array2::from_shape_fn((1, 2000), wave)];
/// let stretches = [0..1000, 1000..2000].map(|steps| Stretch { recording: 0, steps });
/// let labels = Targets::labels(["slow", "fast"]);
///
/// let context = Context::default();
/// let recipe = Recipe::new(MiniRocket::default());
/// let model = WindowedModel::fit(&recipe, Windowing::new(50), &recordings, &stretches, &labels, &context)?;
/// let timeline = model.timeline(&recordings, 0, &context)?;
/// assert_eq!(timeline.len(), 2);
/// assert_eq!(timeline[1].label.to_string(), "fast");
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct WindowedModel {
    /// The classifier of windows. Its metadata is what is saved.
    pub model: Model,
    windowing: Windowing,
    /// The mean steps that a label lasted in training.
    dwell: f64,
}

/// What a model makes of some windows.
struct Verdicts {
    /// As (windows, classes). They are even for a window that cannot be read.
    probabilities: Array2<f64>,
    readable: Vec<bool>,
}

impl WindowedModel {
    /// Checks its parts, which may come from a file.
    pub(crate) fn new(model: Model, windowing: Windowing, dwell: f64) -> Result<Self> {
        windowing.check()?;
        ensure!(!model.classes().is_empty(), "only a classifier can label windows");
        in_range("dwell", dwell, 1.0..=f64::MAX)?;
        Ok(Self { model, windowing, dwell })
    }

    /// How it cuts recordings.
    pub fn windowing(&self) -> Windowing {
        self.windowing
    }

    pub(crate) fn dwell(&self) -> f64 {
        self.dwell
    }

    /// Each recording's probabilities, as (recordings, classes): the mean of its windows'.
    ///
    /// A recording that is shorter than the width is one window. Windows that are mostly gaps have no say.
    pub fn predict_proba(&self, recordings: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        check_channels(recordings, self.model.layout().channels)?;
        let mut places = Vec::new();
        let mut short = Vec::new();
        for recording in 0..recordings.cases() {
            let length = without_tail(recordings, recording)?;
            if length < self.windowing.width {
                short.push(Place { recording, start: 0, width: length });
            } else {
                places.extend(self.windowing.places(recording, 0..length));
            }
        }

        let mut sums = Array2::zeros((recordings.cases(), self.model.classes().len()));
        // A model takes several cases of one other length for a mistake, so each short one goes alone.
        for places in short.chunks(1).chain([&places[..]]) {
            let verdicts = self.judge(Windows { source: recordings, places }, context)?;
            for (window, place) in places.iter().enumerate() {
                if verdicts.readable[window] {
                    sums.row_mut(place.recording).scaled_add(1.0, &verdicts.probabilities.row(window));
                }
            }
        }
        for (recording, mut row) in sums.outer_iter_mut().enumerate() {
            let windows = row.sum();
            if windows == 0.0 {
                return Err(no_readable_window(recording).into());
            }
            row /= windows;
        }
        Ok(sums)
    }

    /// Each recording's most probable class.
    pub fn predict(&self, recordings: &dyn Source, context: &Context) -> Result<Vec<Label>> {
        let probabilities = self.predict_proba(recordings, context)?;
        Ok(probabilities.outer_iter().map(|row| self.model.classes()[first_highest(row)].clone()).collect())
    }

    fn judge(&self, windows: Windows, context: &Context) -> Result<Verdicts> {
        let classes = self.model.classes().len();
        let readable = windows.readable(context)?;
        let chosen: Vec<_> = (0..readable.len()).filter(|&window| readable[window]).collect();
        let mut probabilities = Array2::from_elem((readable.len(), classes), 1.0 / classes as f64);
        if chosen.is_empty() {
            return Ok(Verdicts { probabilities, readable });
        }

        let places: Vec<_> = chosen.iter().map(|&window| windows.places[window]).collect();
        let found = self.model.predict_proba(&Windows { places: &places, ..windows }, context);
        let found = found.map_err(|error| error.renumbered(|window| places[window].recording))?;
        for (&window, row) in chosen.iter().zip(found.axis_iter(Axis(0))) {
            probabilities.row_mut(window).assign(&row);
        }
        Ok(Verdicts { probabilities, readable })
    }
}

fn no_readable_window(recording: usize) -> Message {
    Message::new("has no window that is at most half gaps and has a value in every channel").case(recording)
}
