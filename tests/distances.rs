//! Each distance against its textbook recurrence, at every SIMD level.

mod common;

use common::{generator, noise};
use rand::RngExt;
use sprocket_ts::ndarray::{Array2, ArrayView1, array};
use sprocket_ts::{Context, Float, Metric, SimdLevel, Window, distance, pairwise_distances};

/// The whole table, straight from the definition.
fn textbook(x: ArrayView1<f64>, y: ArrayView1<f64>, metric: Metric, radius: usize) -> f64 {
    let (n, m) = (x.len(), y.len());
    let from_one = |series: ArrayView1<f64>| [&[0.0], &series.to_vec()[..]].concat();
    let (x, y) = (from_one(x), from_one(y));
    let outside = |point: f64, a: f64, b: f64| {
        if a.min(b) <= point && point <= a.max(b) { 0.0 } else { (point - a).abs().min((point - b).abs()) }
    };
    let mut table = Array2::from_elem((n + 1, m + 1), f64::INFINITY);
    table[(0, 0)] = 0.0;
    for (i, j) in (0..=n).flat_map(|i| (0..=m).map(move |j| (i, j))).skip(1) {
        if j + n.saturating_sub(m) + radius < i || j > i + m.saturating_sub(n) + radius {
            continue;
        }
        if i == 0 || j == 0 {
            if let Metric::Erp { g } = metric {
                table[(i, j)] = x[1..=i].iter().chain(&y[1..=j]).map(|point| (point - g).abs()).sum();
            }
            continue;
        }
        let (gap, warp) = ((x[i] - y[j]).abs(), i.abs_diff(j) as f64);
        let [diagonal, up, left] = match metric {
            Metric::Euclidean => unreachable!(),
            Metric::Dtw => [gap * gap; 3],
            Metric::Wdtw { g } => [gap * gap / (1.0 + (-g * (warp - n.max(m) as f64 / 2.0)).exp()); 3],
            Metric::Adtw { warp_penalty } => [gap * gap, gap * gap + warp_penalty, gap * gap + warp_penalty],
            Metric::Erp { g } => [gap, (x[i] - g).abs(), (y[j] - g).abs()],
            Metric::Twe { nu, lmbda } => [
                gap + (x[i - 1] - y[j - 1]).abs() + 2.0 * nu * warp,
                (x[i] - x[i - 1]).abs() + nu + lmbda,
                (y[j] - y[j - 1]).abs() + nu + lmbda,
            ],
            Metric::Msm { c } => [gap, c + outside(x[i], x[i - 1], y[j]), c + outside(y[j], y[j - 1], x[i])],
        };
        table[(i, j)] =
            (table[(i - 1, j - 1)] + diagonal).min(table[(i - 1, j)] + up).min(table[(i, j - 1)] + left);
    }
    table[(n, m)]
}

fn expected(x: &Array2<f64>, y: &Array2<f64>, metric: Metric, window: Window) -> f64 {
    let shorter = x.ncols().min(y.ncols());
    let radius = match window {
        Window::Full => 1000,
        Window::Steps(steps) => steps,
        Window::Share(share) => (share * shorter as f64) as usize,
        Window::Sqrt => (shorter as f64).sqrt() as usize,
    };
    match metric {
        Metric::Euclidean => (x - y).pow2().sum().sqrt(),
        _ => x.rows().into_iter().zip(y.rows()).map(|(x, y)| textbook(x, y, metric, radius)).sum(),
    }
}

fn check<T: Float>(
    x: &[Array2<f64>],
    y: Option<&[Array2<f64>]>,
    metric: Metric,
    window: Window,
    truth: &Array2<f64>,
    tolerance: f64,
) {
    let cast = |cases: &[Array2<f64>]| cases.iter().map(|case| case.mapv(T::from_f64)).collect::<Vec<_>>();
    let (x, y) = (cast(x), y.map(cast));
    let x: Vec<_> = x.iter().map(|case| case.view()).collect();
    let y: Option<Vec<_>> = y.as_ref().map(|y| y.iter().map(|case| case.view()).collect());
    for level in SimdLevel::available() {
        let found =
            pairwise_distances(&x, y.as_deref(), metric, window, &Context::new(2).with_simd(level)).unwrap();
        for (at, &truth) in truth.indexed_iter() {
            let (found, allowed): (f64, f64) = (found[at].into(), tolerance * (1.0 + truth));
            assert!(
                f64::abs(found - truth) <= allowed,
                "{metric:?} {window:?} {level:?} {at:?}: {found} for {truth}"
            );
        }
    }
}

