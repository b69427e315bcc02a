//! Criterion benches of the crate, on one thread: `cargo bench`, or `cargo bench -- levels` for one group.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use sprocket_ts::ndarray::{Array2, Array3};
use sprocket_ts::*;

/// Values that no small pattern repeats in.
fn series(cases: usize, channels: usize, length: usize) -> Array3<f32> {
    Array3::from_shape_fn((cases, channels, length), |(case, channel, time)| {
        ((time * time + 7 * case * time + 13 * channel) as f32 * 0.37).sin()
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

fn time_transform(
    criterion: &mut Criterion,
    group: &str,
    name: String,
    method: Method,
    x: Array3<f32>,
    context: &Context,
) {
    let fitted = Transformer::fit(method, &series(128, x.dim().1, x.dim().2), None, None, context).unwrap();
    let mut group = criterion.benchmark_group(group);
    group.throughput(Throughput::Elements(x.dim().0 as u64));
    group.bench_function(name, |bencher| bencher.iter(|| fitted.transform(&x, context).unwrap()));
}

fn transforms(criterion: &mut Criterion) {
    for (name, method) in methods() {
        for level in SimdLevel::available() {
            let (label, context) = (format!("{name}/{}", level.name()), Context::new(1).with_simd(level));
            time_transform(criterion, "levels", label, method.clone(), series(32, 1, 150), &context);
        }
        for (cases, channels, length) in [(1, 1, 33), (7, 1, 777), (32, 1, 9), (7, 3, 100), (7, 200, 33)] {
            let label = format!("{name}/{cases}x{channels}x{length}");
            time_transform(
                criterion,
                "shapes",
                label,
                method.clone(),
                series(cases, channels, length),
                &Context::new(1),
            );
        }
    }
}

fn distances(criterion: &mut Criterion) {
    let (x, context) = (series(64, 1, 150), Context::new(1));
    let cases: Vec<_> = x.outer_iter().collect();
    for metric in Metric::ALL {
        let matrix = || pairwise_distances(&cases, Some(&cases), metric, Window::Sqrt, &context).unwrap();
        criterion.bench_function(&format!("distances/{}", metric.name()), |bencher| bencher.iter(matrix));
    }
}

fn head(criterion: &mut Criterion) {
    for (cases, features) in [(300, 10_000), (2_000, 500)] {
        let x = series(cases, 1, features).into_shape_with_order((cases, features)).unwrap();
        let y = Array2::from_shape_fn((cases, 3), |(case, class)| if case % 3 == class { 1.0 } else { -1.0 });
        let (weights, alphas, context) = (vec![1.0; cases], Recipe::default().alphas, Context::new(1));
        let fit = || ridge::fit(x.view(), y.view(), &weights, &alphas, &context).unwrap();
        criterion.bench_function(&format!("head/{cases}x{features}"), |bencher| bencher.iter(fit));
    }
}

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100));
    let mut criterion =
        quick.measurement_time(Duration::from_millis(400)).nresamples(2_000).configure_from_args();
    transforms(&mut criterion);
    distances(&mut criterion);
    head(&mut criterion);
    criterion.final_summary();
}
