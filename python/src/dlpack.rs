//! Reading the description of a GPU's array from a DLPack capsule.
//!
//! The capsule is left unconsumed, so its producer frees the array when Python drops the capsule.

use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::{Axes, Axis, Memory};
use crate::errors::require;

/// DLPack's `DLTensor`, with which a capsule named `dltensor` begins.
#[repr(C)]
struct Tensor {
    data: *mut u8,
    device_type: i32,
    device: i32,
    rank: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    extents: *const i64,
    /// Null for a row-major array with no gaps.
    strides: *const i64,
    byte_offset: u64,
}

const CUDA: i32 = 2;
const CUDA_MANAGED: i32 = 13;

pub fn memory(capsule: &Bound<'_, PyAny>, device: usize) -> PyResult<Memory> {
    let tensor = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"dltensor"))?;
    // SAFETY: by DLPack's protocol, a capsule of that name points to a tensor for as long as it lives.
    let tensor = unsafe { tensor.cast::<Tensor>().as_ref() };
    let is_here = tensor.device_type == CUDA && tensor.device as usize == device;
    require!(is_here || tensor.device_type == CUDA_MANAGED, "expected an array on GPU {device}");

    let bytes = usize::from(tensor.bits / 8) * usize::from(tensor.lanes);
    let (mut axes, mut packed) = (Axes::new(), 1);
    for axis in (0..tensor.rank as usize).rev() {
        // SAFETY: both lists have an entry for each axis, unless the strides are null.
        let (len, stride) = unsafe {
            let stride = if tensor.strides.is_null() { packed } else { *tensor.strides.add(axis) };
            (*tensor.extents.add(axis), stride)
        };
        axes.push(Axis {
            len: len as usize,
            stride: (stride as isize).wrapping_mul(bytes as isize),
        });
        packed *= len;
    }
    axes.reverse();
    Ok(Memory { first: tensor.data.expose_provenance() + tensor.byte_offset as usize, bytes, axes })
}