#[test]
fn every_distance_matches_its_definition() {
    let tuned = [
        Metric::Wdtw { g: 0.7 },
        Metric::Adtw { warp_penalty: 0.1 },
        Metric::Erp { g: -0.4 },
        Metric::Twe { nu: 0.3, lmbda: 0.2 },
        Metric::Msm { c: 0.05 },
    ];
    let windows = [0, 1, 2, 3, 4, 7].map(Window::Steps).into_iter().chain([
        Window::Full,
        Window::Sqrt,
        Window::Share(0.25),
    ]);
    let mut random = generator(0);
    for (metric, window) in Metric::ALL
        .into_iter()
        .chain(tuned)
        .flat_map(|metric| windows.clone().map(move |window| (metric, window)))
    {
        for round in 0..24 {
            let (channels, longest) =
                (1 + round % 5 / 3, random.random_range(1..=if round < 8 { 9 } else { 40 }));
            let shortest = if metric == Metric::Euclidean || round % 2 == 0 { longest } else { 1 };
            let mut cases = |most| -> Vec<_> {
                let count = random.random_range(1..=most);
                (0..count)
                    .map(|_| noise((channels, random.random_range(shortest..=longest)), &mut random))
                    .collect()
            };
            let (x, y) = (cases(if round % 3 == 0 { 20 } else { 6 }), (round % 3 > 0).then(|| cases(35)));
            let others = y.as_ref().unwrap_or(&x);
            let truth = Array2::from_shape_fn((x.len(), others.len()), |(i, j)| {
                expected(&x[i], &others[j], metric, window)
            });
            check::<f64>(&x, y.as_deref(), metric, window, &truth, 1e-12);
            check::<f32>(&x, y.as_deref(), metric, window, &truth, 1e-5);
        }
    }
}

#[test]
fn long_series_keep_their_precision_in_f32() {
    let mut random = generator(1);
    let (x, y) = ([noise((1, 2000), &mut random)], [noise((1, 2000), &mut random)]);
    for metric in Metric::ALL {
        check::<f32>(
            &x,
            Some(&y),
            metric,
            Window::Sqrt,
            &array![[expected(&x[0], &y[0], metric, Window::Sqrt)]],
            2e-5,
        );
    }
}

/// Wide bands skip the cells that cost more than the diagonal does. Similar series lose the most that way.
#[test]
fn skipping_dear_cells_changes_no_distance() {
    let mut random = generator(2);
    for (metric, round) in
        Metric::ALL[1..].iter().flat_map(|&metric| (0..6).map(move |round| (metric, round)))
    {
        let mut wave = |case: usize| {
            let (length, delay) =
                (330 + round % 2 * 9 * case, random.random_range(0.0..[0.1, 3.0, 30.0][round / 2]));
            Array2::from_shape_fn((1, length), |(_, time)| 3.0 * ((time as f64 - delay) / 20.0).sin())
                + noise((1, length), &mut random) / 50.0
        };
        let (x, y): ([_; 1], Vec<_>) = ([wave(1)], (0..[1, 5, 17][round % 3]).map(&mut wave).collect());
        for window in [Window::Full, Window::Steps(160)] {
            let truth = Array2::from_shape_fn((1, y.len()), |(_, j)| expected(&x[0], &y[j], metric, window));
            check::<f64>(&x, Some(&y), metric, window, &truth, 1e-12);
            check::<f32>(&x, Some(&y), metric, window, &truth, 1e-4);
        }
    }
}

#[test]
fn unusable_input_is_an_error() {
    let fine = array![[1.0_f32, 2.0]];
    for metric in Metric::ALL {
        let message =
            |x: Array2<f32>| distance(x.view(), fine.view(), metric, Window::Full).unwrap_err().to_string();
        assert!(message(array![[1.0, f32::NAN]]).contains("NaN at step 1"));
        assert!(message(array![[f32::INFINITY, 0.0]]).contains("infinity at step 0"));
        assert!(message(array![[1.0, 2.0], [3.0, 4.0]]).contains("1 channels"));
        assert!(message(Array2::zeros((1, 0))).contains("empty"));
        assert!(message(array![[f32::MAX, f32::MIN]]).contains("overflows"));
    }
    assert!(distance(fine.view(), fine.view(), Metric::Msm { c: -1.0 }, Window::Full).is_err());
    assert!(distance(fine.view(), fine.view(), Metric::Dtw, Window::Share(f64::NAN)).is_err());
}
