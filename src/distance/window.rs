//! The Sakoe-Chiba band.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::bad_parameter;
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

/// How far a band extends on each side of the diagonal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// The most that i may exceed j.
    pub below: usize,
    /// The most that j may exceed i.
    pub above: usize,
}

impl Window {
    /// The radius for a pair whose shorter series has this length.
    pub(crate) fn radius(self, shorter: usize) -> usize {
        match self {
            Self::Full => shorter,
            Self::Steps(steps) => steps.min(shorter),
            // The nudge makes 0.29 of 100 come to 29, although the product rounds to just under it.
            Self::Share(share) => (share * shorter as f64 + 1e-9) as usize,
            Self::Sqrt => shorter.isqrt(),
        }
    }

    /// The band for lengths `n` and `m`.
    pub(super) fn reach(self, n: usize, m: usize) -> Reach {
        let shorter = n.min(m);
        let radius = self.radius(shorter);
        Reach { below: n - shorter + radius, above: m - shorter + radius }
    }

    /// Roughly how many cells are in the band.
    pub(crate) fn cells(self, n: usize, m: usize) -> f64 {
        let reach = self.reach(n, m);
        let width = (reach.below + reach.above + 1).min(m);
        n as f64 * width as f64
    }

    pub(crate) fn check(self) -> Result<()> {
        if let Self::Share(share) = self
            && !(0.0..=1.0).contains(&share)
        {
            let problem =
                format!("as a share must be from 0 to 1, but is {share:?}; an integer counts steps");
            return Err(bad_parameter("window", problem));
        }
        Ok(())
    }
}

impl TryFrom<Value> for Window {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        if value.is_null() {
            return Ok(Self::Full);
        }
        if value == "sqrt" {
            return Ok(Self::Sqrt);
        }
        if let Some(steps) = value.as_u64() {
            return Ok(Self::Steps(steps as usize));
        }
        // A negative integer converts to a float too, but is not meant as a share.
        if value.is_f64()
            && let Some(share) = value.as_f64()
        {
            let window = Self::Share(share);
            window.check()?;
            return Ok(window);
        }
        let choices = "a number of steps from 0, a share from 0.0 to 1.0, \"sqrt\" or unset";
        Err(bad_parameter("window", format!("must be {choices}, but is {value}")))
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
