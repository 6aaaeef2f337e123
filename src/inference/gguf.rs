//! A GGUF file, mapped into memory: its settings, and its tensors by name.

use std::fs::File;
use std::io::Cursor;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use candle_core::Device;
use candle_core::quantized::gguf_file::{Content, TensorInfo, Value};
use candle_core::quantized::{GgmlDType, QTensor, ggml_file};
use memmap2::Mmap;

use crate::error::{Context, Error, Result};

pub struct Gguf {
    content: Content,
    map: Arc<Mmap>,
}

/// Rows of weights where they lie in the file.
#[derive(Clone)]
pub struct Weights {
    pub dtype: GgmlDType,
    pub rows: usize,
    pub columns: usize,
    map: Arc<Mmap>,
    place: Range<usize>,
}

impl Gguf {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: our own files are replaced by renaming, never changed in place.
        let map = File::open(path)
            .and_then(|file| unsafe { Mmap::map(&file) })
            .context("it cannot be opened")?;
        // Every token reads all the weights. A system without large pages is only a little slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let content = Content::read(&mut Cursor::new(&map[..]))
            .context("it is not a GGUF file that can be read")?;
        Ok(Self { content, map: Arc::new(map) })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.content.metadata.get(key)?.to_string().ok().map(String::as_str)
    }

    /// A setting that is above zero.
    pub fn count(&self, key: &str) -> Result<usize> {
        self.setting(key, |value| {
            u32::try_from(value.to_u64().ok()?)
                .ok()
                .filter(|count| *count > 0)
                .map(|count| count as usize)
        })
    }

    pub fn number(&self, key: &str) -> Result<f32> {
        self.setting(key, |value| value.to_f32().ok())
    }

    pub fn list<'a, T>(
        &'a self,
        key: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Vec<T>> {
        self.setting(key, |list| list.to_vec().ok()?.iter().map(&read).collect())
    }

    /// How many weights the tensors that have not been taken hold.
    pub fn parameters(&self) -> f64 {
        let tensors = self.content.tensor_infos.values();
        tensors
            .map(|tensor| tensor.shape.dims().iter().map(|size| *size as f64).product::<f64>())
            .sum()
    }

    fn setting<'a, T>(&'a self, key: &str, read: impl Fn(&'a Value) -> Option<T>) -> Result<T> {
        self.content
            .metadata
            .get(key)
            .and_then(read)
            .ok_or_else(|| Error::new(format!("it has no usable {key}")))
    }

    pub fn has(&self, tensor: &str) -> bool {
        self.content.tensor_infos.contains_key(tensor)
    }

    /// A tensor that has not been taken.
    pub fn left_over(&self) -> Option<&String> {
        self.content.tensor_infos.keys().min()
    }

    /// Takes a tensor of so many columns, and so many rows where that is known.
    pub fn take(&mut self, name: &str, rows: Option<usize>, columns: usize) -> Result<Weights> {
        let TensorInfo { ggml_dtype: dtype, shape, offset } = self
            .content
            .tensor_infos
            .remove(name)
            .ok_or_else(|| Error::new(format!("it lacks the tensor {name}")))?;
        let rows = match *shape.dims() {
            [width] if width == columns => Some(1),
            [height, width] if width == columns && height > 0 => Some(height),
            _ => None,
        }
        .filter(|found| rows.is_none_or(|rows| rows == *found))
        .filter(|_| columns.is_multiple_of(dtype.block_size()) && offset.is_multiple_of(4))
        .ok_or_else(|| Error::new(format!("its tensor {name} has the wrong shape")))?;
        let start = self.content.tensor_data_offset.saturating_add(offset) as usize;
        let end = start
            .saturating_add(rows.saturating_mul(columns / dtype.block_size() * dtype.type_size()));
        if end > self.map.len() {
            return Err(Error::new("it is cut short"));
        }
        Ok(Weights { dtype, rows, columns, map: Arc::clone(&self.map), place: start..end })
    }
}

impl Weights {
    pub fn bytes(&self) -> &[u8] {
        &self.map[self.place.clone()]
    }

    /// A copy of some rows that candle can work on.
    pub fn tensor(&self, rows: Range<usize>) -> Result<QTensor> {
        let row_bytes = self.place.len() / self.rows;
        let bytes = &self.bytes()[rows.start * row_bytes..rows.end * row_bytes];
        ggml_file::qtensor_from_ggml(
            self.dtype,
            bytes,
            vec![rows.len(), self.columns],
            &Device::Cpu,
        )
        .context("its weights cannot be read")
    }

    /// A copy in another format.
    #[cfg(target_arch = "x86_64")]
    pub fn repacked(&self, dtype: GgmlDType) -> Result<Self> {
        use rayon::prelude::*;
        const ROWS: usize = 64;
        let row_bytes = self.columns / dtype.block_size() * dtype.type_size();
        let mut map = memmap2::MmapMut::map_anon(self.rows * row_bytes)
            .context("it does not fit in memory")?;
        map.par_chunks_mut(ROWS * row_bytes).enumerate().try_for_each(|(index, into)| {
            self.tensor(index * ROWS..index * ROWS + into.len() / row_bytes)?
                .dequantize(&Device::Cpu)
                .and_then(|rows| QTensor::quantize(&rows, dtype))
                .and_then(|rows| rows.data().map(|bytes| into.copy_from_slice(&bytes)))
                .context("its weights cannot be read")
        })?;
        Ok(Self {
            dtype,
            place: 0..map.len(),
            map: Arc::new(map.make_read_only().context("it does not fit in memory")?),
            ..*self
        })
    }

    pub fn row(&self, index: usize) -> Result<Vec<f32>> {
        self.tensor(index..index + 1)?
            .dequantize(&Device::Cpu)
            .and_then(|row| row.flatten_all()?.to_vec1())
            .context("its weights cannot be read")
    }
}
