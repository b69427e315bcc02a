//! One contract for every transform. The Python tests compare the features with slow NumPy versions.

mod common;

use std::cell::Cell;

use common::{generator, noise};
use sprocket_ts::ndarray::{Array2, s};
use sprocket_ts::*;

fn methods() -> Vec<Method> {
    let mix = Metric::ALL.map(|metric| (metric, 5)).to_vec();
    vec![
        Sprocket { n_kernels: 37, ..Sprocket::default() }.into(),
        Sprocket { mix, n_prototypes: Some(13), selection: Selection::KMeansPlusPlus, ..Sprocket::default() }
            .into(),
        Rocket { n_kernels: 600, padding: Padding::Zeros }.into(),
        Rocket { n_kernels: 50, padding: Padding::Circular }.into(),
        MiniRocket { n_kernels: 3000 }.into(),
        MultiRocket { n_kernels: 500 }.into(),
        Hydra { n_groups: 38 }.into(),
        Quant::default().into(),
    ]
}

#[test]
fn features_do_not_depend_on_threads_batches_or_files() {
    let shapes =
        (1..=20).map(|length| (1, length)).chain([(1, 33), (1, 130), (1, 513), (2, 2), (3, 17), (13, 64)]);
    for (method, (channels, length)) in
        shapes.flat_map(|shape| methods().into_iter().map(move |method| (method, shape)))
    {
        let series = noise((21, channels, length), &mut generator(length as u64));
        let mut best: Option<(Transformer, Array2<f32>)> = None;
        for level in SimdLevel::available() {
            let (one, three) = (Context::new(1).with_simd(level), Context::new(3).with_simd(level));
            let fit = |context| Transformer::fit(method.clone(), &series, None, None, context).unwrap();
            let (fitted, what) =
                (fit(&one), format!("{method:?} on {channels} x {length} at {}", level.name()));
            let features = fitted.transform(&series, &one).unwrap();
            assert!(features.iter().all(|value| value.is_finite()), "{what}");
            let reloaded = Transformer::from_bytes(&fit(&three).to_bytes()).unwrap();
            assert!(reloaded.transform(&series, &three).unwrap() == features, "{what}");
            for cases in [0..1, 20..21, 3..18] {
                let part = fitted.transform(&series.slice(s![cases.clone(), .., ..]), &one).unwrap();
                assert!(part == features.slice(s![cases, ..]), "{what}");
            }

            // Levels differ in rounding, which now and then moves a point across a bias.
            let (first, expected) = best.get_or_insert((fitted, features));
            let found = first.transform(&series, &one).unwrap();
            let far = found
                .iter()
                .zip(&*expected)
                .filter(|(a, b)| (*a - *b).abs() > 1e-4 * (1.0 + b.abs()))
                .count();
            assert!(far <= found.len() / 50, "{what}: {far} of {} differ", found.len());
        }
    }
}

#[test]
fn a_seed_draws_the_same_kernels_in_every_release() {
    let series = Array2::from_shape_fn((6, 40), |(case, time)| ((case + 1) as f64 * time as f64 / 7.0).sin());
    let member = Member { seed: Some(42), ..Sprocket { n_kernels: 2, ..Sprocket::default() }.into() };
    let context = Context::new(1);
    let features = Transformer::fit(member, &series, None, None, &context)
        .unwrap()
        .transform(&series, &context)
        .unwrap();
    let pinned: [f32; 4] = [0.0, 79.44211, 85.03674, 82.8783];
    assert!(features.row(0).iter().zip(pinned).all(|(a, b)| (a - b).abs() < 1e-3), "{}", features.row(0));
}

#[test]
fn a_monitor_sees_progress_and_can_cancel() {
    let series = noise((20_000, 300), &mut generator(0));
    let fitted =
        Transformer::fit(Sprocket::default(), &series.slice(s![..4, ..]), None, None, &Context::new(1))
            .unwrap();
    let seen = Cell::new(Progress::default());
    let monitor = |progress: Progress| {
        seen.set(progress);
        progress.done == 0
    };
    let outcome = fitted.transform(&series, &Context::new(2).with_monitor(&monitor));
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert!(seen.get().total == 20_000 && seen.get().done < 20_000);
}
