//! The bytes of a model file in any format: safetensors, with one entry of JSON and a checksum.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::Xxh3;

use crate::arrays::{Array, Arrays};
use crate::{Error, Result};

const ENTRY: &str = "sprocket-ts";
const CHECKSUM: &str = "checksum";

/// What a file holds, not yet verified.
pub(super) struct Unpacked<'a> {
    pub json: String,
    pub arrays: Arrays<'a>,
    stored_checksum: Option<Array<'a>>,
}

fn checksum(json: &str, arrays: &Arrays) -> Vec<u8> {
    let mut hash = Xxh3::new();
    hash.update(json.as_bytes());
    for (name, array) in &arrays.by_name {
        hash.update(format!("{name} {} {:?}", array.dtype, array.shape).as_bytes());
        hash.update(&array.bytes);
    }
    hash.digest128().to_le_bytes().to_vec()
}

pub(super) fn pack(json: String, mut arrays: Arrays) -> Vec<u8> {
    let bytes = checksum(&json, &arrays);
    let stored = Array { dtype: Dtype::U8, shape: vec![bytes.len()], bytes: bytes.into() };
    arrays.by_name.insert(CHECKSUM.into(), stored);
    let mut tensors = Vec::new();
    for (name, array) in &arrays.by_name {
        let view = TensorView::new(array.dtype, array.shape.clone(), &array.bytes);
        tensors.push((name, view.expect("an array has its shape")));
    }
    let entries = HashMap::from([(ENTRY.into(), json)]);
    safetensors::serialize(tensors, Some(entries)).expect("the header is small")
}

pub(super) fn unpack(bytes: &[u8]) -> Result<Unpacked<'_>> {
    let damaged =
        |error| Error::ModelFile(format!("it is cut short, damaged, or not a model file ({error})"));
    let (_, index) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let Some(json) = index.metadata().as_ref().and_then(|entries| entries.get(ENTRY)) else {
        return Err(Error::ModelFile("it was not saved by sprocket-ts".into()));
    };
    let mut arrays = Arrays::default();
    for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
        let array = Array { dtype: view.dtype(), shape: view.shape().to_vec(), bytes: view.data().into() };
        arrays.by_name.insert(name.into(), array);
    }
    let stored_checksum = arrays.by_name.remove(CHECKSUM);
    Ok(Unpacked { json: json.clone(), arrays, stored_checksum })
}

impl Unpacked<'_> {
    pub(super) fn verify(&self) -> Result<()> {
        match &self.stored_checksum {
            Some(stored) if stored.bytes == checksum(&self.json, &self.arrays) => Ok(()),
            _ => Err(Error::ModelFile("its checksum does not match, so it was altered or damaged".into())),
        }
    }
}
