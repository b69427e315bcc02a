//! Where a fitted SPROCKET departs from the exact distances between whole activations.
//!
//! A model keeps the shortcuts that its head learnt from. One of format 1 has none.

use crate::Result;
use crate::arrays::Arrays;
use crate::distance::{Metric, Window};
use crate::series::Layout;

/// The longest activation that is left whole, and the length that a longer one is pooled to.
const LONGEST_WHOLE: usize = 1024;
const POOLED_LENGTH: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Shortcuts {
    /// Whether WDTW's distances are divided by a constant that keeps them from vanishing on long series.
    pub rescaled: bool,
    /// Whether the edit distances are walked in 16 bits.
    pub rounded: bool,
    /// The length that activations are pooled to for an elastic distance, if they are.
    pooled_length: Option<usize>,
}

impl Shortcuts {
    /// Those of a new fit. Activations that are not `scaled` are left just as the paper has them.
    pub(super) fn new(scaled: bool, layout: Layout) -> Self {
        let is_pooled = scaled && layout.length > LONGEST_WHOLE;
        Self { rescaled: true, rounded: scaled, pooled_length: is_pooled.then_some(POOLED_LENGTH) }
    }

    pub(super) fn pools(self) -> bool {
        self.pooled_length.is_some()
    }

    /// The length of the activations that `metric` compares.
    pub(super) fn activation_length(self, metric: Metric, series_length: usize) -> usize {
        match self.pooled_length {
            Some(length) if metric != Metric::Euclidean => length,
            _ => series_length,
        }
    }

    /// The window for those activations. A number of steps is meant as steps of the series.
    pub(super) fn window(self, window: Window, series_length: usize) -> Window {
        match (window, self.pooled_length) {
            (Window::Steps(steps), Some(length)) => {
                Window::Steps((steps.min(series_length) * length).div_ceil(series_length))
            }
            _ => window,
        }
    }

    /// Roughly the cells of one distance's table.
    pub(super) fn cells(self, metric: Metric, window: Window, series_length: usize) -> f64 {
        if metric == Metric::Euclidean {
            return 0.0;
        }
        let length = self.activation_length(metric, series_length);
        self.window(window, series_length).cells(length, length)
    }

    pub(super) fn save(self, arrays: &mut Arrays) {
        if self.rescaled {
            arrays.put::<u32>("rescaled", &[1], &[1]);
        }
        if self.rounded {
            arrays.put::<u32>("rounded", &[1], &[1]);
        }
        if let Some(length) = self.pooled_length {
            arrays.put("pooled_length", &[1], &[length as u32]);
        }
    }

    pub(super) fn load(arrays: &Arrays, layout: Layout) -> Result<Self> {
        let mut pooled_length = None;
        if arrays.has("pooled_length") {
            pooled_length = Some(arrays.within("pooled_length", &[1], 1..layout.length)?[0] as usize);
        }
        Ok(Self { rescaled: arrays.has("rescaled"), rounded: arrays.has("rounded"), pooled_length })
    }
}
