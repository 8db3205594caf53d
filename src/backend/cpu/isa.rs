//! The instruction sets, and which of them this processor has.

use std::fmt;
use std::sync::LazyLock;

/// An `Isa` is an instruction set that [`Cpu`](crate::Cpu) has kernels for.
///
/// ```
/// use teamblas::{Cpu, Isa};
///
/// assert!(Isa::Portable.is_supported() && Cpu::new().isa().is_supported());
/// assert_eq!(Cpu::new().with_isa(Isa::Portable)?.isa(), Isa::Portable);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Isa {
    /// The kernels need an x86-64 processor with AVX-512 F, VL and DQ.
    Avx512,
    /// The kernels need an x86-64 processor with AVX2 and FMA.
    Avx2,
    /// The kernels need an AArch64 processor.
    Neon,
    /// The kernels are plain Rust, and run on any processor.
    Portable,
}

impl Isa {
    /// Returns whether this processor has the instruction set.
    pub fn is_supported(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512vl")
                    && is_x86_feature_detected!("avx512dq")
                    && Self::Avx2.is_supported()
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => std::arch::is_aarch64_feature_detected!("neon"),
            other => other == Self::Portable,
        }
    }

    /// Calls `work`, compiled for this instruction set as far as it is inlined. It must be that of a
    /// [`Cpu`](crate::Cpu), and so supported.
    #[inline(always)]
    pub(crate) fn vectorise<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx2,fma")]
            fn avx512<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            #[target_feature(enable = "avx2,fma")]
            fn avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            match self {
                // SAFETY: a `Cpu` only has an instruction set that the processor supports.
                Self::Avx512 => return unsafe { avx512(work) },
                // SAFETY: a `Cpu` only has AVX2 if the processor has that and FMA.
                Self::Avx2 => return unsafe { avx2(work) },
                _ => {}
            }
        }
        work()
    }

    /// The bytes of a vector. Portable code takes as many at a time as the widest.
    pub(super) fn vector_bytes(self) -> usize {
        match self {
            Self::Avx512 | Self::Portable => 64,
            Self::Avx2 => 32,
            Self::Neon => 16,
        }
    }

    pub(super) fn best() -> Self {
        let by_speed = [Self::Avx512, Self::Avx2, Self::Neon];
        by_speed.into_iter().find(|isa| isa.is_supported()).unwrap_or(Self::Portable)
    }
}

/// 3 or 4, if the processor is of AMD's family 19h. Zen 4 has the AVX-512 that Zen 3 lacks.
pub(super) fn zen() -> Option<u8> {
    static ANSWER: LazyLock<Option<u8>> = LazyLock::new(|| {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("sse4a") {
            #[allow(unused_unsafe)] // It is safe in later versions of Rust.
            // SAFETY: every x86-64 processor has this leaf.
            let version = unsafe { std::arch::x86_64::__cpuid(1) }.eax;
            let family = (version >> 8 & 0xf) + (version >> 20 & 0xff);
            return (family == 0x19).then(|| 3 + u8::from(Isa::Avx512.is_supported()));
        }
        None
    });
    *ANSWER
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        })
    }
}
