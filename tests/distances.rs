//! Each distance against its textbook recurrence, at every SIMD level.

mod common;

use std::ops::RangeInclusive;

use common::{generator, noise};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use sprocket_ts::error::Message;
use sprocket_ts::ndarray::{Array2, ArrayView1, ArrayView2, Axis, array, s};
use sprocket_ts::{
    Channels, Context, Error, Float, Measure, Metric, SimdLevel, Window, distance, nearest,
    pairwise_distances,
};

/// One case, as (channels, length).
type Series = Array2<f64>;

/// What it costs to enter a cell from each of its neighbours.
struct Steps {
    diagonal: f64,
    up: f64,
    left: f64,
}

/// How far `point` is outside the interval between `a` and `b`.
fn outside(point: f64, a: f64, b: f64) -> f64 {
    let nearest = point.clamp(a.min(b), a.max(b));
    (point - nearest).abs()
}

/// The steps into cell (i, j). Both series have a 0 before their first point.
fn steps(x: &[f64], y: &[f64], i: usize, j: usize, metric: Metric) -> Steps {
    let mismatch = (x[i] - y[j]).abs();
    let square = mismatch * mismatch;
    let warp = i.abs_diff(j) as f64;
    match metric {
        Metric::Euclidean => unreachable!("the Euclidean distance has no table"),
        Metric::Dtw => Steps { diagonal: square, up: square, left: square },
        Metric::Wdtw { g } => {
            let longer = (x.len().max(y.len()) - 1) as f64;
            let cost = square / (1.0 + (-g * (warp - longer / 2.0)).exp());
            Steps { diagonal: cost, up: cost, left: cost }
        }
        Metric::Adtw { warp_penalty } => {
            Steps { diagonal: square, up: square + warp_penalty, left: square + warp_penalty }
        }
        Metric::Erp { g } => Steps { diagonal: mismatch, up: (x[i] - g).abs(), left: (y[j] - g).abs() },
        Metric::Twe { nu, lmbda } => Steps {
            diagonal: mismatch + (x[i - 1] - y[j - 1]).abs() + 2.0 * nu * warp,
            up: (x[i] - x[i - 1]).abs() + nu + lmbda,
            left: (y[j] - y[j - 1]).abs() + nu + lmbda,
        },
        Metric::Msm { c } => Steps {
            diagonal: mismatch,
            up: c + outside(x[i], x[i - 1], y[j]),
            left: c + outside(y[j], y[j - 1], x[i]),
        },
    }
}

/// The series after a 0, so that its points count from 1.
fn from_one(series: ArrayView1<f64>) -> Vec<f64> {
    let mut points = vec![0.0];
    points.extend(series);
    points
}

/// An elastic distance of one channel by its whole table, straight from the definition.
fn textbook(x: ArrayView1<f64>, y: ArrayView1<f64>, metric: Metric, radius: usize) -> f64 {
    let n = x.len();
    let m = y.len();
    let x = from_one(x);
    let y = from_one(y);
    let mut table = Array2::from_elem((n + 1, m + 1), f64::INFINITY);
    table[(0, 0)] = 0.0;
    for i in 0..=n {
        let first_column = i.saturating_sub(n.saturating_sub(m) + radius);
        let last_column = m.min(i + m.saturating_sub(n) + radius);
        for j in first_column..=last_column {
            if i > 0 && j > 0 {
                let steps = steps(&x, &y, i, j, metric);
                let diagonal = table[(i - 1, j - 1)] + steps.diagonal;
                let up = table[(i - 1, j)] + steps.up;
                let left = table[(i, j - 1)] + steps.left;
                table[(i, j)] = diagonal.min(up).min(left);
            } else if let Metric::Erp { g } = metric {
                let skipped = x[1..=i].iter().chain(&y[1..=j]);
                table[(i, j)] = skipped.map(|point| (point - g).abs()).sum();
            }
        }
    }
    table[(n, m)]
}

fn true_distance(x: &Series, y: &Series, metric: Metric, window: Window) -> f64 {
    if metric == Metric::Euclidean {
        return (x - y).pow2().sum().sqrt();
    }
    let shorter = x.ncols().min(y.ncols());
    let radius = match window {
        Window::Full => x.ncols() + y.ncols(),
        Window::Steps(steps) => steps,
        Window::Share(share) => (share * shorter as f64) as usize,
        Window::Sqrt => (shorter as f64).sqrt() as usize,
    };
    let mut total = 0.0;
    for channel in 0..x.nrows() {
        total += textbook(x.row(channel), y.row(channel), metric, radius);
    }
    total
}

fn cast<T: Float>(cases: &[Series]) -> Vec<Array2<T>> {
    cases.iter().map(|case| case.mapv(T::from_f64)).collect()
}

