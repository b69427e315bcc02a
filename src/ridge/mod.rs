//! Ridge regression that chooses alpha by exactly leaving out each case, or each group of cases. It knows
//! nothing of time series.
//!
//! With weights w, an unpenalised intercept is the same as centring the features X and the targets Y by
//! their weighted means. Let Z and T be the centred rows times √w, and W the sum of the weights. Whichever
//! of these two systems is smaller gets solved:
//!
//! - **By features.** With A = ZᵀZ + αI, the coefficients are A⁻¹ZᵀT. Two cases with centred features x and
//!   x' have leverage H = √(ww') (xᵀA⁻¹x' + 1/W) on each other, and leaving out a group g turns its residuals
//!   E (times √w) into (I - H\[g, g\])⁻¹E. All that this needs of the other cases is their sums, so they can
//!   be streamed.
//! - **By cases.** With K = ZZᵀ + αI and C = K⁻¹T, the coefficients are ZᵀC, and leaving out a group g makes
//!   its residuals (times √w) G\[g, g\]⁻¹C\[g\]. Here G = K⁻¹ - uuᵀ/α, where the unit vector u = √(w/W) stands
//!   for the intercept. That difference would cancel badly for a small α, so σuuᵀ is added to K, which turns
//!   uuᵀ/α into uuᵀ/(α + σ) and changes nothing else.
//!
//! Both need pᵀ(M + αI)⁻¹p' and pᵀ(M + αI)⁻¹R for many probes p and every α, which one reduction of M gives
//! (see `band.rs`). Features are f32; everything from their products on is f64.
//!
//! ```
//! use sprocket_ts::{Context, ndarray::array, ridge};
//!
//! let x = array![[0.0], [1.0], [2.0], [3.0]];
//! let y = array![[1.0], [3.0], [5.0], [7.0]];
//! let fit = ridge::fit(x.view(), y.view(), &[1.0; 4], &[1e-6, 1.0], &Context::default())?;
//! assert_eq!(fit.alpha, 1e-6);
//! assert!((fit.linear.coefficients[(0, 0)] - 2.0).abs() < 1e-5);
//! # Ok::<(), sprocket_ts::Error>(())
//! ```

mod band;
mod by_cases;
mod by_features;
mod cases;
mod left_out;
mod linear;
mod matrix;
mod moments;
mod products;
mod scorer;
mod solve;
#[cfg(test)]
mod tests;

pub(crate) use by_features::from_moments;
pub(crate) use cases::Cases;
pub(crate) use left_out::Validation;
pub use linear::Linear;
pub(crate) use moments::Moments;
pub(crate) use products::Precision;
pub(crate) use scorer::Scorer;
pub use solve::{Fit, fit};
pub(crate) use solve::{Size, check_alphas, fit_cases};
