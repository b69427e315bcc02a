//! Which channels each kernel reads.

use std::ops::Range;

use super::random::MAX_TAPS;
use crate::Result;
use crate::arrays::Arrays;
use crate::random::Random;
use crate::series::Layout;

/// The channels that each of many kernels reads. One kernel on one of its channels is a *channel kernel*.
pub(crate) struct Channels {
    /// Kernel k has the channel kernels `starts[k]..starts[k + 1]`.
    starts: Vec<u32>,
    /// The channel of each channel kernel.
    channels: Vec<u32>,
}

impl Default for Channels {
    fn default() -> Self {
        Self { starts: vec![0], channels: Vec::new() }
    }
}

impl Channels {
    /// Adds a kernel that reads between 1 and `most` distinct channels, fewer being likelier.
    pub(crate) fn draw(&mut self, random: &mut Random, channels: usize, most: usize) {
        if channels == 1 {
            self.channels.push(0);
        } else {
            let most = most.min(channels);
            let count = random.log_uniform((most + 1) as f64).min(most);
            for channel in random.distinct(count, channels) {
                self.channels.push(channel as u32);
            }
        }
        self.starts.push(self.channels.len() as u32);
    }

    /// Puts each kernel's channels in rising order.
    pub(crate) fn sort_each(&mut self) {
        for &[start, end] in self.starts.array_windows() {
            self.channels[start as usize..end as usize].sort_unstable();
        }
    }

    /// The numbers of the channel kernels that make up `kernels`.
    #[inline(always)]
    pub(crate) fn channel_kernels(&self, kernels: Range<usize>) -> Range<usize> {
        self.starts[kernels.start] as usize..self.starts[kernels.end] as usize
    }

    /// The channels that one kernel reads.
    #[inline(always)]
    pub(crate) fn of(&self, kernel: usize) -> &[u32] {
        &self.channels[self.channel_kernels(kernel..kernel + 1)]
    }

    /// How many channel kernels there are.
    pub(crate) fn total(&self) -> usize {
        self.channels.len()
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        let counts: Vec<_> = self.starts.array_windows().map(|[start, end]| end - start).collect();
        arrays.put("channel_counts", &[counts.len()], &counts);
        arrays.put("channels", &[self.total()], &self.channels);
    }

    pub(crate) fn load(arrays: &Arrays, kernels: usize, layout: Layout) -> Result<Self> {
        let mut total = 0_u32;
        let mut starts = vec![total];
        // No kernel reads more channels than it has taps.
        for count in arrays.within("channel_counts", &[kernels], 1..MAX_TAPS + 1)? {
            total = total.saturating_add(count);
            starts.push(total);
        }
        let channels = arrays.within("channels", &[total as usize], 0..layout.channels)?;
        Ok(Self { starts, channels })
    }
}
