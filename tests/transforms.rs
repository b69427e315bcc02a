//! One contract for every transform. The Python tests compare the features with slow NumPy versions.

mod common;

use std::mem::discriminant;
use std::sync::Mutex;

use common::{generator, noise};
use sprocket_ts::ndarray::{Array2, Array3, Axis, concatenate, s};
use sprocket_ts::{
    Context, Error, Hydra, Kgmtp, Member, Method, Metric, MiniRocket, MultiRocket, Padding, Progress, Quant,
    Rocket, Selection, Shapelets, SimdLevel, Sprocket, Transformer, Words,
};

/// More cases than any vector has lanes, and not a whole number of vectors.
const CASES: usize = 21;

/// The transforms whose features move only a little when an activation does.
fn continuous_methods() -> Vec<Method> {
    let every_distance = Sprocket {
        mix: Metric::ALL.map(|metric| (metric, 5)).to_vec(),
        n_prototypes: Some(13),
        selection: Selection::KMeansPlusPlus,
        ..Sprocket::default()
    };
    vec![
        Sprocket { n_kernels: 37, ..Sprocket::default() }.into(),
        Sprocket { n_kernels: 19, activation_std: None, ..Sprocket::default() }.into(),
        every_distance.into(),
        Quant::default().into(),
    ]
}

/// The transforms that count comparisons, so that the last bit of an activation can make a feature jump.
fn counting_methods() -> Vec<Method> {
    vec![
        Rocket { n_kernels: 600, padding: Padding::Zeros }.into(),
        Rocket { n_kernels: 50, padding: Padding::Circular }.into(),
        MiniRocket { n_kernels: 3000 }.into(),
        MultiRocket { n_kernels: 500 }.into(),
        Hydra { n_groups: 38 }.into(),
    ]
}

/// The transforms that count comparisons of values that are rounded whatever the series.
fn inexact_methods() -> Vec<Method> {
    vec![
        Kgmtp { n_features: 4000 }.into(),
        Words { n_configurations: 12 }.into(),
        Shapelets { n_shapelets: 277 }.into(),
    ]
}

#[test]
fn every_transform_is_listed() {
    let listed = [continuous_methods(), counting_methods(), inexact_methods()].concat();
    for method in Method::defaults() {
        let is_listed = listed.iter().any(|other| discriminant(other) == discriminant(&method));
        assert!(is_listed, "add {method:?} to one of the lists above");
    }
}

/// (channels, length): every length of the last vector, a few longer series, and up to `most_channels`.
fn shapes(most_channels: usize) -> Vec<(usize, usize)> {
    let mut shapes: Vec<_> = (1..=20).map(|length| (1, length)).collect();
    shapes.extend([(1, 33), (1, 130), (1, 513), (2, 2), (3, 17), (most_channels, 64)]);
    shapes
}

fn noisy_series(channels: usize, length: usize) -> Array3<f64> {
    noise((CASES, channels, length), &mut generator(length as u64))
}

/// Series of 1 and -1, followed by their negatives. Each channel has mean 0 and deviation 1, so preparing
/// them changes nothing.
fn sign_series(channels: usize, length: usize) -> Array3<f64> {
    let signs = noisy_series(channels, length).mapv(f64::signum);
    let negatives = -&signs;
    concatenate![Axis(0), signs, negatives]
}

fn fit(member: impl Into<Member>, series: &Array3<f64>, context: &Context) -> Transformer {
    Transformer::fit(member, series, None, None, context).unwrap()
}

fn describe(method: &Method, series: &Array3<f64>, level: SimdLevel) -> String {
    format!("{method:?} on {:?} at {}", series.shape(), level.name())
}

/// Checks that every feature is within `tolerance` x (1 + its size) of what is expected.
fn assert_within(tolerance: f32, found: &Array2<f32>, expected: &Array2<f32>, what: &str) {
    assert_eq!(found.dim(), expected.dim(), "{what}");
    for (place, &expected) in expected.indexed_iter() {
        let found = found[place];
        let allowed = tolerance * (1.0 + expected.abs());
        assert!((found - expected).abs() <= allowed, "{what}: {place:?} is {found}, not {expected}");
    }
}

#[test]
fn features_do_not_depend_on_threads_batches_or_files() {
    let methods = [continuous_methods(), counting_methods(), inexact_methods()].concat();
    for (channels, length) in shapes(13) {
        let series = noisy_series(channels, length);
        for method in &methods {
            for level in SimdLevel::available() {
                check_threads_batches_and_files(method, &series, level);
            }
        }
    }
}

fn check_threads_batches_and_files(method: &Method, series: &Array3<f64>, level: SimdLevel) {
    let what = describe(method, series, level);
    let one_thread = Context::new(1).with_simd(level);
    let fitted = fit(method.clone(), series, &one_thread);
    let features = fitted.transform(series, &one_thread).unwrap();
    assert!(features.iter().all(|value| value.is_finite()), "{what}");

    let three_threads = Context::new(3).with_simd(level);
    let file = fit(method.clone(), series, &three_threads).to_bytes();
    let reloaded = Transformer::from_bytes(&file).unwrap();
    assert!(reloaded.transform(series, &three_threads).unwrap() == features, "{what}");

    for cases in [0..1, CASES - 1..CASES, 3..18] {
        let batch = series.slice(s![cases.clone(), .., ..]);
        let found = fitted.transform(&batch, &one_thread).unwrap();
        assert!(found == features.slice(s![cases, ..]), "{what}");
    }
}

