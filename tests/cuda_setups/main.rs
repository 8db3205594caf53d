//! teamblas beside other people's CUDA: their drivers, their NVRTC, their contexts and their captures.
//!
//! Tests that need another driver or two devices run against stand-in libraries, and so need `cc` but no GPU.

mod c;
mod captures;
#[path = "../common/harness.rs"]
mod harness;
#[cfg(target_os = "linux")]
mod stand_ins;

use harness::{Missing, Suite};

fn main() {
    let mut suite = Suite::default();
    #[cfg(target_os = "linux")]
    {
        stand_ins::run_if_child();
        stand_ins::add(suite.group("stand_in", Ok(())));
    }
    let gpu = teamblas::Cuda::new(0).map(drop).map_err(|why| Missing::new("gpu", why));
    captures::add(suite.group("cuda", gpu));
    suite.run()
}
