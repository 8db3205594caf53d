//! Passes over a whole vector that are not linear algebra: a scan, a search, and sums by key.
//!
//! Each takes views of any shape that can be reshaped to one axis, and counts their entries in row-major order.

mod find;
mod keyed;
mod scan;

pub use find::find_in_range;
pub use keyed::add_by_key;
pub use scan::{ScanReducer, scan};

use crate::Executor;
use crate::argument::AnyView;
use crate::error::{Result, ensure};

/// Checks an operand, and gives it one axis.
fn vector<'a, E: Executor>(
    exec: &E,
    [operation, name]: [&str; 2],
    view: AnyView<'a, E::Memory>,
) -> Result<AnyView<'a, E::Memory>> {
    exec.check_owner(operation, name, view.owner)?;
    let reshaped = || {
        ensure!(!view.conjugated, Argument, "expected a view that is not conjugated");
        view.layout.reshape(&[view.layout.len()][..])
    };
    let layout =
        reshaped().map_err(|error| error.within(format_args!("{operation}: operand {name}")))?;
    Ok(AnyView { layout, ..view })
}
