//! The embedded CUDA files, and the constants that specialise one of them.

use std::fmt::{Debug, Write};

use crate::scalar::ScalarKind;

macro_rules! embed {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../kernels-cuda/", $name)))),+]
    };
}

/// Every file of `kernels-cuda/`, by name.
pub(super) const FILES: &[(&str, &str)] = embed!(
    "assemble.cu",
    "banded.cuh",
    "block.cuh",
    "bulk.cuh",
    "chain.cuh",
    "composite.cuh",
    "copy.cuh",
    "eliminate.cuh",
    "find.cu",
    "gemm_across.cu",
    "gemm_args.cuh",
    "gemm_scale.cu",
    "gemm_staged.cu",
    "gemm_tiled.cu",
    "halo.cu",
    "halo_sums.cu",
    "indices.cuh",
    "inverse.cuh",
    "jacobi.cuh",
    "keyed.cu",
    "launch.cuh",
    "ldl.cuh",
    "long_dot.cu",
    "lu.cuh",
    "matrix.cuh",
    "passes.cuh",
    "pivot.cuh",
    "pivoted_qr.cuh",
    "ports.cuh",
    "post.cu",
    "product.cuh",
    "qr.cuh",
    "range.cuh",
    "rank.cuh",
    "rcond.cuh",
    "reduce.cuh",
    "rounded.cuh",
    "scalar.cuh",
    "scaling.cu",
    "scatter.cu",
    "solvers.cuh",
    "staging.cuh",
    "status.cuh",
    "sweep.cuh",
    "team.cuh",
    "teamblas.cuh",
    "tile.cuh",
    "totals.cu",
    "triangular.cuh",
    "tridiagonal.cuh",
    "units.cuh",
    "view.cuh"
);

/// One kernel, ready to compile and launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    /// The name of the kernel function, and of its `.cu` file.
    pub(super) name: &'static str,
    /// What comes before that file, or else the whole of a generated kernel.
    constants: String,
    is_generated: bool,
    is_late: bool,
    pub(super) threads: usize,
    pub(super) shared_bytes: usize,
}

impl Source {
    pub(super) fn new(
        name: &'static str,
        scalar: ScalarKind,
        threads: usize,
        shared_bytes: usize,
    ) -> Self {
        Self::untyped(name, threads, shared_bytes).with_type("SCALAR", scalar.name())
    }

    /// The same for a kernel that has no `SCALAR`.
    pub(super) fn untyped(name: &'static str, threads: usize, shared_bytes: usize) -> Self {
        let constants = String::new();
        Self { name, constants, is_generated: false, is_late: false, threads, shared_bytes }
            .with("THREADS", threads)
    }

    pub(super) fn generated(
        name: &'static str,
        text: String,
        threads: usize,
        shared_bytes: usize,
    ) -> Self {
        Self { name, constants: text, is_generated: true, is_late: false, threads, shared_bytes }
    }

    /// Defines an integer, a truth value, or an array of either.
    pub(super) fn with(mut self, name: &str, value: impl Debug) -> Self {
        let value = format!("{value:?}");
        let written = match value.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
            Some(list) => writeln!(self.constants, "constexpr int {name}[] = {{{list}}};"),
            None => writeln!(self.constants, "constexpr int {name} = {value};"),
        };
        written.expect("a String takes any text");
        self
    }

    /// Gives a type another name. It is only looked up where that is used.
    pub(super) fn with_type(mut self, name: &str, actual: &str) -> Self {
        self.constants += &format!("#define {name} {actual}\n");
        self
    }

    /// The same kernel, which only starts once earlier ones have finished.
    pub(super) fn launched_late(self) -> Self {
        Self { is_late: true, ..self }
    }

    /// Whether it can be launched before earlier kernels have finished. The compiler may move a load of
    /// read-only data ahead of the wait for them. Our own such loads are of tables that no kernel writes.
    pub(super) fn may_launch_early(&self) -> bool {
        !self.is_late
            && !["__ldg", "__restrict", ".nc."].iter().any(|mark| self.constants.contains(mark))
    }

    /// What is handed to the compiler.
    pub(super) fn text(&self) -> String {
        if self.is_generated {
            return self.constants.clone();
        }
        format!("{}#include \"{}.cu\"\n", self.constants, self.name)
    }
}