fn views<T>(cases: &[Array2<T>]) -> Vec<ArrayView2<'_, T>> {
    cases.iter().map(|case| case.view()).collect()
}

/// The cases at the nearest values that f32 holds, so that both types are given the very same numbers.
fn rounded(cases: &[Series]) -> Vec<Series> {
    cases.iter().map(|case| case.mapv(|value| f64::from(value as f32))).collect()
}

/// Whether `found` is within a share `tolerance` of `truth`, however small that is. Only 0 is close to 0.
fn is_close(found: f64, truth: f64, tolerance: f64) -> bool {
    (found - truth).abs() <= tolerance * truth
}

/// The arguments of a matrix, and its true distances.
struct Problem {
    x: Vec<Series>,
    y: Option<Vec<Series>>,
    metric: Metric,
    window: Window,
    truth: Array2<f64>,
}

impl Problem {
    fn new(x: &[Series], y: Option<&[Series]>, metric: Metric, window: Window) -> Self {
        let x = rounded(x);
        let y = y.map(rounded);
        let others = y.as_ref().unwrap_or(&x);
        let truth_at = |(i, j): (usize, usize)| true_distance(&x[i], &others[j], metric, window);
        let truth = Array2::from_shape_fn((x.len(), others.len()), truth_at);
        Self { x, y, metric, window, truth }
    }

    /// Checks the matrix at every level, and its first pair alone.
    fn check<T: Float>(&self, tolerance: f64) {
        let Self { metric, window, .. } = *self;
        let x = cast::<T>(&self.x);
        let y = self.y.as_deref().map(cast::<T>);
        let x = views(&x);
        let y = y.as_deref().map(views);
        for level in SimdLevel::available() {
            let context = Context::new(2).with_simd(level);
            let matrix = pairwise_distances(&x, y.as_deref(), metric, window, &context).unwrap();
            for (at, &truth) in self.truth.indexed_iter() {
                let found: f64 = matrix[at].into();
                assert!(
                    is_close(found, truth, tolerance),
                    "{metric:?} {window:?} {} {at:?}: {found:e} for {truth:e}",
                    level.name()
                );
            }
        }
        let others = y.as_ref().unwrap_or(&x);
        let found: f64 = distance(x[0], others[0], metric, window).unwrap().into();
        let truth = self.truth[(0, 0)];
        assert!(is_close(found, truth, tolerance), "{metric:?} {window:?} alone: {found:e} for {truth:e}");
    }
}

/// From 1 to `most` cases of noise.
fn some_cases(
    most: usize,
    channels: usize,
    lengths: RangeInclusive<usize>,
    random: &mut ChaCha8Rng,
) -> Vec<Series> {
    let mut cases = Vec::new();
    for _ in 0..random.random_range(1..=most) {
        let length = random.random_range(lengths.clone());
        cases.push(noise((channels, length), random));
    }
    cases
}

/// The rounds mix one channel and two, tiny and longer series, equal and unequal lengths, and y or none.
fn small_problem(round: usize, metric: Metric, window: Window, random: &mut ChaCha8Rng) -> Problem {
    let channels = if round % 5 < 3 { 1 } else { 2 };
    let length_limit = if round < 8 { 9 } else { 40 };
    // A pair with several channels needs more than one point.
    let least_length = channels;
    let longest = random.random_range(least_length..=length_limit);
    let equal_lengths = metric == Metric::Euclidean || round.is_multiple_of(2);
    let shortest = if equal_lengths { longest } else { least_length };
    if round.is_multiple_of(3) {
        let x = some_cases(20, channels, shortest..=longest, random);
        return Problem::new(&x, None, metric, window);
    }
    let x = some_cases(6, channels, shortest..=longest, random);
    let y = some_cases(35, channels, shortest..=longest, random);
    Problem::new(&x, Some(&y), metric, window)
}

#[test]
fn every_distance_matches_its_definition() {
    let mut metrics = Metric::ALL.to_vec();
    metrics.extend([
        Metric::Wdtw { g: 0.7 },
        Metric::Wdtw { g: 2.5 },
        Metric::Adtw { warp_penalty: 0.1 },
        Metric::Erp { g: -0.375 },
        Metric::Twe { nu: 0.3, lmbda: 0.2 },
        Metric::Msm { c: 0.05 },
    ]);
    let mut windows = vec![Window::Full, Window::Sqrt, Window::Share(0.25)];
    windows.extend([0, 1, 2, 3, 4, 7].map(Window::Steps));
    let mut random = generator(0);
    for metric in metrics {
        for &window in &windows {
            for round in 0..24 {
                let problem = small_problem(round, metric, window, &mut random);
                problem.check::<f64>(1e-12);
                problem.check::<f32>(1e-5);
            }
        }
    }
}

