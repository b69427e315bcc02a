//! Fitted state as named plain arrays.

use std::borrow::Cow;
use std::collections::BTreeMap;

use safetensors::Dtype;

use crate::{Error, Result};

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

#[derive(Default)]
pub(crate) struct Arrays<'a>(pub BTreeMap<String, Array<'a>>);

impl Arrays<'_> {
    pub(crate) fn put<T: Stored>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        let bytes = bytemuck::cast_slice(values).to_vec().into();
        self.0.insert(name.into(), Array { dtype: T::DTYPE, shape: shape.to_vec(), bytes });
    }

    /// Adds all of `other`, with `prefix` before each name.
    pub(crate) fn nest(&mut self, prefix: &str, other: Self) {
        self.0.extend(other.0.into_iter().map(|(name, array)| (format!("{prefix}{name}"), array)));
    }

    /// Takes out what [`Self::nest`] added.
    pub(crate) fn unnest(&mut self, prefix: &str) -> Self {
        let names: Vec<_> = self.0.keys().filter(|name| name.starts_with(prefix)).cloned().collect();
        Self(
            names
                .iter()
                .filter_map(|name| Some((name[prefix.len()..].into(), self.0.remove(name)?)))
                .collect(),
        )
    }

    /// The size of an array along `axis`, which is at least 1.
    pub(crate) fn size(&self, name: &str, axis: usize) -> Result<usize> {
        let array = self.0.get(name).filter(|array| !array.bytes.is_empty());
        array.and_then(|array| array.shape.get(axis).copied()).ok_or_else(|| unusable(name))
    }

    /// An array of exactly this type and shape, all of it finite.
    pub(crate) fn get<T: Stored>(&self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let array = self.0.get(name).filter(|array| array.dtype == T::DTYPE && array.shape == shape);
        let values: Vec<T> = bytemuck::pod_collect_to_vec(&array.ok_or_else(|| unusable(name))?.bytes);
        if values.iter().fold(true, |all, value| all & value.is_usable()) {
            Ok(values)
        } else {
            Err(unusable(name))
        }
    }

    /// An array of whole numbers that all lie in `range`.
    pub(crate) fn within(
        &self,
        name: &str,
        shape: &[usize],
        range: std::ops::Range<usize>,
    ) -> Result<Vec<u32>> {
        let values: Vec<u32> = self.get(name, shape)?;
        if values.iter().all(|&value| range.contains(&(value as usize))) {
            Ok(values)
        } else {
            Err(unusable(name))
        }
    }
}

pub(crate) fn unusable(name: &str) -> Error {
    Error::ModelFile(format!("the array \"{name}\" is missing, or has the wrong type, shape or values"))
}
