//! The C header and the Fortran module are what this makes of the code.
//!
//! `UPDATE_BINDINGS=1 cargo test --features capi --test bindings` writes them again.

mod description;
mod fortran;
mod fortran_pointers;
mod header;

use std::path::Path;

#[test]
fn the_header_and_the_fortran_module_are_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let header = header::text(root);
    for (name, text) in [("teamblas.f90", fortran::text(&header)), ("teamblas.h", header)] {
        let path = root.join("include").join(name);
        if std::env::var_os("UPDATE_BINDINGS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == text,
            "{name} is stale; run this with UPDATE_BINDINGS=1"
        );
    }
}

/// `start`, the items with commas between them, and `end`. A line that would be too long ends in `mark`, and the next has
/// this `indent`.
fn wrapped(start: &str, items: &[String], end: &str, [mark, indent]: [&str; 2]) -> String {
    const WIDTH: usize = 118;
    let mut text = start.to_owned();
    for (number, item) in items.iter().enumerate() {
        let item = item.clone() + if number + 1 < items.len() { "," } else { end };
        let line = text.len() - text.rfind('\n').map_or(0, |at| at + 1);
        match number {
            0 => text += &item,
            _ if line + item.len() < WIDTH => text += &format!(" {item}"),
            _ => text += &format!("{mark}\n{indent}{item}"),
        }
    }
    text + "\n"
}
