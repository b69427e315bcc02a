//! Whole models: input preparation, transforms and the ridge head, fitted and run a chunk at a time.

mod features;
mod file;
mod input;
mod member;
mod memory;
mod plan;
mod predict;
mod recipe;
mod training;
mod transformer;
mod weights;

pub use file::{Metadata, Saved};
pub use member::Member;
pub use memory::DEFAULT_MAX_MEMORY;
pub use plan::Plan;
pub use predict::Model;
pub use recipe::Recipe;
pub use training::{Accumulator, Training};
pub use transformer::Transformer;
pub use weights::ClassWeight;
