//! Classifies waves held in an `ndarray`.
//!
//! `cargo run --release --example quickstart`

use sprocket_ts::ndarray::{Array3, s};
use sprocket_ts::{Context, Recipe, SimdLevel, Sprocket, Targets};

fn main() -> sprocket_ts::Result<()> {
    // (cases, channels, length), slow and fast waves in turn.
    let series = Array3::from_shape_fn((44, 1, 100), |(case, _, time)| {
        let speed: f32 = [0.2, 0.3][case % 2];
        (speed * time as f32 + case as f32).sin()
    });
    let train = series.slice(s![..40, .., ..]);
    let test = series.slice(s![40.., .., ..]);
    let labels = Targets::labels((0..40).map(|case| ["slow", "fast"][case % 2]));

    let context = Context::default();
    let recipe = Recipe::new(Sprocket::default());
    let model = recipe.fit(&train, &labels, None, &context)?;
    for label in model.predict(&test, &context)? {
        println!("{label}");
    }
    println!("(on {})", SimdLevel::best().name());
    Ok(())
}
