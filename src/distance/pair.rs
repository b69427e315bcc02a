//! The distance between two of the user's own series.

use fearless_simd::dispatch;
use ndarray::ArrayView2;

use super::scale::WeightScale;
use super::tile::one_pair;
use super::{Measure, Metric, Window, pairwise_distances};
use crate::simd::{Float, all_finite};
use crate::{Context, Result, SimdLevel};

/// The distance between two (channels, length) series. It fails where [`pairwise_distances`] does.
///
/// To be able to cancel a long pair, give it to that function with a monitor.
///
/// ```
/// use sprocket_ts::{Metric, Window, distance, ndarray::array};
///
/// let x = array![[1.0, 5.0]];
/// let y = array![[5.0]];
/// assert_eq!(distance(x.view(), y.view(), Metric::Erp { g: 0.0 }, Window::Full)?, 1.0);
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
pub fn distance<T: Float>(
    x: ArrayView2<T>,
    y: ArrayView2<T>,
    measure: impl Into<Measure>,
    window: Window,
) -> Result<T> {
    let measure = measure.into();
    if let Some(found) = direct_distance(&x, &y, measure, window) {
        return Ok(found);
    }
    let matrix = pairwise_distances(&[x.view()], Some(&[y.view()]), measure, window, &Context::new(1))?;
    Ok(matrix[(0, 0)])
}

/// The distance of an ordinary pair, without a matrix, which takes longer to set up than a short pair does to
/// walk. `None` leaves anything else to the matrix, and so every error too.
#[inline(always)]
fn direct_distance<T: Float>(
    x: &ArrayView2<T>,
    y: &ArrayView2<T>,
    measure: Measure,
    window: Window,
) -> Option<T> {
    let metric = measure.metric;
    let x_values = x.to_slice()?;
    let y_values = y.to_slice()?;
    if x_values.is_empty() || y_values.is_empty() {
        return None;
    }
    measure.check().ok()?;
    window.check().ok()?;
    let is_usable = if metric == Metric::Euclidean {
        x.dim() == y.dim()
    } else {
        let is_univariate = x.nrows() == 1 && y.nrows() == 1;
        is_univariate && all_finite(x_values) && all_finite(y_values)
    };
    if !is_usable {
        return None;
    }
    let level = SimdLevel::best().level;
    let mut found = dispatch!(level, simd => one_pair(simd, metric, window, x_values, y_values));
    if let Metric::Wdtw { g } = metric
        && WeightScale::is_needed(g, x.len().max(y.len()))
    {
        found = T::from_f64(WeightScale::new(g, x.len(), y.len()).restore(found.into()));
        let may_have_underflowed = found == T::default() && x_values != y_values;
        if may_have_underflowed {
            return None;
        }
    }
    found.into().is_finite().then_some(found)
}
