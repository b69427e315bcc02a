//! The Python extension `sprocket_ts._core`: conversion, the GIL, Ctrl-C and errors, over the public API.

mod call;
mod distances;
mod errors;
mod files;
mod functions;
mod input;
mod models;
mod raw;
mod settings;
mod stream;
mod windowed;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::distances::{alignment, distance, nearest, pairwise_distances};
    #[pymodule_export]
    use super::files::{
        class_names, gaps, looks_like_classes, names_a_target, names_an_id, parse, unpadded_lengths,
    };
    #[pymodule_export]
    use super::functions::{default_threads, defaults, fill_gaps, ridge, simd_level};
    #[pymodule_export]
    use super::models::FittedState;
    #[pymodule_export]
    use super::stream::{Accumulator, Plan, survey, transformer_sample};
    #[pymodule_export]
    use super::windowed::{Stream, Windowed};

    #[pymodule_export]
    const DEFAULT_MAX_MEMORY: u64 = crate::model::DEFAULT_MAX_MEMORY as u64;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
