//! Kernels and their dilated convolution.

mod channels;
mod convolve;
mod random;

pub(crate) use channels::Channels;
pub(crate) use convolve::{Taps, convolve};
pub(crate) use random::{Kernel, Kernels};
