//! Criterion benches of the crate, on one thread: `cargo bench`, or `cargo bench -- levels` for one group.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use sprocket_ts::ndarray::{Array2, Array3};
use sprocket_ts::{
    Context, Hydra, Method, Metric, MiniRocket, MultiRocket, Quant, Recipe, Rocket, SimdLevel, Sprocket,
    Transformer, Window, pairwise_distances, ridge,
};

/// Values that no small pattern repeats in.
fn series(cases: usize, channels: usize, length: usize) -> Array3<f32> {
    Array3::from_shape_fn((cases, channels, length), |(case, channel, time)| {
        let phase = time * time + 7 * case * time + 13 * channel;
        (phase as f32 * 0.37).sin()
    })
}

fn methods() -> [(&'static str, Method); 6] {
    [
        ("sprocket", Sprocket::default().into()),
        ("rocket", Rocket::default().into()),
        ("minirocket", MiniRocket::default().into()),
        ("multirocket", MultiRocket::default().into()),
        ("hydra", Hydra::default().into()),
        ("quant", Quant::default().into()),
    ]
}

/// Times the transform of `x`, after a fit on other cases of its shape.
fn time_transform(
    criterion: &mut Criterion,
    group: &str,
    name: &str,
    method: &Method,
    x: &Array3<f32>,
    context: &Context,
) {
    let (cases, channels, length) = x.dim();
    let train = series(128, channels, length);
    let fitted = Transformer::fit(method.clone(), &train, None, None, context).unwrap();
    let mut group = criterion.benchmark_group(group);
    group.throughput(Throughput::Elements(cases as u64));
    group.bench_function(name, |bencher| bencher.iter(|| fitted.transform(x, context).unwrap()));
}

/// Each transform with each instruction set.
fn levels(criterion: &mut Criterion) {
    let x = series(32, 1, 150);
    for (method_name, method) in methods() {
        for level in SimdLevel::available() {
            let name = format!("{method_name}/{}", level.name());
            let context = Context::new(1).with_simd(level);
            time_transform(criterion, "levels", &name, &method, &x, &context);
        }
    }
}

/// Each transform on shapes that fill vectors badly.
fn shapes(criterion: &mut Criterion) {
    let context = Context::new(1);
    for (method_name, method) in methods() {
        for (cases, channels, length) in [(1, 1, 33), (7, 1, 777), (32, 1, 9), (7, 3, 100), (7, 200, 33)] {
            let name = format!("{method_name}/{cases}x{channels}x{length}");
            let x = series(cases, channels, length);
            time_transform(criterion, "shapes", &name, &method, &x, &context);
        }
    }
}

fn distances(criterion: &mut Criterion) {
    let context = Context::new(1);
    let x = series(64, 1, 150);
    let cases: Vec<_> = x.outer_iter().collect();
    for metric in Metric::ALL {
        let matrix = || pairwise_distances(&cases, Some(&cases), metric, Window::Sqrt, &context).unwrap();
        criterion.bench_function(&format!("distances/{}", metric.name()), |bencher| bencher.iter(matrix));
    }
}

/// The ridge head, with more features than cases and with fewer.
fn head(criterion: &mut Criterion) {
    let context = Context::new(1);
    let alphas = Recipe::default().alphas;
    for (cases, features) in [(300, 10_000), (2_000, 500)] {
        let x = series(cases, 1, features).into_shape_with_order((cases, features)).unwrap();
        let y = Array2::from_shape_fn((cases, 3), |(case, class)| if case % 3 == class { 1.0 } else { -1.0 });
        let weights = vec![1.0; cases];
        let fit = || ridge::fit(x.view(), y.view(), &weights, &alphas, &context).unwrap();
        criterion.bench_function(&format!("head/{cases}x{features}"), |bencher| bencher.iter(fit));
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .nresamples(2_000)
        .configure_from_args();
    levels(&mut criterion);
    shapes(&mut criterion);
    distances(&mut criterion);
    head(&mut criterion);
    criterion.final_summary();
}
