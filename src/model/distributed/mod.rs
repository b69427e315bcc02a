//! The steps of a fit whose cases lie on several machines. [`Recipe::fit`](crate::Recipe::fit) takes the same
//! steps on one.
//!
//! 1. Each part of the training set gets a [`Survey`], and the surveys are appended.
//! 2. A [`Plan`] weighs the cases and chooses a sample of them.
//! 3. The plan starts a [`Training`], which fits the transforms to that sample.
//! 4. If other cases are left, the training's [`Accumulator`] turns each part into [`Sums`], which are merged.
//! 5. If any head is trees, the training grows a batch of them on each of the plan's tree samples.
//! 6. The training finishes by solving for its heads and their vote.
//!
//! ```
//! use sprocket_ts::distributed::{Accumulator, Plan, Survey};
//! use sprocket_ts::ndarray::{Array2, Axis, s};
//! use sprocket_ts::{Context, MiniRocket, Recipe, Targets};
//!
//! let series = Array2::from_shape_fn((9000, 12), |(case, time)| ((case * (time + 1)) as f64).sin());
//! let targets = Targets::labels((0..9000).map(|case| case % 2 == 0));
//! let recipe = Recipe::new(MiniRocket { n_kernels: 84 });
//! let context = Context::default();
//!
//! let plan = Plan::new(&recipe, &Survey::new(&series, &context)?, &targets, None)?;
//! let mut training = plan.start(&series.select(Axis(0), plan.sample()), &context)?;
//! if let Some(accumulator) = training.accumulator() {
//!     let sent = Accumulator::from_bytes(&accumulator.to_bytes())?;
//!     for first in [0, 4500] {
//!         let sums = sent.moments(&series.slice(s![first..first + 4500, ..]), first, &context)?;
//!         training.merge(&sums.values())?;
//!     }
//! }
//! let model = training.finish(&context)?;
//! let local = recipe.fit(&series, &targets, None, &context)?;
//! assert_eq!(model.predict(&series, &context)?, local.predict(&series, &context)?);
//! # Ok::<(), sprocket_ts::Error>(())
//! ```

mod accumulator;
mod members;
mod plan;
mod sample;
mod solve;
mod training;
mod trees;

pub use self::accumulator::{Accumulator, Sums};
pub use self::plan::Plan;
pub use self::training::Training;
pub use crate::series::Survey;
