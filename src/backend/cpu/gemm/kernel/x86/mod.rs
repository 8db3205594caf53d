//! The x86-64 kernel tables.

pub(super) mod avx2;
pub(super) mod avx512;