#[test]
fn long_series_keep_their_precision_in_f32() {
    let mut random = generator(1);
    let x = [noise((1, 2000), &mut random)];
    let y = [noise((1, 2000), &mut random)];
    for metric in Metric::ALL {
        Problem::new(&x, Some(&y), metric, Window::Sqrt).check::<f32>(2e-5);
    }
}

/// A slow wave with a little noise, late by up to `most_delay` steps.
fn wave(length: usize, most_delay: f64, random: &mut ChaCha8Rng) -> Series {
    let delay = random.random_range(0.0..most_delay);
    let clean = Array2::from_shape_fn((1, length), |(_, time)| 3.0 * ((time as f64 - delay) / 20.0).sin());
    clean + noise((1, length), random) / 50.0
}

/// Wide bands skip the cells that cost more than the diagonal does. Similar series lose the most that way.
#[test]
fn skipping_dear_cells_changes_no_distance() {
    let mut random = generator(2);
    let mut metrics = Metric::ALL.to_vec();
    metrics.retain(|&metric| metric != Metric::Euclidean);
    metrics.push(Metric::Wdtw { g: 0.25 });
    for metric in metrics {
        for round in 0..6 {
            let length_step = [0, 9][round % 2];
            let most_delay = [0.1, 3.0, 30.0][round / 2];
            let count = [1, 5, 17][round % 3];
            let x = [wave(330 + length_step, most_delay, &mut random)];
            let mut y = Vec::new();
            for case in 0..count {
                y.push(wave(330 + length_step * case, most_delay, &mut random));
            }
            for window in [Window::Full, Window::Steps(160)] {
                let problem = Problem::new(&x, Some(&y), metric, window);
                problem.check::<f64>(1e-12);
                problem.check::<f32>(1e-4);
            }
        }
    }
}

/// The least weights here, of exp(-110) or so, are 0 in f32. The values are large enough to make up for that.
#[test]
fn wdtw_is_right_where_its_weights_underflow_f32() {
    let mut random = generator(3);
    let mut x = Vec::new();
    for length in [440, 440, 436, 430, 300, 20] {
        x.push(noise((2, length), &mut random) * 1e8);
    }
    for window in [Window::Full, Window::Sqrt, Window::Steps(0)] {
        let problem = Problem::new(&x, None, Metric::Wdtw { g: 0.5 }, window);
        problem.check::<f64>(1e-12);
        problem.check::<f32>(1e-5);
    }
    let x = [noise((1, 4400), &mut random) * 1e8];
    let y = [noise((1, 4400), &mut random) * 1e8];
    Problem::new(&x, Some(&y), Metric::Wdtw { g: 0.05 }, Window::Sqrt).check::<f32>(2e-5);
}

#[test]
fn wdtw_is_right_where_its_weights_underflow_f64() {
    let x = Array2::from_elem((1, 200), 1e100);
    let y = Array2::zeros((1, 200));
    let found = distance(x.view(), y.view(), Metric::Wdtw { g: 8.0 }, Window::Full).unwrap();
    // The diagonal is the best path: 200 squares of 1e200, each with a weight of exp(-800).
    let truth = 200.0 * (1e200_f64.ln() - 800.0).exp();
    assert!(is_close(found, truth, 1e-11), "{found:e} for {truth:e}");
}

fn message_of(error: Error) -> Message {
    error.message().expect("the input is at fault").clone()
}

#[test]
fn a_wdtw_distance_that_would_round_to_zero_is_an_error() {
    let wdtw =
        |x: &Array2<f32>, y: &Array2<f32>, g| distance(x.view(), y.view(), Metric::Wdtw { g }, Window::Full);
    let underflows = |x, y, g| message_of(wdtw(x, y, g).unwrap_err()).problem.contains("underflows f32");

    // Two long series and a short one, which differ at most in their first point.
    let mut low = Array2::zeros((1, 300));
    low[(0, 0)] = 1.0;
    let high = &low * 2.0;
    let short_low = low.slice(s![.., ..10]).to_owned();
    for g in [1.0, 1e30] {
        assert!(underflows(&high, &low, g));
        assert!(underflows(&high, &short_low, g));
        assert_eq!(wdtw(&low, &low, g).unwrap(), 0.0);
        assert_eq!(wdtw(&low, &short_low, g).unwrap(), 0.0);
    }
}

#[test]
fn unusable_series_are_errors() {
    let fine = array![[1.0_f32, 2.0]];
    for metric in Metric::ALL {
        let text =
            |x: Array2<f32>| distance(x.view(), fine.view(), metric, Window::Full).unwrap_err().to_string();
        assert!(text(array![[1.0, f32::NAN]]).starts_with("case 0, channel 0 of x has NaN at step 1"));
        assert!(text(array![[f32::INFINITY, 0.0]]).contains("infinity at step 0"));
        assert!(text(array![[1.0, 2.0], [3.0, 4.0]]).starts_with("case 0 of y has 1 channels"));
        assert_eq!(text(Array2::zeros((1, 0))), "case 0 of x is empty");
        assert!(text(array![[f32::MAX, f32::MIN]]).contains("overflows"));
    }
}