/// Levels round differently: some fuse a multiplication with an addition, and sums across lanes depend on how
/// many lanes there are.
#[test]
fn continuous_features_differ_between_levels_by_rounding_alone() {
    // A sum of n terms is off by at most n roundings, and the longest here has about a thousand.
    let of_floats = 1000.0 * f32::EPSILON;
    // SPROCKET may also round a point to another unit of its 16 bits.
    let of_units = 3e-3;
    let best = Context::new(1);
    for (channels, length) in shapes(13) {
        let series = noisy_series(channels, length);
        for method in continuous_methods() {
            let fitted = fit(method.clone(), &series, &best);
            let expected = fitted.transform(&series, &best).unwrap();
            let is_rounded =
                matches!(&method, Method::Sprocket(settings) if settings.activation_std.is_some());
            let tolerance = if is_rounded { of_units } else { of_floats };
            for level in SimdLevel::available() {
                let found = fitted.transform(&series, &Context::new(1).with_simd(level)).unwrap();
                assert_within(tolerance, &found, &expected, &describe(&method, &series, level));
            }
        }
    }
}

/// Any allowance for a point that rounding moves across a bias would also hide a point that is miscounted. So
/// these series leave nothing to round differently: a kernel meets only zeros and powers of two, whose
/// products are exact whether fused or not. That holds up to five channels, of which HYDRA sums two.
#[test]
fn counting_features_are_equal_at_every_level_where_products_are_exact() {
    let best = Context::new(1);
    for (channels, length) in shapes(5) {
        let series = sign_series(channels, length);
        for method in counting_methods() {
            let member = Member { normalize: false, ..method.clone().into() };
            let expected = fit(member.clone(), &series, &best).transform(&series, &best).unwrap();
            for level in SimdLevel::available() {
                let context = Context::new(1).with_simd(level);
                let found = fit(member.clone(), &series, &context).transform(&series, &context).unwrap();
                assert_within(0.0, &found, &expected, &describe(&method, &series, level));
            }
        }
    }
}

/// Rounding moves only the rare count whose value lies at its threshold.
#[test]
fn nearly_all_inexact_counts_agree_between_levels() {
    let best = Context::new(1);
    for (channels, length) in shapes(13) {
        let series = noisy_series(channels, length);
        for method in inexact_methods() {
            let fitted = fit(method.clone(), &series, &best);
            let new = noise((CASES, channels, length), &mut generator(0));
            let expected = fitted.transform(&new, &best).unwrap();
            for level in SimdLevel::available() {
                let found = fitted.transform(&new, &Context::new(1).with_simd(level)).unwrap();
                let pairs = found.iter().zip(&expected);
                let moved = pairs.filter(|&(a, b)| (a - b).abs() > 1e-3 * (1.0 + b.abs())).count();
                assert!(100 * moved <= found.len(), "{}: {moved} moved", describe(&method, &series, level));
            }
        }
    }
}

#[test]
fn pooled_features_do_not_depend_on_threads_batches_or_files() {
    let series = noisy_series(2, 1100);
    let mix = vec![(Metric::default(), 9), (Metric::Dtw, 2), (Metric::Euclidean, 2)];
    for level in SimdLevel::available() {
        check_threads_batches_and_files(
            &Sprocket { mix: mix.clone(), ..Sprocket::default() }.into(),
            &series,
            level,
        );
    }
}

#[test]
fn a_seed_draws_the_same_kernels_in_every_release() {
    let sine = |(case, _, time)| ((case + 1) as f64 * time as f64 / 7.0).sin();
    let series = Array3::from_shape_fn((6, 1, 40), sine);
    let sprocket = Sprocket { n_kernels: 2, selection: Selection::Random, ..Sprocket::default() };
    let member = Member { seed: Some(42), ..sprocket.into() };
    let context = Context::new(1);
    let features = fit(member, &series, &context).transform(&series, &context).unwrap();

    let pinned = [0.0, 79.44211, 85.03674, 82.8783];
    assert_eq!(features.ncols(), pinned.len());
    for (found, expected) in features.row(0).iter().zip(pinned) {
        assert!((found - expected).abs() <= 1e-3 * expected, "{}", features.row(0));
    }
}

#[test]
fn a_monitor_sees_progress_and_can_cancel() {
    let cases = 20_000;
    let series = noise((cases, 1, 300), &mut generator(0));
    let training = series.slice(s![..4, .., ..]).to_owned();
    let fitted = fit(Sprocket::default(), &training, &Context::new(1));

    let latest = Mutex::new(Progress::default());
    let stop_once_any_is_done = |progress: Progress| {
        *latest.lock().unwrap() = progress;
        progress.done == 0
    };
    let outcome = fitted.transform(&series, &Context::new(2).with_monitor(&stop_once_any_is_done));
    assert!(matches!(outcome, Err(Error::Cancelled)));

    let latest = *latest.lock().unwrap();
    assert_eq!(latest.total, cases);
    assert!(0 < latest.done && latest.done < cases);
}
