//! The Python extension `sprocket_ts._core`: conversion, the GIL, Ctrl-C and errors, over the public API.

mod call;
mod functions;
mod input;
mod models;
mod stream;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::functions::{
        class_name, default_metric, default_threads, distance, fill_gaps, pairwise_distances, read, ridge,
        simd_level,
    };
    #[pymodule_export]
    use super::models::Fitted;
    #[pymodule_export]
    use super::stream::{Accumulator, Plan, survey};

    #[pymodule_export]
    const DEFAULT_MAX_MEMORY: u64 = crate::model::DEFAULT_MAX_MEMORY as u64;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
