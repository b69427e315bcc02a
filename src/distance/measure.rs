//! A distance, together with how it treats several channels.

use super::Metric;
use crate::Result;
use crate::error::bad_parameter;

/// How an elastic distance aligns series of several channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channels {
    /// Each channel takes its own path, and their distances are summed.
    #[default]
    Independent,
    /// All take one path, which pays their summed squared differences. It is for the DTW family.
    Dependent,
}

/// What the public distances compute. A plain [`Metric`] stands for one with independent channels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure {
    /// The distance.
    pub metric: Metric,
    /// Whether the channels share a path.
    pub channels: Channels,
}

impl From<Metric> for Measure {
    fn from(metric: Metric) -> Self {
        Self { metric, channels: Channels::Independent }
    }
}

impl Measure {
    pub(super) fn check(self) -> Result<()> {
        let is_an_edit = matches!(self.metric, Metric::Erp { .. } | Metric::Twe { .. } | Metric::Msm { .. });
        if is_an_edit && self.channels == Channels::Dependent {
            let problem =
                format!("can be dependent for dtw, wdtw and adtw, but not for {}", self.metric.name());
            return Err(bad_parameter("channels", problem));
        }
        self.metric.check()
    }

    /// How many paths a pair of series with this many `channels` takes.
    pub(super) fn paths(self, channels: usize) -> usize {
        match self.channels {
            Channels::Independent => channels,
            Channels::Dependent => 1,
        }
    }
}
