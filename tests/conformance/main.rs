//! One suite, run on every backend and instruction set.
//!
//! Tests that this machine cannot run are reported as ignored, with the reason. `TEAMBLAS_REQUIRE`
//! turns those into failures: it is `all`, or a list of `netlib`, `gpu` and `isa`.

mod bad_input;
mod building;
mod case;
mod chains;
mod control;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
#[cfg(feature = "cuda")]
mod cuda_interop;
#[cfg(feature = "cuda")]
mod cuda_teams;
mod derivatives;
mod elementwise;
mod evaluate;
mod faults;
#[cfg(target_os = "linux")]
mod generated_code;
#[cfg(target_os = "linux")]
mod generated_products;
#[cfg(target_os = "linux")]
#[path = "../common/guarded.rs"]
mod guarded;
mod halo_packing;
#[path = "../common/harness.rs"]
mod harness;
mod index_maps;
mod item_lists;
mod long_chains;
mod maths;
mod mirrored;
mod named;
mod netlib;
mod number;
mod placement;
mod random_chains;
mod random_points;
mod reductions;
mod rounding;
mod solvers;
mod sparse;
mod storage;
mod sweeps;
mod teams;
mod vector_calls;
mod whole_vectors;

use std::any::TypeId;

use harness::{Group, Missing, Suite};
use teamblas::{C32, C64, Cpu, Executor, Isa, Reference};

fn main() {
    let mut suite = Suite::default();
    let netlib = netlib::load().map_err(|why| Missing::new("netlib", why));
    suite.group("netlib", netlib).add("joins_the_reference_in_every_sweep", netlib::multiplies);
    let lapack = solvers::lapack::load().map_err(|why| Missing::new("netlib", why));
    suite.group("netlib", lapack).add("joins_the_solvers_sweeps", solvers::lapack::factorises);

    every_backend(suite.group("reference", Ok(Reference::new())), 1500);
    for isa in NATIVE_ISAS {
        let cpu = Cpu::new().with_isa(*isa).map_err(|why| Missing::new("isa", why));
        every_backend(suite.group(isa, cpu.clone()), usize::MAX);
        teams::add(suite.group(isa, cpu.clone()));
        solvers::add_cpu(suite.group(isa, cpu.clone()));
        #[cfg(target_os = "linux")]
        for add in [generated_code::add, generated_products::add] {
            add(suite.group(isa, cpu.clone()));
        }
        whole_vectors::add_cpu(suite.group(isa, cpu.clone()));
        cpu::add(suite.group(isa, cpu));
    }
    #[cfg(feature = "cuda")]
    {
        let gpu = teamblas::Cuda::new(0).map_err(|why| Missing::new("gpu", why));
        // Nearly every case is a kernel to compile.
        every_backend(suite.group("cuda", gpu.clone()), 60);
        cuda_interop::add(suite.group("cuda", gpu.clone()));
        cuda_teams::add(suite.group("cuda", gpu.clone()));
        solvers::add_cuda(suite.group("cuda", gpu.clone()));
        cuda::add(suite.group("cuda", gpu));
        suite.group("cuda", Ok(())).add("says_what_is_missing", cuda::says_what_is_missing);
    }
    suite.run()
}

const NATIVE_ISAS: &[Isa] = if cfg!(target_arch = "x86_64") {
    &[Isa::Avx512, Isa::Avx2, Isa::Portable]
} else if cfg!(target_arch = "aarch64") {
    &[Isa::Neon, Isa::Portable]
} else {
    &[Isa::Portable]
};

/// A sweep of more than `most_cases` is sampled.
fn every_backend<E: Executor>(mut group: Group<E>, most_cases: usize) {
    sweeps::add::<f32, E>(&mut group, most_cases);
    sweeps::add::<f64, E>(&mut group, most_cases);
    sweeps::add::<C32, E>(&mut group, most_cases);
    sweeps::add::<C64, E>(&mut group, most_cases);
    let is_reference = TypeId::of::<E>() == TypeId::of::<Reference>();
    random_chains::add::<f32, E>(&mut group, is_reference);
    random_chains::add::<f64, E>(&mut group, is_reference);
    random_chains::add::<C32, E>(&mut group, is_reference);
    random_chains::add::<C64, E>(&mut group, is_reference);
    solvers::add(&mut group, most_cases < usize::MAX);
    chains::add(&mut group);
    index_maps::add(&mut group, is_reference, most_cases);
    item_lists::add(&mut group);
    sparse::add(&mut group, most_cases);
    named::add(&mut group);
    mirrored::add(&mut group, is_reference);
    elementwise::add(&mut group, most_cases);
    long_chains::add(&mut group);
    maths::add(&mut group, is_reference);
    building::add(&mut group);
    control::add(&mut group);
    derivatives::add(&mut group, is_reference);
    random_points::add(&mut group, is_reference);
    reductions::add(&mut group);
    storage::add(&mut group);
    vector_calls::add(&mut group);
    whole_vectors::add(&mut group);
    halo_packing::add(&mut group);
    rounding::add(&mut group);
    faults::add(&mut group);
    bad_input::add(&mut group);
}
