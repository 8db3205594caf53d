//! What can be checked of the GEMM kernels without a GPU.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::*;
use crate::backend::cuda::compiler::Compiler;
use crate::descriptor::C;
use crate::scalar::ScalarKind;

const SCALARS: [ScalarKind; 4] =
    [ScalarKind::F32, ScalarKind::F64, ScalarKind::C32, ScalarKind::C64];
const T4: Card = Card { architecture: 75, shared_memory: 64 << 10 };
const A100: Card = Card { architecture: 80, shared_memory: 163 << 10 };
const H100: Card = Card { architecture: 90, shared_memory: 227 << 10 };

#[derive(Clone, Copy)]
enum Layout {
    Packed,
    SharedA,
    BatchFastest,
    /// Padded, with two batch loops.
    Nested,
    Listed,
}

fn problem(scalar: ScalarKind, [m, n, k]: [usize; 3], layout: Layout, count: usize) -> Gemm {
    let (unit, padding) = match layout {
        Layout::BatchFastest => (count as isize, 0),
        Layout::Nested => (1, 3),
        _ => (1, 0),
    };
    let [lda, ldb, ldc] = [m, k, m].map(|rows| unit * (rows as isize + padding));
    let sizes = [lda * k as isize, ldb * n as isize, ldc * n as isize];
    let steps = match layout {
        Layout::BatchFastest => [1; 3],
        Layout::SharedA => [0, sizes[B], sizes[C]],
        _ => sizes,
    };
    let items = Loop { len: count, steps };
    Gemm {
        scalar,
        rows: Loop { len: m, steps: [unit, 0, unit] },
        cols: Loop { len: n, steps: [0, ldb, ldc] },
        depth: Loop { len: k, steps: [lda, unit, 0] },
        items,
        outer: if padding > 0 {
            Loop { len: 2, steps: items.offsets(count + 1) }
        } else {
            Loop::ONCE
        },
        conjugated: [scalar.is_complex(), false],
        shared: [matches!(layout, Layout::SharedA), false],
        is_listed: matches!(layout, Layout::Listed),
    }
}

/// Problems that between them reach every family and every branch within one.
const FAMILIES: [([usize; 3], Layout); 12] = [
    ([3, 4, 5], Layout::Packed),
    ([24, 20, 18], Layout::Packed),
    ([27, 1, 27], Layout::Packed),
    ([37, 35, 33], Layout::Packed),
    ([24, 2, 35], Layout::SharedA),
    ([17, 16, 9], Layout::Nested),
    ([5, 6, 7], Layout::BatchFastest),
    ([200, 150, 100], Layout::Packed),
    ([900, 1, 900], Layout::Nested),
    ([3, 4, 0], Layout::Packed),
    ([8, 7, 6], Layout::Listed),
    ([200, 150, 100], Layout::Listed),
];

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_every_family_for_sm_75_sm_80_and_sm_90() {
    for card in [T4, A100, H100] {
        let compiler = Compiler::new(card.architecture).unwrap();
        let problems = SCALARS
            .map(|scalar| FAMILIES.map(|(sizes, layout)| problem(scalar, sizes, layout, 100)));
        let compile = |problem| {
            let source = choose(problem, card).2.source;
            let image = compiler.compile(&source.text()).unwrap_or_else(|error| panic!("{error}"));
            assert!(image.starts_with(b"\x7fELF"));
            format!("{}.cu", source.name)
        };
        let compiled: BTreeSet<_> = problems.as_flattened().par_iter().map(compile).collect();
        let files = crate::backend::cuda::source::FILES.iter().map(|file| file.0.to_owned());
        assert_eq!(
            compiled,
            files.filter(|name| name.starts_with("gemm") && name.ends_with(".cu")).collect()
        );
    }
}

/// It holds for every NVRTC from 12.0, including those that emit PTX for the newer cards.
#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_never_makes_a_system_call_of_the_bulk_copy() {
    [90, 100, 120, 121].into_par_iter().for_each(|architecture| {
        let compiler = Compiler::new(architecture).unwrap();
        let card =
            Card { architecture, shared_memory: 99 << 10 }.compiled_for(compiler.architecture());
        let text =
            choose(&problem(ScalarKind::F64, [3, 4, 5], Layout::Packed, 100), card).2.source.text();
        let is_bulk = architecture < 120 || compiler.architecture() >= 100;
        assert_eq!(text.contains("BULK[] = {true, true"), is_bulk, "{compiler}");

        let image = compiler.compile(&text).unwrap_or_else(|error| panic!("{error}"));
        let has = |mark: &str| image.windows(mark.len()).any(|bytes| bytes == mark.as_bytes());
        assert!(!has("__cuda_syscall"), "{compiler}");
        assert!(architecture < 120 || !has("shared::cluster"), "{compiler}");
    });
}

#[test]
fn the_batch_count_never_changes_the_kernel() {
    for (sizes, layout) in FAMILIES {
        let source = |count| choose(&problem(ScalarKind::F64, sizes, layout, count), H100).2.source;
        assert_eq!(source(2), source(1_000_003));
    }
}

#[test]
fn every_choice_fits_the_card() {
    let sides = [1, 2, 3, 5, 8, 13, 16, 17, 31, 32, 33, 64, 65, 100, 128, 1000, 5000, 1 << 20];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let sizes = [(); 3].map(|()| rng.choice(sides).unwrap());
        let layout = rng
            .choice([Layout::Packed, Layout::SharedA, Layout::BatchFastest, Layout::Nested])
            .unwrap();
        let card = rng.choice([T4, A100, H100]).unwrap();
        let Choice { source, blocks, .. } =
            choose(&problem(rng.choice(SCALARS).unwrap(), sizes, layout, 7), card).2;
        assert!(source.shared_bytes <= card.shared_memory, "{source:?}");
        assert!(
            source.threads <= 1024 && source.threads.is_multiple_of(32) && blocks > 0,
            "{source:?}"
        );
    }
}
