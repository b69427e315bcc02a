//! Arrays that no typed view can read: masked, unaligned, in the other byte order, or of long doubles.
//!
//! `_raw.py` describes each as plain bytes with a shape and strides, and its numbers are decoded as they are
//! read.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::{Result, Source};

/// A (cases, channels, length) array, and its mask if it has one.
#[derive(FromPyObject)]
pub(super) struct RawArray<'py> {
    values: RawNumbers<'py>,
    mask: Option<RawNumbers<'py>>,
}

#[derive(FromPyObject)]
struct RawNumbers<'py> {
    /// All the memory from its lowest element to its highest.
    memory: PyReadonlyArray1<'py, u8>,
    /// Where in that its first element is.
    origin: usize,
    shape: [usize; 3],
    /// In bytes.
    strides: [isize; 3],
    encoding: String,
    /// The bytes of one number.
    size: usize,
    is_big_endian: bool,
}

impl<'py> RawArray<'py> {
    pub(super) fn new(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        array.py().import("sprocket_ts._raw")?.call_method1("describe", (array,))?.extract()
    }

    pub(super) fn source(&self) -> PyResult<RawSource<'_>> {
        let mask = self.mask.as_ref().map(Numbers::new).transpose()?;
        Ok(RawSource { shape: self.values.shape, values: Numbers::new(&self.values)?, mask })
    }
}

pub(super) struct RawSource<'a> {
    shape: [usize; 3],
    values: Numbers<'a>,
    mask: Option<Numbers<'a>>,
}

impl Source for RawSource<'_> {
    fn cases(&self) -> usize {
        self.shape[0]
    }

    fn extent(&self, _: usize) -> (usize, usize) {
        (self.shape[1], self.shape[2])
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        (self.values.decode)(self.values.row(case, channel, start), out);
        if let Some(mask) = &self.mask {
            let mask = mask.row(case, channel, start);
            for (step, out) in out.iter_mut().enumerate() {
                if mask.bytes(step) != [0] {
                    *out = f64::NAN;
                }
            }
        }
        Ok(())
    }
}

/// Fills a slice with the first numbers of a row.
type Decode = fn(Row, &mut [f64]);

struct Numbers<'a> {
    memory: &'a [u8],
    origin: usize,
    strides: [isize; 3],
    is_big_endian: bool,
    decode: Decode,
}

impl<'a> Numbers<'a> {
    fn new(raw: &'a RawNumbers) -> PyResult<Self> {
        let Some(decode) = decoder(&raw.encoding, raw.size) else {
            let problem = format!("cannot read {} numbers of {} bytes", raw.encoding, raw.size);
            return Err(PyTypeError::new_err(problem));
        };
        let memory = raw.memory.as_slice()?;
        Ok(Self {
            memory,
            origin: raw.origin,
            strides: raw.strides,
            is_big_endian: raw.is_big_endian,
            decode,
        })
    }

    /// One channel of one case, from step `start` on.
    fn row(&self, case: usize, channel: usize, start: usize) -> Row<'a> {
        let [by_case, by_channel, stride] = self.strides;
        let offset = case as isize * by_case + channel as isize * by_channel + start as isize * stride;
        let first = self.origin as isize + offset;
        Row { memory: self.memory, first, stride, is_big_endian: self.is_big_endian }
    }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    memory: &'a [u8],
    first: isize,
    stride: isize,
    is_big_endian: bool,
}

impl Row<'_> {
    /// The bytes of one number, the least significant first.
    fn bytes<const SIZE: usize>(self, step: usize) -> [u8; SIZE] {
        let place = (self.first + step as isize * self.stride) as usize;
        let mut bytes = *self.memory[place..].first_chunk().expect("the memory holds every element");
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    fn fill<const SIZE: usize>(self, out: &mut [f64], number: impl Fn([u8; SIZE]) -> f64) {
        for (step, out) in out.iter_mut().enumerate() {
            *out = number(self.bytes(step));
        }
    }
}

fn decoder(encoding: &str, size: usize) -> Option<Decode> {
    let decode: Decode = match (encoding, size) {
        ("signed", 1) => |row, out| row.fill(out, |bytes| i8::from_le_bytes(bytes).into()),
        ("signed", 2) => |row, out| row.fill(out, |bytes| i16::from_le_bytes(bytes).into()),
        ("signed", 4) => |row, out| row.fill(out, |bytes| i32::from_le_bytes(bytes).into()),
        ("signed", 8) => |row, out| row.fill(out, |bytes| i64::from_le_bytes(bytes) as f64),
        ("unsigned", 1) => |row, out| row.fill(out, |bytes| u8::from_le_bytes(bytes).into()),
        ("unsigned", 2) => |row, out| row.fill(out, |bytes| u16::from_le_bytes(bytes).into()),
        ("unsigned", 4) => |row, out| row.fill(out, |bytes| u32::from_le_bytes(bytes).into()),
        ("unsigned", 8) => |row, out| row.fill(out, |bytes| u64::from_le_bytes(bytes) as f64),
        ("float", 2) => |row, out| row.fill(out, |bytes| half::f16::from_le_bytes(bytes).into()),
        ("float", 4) => |row, out| row.fill(out, |bytes| f32::from_le_bytes(bytes).into()),
        ("float", 8) => |row, out| row.fill(out, f64::from_le_bytes),
        ("float", 16) => |row, out| row.fill(out, from_quadruple),
        ("extended", 16) => |row, out| row.fill(out, from_extended),
        _ => return None,
    };
    Some(decode)
}

/// The 80-bit long double of x86, which stores the leading 1 of its significand.
fn from_extended(bytes: [u8; 16]) -> f64 {
    let bits = u128::from_le_bytes(bytes);
    let fraction = bits & ((1 << 63) - 1);
    from_long_double((bits >> 64) as u16, fraction, 63)
}

/// The 128-bit long double of ARM.
fn from_quadruple(bytes: [u8; 16]) -> f64 {
    let bits = u128::from_le_bytes(bytes);
    let fraction = bits & ((1 << 112) - 1);
    from_long_double((bits >> 112) as u16, fraction, 112)
}

fn from_long_double(sign_and_exponent: u16, fraction: u128, fraction_bits: i32) -> f64 {
    const EXPONENT: u16 = 0x7fff;
    const BIAS: i32 = 16383;
    let exponent = sign_and_exponent & EXPONENT;
    if exponent == EXPONENT && fraction != 0 {
        return f64::NAN;
    }
    let significand = ((1 << fraction_bits) | fraction) as f64 * 2.0_f64.powi(-fraction_bits);
    // The power is applied in halves, since it may be out of range when the number is not. Those of zero and
    // of infinity are so far out that they come to just that.
    let power = i32::from(exponent) - BIAS;
    let magnitude = significand * 2.0_f64.powi(power / 2) * 2.0_f64.powi(power - power / 2);
    if sign_and_exponent > EXPONENT { -magnitude } else { magnitude }
}
