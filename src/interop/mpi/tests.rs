//! A device that fails during an exchange, which the public interface cannot bring about without a GPU.

use super::*;
use crate::backend::Packer;
use crate::error::error;
use crate::{Cpu, ErrorKind, Host};

#[path = "../../../tests/common/mpirun.rs"]
mod mpirun;

struct FailedDevice;

impl Packer<i32, Host> for FailedDevice {
    fn wait(&self) -> Result<()> {
        Err(error!(Cuda, "the device has failed"))
    }

    fn buffers(&mut self) -> [(*mut i32, Option<&()>); 2] {
        unreachable!("the wait comes first")
    }

    unsafe fn run(&mut self, _: &AnyView<Host>, _: Pass) -> Result<()> {
        Ok(())
    }
}

#[test]
fn a_rank_whose_device_fails_still_answers() {
    mpirun::on_ranks("interop::mpi::tests::a_rank_whose_device_fails_still_answers", |world| {
        let (me, size) = (world.rank(), world.size());
        let previous = (me + size - 1) % size;
        let ring = HaloPattern::new(2).send((me + 1) % size, [0]).receive(previous, [1]).clone();
        for transport in [Transport::TwoSided, Transport::OneSided] {
            let mut halo = HaloExchange::new(&Cpu::new(), &world, &ring, transport).unwrap();
            if me == 0 {
                halo.packer.backend = Box::new(FailedDevice);
            }
            let mut u = [me, -1];
            let outcome = halo.exchange(ViewMut::new(&mut u, [2]).unwrap());
            let expected = match me {
                0 => (Err(ErrorKind::Cuda), [me, -1]),
                1 => (Err(ErrorKind::Mpi), [me, -1]),
                _ => (Ok(()), [me, previous]),
            };
            assert_eq!((outcome.map_err(|error| error.kind()), u), expected);
        }
    });
}
