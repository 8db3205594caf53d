//! Packing and unpacking a halo on a GPU. The kernel reaches the host's buffers directly, so MPI need not
//! know about CUDA and no copy is queued.

use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::CudaEvent;

use super::context::InContext;
use super::driver::Doing;
use super::launch::Kernel;
use super::memory::{self, Allocation};
use super::pinned::Pinned;
use super::source::Source;
use super::{Cuda, Device};
use crate::argument::AnyView;
use crate::backend::{Executor, Packer};
use crate::error::Result;
use crate::scalar::Element;

const THREADS: usize = 256;

pub(super) struct DevicePacker<T> {
    gpu: Cuda,
    kernel: Arc<Kernel>,
    /// The outgoing and the incoming list, each with its buffer and the values in that.
    sides: [(Allocation, Pinned, usize); 2],
    /// Follows the last kernel that used a buffer.
    done: InContext<CudaEvent>,
    element: PhantomData<T>,
}

fn source<T: Element>(fields: usize) -> Source {
    let text = format!(
        "#define ELEMENT {}\nconstexpr int FIELDS = {fields};\n#include \"halo.cu\"\n",
        T::ELEMENT.name
    );
    Source::generated("halo", text, THREADS, 0)
}

impl<T: Element> DevicePacker<T> {
    pub(super) fn new(
        gpu: &Cuda,
        [outgoing, incoming]: [Vec<u32>; 2],
        fields: usize,
    ) -> Result<Self> {
        gpu.0.stream.enter_to("plan a halo exchange")?;
        let side = |list: Vec<u32>| {
            let len = list.len() * fields;
            Result::Ok((gpu.adopt(list)?, Pinned::zeros(&gpu.0.stream, len * size_of::<T>())?, len))
        };
        let kernel = gpu.0.gpu.kernels.get(&source::<T>(fields))?;
        Ok(Self {
            gpu: gpu.clone(),
            kernel,
            sides: [side(outgoing)?, side(incoming)?],
            done: gpu.0.stream.mark()?,
            element: PhantomData,
        })
    }
}

impl<T: Element> Packer<T, Device> for DevicePacker<T> {
    fn buffers(&mut self) -> Result<[&mut [T]; 2]> {
        let _entered = self.gpu.0.stream.enter()?;
        self.done.synchronize().doing("waiting for a halo")?;
        // SAFETY: the stream has finished with them, they are initialised, and `self` is borrowed exclusively.
        Ok(self.sides.each_mut().map(|(_, buffer, len)| unsafe {
            std::slice::from_raw_parts_mut(buffer.start.cast(), *len)
        }))
    }

    #[allow(private_interfaces)]
    unsafe fn run(&mut self, view: &AnyView<Device>, packs: bool) -> Result<()> {
        self.gpu.refuse_in_any_capture("exchange a halo")?;
        let ((list, buffer, len), stream) = (&self.sides[usize::from(!packs)], &self.gpu.0.stream);
        let (step, stride) = (view.layout.batch[0].stride, view.layout.item_axes()[0].stride);
        let [vectors, buffer] = [view.first, buffer.start].map(|pointer| pointer.addr() as u64);
        let mut words = [
            0,
            *len as u64,
            list.address(),
            vectors,
            step as u64,
            stride as u64,
            buffer,
            packs.into(),
        ];
        // SAFETY: those are the kernel's parameters, and the caller vouches for the list.
        let launch =
            || unsafe { self.kernel.launch_words(stream, len.div_ceil(THREADS), &mut words) };
        memory::in_order(
            stream,
            &[list, view.owner],
            &[view.owner][..usize::from(!packs)],
            launch,
        )?;
        let _entered = stream.enter()?;
        self.done.record(stream.as_cudarc()).doing("recording an event")
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_halo_kernel() {
    use super::generated_tests::{CARDS, compile};
    [source::<u8>(1), source::<crate::C64>(3)].iter().for_each(|source| compile(CARDS[1], source));
}
