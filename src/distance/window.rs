//! The Sakoe-Chiba band.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{bad_parameter, ensure};
use crate::{Error, Result};

/// How far an alignment may stray from the diagonal.
///
/// With radius r and lengths n and m, cell (i, j) is in the band when
/// min(0, m - n) - r <= j - i <= max(0, m - n) + r. So a distance is always finite and symmetric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Window {
    /// No band.
    #[default]
    Full,
    /// A radius of this many steps.
    Steps(usize),
    /// A radius of this share of the shorter length, rounded down; from 0 to 1.
    Share(f64),
    /// A radius of the root of the shorter length, rounded down.
    Sqrt,
}

impl Window {
    pub(crate) fn radius(self, shorter: usize) -> usize {
        match self {
            Self::Full => shorter,
            Self::Steps(steps) => steps.min(shorter),
            // The nudge makes 0.29 of 100 come to 29, although the product rounds to just under it.
            Self::Share(share) => (share * shorter as f64 + 1e-9) as usize,
            Self::Sqrt => shorter.isqrt(),
        }
    }

    /// The most that i may exceed j, and j may exceed i, for lengths `n` and `m`.
    pub(crate) fn reach(self, n: usize, m: usize) -> (usize, usize) {
        let (shorter, radius) = (n.min(m), self.radius(n.min(m)));
        (n - shorter + radius, m - shorter + radius)
    }

    /// Roughly how many cells are in the band.
    pub(crate) fn cells(self, n: usize, m: usize) -> f64 {
        let (below, above) = self.reach(n, m);
        n as f64 * (below + above + 1).min(m) as f64
    }

    pub(crate) fn check(self) -> Result<()> {
        if let Self::Share(share) = self {
            ensure!(
                (0.0..=1.0).contains(&share),
                "a float window is a share from 0 to 1, but is {share}; an int counts steps"
            );
        }
        Ok(())
    }
}

impl TryFrom<Value> for Window {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        match (&value, value.as_u64(), value.as_f64()) {
            (Value::Null, ..) => Ok(Self::Full),
            (Value::String(name), ..) if name == "sqrt" => Ok(Self::Sqrt),
            (_, Some(steps), _) => Ok(Self::Steps(steps as usize)),
            (_, _, Some(share)) if value.is_f64() => Self::Share(share).check().map(|()| Self::Share(share)),
            _ => Err(bad_parameter(
                "window",
                format!(
                    "must be None, \"sqrt\", a number of steps from 0 or a share from 0.0 to 1.0, but \
                 is {value}"
                ),
            )),
        }
    }
}

impl From<Window> for Value {
    fn from(window: Window) -> Self {
        match window {
            Window::Full => Self::Null,
            Window::Steps(steps) => steps.into(),
            Window::Share(share) => share.into(),
            Window::Sqrt => "sqrt".into(),
        }
    }
}
