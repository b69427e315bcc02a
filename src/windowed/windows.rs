//! Windows of recordings, as cases that are read where they lie.

use std::ops::Range;

use super::Windowing;
use crate::error::{Message, Remedy, ensure};
use crate::{Context, Result, Source};

/// Points that one task reads.
const TASK_POINTS: usize = 100_000;

/// Where a window lies.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub recording: usize,
    pub start: usize,
    pub width: usize,
}

impl Windowing {
    /// The windows within some `steps` of a recording, from the first step on.
    pub(super) fn places(self, recording: usize, steps: Range<usize>) -> impl Iterator<Item = Place> {
        let place =
            move |window| Place { recording, start: steps.start + window * self.step, width: self.width };
        (0..self.count(steps.end - steps.start)).map(place)
    }
}

/// Some windows of the recordings in `source`.
#[derive(Clone, Copy)]
pub(super) struct Windows<'a> {
    pub source: &'a dyn Source,
    pub places: &'a [Place],
}

impl Source for Windows<'_> {
    fn cases(&self) -> usize {
        self.places.len()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        let (channels, _) = self.source.extent(0);
        (channels, self.places[case].width)
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        let place = self.places[case];
        self.source.read(place.recording, channel, place.start + start, out)
    }
}

impl Windows<'_> {
    /// Whether each has a value in every channel, and in at least half of its steps. Infinity is an error.
    pub(super) fn readable(&self, context: &Context) -> Result<Vec<bool>> {
        let mut readable = vec![false; self.places.len()];
        if readable.is_empty() {
            return Ok(readable);
        }
        let (channels, width) = self.extent(0);
        let size = (TASK_POINTS / (channels * width)).max(1);
        let cost = 0.5 * (readable.len() * channels * width) as f64;
        context.run(
            cost,
            readable.chunks_mut(size).zip(self.places.chunks(size)),
            |(readable, places)| {
                let mut values = Vec::new();
                for (readable, &place) in readable.iter_mut().zip(places) {
                    *readable = is_readable(self.source, place, &mut values)?;
                }
                Ok(())
            },
        )?;
        Ok(readable)
    }
}

/// `values` is a buffer.
fn is_readable(source: &dyn Source, place: Place, values: &mut Vec<f64>) -> Result<bool> {
    let (channels, _) = source.extent(0);
    values.resize(place.width, 0.0);
    let mut fewest_gaps = place.width;
    let mut most_gaps = 0;
    for channel in 0..channels {
        source.read(place.recording, channel, place.start, values)?;
        let mut gaps = 0;
        // This count never stops early, so that the compiler can vectorise it.
        if values.iter().filter(|value| !value.is_finite()).count() > 0 {
            refuse_infinity(values, place.start)
                .map_err(|message| message.case(place.recording).channel(channel))?;
            gaps = values.iter().filter(|value| value.is_nan()).count();
        }
        fewest_gaps = fewest_gaps.min(gaps);
        most_gaps = most_gaps.max(gaps);
    }
    Ok(most_gaps < place.width && 2 * fewest_gaps <= place.width)
}

/// `values` are those of one channel from step `first` on.
pub(super) fn refuse_infinity(values: &[f64], first: usize) -> std::result::Result<(), Message> {
    match values.iter().position(|value| value.is_infinite()) {
        Some(offset) => {
            let step = first + offset;
            Err(Message::new(format!(
                "has infinity at step {step}; correct it, or mark it as a gap with NaN"
            )))
        }
        None => Ok(()),
    }
}

/// Checks that there are recordings, and that each has steps and the `expected` channels.
pub(super) fn check_channels(recordings: &dyn Source, expected: usize) -> Result<()> {
    ensure!(recordings.cases() > 0, "there are no recordings; at least one is required");
    for recording in 0..recordings.cases() {
        let (channels, steps) = recordings.extent(recording);
        if channels != expected {
            return Err(wrong_channels(channels, steps, expected).case(recording).into());
        }
        if channels == 0 || steps == 0 {
            let problem = format!("is empty: it has {channels} channels of {steps} steps");
            return Err(Message::new(problem).case(recording).into());
        }
    }
    Ok(())
}

/// The complaint about a recording or a chunk with another number of channels, with its likely cause.
pub(super) fn wrong_channels(channels: usize, steps: usize, expected: usize) -> Message {
    let message = Message::new(format!(
        "has {channels} channels of {steps} steps, where {expected} channels are expected"
    ));
    if steps == expected { message.remedy(Remedy::TransposeRecording) } else { message }
}
