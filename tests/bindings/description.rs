//! The catalogue of routines as data. `src/interop/capi/exports.rs` says what its words mean.

pub struct Routine {
    pub lines: &'static [&'static str],
    pub name: &'static str,
    /// For each of the [`TYPES`], or `_`.
    pub names: [&'static str; 4],
    pub has_pointers: bool,
    pub parameters: &'static [Parameter],
    pub has_info: bool,
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: &'static str,
    pub details: &'static [&'static str],
}

/// A scalar type, in the words of each language.
pub struct Type {
    pub letter: &'static str,
    pub is_complex: bool,
    /// That of its real part in C.
    pub real: &'static str,
}

pub const TYPES: [Type; 4] = [
    Type { letter: "s", is_complex: false, real: "float" },
    Type { letter: "d", is_complex: false, real: "double" },
    Type { letter: "c", is_complex: true, real: "float" },
    Type { letter: "z", is_complex: true, real: "double" },
];

pub const INFO: Parameter =
    Parameter { name: "info", kind: "each", details: &["write", "integers"] };

impl Routine {
    /// The types that it has, each with its name for that.
    pub fn typed(&self) -> impl Iterator<Item = (&'static Type, &'static str)> {
        TYPES.iter().zip(self.names).filter(|&(_, name)| name != "_")
    }

    /// The parameters of its form on arrays.
    pub fn on_arrays(&self) -> impl Iterator<Item = &Parameter> {
        let own =
            self.parameters.iter().filter(|parameter| !matches!(parameter.kind, "layout" | "size"));
        own.chain(self.has_info.then_some(&INFO))
    }
}

impl Parameter {
    pub fn is(&self, detail: &str) -> bool {
        self.details.contains(&detail)
    }
}

macro_rules! routines {
    ($(
        $(#[doc = $line:literal])*
        $name:ident [$($typed:tt)+] $($pointers:ident)? {
            $($parameter:ident: $kind:ident $(($($detail:ident)+))? $(= $shape:expr)?;)+
        } $(-> $info:ident)? |$call:ident| $body:expr;
    )+) => {
        pub const ROUTINES: &[Routine] = &[$(Routine {
            lines: &[$($line),*],
            name: stringify!($name),
            names: [$(stringify!($typed)),+],
            has_pointers: !concat!($(stringify!($pointers))?).is_empty(),
            parameters: &[$(Parameter {
                name: stringify!($parameter),
                kind: stringify!($kind),
                details: &[$($(stringify!($detail)),+)?],
            }),+],
            has_info: !concat!($(stringify!($info))?).is_empty(),
        }),+];
    };
}
include!("../../src/interop/capi/catalogue.rs");
