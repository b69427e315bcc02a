//! The likeliest sequence of classes under a sticky hidden Markov model, by Viterbi's algorithm.
//!
//! From one window to the next a class stays, or gives way to any other at one cost. So each state has only two
//! ways in, from itself and from the best state so far, and the time is linear in the classes.

use ndarray::{ArrayView2, aview1};

use crate::model::first_highest;

/// No window rules a class out further than this, however sure it is.
const LEAST_PROBABILITY: f64 = 1e-3;

/// For each window, the class in the sequence that has the largest sum of log probabilities, less `switch_cost`
/// for each change of class.
pub(super) fn likeliest_classes(probabilities: ArrayView2<f64>, switch_cost: f64) -> Vec<usize> {
    let (windows, classes) = probabilities.dim();
    // The best sum of a sequence that ends in each class.
    let mut sums = vec![0.0; classes];
    // For each window: the best class before it, and whether each class came from that one.
    let mut leaders = Vec::with_capacity(windows);
    let mut switched = Vec::with_capacity(windows * classes);
    for row in probabilities.rows() {
        let leader = first_highest(aview1(&sums));
        let by_switching = sums[leader] - switch_cost;
        leaders.push(leader);
        for (sum, probability) in sums.iter_mut().zip(row) {
            switched.push(by_switching > *sum);
            *sum = sum.max(by_switching) + probability.max(LEAST_PROBABILITY).ln();
        }
    }

    let mut path = vec![0; windows];
    let mut class = first_highest(aview1(&sums));
    for window in (0..windows).rev() {
        path[window] = class;
        if switched[window * classes + class] {
            class = leaders[window];
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::random::{Purpose, Random};

    fn worth(path: &[usize], probabilities: &Array2<f64>, switch_cost: f64) -> f64 {
        let evidence =
            path.iter().zip(probabilities.rows()).map(|(&class, row)| row[class].max(LEAST_PROBABILITY).ln());
        let switches = path.array_windows().filter(|[earlier, later]| earlier != later).count();
        evidence.sum::<f64>() - switch_cost * switches as f64
    }

    #[test]
    fn no_sequence_is_likelier() {
        let mut random = Random::new(0, Purpose::Sample, 0);
        for switch_cost in [0.0, 0.5, 2.0, 8.0] {
            for windows in 1..8 {
                let probabilities = Array2::from_shape_simple_fn((windows, 3), || random.uniform().powi(4));
                let path_number = |number: usize| {
                    (0..windows).map(|at| number / 3_usize.pow(at as u32) % 3).collect::<Vec<_>>()
                };
                let all = (0..3_usize.pow(windows as u32)).map(path_number);
                let best = all.map(|path| worth(&path, &probabilities, switch_cost)).fold(f64::MIN, f64::max);
                let found = likeliest_classes(probabilities.view(), switch_cost);
                assert!((worth(&found, &probabilities, switch_cost) - best).abs() < 1e-9);
            }
        }
    }
}
