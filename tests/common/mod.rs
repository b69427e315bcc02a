//! Seeded data for the tests.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sprocket_ts::ndarray::{Array, ShapeBuilder};

pub fn generator(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Uniform values from -2 to 2.
pub fn noise<Shape: ShapeBuilder>(shape: Shape, random: &mut ChaCha8Rng) -> Array<f64, Shape::Dim> {
    Array::from_shape_simple_fn(shape, || random.random_range(-2.0..2.0))
}
