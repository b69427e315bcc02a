//! Seeded data and small transforms for the tests.

#![allow(dead_code, reason = "each test file uses only a part")]

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sprocket_ts::ndarray::{Array, ShapeBuilder};
use sprocket_ts::{Hydra, Method, MiniRocket, MultiRocket, Rocket, Sprocket, Words};

pub fn generator(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Uniform values from -2 to 2.
pub fn noise<Shape: ShapeBuilder>(shape: Shape, random: &mut ChaCha8Rng) -> Array<f64, Shape::Dim> {
    Array::from_shape_simple_fn(shape, || random.random_range(-2.0..2.0))
}

/// Every transform of the crate, small enough to load and run thousands of times.
pub fn small_methods() -> Vec<Method> {
    Method::defaults().into_iter().map(made_small).collect()
}

/// A transform that is not named here keeps its default size.
fn made_small(method: Method) -> Method {
    match method {
        Method::Sprocket(default) => Sprocket { n_kernels: 4, ..default }.into(),
        Method::Rocket(default) => Rocket { n_kernels: 5, ..default }.into(),
        Method::MiniRocket(_) => MiniRocket { n_kernels: 84 }.into(),
        Method::MultiRocket(_) => MultiRocket { n_kernels: 84 }.into(),
        Method::Hydra(_) => Hydra { n_groups: 2 }.into(),
        Method::Words(_) => Words { n_configurations: 1 }.into(),
        other => other,
    }
}
