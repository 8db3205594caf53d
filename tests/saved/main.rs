//! Saved chains: those that users have stored still load, and no text can make a kernel stray.
//!
//! `TEAMBLAS_MUTATIONS` sets how many changes of each sample are tried on the CPU.

#[path = "../common/guarded.rs"]
mod guarded;
#[path = "../common/harness.rs"]
mod harness;
mod mutations;
mod refusals;
mod running;
mod samples;

use std::path::Path;

use harness::{Group, Suite};
use running::run;
use teamblas::{Chain, Cpu, Executor, FusedKernel, Reference, Result, Scalar};

fn main() {
    let mut suite = Suite::default();
    let mutations = std::env::var("TEAMBLAS_MUTATIONS").map_or(500, |count| count.parse().unwrap());
    every_sample(suite.group("cpu", Ok(Cpu::new())), mutations);
    every_sample(suite.group("reference", Ok(Reference::new())), 200);
    #[cfg(feature = "cuda")]
    every_sample(
        suite
            .group("cuda", teamblas::Cuda::new(0).map_err(|why| harness::Missing::new("gpu", why))),
        120,
    );
    refusals::add(suite.group("cpu", Ok(Cpu::new())));
    suite.run()
}

fn sample(name: &str) -> String {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/saved/version-1/{name}.json"));
    std::fs::read_to_string(path).unwrap()
}

fn every_sample<E: Executor>(mut group: Group<E>, mutations: u64) {
    macro_rules! add {
        ($name:ident, $T:ty) => {
            let name = stringify!($name);
            group.add(format!("{name}::version_1_has_the_bits_of_the_chain"), move |exec| {
                has_the_bits(exec, name, samples::$name)
            });
            group.add(format!("{name}::mutations_stay_within_their_arguments"), move |exec| {
                mutations::stay_within_their_arguments::<$T>(exec, &sample(name), mutations)
            });
        };
    }
    samples::each_sample!(add);
}

/// So has what this release saves.
fn has_the_bits<T: Scalar>(exec: &impl Executor, name: &str, record: fn(&Chain<T>)) -> Result<()> {
    let chain = Chain::new();
    record(&chain);
    let saved = chain.save()?;
    let parameters = serde_json::from_str(&saved).unwrap();
    let expected = run(exec, &chain.compile(exec)?, &parameters)?;
    assert_eq!(expected.1, [""; 0]);
    for text in [sample(name), saved] {
        assert!(run(exec, &FusedKernel::<T, _>::load(exec, text)?, &parameters)? == expected);
    }
    Ok(())
}
