//! The seven measures and their parameters.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Message, bad_parameter, in_range};
use crate::{Error, Result};

/// The largest parameter, which leaves room for sums of it in f32.
const MAX_PARAMETER: f64 = 1e30;

/// A distance between two series. An elastic distance is the sum of the channels' distances.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Named", into = "Named")]
pub enum Metric {
    /// The root of the summed squared differences over all channels. The lengths must be equal.
    Euclidean,
    /// Dynamic time warping of squared differences, with no final root.
    Dtw,
    /// DTW with each difference weighted by a logistic function of its warp.
    Wdtw {
        /// The steepness of the weights; 0.05 by default. The least weight is about exp(-g length / 2), so
        /// long series need a lower `g`, or `f64`.
        g: f64,
    },
    /// DTW with a fixed penalty for each step off the diagonal.
    Adtw {
        /// That penalty; 1 by default.
        warp_penalty: f64,
    },
    /// Edit distance with real penalty.
    Erp {
        /// The value that a skipped point is compared with; 0 by default.
        g: f64,
    },
    /// Time warp edit distance.
    Twe {
        /// The stiffness; 0.001 by default.
        nu: f64,
        /// The penalty for a deletion; 1 by default.
        lmbda: f64,
    },
    /// Move-split-merge.
    Msm {
        /// The cost of a split or a merge; 1 by default.
        c: f64,
    },
}

impl Default for Metric {
    fn default() -> Self {
        Self::Msm { c: 1.0 }
    }
}

impl Metric {
    /// All seven measures, with their default parameters.
    pub const ALL: [Self; 7] = [
        Self::Euclidean,
        Self::Dtw,
        Self::Wdtw { g: 0.05 },
        Self::Adtw { warp_penalty: 1.0 },
        Self::Erp { g: 0.0 },
        Self::Twe { nu: 0.001, lmbda: 1.0 },
        Self::Msm { c: 1.0 },
    ];

    /// The measure called `name`, with `parameters` in place of its defaults.
    ///
    /// ```
    /// use sprocket_ts::Metric;
    ///
    /// assert_eq!(Metric::named("twe", [("nu", 0.5)])?, Metric::Twe { nu: 0.5, lmbda: 1.0 });
    /// # Ok::<(), sprocket_ts::Error>(())
    /// ```
    pub fn named(name: &str, parameters: impl IntoIterator<Item = (impl AsRef<str>, f64)>) -> Result<Self> {
        let Some(mut metric) = Self::ALL.into_iter().find(|metric| metric.name() == name) else {
            let names = Self::ALL.map(Self::name).join(", ");
            return Err(Message::new(format!("there is no distance \"{name}\"; choose from {names}")).into());
        };
        for (parameter, value) in parameters {
            metric.set(parameter.as_ref(), value)?;
        }
        metric.check()?;
        Ok(metric)
    }

    fn set(&mut self, name: &str, value: f64) -> Result<()> {
        for parameter in self.parameters() {
            if parameter.name == name {
                *parameter.value = value;
                return Ok(());
            }
        }
        let names: Vec<_> = self.parameters().map(|parameter| parameter.name).collect();
        let known = if names.is_empty() { "none".to_string() } else { names.join(" and ") };
        Err(bad_parameter(name, format!("is not a parameter of {}, which takes {known}", self.name())))
    }

    /// The measure's lower-case name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Dtw => "dtw",
            Self::Wdtw { .. } => "wdtw",
            Self::Adtw { .. } => "adtw",
            Self::Erp { .. } => "erp",
            Self::Twe { .. } => "twe",
            Self::Msm { .. } => "msm",
        }
    }

    /// The measure's parameters. It allocates nothing, since every call of a distance checks them.
    fn parameters(&mut self) -> impl Iterator<Item = Parameter<'_>> {
        let parameter = |name, value| Some(Parameter { name, value });
        let [first, second] = match self {
            Self::Euclidean | Self::Dtw => [None, None],
            Self::Wdtw { g } | Self::Erp { g } => [parameter("g", g), None],
            Self::Adtw { warp_penalty } => [parameter("warp_penalty", warp_penalty), None],
            Self::Twe { nu, lmbda } => [parameter("nu", nu), parameter("lmbda", lmbda)],
            Self::Msm { c } => [parameter("c", c), None],
        };
        first.into_iter().chain(second)
    }

    pub(crate) fn check(mut self) -> Result<()> {
        // ERP's parameter is a value of the series. The others must not let a step lower a cost.
        let lowest = if matches!(self, Self::Erp { .. }) { -MAX_PARAMETER } else { 0.0 };
        for parameter in self.parameters() {
            in_range(parameter.name, *parameter.value, lowest..=MAX_PARAMETER)?;
        }
        Ok(())
    }
}

/// One field of a [`Metric`].
struct Parameter<'a> {
    name: &'static str,
    value: &'a mut f64,
}

/// A metric as it is written in settings: `{"name": "msm", "parameters": {"c": 1.0}}`.
#[derive(Serialize, Deserialize)]
struct Named {
    name: String,
    parameters: BTreeMap<String, f64>,
}

impl TryFrom<Named> for Metric {
    type Error = Error;

    fn try_from(named: Named) -> Result<Self> {
        Self::named(&named.name, named.parameters)
    }
}

impl From<Metric> for Named {
    fn from(mut metric: Metric) -> Self {
        let mut parameters = BTreeMap::new();
        for parameter in metric.parameters() {
            parameters.insert(parameter.name.to_string(), *parameter.value);
        }
        Self { name: metric.name().into(), parameters }
    }
}
