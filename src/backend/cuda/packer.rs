//! Packing and unpacking a halo on a GPU: `kernels-cuda/halo.cu` and `halo_sums.cu`. They reach buffers on the host directly, so no copy is queued.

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
use crate::backend::packer::{List, PIECE, Piece, Term};
use crate::backend::{Executor, Lists, Packer, Pass};
use crate::error::Result;
use crate::scalar::Element;

/// The most fields that one block moves together. `halo.cu` is given this.
const FIELD_GROUP: usize = 4;

pub(super) struct DevicePacker<T> {
    gpu: Cuda,
    fields: usize,
    /// The outgoing and the incoming one.
    sides: [Side; 2],
    /// The kernels that unpack and that pack.
    kernels: [Arc<Kernel>; 2],
    /// The outgoing list. Its kernel and its terms are made when it is first added.
    sent: List,
    sums: Option<(Arc<Kernel>, Allocation)>,
    /// Follows the last kernel that used a buffer.
    done: InContext<CudaEvent>,
    element: PhantomData<T>,
}

struct Side {
    blocks: usize,
    pieces: Allocation,
    indices: Allocation,
    buffer: Buffer,
}

enum Buffer {
    OnHost(Pinned),
    OnDevice(Allocation),
}

impl Buffer {
    fn parts<T>(&self) -> (*mut T, Option<&Allocation>) {
        match self {
            Self::OnHost(pinned) => (pinned.start().cast(), None),
            Self::OnDevice(own) => {
                (std::ptr::without_provenance_mut(own.address() as usize), Some(own))
            }
        }
    }
}

fn source<T: Element>(packs: bool) -> Source {
    let source = Source::untyped("halo", PIECE, 0).with("GROUP", FIELD_GROUP).with("PACKS", packs);
    source.with_type("ELEMENT", T::ELEMENT.name)
}

fn sums_source<T: Element>() -> Source {
    Source::untyped("halo_sums", PIECE, 0).with_type("ELEMENT", T::ELEMENT.name)
}

impl<T: Element> DevicePacker<T> {
    pub(super) fn new(gpu: &Cuda, Lists { fields, sides }: Lists, on_host: bool) -> Result<Self> {
        gpu.0.stream.enter_to("plan a halo exchange")?;
        let side = |List { indices, pieces }: &List| {
            let len = indices.len() * fields;
            let words = pieces
                .iter()
                .flat_map(|&Piece { first, len, start, step }| [first, len, start, step]);
            Result::Ok(Side {
                blocks: pieces.len() * fields.div_ceil(FIELD_GROUP),
                pieces: gpu.adopt(words.map(|word| word as u64).collect())?,
                indices: gpu.copy_of(indices)?,
                buffer: match on_host {
                    true => Buffer::OnHost(Pinned::zeros(&gpu.0.stream, len * size_of::<T>())?),
                    false => Buffer::OnDevice(gpu.zeros::<T>(len)?),
                },
            })
        };
        let ([sent, received], kernel) =
            (sides, |packs| gpu.0.gpu.kernels.get(&source::<T>(packs)));
        Ok(Self {
            gpu: gpu.clone(),
            fields,
            sides: [side(&sent)?, side(&received)?],
            kernels: [kernel(false)?, kernel(true)?],
            sent,
            sums: None,
            done: gpu.0.stream.mark()?,
            element: PhantomData,
        })
    }
}

impl<T: Element> Packer<T, Device> for DevicePacker<T> {
    fn wait(&self) -> Result<()> {
        let _entered = self.gpu.0.stream.enter()?;
        self.done.synchronize().doing("waiting for a halo")
    }

    fn buffers(&mut self) -> [(*mut T, Option<&Allocation>); 2] {
        self.sides.each_ref().map(|side| side.buffer.parts())
    }

    #[allow(private_interfaces)]
    unsafe fn run(&mut self, view: &AnyView<Device>, pass: Pass) -> Result<()> {
        self.gpu.refuse_in_any_capture("exchange a halo")?;
        let (side, packs) = pass.parts();
        if pass == Pass::Add && self.sums.is_none() {
            let words = self
                .sent
                .terms()
                .into_iter()
                .flat_map(|Term { index, start, step }| [index, start, step]);
            let terms = self.gpu.adopt(words.map(|word| word as u64).collect())?;
            self.sums = Some((self.gpu.0.gpu.kernels.get(&sums_source::<T>())?, terms));
        }
        let (Side { blocks, pieces, indices, buffer }, len) =
            (&self.sides[side], self.sent.indices.len());
        let (kernel, blocks, tables) = match self.sums.as_ref().filter(|_| pass == Pass::Add) {
            Some((kernel, terms)) => {
                (kernel, (len * self.fields).div_ceil(PIECE), [terms.address(), len as u64])
            }
            None => {
                (&self.kernels[usize::from(packs)], *blocks, [pieces.address(), indices.address()])
            }
        };
        let ((start, buffer), stream) = (buffer.parts::<T>(), &self.gpu.0.stream);
        let mut words = [
            0,
            tables[0],
            tables[1],
            start.addr() as u64,
            view.first.addr() as u64,
            self.fields as u64,
            view.layout.batch[0].stride as u64,
            view.layout.item_axes()[0].stride as u64,
        ];
        let [from, to] =
            if packs { [Some(view.owner), buffer] } else { [buffer, Some(view.owner)] };
        // SAFETY: those are the kernel's parameters, and the caller vouches for the list. Only this stream has the tables.
        memory::in_order(stream, from.as_slice(), to.as_slice(), || unsafe {
            kernel.launch_words(stream, blocks, &mut words)
        })?;
        let _entered = stream.enter()?;
        self.done.record(stream.as_cudarc()).doing("recording an event")
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_halo_kernel() {
    use super::generated_tests::{CARDS, compile};
    [source::<u8>(true), source::<crate::C64>(false), sums_source::<crate::C32>()]
        .iter()
        .for_each(|source| compile(CARDS[1], source));
}