#[test]
fn an_error_has_its_case_channel_and_argument_as_fields() {
    let fine = array![[1.0, 2.0], [3.0, 4.0]];
    let gappy = array![[1.0, 2.0], [f64::NAN, 4.0]];
    let x = [fine.view()];
    let y = [fine.view(), fine.view(), gappy.view()];
    for metric in Metric::ALL {
        let error = pairwise_distances(&x, Some(&y), metric, Window::Full, &Context::new(1)).unwrap_err();
        let message = message_of(error);
        assert_eq!(message.case, Some(2));
        assert_eq!(message.channel, Some(1));
        assert_eq!(message.parameter.as_deref(), Some("y"));
        assert!(message.problem.starts_with("has NaN at step 0"));
    }
}

#[test]
fn an_error_names_the_parameter_at_fault() {
    let fine = array![[1.0, 2.0]];
    let error = |metric, window| distance(fine.view(), fine.view(), metric, window).unwrap_err();
    let parameter = |error| message_of(error).parameter.expect("a parameter is at fault");
    assert_eq!(parameter(error(Metric::Msm { c: -1.0 }, Window::Full)), "c");
    assert_eq!(parameter(error(Metric::Dtw, Window::Share(f64::NAN))), "window");
    assert_eq!(parameter(Metric::named("msm", [("nu", 1.0)]).unwrap_err()), "nu");
}

/// Whether by ceilings or by lower bounds, the neighbours are those of the whole matrix.
#[test]
fn neighbours_are_exact_at_every_level() {
    let mut random = generator(9);
    let mut cases: Vec<Series> = (0..48).map(|_| noise((2, 64), &mut random)).collect();
    for case in &mut cases {
        case.accumulate_axis_inplace(Axis(1), |&before, point| *point += before);
    }
    let cases = views(&cases);
    let (queries, candidates) = cases.split_at(8);
    let mut measures = Metric::ALL.map(Measure::from).to_vec();
    measures.push(Measure { metric: Metric::Dtw, channels: Channels::Dependent });
    for level in SimdLevel::available() {
        let context = Context::new(2).with_simd(level);
        for &measure in &measures {
            for window in [Window::Full, Window::Steps(5)] {
                let matrix =
                    pairwise_distances(queries, Some(candidates), measure, window, &context).unwrap();
                let found = nearest(queries, candidates, 2, measure, window, &context).unwrap();
                for (row, distances) in matrix.outer_iter().zip(found.distances.outer_iter()) {
                    let mut sorted = row.to_vec();
                    sorted.sort_by(f64::total_cmp);
                    assert_eq!(distances.to_vec(), sorted[..2], "{measure:?} {window:?} {}", level.name());
                }
            }
        }
    }
}

/// The candidates differ by less than f32 can tell, in any unit and at any distance from 0.
#[test]
fn neighbours_are_exact_beyond_the_precision_of_f32() {
    let mut random = generator(10);
    let shape = noise((2, 64), &mut random);
    let context = Context::new(2);
    for (unit, offset) in [(1.0, 0.0), (1.0, 1e6), (1e-30, 0.0), (1e30, 0.0), (1e9, 0.0)] {
        for (spread, most_cut) in [(1e-9, 0), (1e-7, 0), (1e-5, 0), (1e-7, 3), (1.0, 20)] {
            let mut cases = Vec::new();
            for _ in 0..48 {
                let case = (&shape + spread * noise((2, 64), &mut random)) * unit + offset;
                let length = 64 - random.random_range(0..=most_cut);
                cases.push(case.slice_move(s![.., ..length]));
            }
            let cases = views(&cases);
            let (queries, candidates) = cases.split_at(8);
            for window in [Window::Full, Window::Steps(10)] {
                let matrix =
                    pairwise_distances(queries, Some(candidates), Metric::Dtw, window, &context).unwrap();
                let found = nearest(queries, candidates, 2, Metric::Dtw, window, &context).unwrap();
                for (query, row) in matrix.outer_iter().enumerate() {
                    let mut places: Vec<usize> = (0..row.len()).collect();
                    places.sort_by(|&a, &b| row[a].total_cmp(&row[b]));
                    assert_eq!(found.indices.row(query).to_vec(), places[..2], "{unit} {offset} {spread}");
                    assert_eq!(found.distances[(query, 0)], row[places[0]]);
                }
            }
        }
    }
}
