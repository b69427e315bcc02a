//! Transforms from prepared series to features: one file or folder a method, behind the traits in
//! `traits.rs`. This file lists the methods.

mod apply;
mod blends;
mod fixed_kernels;
mod hydra;
mod kgmtp;
mod minirocket;
mod multirocket;
mod origins;
mod quant;
mod quantile;
mod rocket;
mod scaling;
mod shapelets;
mod sprocket;
mod traits;
mod windows;
mod words;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use self::apply::{CHUNK_BYTES, Request, apply, chunks};
pub use self::hydra::Hydra;
pub use self::kgmtp::Kgmtp;
pub use self::minirocket::MiniRocket;
pub use self::multirocket::MultiRocket;
pub use self::quant::Quant;
pub use self::rocket::{Padding, Rocket};
pub(crate) use self::scaling::{Scaling, ScalingKind};
pub use self::shapelets::Shapelets;
pub use self::sprocket::{Selection, Sprocket};
pub(crate) use self::traits::{Examples, Facts, Fitted, Job, Sample, Settings};
pub use self::words::Words;

/// Makes [`Method`], with a variant for each settings type.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A transform and its settings. Each of the variants' types converts into it.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Method {
            $($(#[$doc])* $name($name),)*
        }

        $(impl From<$name> for Method {
            fn from(settings: $name) -> Self {
                Self::$name(settings)
            }
        })*

        impl Method {
            /// Every transform, with its default settings.
            pub fn defaults() -> Vec<Self> {
                vec![$($name::default().into()),*]
            }

            pub(crate) fn settings(&self) -> &dyn Settings {
                match self {
                    $(Self::$name(settings) => settings,)*
                }
            }
        }
    };
}

methods! {
    /// Elastic distances to prototypes, under random kernels.
    Sprocket,
    /// Random kernels, pooled.
    Rocket,
    /// Fixed kernels, pooled one way.
    MiniRocket,
    /// Fixed kernels on the series and its difference, pooled four ways.
    MultiRocket,
    /// Groups of competing kernels.
    Hydra,
    /// Quantiles of intervals.
    Quant,
    /// Fixed kernels on three views, pooled five ways and competing.
    Kgmtp,
    /// Counts of words spelt from the Fourier coefficients of dilated windows.
    Words,
    /// Distances to short stretches of blended training cases.
    Shapelets,
}

impl Method {
    /// Its lower-case name, and its settings by their names.
    pub(crate) fn name_and_settings(&self) -> (String, Map<String, Value>) {
        let tagged: std::collections::BTreeMap<String, Map<String, Value>> =
            serde_json::from_value(serde_json::json!(self)).expect("a method is a name with a struct");
        tagged.into_iter().next().expect("a method has a name")
    }
}

/// The most kernels that a transform may have.
const MAX_KERNELS: usize = 1_000_000;

/// About `fraction` of `count`, and at least `least`.
fn fraction_of(count: usize, fraction: f64, least: usize) -> usize {
    ((count as f64 * fraction) as usize).max(least.min(count))
}
