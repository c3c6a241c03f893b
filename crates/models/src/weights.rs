//! Reads a safetensors file a little at a time, so that loading never holds much of it as `f32`.
//!
//! Invariant: nothing is allocated for a tensor until its shape is known to fit in the file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use half::{bf16, f16};
use safetensors::tensor::{Dtype, TensorInfo};
use serde::Deserialize;
use tacit_kernels::{Kernels, Linear, Norm, quantise_row};

use crate::BoxError;

const MOST_HEADER_BYTES: u64 = 16 << 20;
/// How many values are read and converted at once.
const CHUNK_VALUES: usize = 16 << 10;

pub struct Weights {
    /// The set that matrices are packed for.
    pub kernels: Kernels,
    file: File,
    entries: HashMap<String, TensorInfo>,
    data: std::ops::Range<u64>,
}

impl Weights {
    pub fn open(mut file: File, kernels: Kernels) -> Result<Self, BoxError> {
        let (mut length, end) = ([0; 8], file.metadata()?.len());
        let length = file.read_exact(&mut length).map(|()| u64::from_le_bytes(length)).ok();
        let length = length.filter(|length| *length <= MOST_HEADER_BYTES && length + 8 <= end);
        let length = length.ok_or("the weights are not in the safetensors format")?;
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let mut entries = HashMap::new();
        for (name, entry) in serde_json::from_slice::<HashMap<String, serde_json::Value>>(&header)? {
            if name != "__metadata__" {
                // A network saved with a classifier head has a prefix such as `bert.` on these names.
                let body = name.find("embeddings.").or_else(|| name.find("encoder.layer.")).unwrap_or(0);
                entries.insert(name[body..].to_owned(), TensorInfo::deserialize(entry)?);
            }
        }
        Ok(Self { kernels, file, entries, data: length + 8..end })
    }

    pub fn floats(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, BoxError> {
        let (dtype, count) = self.seek(name, shape)?;
        let mut values = Vec::with_capacity(count);
        while values.len() < count {
            values.extend(self.read(name, dtype, CHUNK_VALUES.min(count - values.len()))?);
        }
        Ok(values)
    }

    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> Result<Linear, BoxError> {
        let matrix = self.floats(&format!("{name}.weight"), &[outputs, inputs])?;
        Ok(self.kernels.pack(&matrix, &self.floats(&format!("{name}.bias"), &[outputs])?))
    }

    pub fn norm(&mut self, name: &str, width: usize, epsilon: f32) -> Result<Norm, BoxError> {
        let is_old = self.entries.contains_key(&format!("{name}.gamma"));
        let names = if is_old { ["gamma", "beta"] } else { ["weight", "bias"] };
        let [gain, bias] = names.map(|part| self.floats(&format!("{name}.{part}"), &[width]));
        Ok(Norm { gain: gain?, bias: bias?, epsilon })
    }

    pub fn table(&mut self, name: &str, rows: usize, width: usize) -> Result<Table, BoxError> {
        let (dtype, count) = self.seek(name, &[rows, width])?;
        let (mut values, mut scales) = (vec![0; count], Vec::with_capacity(rows));
        for chunk in values.chunks_mut(CHUNK_VALUES.next_multiple_of(width)) {
            let floats = self.read(name, dtype, chunk.len())?;
            scales.extend(floats.chunks(width).zip(chunk.chunks_mut(width)).map(|(row, out)| quantise_row(row, out)));
        }
        Ok(Table { values, scales })
    }

    /// Goes to a tensor's start, and gives the type and number of its values.
    fn seek(&mut self, name: &str, shape: &[usize]) -> Result<(Dtype, usize), BoxError> {
        let entry = self.entries.get(name).ok_or_else(|| format!("there is no tensor {name}"))?;
        if entry.shape != shape {
            return Err(format!("{name} has the shape {:?}, not {shape:?}", entry.shape).into());
        }
        let dtype = entry.dtype;
        if !matches!(dtype, Dtype::F64 | Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(format!("{name} holds {dtype:?}, not floats").into());
        }
        let ((start, end), value_bytes) = (entry.data_offsets, dtype.bitsize() / 8);
        let bytes = shape.iter().try_fold(value_bytes, |bytes, n| bytes.checked_mul(*n));
        let fits =
            |bytes: &usize| end.checked_sub(start) == Some(*bytes) && end as u64 <= self.data.end - self.data.start;
        let bytes = bytes.filter(fits).ok_or_else(|| format!("{name} is cut short"))?;
        self.file.seek(SeekFrom::Start(self.data.start + start as u64))?;
        Ok((dtype, bytes / value_bytes))
    }

    fn read(&mut self, name: &str, dtype: Dtype, count: usize) -> Result<Vec<f32>, BoxError> {
        let mut bytes = vec![0; count * (dtype.bitsize() / 8)];
        self.file.read_exact(&mut bytes)?;
        let values = match dtype {
            Dtype::F64 => decode(&bytes, |value| f64::from_le_bytes(value) as f32),
            Dtype::F16 => decode(&bytes, |value| f16::from_le_bytes(value).to_f32()),
            Dtype::BF16 => decode(&bytes, |value| bf16::from_le_bytes(value).to_f32()),
            // `seek` has refused every other type.
            _ => decode(&bytes, f32::from_le_bytes),
        };
        if all_finite(&values) { Ok(values) } else { Err(format!("{name} holds values that are not numbers").into()) }
    }
}

fn decode<const N: usize>(bytes: &[u8], to_float: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(to_float).collect()
}

/// An embedding table in int8, with a scale for each row.
pub struct Table {
    values: Vec<i8>,
    scales: Vec<f32>,
}

impl Table {
    pub fn row(&self, n: usize) -> Option<impl Iterator<Item = f32>> {
        let (scale, width) = (*self.scales.get(n)?, self.values.len() / self.scales.len());
        Some(self.values[n * width..][..width].iter().map(move |x| f32::from(*x) * scale))
    }
}

/// Whether no value is NaN or infinite. It has no early exit, so that the compiler can vectorise it.
pub fn all_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |all, x| all & x.is_finite())
}
