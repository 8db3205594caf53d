//! The products' code, which the process keeps until it ends.
//!
//! The table has a fixed size and nothing leaves it, so no cycle of shapes can make it generate the same code again
//! and again.

use super::Product;
use crate::backend::cpu::executable::Executable;
use crate::backend::cpu::gemm::set_once::SetOnce;

const PLACES: usize = 2048;
/// A product may be in this many places.
const PROBES: usize = 16;

type Entry = (Product, Option<Executable>);

type Place = SetOnce<Entry>;

static TABLE: [Place; PLACES] = [const { SetOnce::new() }; PLACES];

/// A hash, which is quick beside the shortest call that has code.
fn first_place(product: &Product) -> usize {
    let Product { vector_bytes, sizes, rows, cols, depth, items, update, .. } = *product;
    let variant = vector_bytes + 2 * usize::from(update.scales) + usize::from(update.adds);
    let words = [sizes.map(|len| len as isize), rows, cols, depth, items];
    let mix = |hash: u64, &word: &isize| {
        hash.wrapping_add(word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (words.as_flattened().iter().fold(variant as u64, mix) >> (64 - PLACES.ilog2())) as usize
}

/// `None` if other products have all its places.
pub(super) fn find_or_compile(product: &Product) -> Option<&'static Entry> {
    find_in(&TABLE, product)
}

fn find_in(table: &'static [Place], product: &Product) -> Option<&'static Entry> {
    let first = first_place(product);
    let mut entries = (first..first + PROBES).filter_map(|place| {
        table[place % table.len()].get_or_claim(|| (*product, product.compile()))
    });
    entries.find(|(own, _)| own == product)
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_full_table_keeps_its_code_and_takes_no_more() {
    static SMALL: [Place; PROBES] = [const { SetOnce::new() }; PROBES];
    let of_depth = |k| Product {
        vector_bytes: 64,
        element: 8,
        sizes: [5, 3, k],
        dot_lanes: 0,
        rows: [8, 0, 8],
        cols: [0, 800, 40],
        depth: [40, 8, 0],
        items: [4000, 2400, 120],
        is_listed: false,
        fetched: [(0, 0); 3],
        update: super::Update { scales: true, adds: true },
    };
    let find = |k| find_in(&SMALL, &of_depth(k)).map(std::ptr::from_ref);
    let first = Vec::from_iter((1..=2 * PROBES).map(find));
    assert_eq!(first.iter().position(Option::is_none), Some(PROBES));
    assert_eq!(first, Vec::from_iter((1..=2 * PROBES).map(find)));
    assert!(find_in(&SMALL, &of_depth(1)).is_some_and(|(_, code)| code.is_some()));
}
