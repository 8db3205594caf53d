//! Sets `cfg(unoptimised)` when the crate is built with no optimisation, as a user's debug build is.
//!
//! Such a build still obeys `#[inline(always)]`, but gives every inlined value a place of its own on the stack. The CPU's
//! kernels inline thousands of small functions, and some recurse, so they would overflow it. The smallest of those functions
//! are therefore inlined only if this is not set. `debug_assertions` would not do, since it can be on or off at any level.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
