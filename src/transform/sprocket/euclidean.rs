//! SPROCKET's features under the Euclidean distance, over all of a kernel's channels at once.
//!
//! Here convolving is most of the work, so the lanes run along the series, and each vector of a case's
//! activation is compared with four prototypes' as it is made.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::FittedSprocket;
use super::activation::taps;
use crate::kernel::{Taps, convolve};
use crate::parallel::ranges;
use crate::simd::{MAX_LANES, last_lanes, sum_each};
use crate::transform::Job;

/// Prototypes that are compared at once. Every vector has a multiple of this many lanes.
const GROUP: usize = 4;

/// A vector for each prototype of a group.
type Group<S> = [<S as Simd>::f32s; GROUP];

impl FittedSprocket {
    #[inline(always)]
    pub(super) fn write_euclidean<S: Simd>(&self, simd: S, job: Job) {
        let kernels = self.parts[job.part].kernels.clone();
        let count = self.prototypes.count;
        let batch = job.batch;
        let in_last = last_lanes(simd, batch.length);

        let zeros = [S::f32s::splat(simd, 0.0); GROUP];
        let mut of_prototypes = vec![zeros; batch.length.div_ceil(S::f32s::LEN)];
        // Each case's summed squares. Spare cases make up the last vector of distances.
        let mut squares = vec![zeros; job.cases.len().next_multiple_of(MAX_LANES / GROUP)];

        for index in kernels.clone() {
            let kernel = self.kernels.get(index);
            for group in ranges(count, GROUP) {
                for slot in 0..kernel.channels.len() {
                    self.activate_group(simd, index, slot, group.clone(), &mut of_prototypes);
                    for (case, squares) in job.cases.clone().zip(&mut squares) {
                        let so_far = if slot > 0 { *squares } else { zeros };
                        let taps = taps(kernel, slot, batch, case);
                        *squares = add_squares(simd, so_far, taps, &of_prototypes, in_last);
                    }
                }
                let column = (index - kernels.start) * count + group.start;
                write_distances(simd, &squares, column, job.out);
            }
        }
    }

    /// Fills `out` with one channel's activations on a group of the prototypes of kernel number `index`.
    #[inline(always)]
    fn activate_group<S: Simd>(
        &self,
        simd: S,
        index: usize,
        slot: usize,
        group: Range<usize>,
        out: &mut [Group<S>],
    ) {
        let kernel = self.kernels.get(index);
        for (place, prototype) in group.enumerate() {
            let row = self.prototypes.row(index, prototype);
            convolve(
                simd,
                taps(kernel, slot, &self.prototypes.series, row),
                out.len(),
                #[inline(always)]
                |block, values| out[block][place] = values,
            );
        }
    }
}

/// Adds to `sums` the squared differences between the activation of `taps` and each prototype's. In the last
/// vector only the lanes `in_last` count.
#[inline(always)]
fn add_squares<S: Simd>(
    simd: S,
    mut sums: Group<S>,
    taps: Taps,
    of_prototypes: &[Group<S>],
    in_last: S::mask32s,
) -> Group<S> {
    let zero = S::f32s::splat(simd, 0.0);
    let blocks = of_prototypes.len();
    convolve(
        simd,
        taps,
        blocks,
        #[inline(always)]
        |block, values| {
            for (sum, of_prototype) in sums.iter_mut().zip(of_prototypes[block]) {
                let mut difference = values - of_prototype;
                if block == blocks - 1 {
                    difference = in_last.select(difference, zero);
                }
                *sum = difference.mul_add(difference, *sum);
            }
        },
    );
    sums
}

/// Turns each case's summed squares into a group's distances, and writes them to its row from `column` on.
#[inline(always)]
fn write_distances<S: Simd>(simd: S, squares: &[Group<S>], column: usize, out: &mut [&mut [f32]]) {
    let mut rows = out.iter_mut();
    for squares in squares.as_flattened().chunks_exact(S::f32s::LEN) {
        let mut vectors = [S::f32s::splat(simd, 0.0); MAX_LANES];
        vectors[..squares.len()].copy_from_slice(squares);
        let distances = sum_each::<S>(&vectors).sqrt();
        let (of_cases, _) = distances.as_slice().as_chunks::<GROUP>();
        for (of_case, row) in of_cases.iter().zip(&mut rows) {
            let rest = &mut row[column..];
            match rest.first_chunk_mut::<GROUP>() {
                // Any columns too many belong to the next kernel, which is written afterwards.
                Some(columns) => columns.copy_from_slice(of_case),
                None => rest.copy_from_slice(&of_case[..rest.len()]),
            }
        }
    }
}
