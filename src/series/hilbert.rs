//! The Hilbert transform: the imaginary part of a series' analytic signal.

use std::cell::RefCell;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

thread_local! {
    /// The plans that this thread used last. Planning takes as long as many transforms.
    static LATEST: RefCell<Option<Plans>> = const { RefCell::new(None) };
}

/// The Fourier transform of one length, and its inverse.
#[derive(Clone)]
struct Plans {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

impl Plans {
    fn for_length(length: usize) -> Self {
        LATEST.with_borrow_mut(|latest| {
            latest.take_if(|plans| plans.forward.len() != length);
            latest.get_or_insert_with(|| Self::new(length)).clone()
        })
    }

    fn new(length: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        Self { forward: planner.plan_fft_forward(length), inverse: planner.plan_fft_inverse(length) }
    }
}

/// Writes the Hilbert transform of `series` to `out`, which is as long.
pub(super) fn write_hilbert(series: &[f32], out: &mut [f32]) {
    let length = series.len();
    let plans = Plans::for_length(length);
    let mut spectrum = plans.forward.make_output_vec();
    // Without its level, a constant series gives exact zeros and not rounding noise.
    for (out, value) in out.iter_mut().zip(series) {
        *out = value - series[0];
    }
    plans.forward.process(out, &mut spectrum).expect("the buffers have the plan's lengths");

    // Each wave is delayed by a quarter of its period. The inverse transform multiplies by the length.
    let scale = 1.0 / length as f32;
    for wave in &mut spectrum {
        *wave = Complex::new(wave.im * scale, -wave.re * scale);
    }
    // The mean and the wave of period two have no phase to delay.
    spectrum[0] = Complex::ZERO;
    if length.is_multiple_of(2) {
        spectrum[length / 2] = Complex::ZERO;
    }
    plans.inverse.process(&mut spectrum, out).expect("the spectrum is that of a real series");
}
