//! Ridge regression with an exact leave-one-out choice of alpha. It knows nothing of time series.
//!
//! With weights w, an unpenalised intercept is the same as centring the features X and the targets Y by
//! their weighted means. Let Z and T be the centred rows times √w, and W the sum of the weights. Whichever
//! of these two systems is smaller gets solved:
//!
//! - **By features.** With A = ZᵀZ + αI, the coefficients are A⁻¹ZᵀT. A case with centred features x has
//!   leverage h = w (xᵀA⁻¹x + 1/W), and leaving it out divides its residual by 1 - h. All that this needs of
//!   the other cases is their [`Moments`], so they can be streamed.
//! - **By cases.** With K = ZZᵀ + αI and C = K⁻¹T, the coefficients are ZᵀC, and leaving case i out makes its
//!   residual Cᵢ / (√wᵢ (K⁻¹ᵢᵢ - uᵢ²/α)), where the unit vector u = √(w/W) stands for the intercept. That
//!   difference would cancel badly for a small α, so σuuᵀ is added to K, which turns uᵢ²/α into uᵢ²/(α + σ)
//!   and changes nothing else.
//!
//! Both need pᵀ(M + αI)⁻¹p and pᵀ(M + αI)⁻¹R for many probes p and every α, which one reduction of M gives
//! (see `band.rs`). Features are f32; everything from their products on is f64.
//!
//! ```
//! use sprocket_ts::{Context, ndarray::array, ridge};
//!
//! let (x, y) = (array![[0.0], [1.0], [2.0], [3.0]], array![[1.0], [3.0], [5.0], [7.0]]);
//! let fit = ridge::fit(x.view(), y.view(), &[1.0; 4], &[1e-6, 1.0], &Context::default())?;
//! assert_eq!(fit.alpha, 1e-6);
//! assert!((fit.linear.coefficients[(0, 0)] - 2.0).abs() < 1e-5);
//! # Ok::<(), sprocket_ts::Error>(())
//! ```

mod band;
mod calibrate;
mod linear;
mod matrix;
mod moments;
mod products;
mod solve;

pub(crate) use calibrate::{probabilities, softmax_factor};
pub use linear::Linear;
pub use moments::Moments;
pub(crate) use products::Precision;
pub(crate) use solve::{Cases, check_alphas, from_moments, working_memory};
pub use solve::{Fit, fit};
