//! Views of an application's cudarc buffers.

use std::fmt;
use std::marker::PhantomData;

use cudarc::driver::sys::{self, CUpointer_attribute, CUstreamCaptureStatus};
use cudarc::driver::{DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop};

use super::raw::checked;
use crate::backend::InContext;
use crate::error::{Result, ensure};
use crate::view::Layout;
use crate::{Cuda, Device, Element, Memory, Rank, Shape, View, ViewMut};

/// A `Borrowed` is a GPU buffer of the crate cudarc that is on loan to one executor. [`Cuda::borrow`] makes one, and has an
/// example. [`Cuda::borrow_mut`] makes one that is `WRITABLE`.
///
/// The loan follows cudarc's own tracking. It begins after other streams' work on the buffer, and once it is
/// dropped they wait for the work that was queued on its views.
pub struct Borrowed<'a, T, R: Rank, const WRITABLE: bool = false> {
    address: usize,
    layout: Layout<R>,
    owner: <Device as Memory>::Owner,
    _record: InContext<SyncOnDrop<'a>>,
    element: PhantomData<T>,
}

impl Cuda {
    /// Borrows a cudarc buffer, or a view of one, as row-major items of this shape.
    ///
    /// A `DevicePtr` of your own must keep its memory alive while it is borrowed, as it must for cudarc's copies.
    ///
    /// # Errors
    /// It fails as [`View::new`] does if the buffer does not fit the shape. It fails with
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if cudarc would not order its work with this executor's: the buffer
    /// must be of this executor's stream, or of the same `CudaContext` with event tracking on. It fails with
    /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if the buffer's address and length do not lie within one allocation
    /// that the driver knows.
    ///
    /// # Example
    /// ```no_run
    /// use cudarc::driver::CudaContext;
    /// use teamblas::{Cuda, CudaOptions, gemm};
    ///
    /// let stream = CudaContext::new(0)?.new_stream()?;
    /// let (a, mut c) = (stream.clone_htod(&[1.0; 900])?, stream.alloc_zeros::<f64>(900)?);
    ///
    /// let gpu = Cuda::on_stream(&stream, CudaOptions::default())?;
    /// let a = gpu.borrow(&a, (100, [3, 3]))?;
    /// gemm(&gpu, 1.0, a.view(), a.view(), 0.0, gpu.borrow_mut(&mut c, (100, [3, 3]))?.view_mut())?;
    /// assert_eq!(stream.clone_dtoh(&c)?, [3.0; 900]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn borrow<'a, T: Element, S: Shape>(
        &'a self,
        buffer: &'a impl DevicePtr<T>,
        shape: S,
    ) -> Result<Borrowed<'a, T, S::Rank>> {
        let (layout, _entered) = (self.layout_for(buffer, shape)?, self.enter()?);
        self.lend(layout, buffer.device_ptr(self.stream()))
    }

    /// Borrows a cudarc buffer for writing. It has the rules and the errors of [`borrow`](Self::borrow), which has an
    /// example.
    pub fn borrow_mut<'a, T: Element, S: Shape>(
        &'a self,
        buffer: &'a mut impl DevicePtrMut<T>,
        shape: S,
    ) -> Result<Borrowed<'a, T, S::Rank, true>> {
        let (layout, _entered) = (self.layout_for(buffer, shape)?, self.enter()?);
        self.lend(layout, buffer.device_ptr_mut(self.stream()))
    }

    fn layout_for<T, S: Shape>(
        &self,
        buffer: &impl DeviceSlice<T>,
        shape: S,
    ) -> Result<Layout<S::Rank>> {
        let (own, theirs) = (self.stream(), buffer.stream());
        ensure!(
            own.context() == theirs.context(),
            WrongDevice,
            "borrow: found a buffer of another CUDA context"
        );
        let is_tracked = own.context().is_event_tracking() && theirs.context().is_event_tracking();
        ensure!(
            own.cu_stream() == theirs.cu_stream()
                || is_tracked && std::sync::Arc::ptr_eq(own.context(), theirs.context()),
            WrongDevice,
            "borrow: expected a buffer of this executor's stream, or of the same `CudaContext` with event tracking on"
        );
        Layout::covering(shape, buffer.len())
    }

    fn lend<'a, T: Element, R: Rank, const WRITABLE: bool>(
        &self,
        layout: Layout<R>,
        (address, record): (u64, SyncOnDrop<'a>),
    ) -> Result<Borrowed<'a, T, R, WRITABLE>> {
        let address =
            checked::<T, Device>(std::ptr::without_provenance_mut(address as usize), layout.len())?
                .addr();
        let record = InContext::new(self.stream().context(), record);
        self.check_allocated(address, layout.len().saturating_mul(size_of::<T>()))?;
        Ok(Borrowed { address, layout, owner: self.loan(), _record: record, element: PhantomData })
    }

    /// Safe code can implement cudarc's traits with any address and length, so the driver is asked too.
    fn check_allocated(&self, address: usize, bytes: usize) -> Result<()> {
        let (mut start, mut size) = (0_u64, 0_usize);
        let mut wanted = [
            CUpointer_attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CUpointer_attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut outputs = [(&raw mut start).cast(), (&raw mut size).cast()];
        // SAFETY: each output has its attribute's type. For an unknown address both stay 0.
        _ = unsafe {
            sys::cuPointerGetAttributes(
                2,
                wanted.as_mut_ptr(),
                outputs.as_mut_ptr(),
                address as u64,
            )
        };
        let room = (start as usize).saturating_add(size).saturating_sub(address);
        // What is allocated during a capture has no memory until the graph is launched.
        let is_capturing = || {
            self.stream().capture_status()
                == Ok(CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_ACTIVE)
        };
        ensure!(
            bytes <= room || is_capturing(),
            OutOfBounds,
            "borrow: the buffer claims {bytes} bytes at {address:#x}, but {room} are allocated there"
        );
        Ok(())
    }
}

