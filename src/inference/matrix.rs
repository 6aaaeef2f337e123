//! A matrix of weights, multiplied by our own kernels where the processor and the format allow,
//! and by candle's everywhere else.

use candle_core::quantized::QMatMul;
use candle_core::{Device, Module, Tensor};
use rayon::prelude::*;

use super::gguf::Weights;
use crate::error::{Context, Result};

#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Kernel};

/// Which kernels a pass uses. They round differently, so a token of a prompt always takes the
/// first, even alone: its result must not depend on how much of the prompt was remembered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Prompt,
    /// One token.
    Reply,
}

pub enum Matrix {
    #[cfg(target_arch = "x86_64")]
    Avx2(Kernel, Weights),
    Portable {
        /// Runs of rows, which our threads share out. candle's own threads spin while they wait
        /// for each other, which wastes a busy machine's time.
        slabs: Vec<QMatMul>,
        columns: usize,
    },
}

impl Matrix {
    pub fn new(weights: Weights) -> Result<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            if let Some(kernel) = avx2.kernel(weights.dtype, weights.rows) {
                return Ok(Self::Avx2(kernel, weights));
            }
            // Here candle takes some formats one weight at a time, and Q8_0 loses next to nothing.
            let q8 = candle_core::quantized::GgmlDType::Q8_0;
            if let Some(kernel) = avx2.kernel(q8, weights.rows)
                && weights.columns.is_multiple_of(q8.block_size())
            {
                return Ok(Self::Avx2(kernel, weights.repacked(q8)?));
            }
        }
        Self::portable(&weights)
    }

    pub fn portable(weights: &Weights) -> Result<Self> {
        // candle's kernels work on groups of rows.
        let height = weights.rows.div_ceil(2 * rayon::current_num_threads()).next_multiple_of(32);
        let slabs = (0..weights.rows).step_by(height).map(|first| {
            QMatMul::from_qtensor(weights.tensor(first..weights.rows.min(first + height))?)
                .context("its weights cannot be read")
        });
        Ok(Self::Portable { slabs: slabs.collect::<Result<_>>()?, columns: weights.columns })
    }

    /// The products with `inputs`, one after another as they are.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn times(&self, inputs: &[f32], pass: Pass) -> Result<Vec<f32>> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel, weights) => Ok(match pass {
                Pass::Prompt => kernel.batch(weights.bytes(), inputs, weights.columns),
                Pass::Reply => kernel.vector(weights.bytes(), inputs),
            }),
            Self::Portable { slabs, columns } => {
                Tensor::from_slice(inputs, (inputs.len() / columns, *columns), &Device::Cpu)
                    .and_then(|inputs| {
                        let products: Vec<_> = slabs
                            .par_iter()
                            .map(|slab| slab.forward(&inputs))
                            .collect::<candle_core::Result<_>>()?;
                        Tensor::cat(&products, 1)?.flatten_all()?.to_vec1()
                    })
                    .context("Cannot multiply the model's weights")
            }
        }
    }
}
