//! Spelling and counting the words of one configuration.

use fearless_simd::{Simd, prelude::*};

use super::{Configuration, MAX_BITS, Spelling};
use crate::series::Batch;
use crate::transform::Job;

impl Configuration {
    #[inline(always)]
    pub(super) fn write_features<S: Simd>(&self, simd: S, mut job: Job) {
        let width = 1 << self.bits;
        let mut words = vec![0; job.batch.length.next_multiple_of(S::f32s::LEN)];
        for (view, spelling) in self.spellings.iter().enumerate() {
            let batch = job.batch.view(view);
            let stretch = Batch::view_length(view, job.fitted_length) as f32 / batch.length as f32;
            let words = &mut words[..batch.length.next_multiple_of(S::f32s::LEN)];
            for case in job.cases.clone() {
                let input = self.window.input(batch, case, self.channel);
                spelling.spell(simd, input, self.window.dilation, words);
                let counts = count(&words[..batch.length]);
                let out = &mut job.row(case)[view * width..][..width];
                for (out, &count) in out.iter_mut().zip(&counts) {
                    *out = count as f32 * stretch;
                }
            }
        }
    }
}

impl Spelling {
    /// Sets `words[t]` to the word of the window that starts at `input[t]`. They fill whole vectors.
    #[inline(always)]
    fn spell<S: Simd>(&self, simd: S, input: &[f32], dilation: usize, words: &mut [u32]) {
        let lanes = S::f32s::LEN;
        for (block, out) in words.chunks_exact_mut(lanes).enumerate() {
            let spectrum = self.basis.apply(simd, &input[block * lanes..], dilation);
            let mut word = S::u32s::splat(simd, 0);
            for (bit, &threshold) in self.thresholds.iter().enumerate() {
                let is_above = spectrum.coefficients[bit].simd_gt(spectrum.deviation * threshold);
                // A true lane has every bit set.
                word |= is_above.to_vector().bitcast::<S::u32s>() & S::u32s::splat(simd, 1 << bit);
            }
            word.store_slice(out);
        }
    }
}

/// How often each word occurs.
#[inline(always)]
fn count(words: &[u32]) -> [u32; 1 << MAX_BITS] {
    let mut counts = [0; 1 << MAX_BITS];
    for &word in words {
        // A byte needs no bounds check.
        counts[usize::from(word as u8)] += 1;
    }
    counts
}