impl<T: Element, R: Rank, const WRITABLE: bool> Borrowed<'_, T, R, WRITABLE> {
    /// Views the whole buffer as an input.
    pub fn view(&self) -> View<'_, T, R, Device> {
        // SAFETY: the layout covers the buffer, which is borrowed.
        unsafe {
            View::from_parts(std::ptr::without_provenance(self.address), self.layout, &self.owner)
        }
    }
}

impl<T: Element, R: Rank> Borrowed<'_, T, R, true> {
    /// Views the whole buffer as an output.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, R, Device> {
        // SAFETY: the packed layout covers the buffer, which is borrowed exclusively.
        unsafe {
            ViewMut::from_parts(
                std::ptr::without_provenance_mut(self.address),
                self.layout,
                &self.owner,
            )
        }
    }
}

impl<T, R: Rank, const WRITABLE: bool> fmt::Debug for Borrowed<'_, T, R, WRITABLE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Borrowed").field(&self.layout).finish()
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_refuses_a_buffer_that_misstates_its_memory() {
    use std::sync::Arc;

    use cudarc::driver::CudaStream;

    struct Claim(Arc<CudaStream>, u64, usize);
    impl DeviceSlice<f64> for Claim {
        fn len(&self) -> usize {
            self.2
        }
        fn stream(&self) -> &Arc<CudaStream> {
            &self.0
        }
    }
    impl DevicePtr<f64> for Claim {
        fn device_ptr<'a>(&'a self, _: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
            (self.1, SyncOnDrop::Sync(None))
        }
    }

    let (gpu, on_host) = (Cuda::new(0).unwrap(), [0.0_f64; 4]);
    let refusal = |address, len| {
        gpu.borrow(&Claim(gpu.stream().clone(), address, len), [len]).err().map(|e| e.kind())
    };
    for len in [4, 1 << 26] {
        let buffer = gpu.stream().alloc_zeros::<f64>(len).unwrap();
        let address = buffer.device_ptr(gpu.stream()).0;
        assert_eq!((refusal(address, len), refusal(address + 8, len - 1)), (None, None));
        assert_eq!(refusal(address, 1 << 45), Some(crate::ErrorKind::OutOfBounds));
    }
    assert_eq!(refusal(on_host.as_ptr().addr() as u64, 4), Some(crate::ErrorKind::OutOfBounds));
}
