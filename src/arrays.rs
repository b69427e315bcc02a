//! Fitted state as named plain arrays.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use safetensors::Dtype;

use crate::{Error, Result};

/// So many bytes are still in the cache when they have been checked.
const CACHED_BYTES: usize = 1 << 12;

/// A number type that fitted state is kept in.
pub(crate) trait Stored: bytemuck::Pod {
    const DTYPE: Dtype;

    fn is_usable(self) -> bool {
        true
    }
}

impl Stored for u32 {
    const DTYPE: Dtype = Dtype::U32;
}

impl Stored for f32 {
    const DTYPE: Dtype = Dtype::F32;

    fn is_usable(self) -> bool {
        self.is_finite()
    }
}

impl Stored for f64 {
    const DTYPE: Dtype = Dtype::F64;

    fn is_usable(self) -> bool {
        self.is_finite()
    }
}

pub(crate) struct Array<'a> {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: Cow<'a, [u8]>,
}

/// Arrays by name. Those read from a file borrow its bytes.
#[derive(Default)]
pub(crate) struct Arrays<'a> {
    pub by_name: BTreeMap<String, Array<'a>>,
}

impl Arrays<'_> {
    pub(crate) fn put<T: Stored>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        let bytes = bytemuck::cast_slice(values).to_vec().into();
        self.by_name.insert(name.into(), Array { dtype: T::DTYPE, shape: shape.to_vec(), bytes });
    }

    /// Adds all of `other`, with `prefix` before each name.
    pub(crate) fn nest(&mut self, prefix: &str, other: Self) {
        for (name, array) in other.by_name {
            self.by_name.insert(format!("{prefix}{name}"), array);
        }
    }

    /// The arrays that [`Self::nest`] added, under their own names.
    pub(crate) fn nested(&self, prefix: &str) -> Arrays<'_> {
        let mut by_name = BTreeMap::new();
        for (name, array) in &self.by_name {
            if let Some(name) = name.strip_prefix(prefix) {
                let bytes = Cow::Borrowed(&*array.bytes);
                by_name.insert(name.into(), Array { dtype: array.dtype, shape: array.shape.clone(), bytes });
            }
        }
        Arrays { by_name }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The size of an array along `axis`, which is at least 1.
    pub(crate) fn size(&self, name: &str, axis: usize) -> Result<usize> {
        match self.by_name.get(name) {
            Some(array) if !array.bytes.is_empty() && axis < array.shape.len() => Ok(array.shape[axis]),
            _ => Err(unusable(name)),
        }
    }

    /// An array of exactly this type and shape, all of it finite.
    pub(crate) fn get<T: Stored>(&self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let array = self.by_name.get(name).ok_or_else(|| unusable(name))?;
        if array.dtype != T::DTYPE || array.shape != shape {
            return Err(unusable(name));
        }
        let mut values = Vec::with_capacity(array.bytes.len() / size_of::<T>());
        for block in array.bytes.chunks(CACHED_BYTES) {
            let stored = block.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
            // This never stops early, so that the compiler can vectorise it.
            if !stored.clone().fold(true, |all, value| all & value.is_usable()) {
                return Err(unusable(name));
            }
            values.extend(stored);
        }
        Ok(values)
    }

    /// An array of whole numbers that all lie in `range`.
    pub(crate) fn within(&self, name: &str, shape: &[usize], range: Range<usize>) -> Result<Vec<u32>> {
        let values: Vec<u32> = self.get(name, shape)?;
        let all_within = values.iter().all(|&value| range.contains(&(value as usize)));
        if all_within { Ok(values) } else { Err(unusable(name)) }
    }
}

pub(crate) fn unusable(name: &str) -> Error {
    Error::ModelFile(format!("the array \"{name}\" is missing, or has the wrong type, shape or values"))
}
