//! Classifying the windows of a recording while it is being made.

use ndarray::Array2;

use super::WindowedModel;
use super::windows::{Windows, refuse_infinity, wrong_channels};
use crate::error::ensure;
use crate::parallel::ranges;
use crate::{Context, Error, Result, Source};

/// The steps of a chunk that are checked at once.
const CHECKED_STEPS: usize = 4096;

/// A live recording, made by [`WindowedModel::stream`]. It holds less than one window of it.
#[derive(Clone, Debug)]
pub struct Stream {
    model: WindowedModel,
    /// For each channel, the steps so far of the next window.
    held: Vec<Vec<f64>>,
    /// The steps still to come before the next window, where windows leave some out.
    to_skip: usize,
}

impl WindowedModel {
    /// A stream whose first window starts with the first step that is pushed.
    pub fn stream(&self) -> Stream {
        Stream { model: self.clone(), held: vec![Vec::new(); self.model.layout().channels], to_skip: 0 }
    }
}

impl Stream {
    /// Adds the steps of `chunk`, which has one case, and gives the probabilities of the windows that they
    /// complete, as (windows, classes). They do not depend on how the recording is cut into chunks, and are even
    /// for a window that is mostly gaps.
    ///
    /// # Errors
    ///
    /// After an error, the stream is as if the chunk had not been pushed.
    pub fn push(&mut self, chunk: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        self.take_in(chunk, context).map_err(about_the_chunk)
    }

    fn take_in(&mut self, chunk: &dyn Source, context: &Context) -> Result<Array2<f64>> {
        ensure!(chunk.cases() == 1, "must have one case, but has {}", chunk.cases());
        let (channels, steps) = chunk.extent(0);
        if channels != self.held.len() {
            return Err(wrong_channels(channels, steps, self.held.len()).into());
        }
        check_values(chunk)?;
        let joined = Joined { held: &self.held, chunk };
        let (_, length) = joined.extent(0);
        let windowing = self.model.windowing;
        let places: Vec<_> = windowing.places(0, self.to_skip..length.max(self.to_skip)).collect();
        let next_start = self.to_skip + places.len() * windowing.step;

        let mut held = vec![vec![0.0; length.saturating_sub(next_start)]; channels];
        for (channel, values) in held.iter_mut().enumerate() {
            joined.read(0, channel, next_start.min(length), values)?;
        }
        let verdicts = self.model.judge(Windows { source: &joined, places: &places }, context)?;
        self.held = held;
        self.to_skip = next_start.saturating_sub(length);
        Ok(verdicts.probabilities)
    }
}

/// Infinity that waited for its window would make every later push fail.
fn check_values(chunk: &dyn Source) -> Result<()> {
    let (channels, steps) = chunk.extent(0);
    let mut values = vec![0.0; steps.min(CHECKED_STEPS)];
    for channel in 0..channels {
        for part in ranges(steps, CHECKED_STEPS) {
            let values = &mut values[..part.len()];
            chunk.read(0, channel, part.start, values)?;
            refuse_infinity(values, part.start).map_err(|message| message.channel(channel))?;
        }
    }
    Ok(())
}

/// An error about the input names the chunk, and no case.
fn about_the_chunk(mut error: Error) -> Error {
    if let Error::Invalid(message) = &mut error {
        message.case = None;
        message.parameter = Some("chunk".into());
    }
    error
}

/// One case: the steps that a stream holds, and then those of a chunk.
struct Joined<'a> {
    held: &'a [Vec<f64>],
    chunk: &'a dyn Source,
}

impl Source for Joined<'_> {
    fn cases(&self) -> usize {
        1
    }

    fn extent(&self, _case: usize) -> (usize, usize) {
        let (channels, steps) = self.chunk.extent(0);
        (channels, self.held[0].len() + steps)
    }

    fn read(&self, _case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        let held = &self.held[channel];
        let from_held = &held[start.min(held.len())..];
        let (old, new) = out.split_at_mut(from_held.len().min(out.len()));
        old.copy_from_slice(&from_held[..old.len()]);
        if new.is_empty() {
            return Ok(());
        }
        self.chunk.read(0, channel, start.saturating_sub(held.len()), new)
    }
}
