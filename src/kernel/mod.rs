//! Kernels and their dilated convolution.

mod convolve;
mod random;

pub(crate) use convolve::{Taps, convolve};
pub(crate) use random::{Channels, Kernel, Kernels};
