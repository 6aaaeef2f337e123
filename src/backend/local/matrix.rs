//! A matrix of weights, multiplied by our own kernels where the processor and the format allow,
//! and by candle's everywhere else.

use super::gguf::Weights;
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Kernel};
use crate::error::{Context, Result};
use candle_core::quantized::QMatMul;
use candle_core::{Device, Module, Tensor};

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
        product: QMatMul,
        columns: usize,
    },
}

impl Matrix {
    pub fn new(weights: Weights) -> Result<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) =
            Avx2::detect().and_then(|avx2| avx2.kernel(weights.dtype, weights.rows))
        {
            return Ok(Self::Avx2(kernel, weights));
        }
        Self::portable(&weights)
    }

    pub fn portable(weights: &Weights) -> Result<Self> {
        Ok(Self::Portable {
            product: QMatMul::from_qtensor(weights.tensor(0..weights.rows)?)
                .context("its weights cannot be read")?,
            columns: weights.columns,
        })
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
            Self::Portable { product, columns } => {
                Tensor::from_slice(inputs, (inputs.len() / columns, *columns), &Device::Cpu)
                    .and_then(|inputs| product.forward(&inputs)?.flatten_all()?.to_vec1())
                    .context("Cannot multiply the model's weights")
            }
        }
    }
}
