//! The parameters of a generated kernel, which are one word each.

/// The first is always the number of blocks in earlier launches.
pub(super) struct Signature {
    declarations: Vec<String>,
}

impl Signature {
    pub(super) fn new() -> Self {
        Self { declarations: vec!["i64 blocks_before".into()] }
    }

    /// Adds a parameter of an 8-byte type, and returns its name.
    pub(super) fn add(&mut self, kind: &str, name: String) -> String {
        self.declarations.push(format!("{kind} {name}"));
        name
    }

    pub(super) fn integer(&mut self, name: String) -> String {
        self.add("i64", name)
    }

    /// Adds a number of any element type, and returns an expression for it.
    pub(super) fn number(&mut self, element: &str, name: &str) -> String {
        let (low, high) =
            (self.add("u64", format!("{name}_low")), self.add("u64", format!("{name}_high")));
        format!("from_words<{element}>({low}, {high})")
    }

    /// How the kernel begins. The compiler leaves registers for `resident` blocks on a multiprocessor.
    pub(super) fn header(&self, name: &str, threads: usize, resident: Option<usize>) -> String {
        let bounds = list([threads].into_iter().chain(resident));
        format!(
            "extern \"C\" __global__ void __launch_bounds__({bounds}) {name}(\n    {}) {{\n  teamblas::wait_for_earlier_kernels();",
            self.declarations.join(", ")
        )
    }
}

/// The entries, separated by commas.
pub(super) fn list(entries: impl IntoIterator<Item = impl ToString>) -> String {
    entries.into_iter().map(|entry| entry.to_string()).collect::<Vec<_>>().join(", ")
}
