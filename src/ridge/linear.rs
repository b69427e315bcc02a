//! What a ridge fit finds.

use std::fmt;

use ndarray::{Array1, Array2};

/// A linear map from features to scores.
#[derive(Clone)]
pub struct Linear {
    /// (targets, features).
    pub coefficients: Array2<f64>,
    /// One for each target.
    pub intercepts: Array1<f64>,
}

/// Shows the sizes alone, since there can be millions of coefficients.
impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (targets, features) = self.coefficients.dim();
        f.debug_struct("Linear")
            .field("features", &features)
            .field("targets", &targets)
            .finish_non_exhaustive()
    }
}
