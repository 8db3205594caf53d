//! The symbols of each routine in `catalogue.rs`. An entry there is written like this:
//!
//! ```text
//! /// What the header says of it.
//! potrs [spotrs dpotrs cpotrs zpotrs] pointers {
//!     uplo: option(TRIANGLE); n: size; nrhs: size; a: matrix(read scalars) = [n, n]; b: matrix(write scalars) = [n, nrhs];
//! } -> info |call| ...;
//! ```
//!
//! - The first name is that of the form on arrays. The four in brackets are those for each type, or `_` if it has none.
//!   `pointers` gives it the forms on arrays of pointers too.
//! - The parameters are in C's order. Each is a `layout`, an `option`, a `size`, a `width`, a `scalar` or a `real`, as the
//!   [`Reader`] has them, or else an operand of some [`Kind`], with the shape of an item as it is stored.
//! - An operand is one to `read` or `write`, holds `scalars`, `reals` or `integers`, and may be `optional`.
//! - The count of items follows the parameters, and then `info` if it has one. Last comes its body, on a [`Call`].

use std::ffi::c_int;

use super::array::Array;
use super::blas::{self, order, turned};
use super::call::{Call, solve};
use super::context::Context;
use super::info::{Pivots, Rule};
use super::lapack::{self, singular_vectors, square};
use super::options::{DIAGONAL, HAS_VECTORS, SIDE, TRANSPOSE, TRIANGLE, VECTORS};
use super::reader::{Form, Kind, Reader};
use super::serve::{Routine, serve};
use crate::Symmetry::{Hermitian, Symmetric};
use crate::descriptor::Content;
use crate::ops::{GEMM, GEMV};
use crate::scalar::ScalarKind;
use crate::{Result, Transpose};

macro_rules! routines {
    ($(
        $(#[$doc:meta])*
        $name:ident $names:tt $($pointers:ident)? {
            $($parameter:ident: $kind:ident $(($($detail:ident)+))? $(= $shape:expr)?;)+
        } $(-> $info:ident)? |$call:ident| $body:expr;
    )+) => {$(
        const _: () = {
            #[allow(unused_variables)] // Only the reader needs the layout, and a body may need no size.
            fn body(mut reader: Reader, $call: &mut Call) -> Result<()> {
                $(let $parameter = routines!(@read reader, stringify!($parameter), $kind $($($detail)+)? $(= $shape)?)?;)+
                $($call.$info = reader.$info()?;)?
                $body
            }
            const ROUTINE: Routine = Routine { body, has_info: !concat!($(stringify!($info))?).is_empty(), types: routines!(@types $names) };
            routines!(@forms $name $names [$($pointers)?] [$($kind)+ count $($info)?]);
        };
    )+};

    (@read $reader:ident, $name:expr, option $choices:ident) => { $reader.option($name, &$choices) };
    (@read $reader:ident, $name:expr, $kind:ident) => { $reader.$kind($name) };
    (@read $reader:ident, $name:expr, $kind:ident $usage:ident $content:ident $($optional:ident)? = $shape:expr) => {{
        let is_optional = !concat!($(stringify!($optional))?).is_empty();
        $reader.operand($name, routines!(@ $kind), (routines!(@ $usage), routines!(@ $content), is_optional), &$shape)
    }};
    (@ matrix) => { Kind::Matrix };
    (@ vector) => { Kind::Vector };
    (@ run) => { Kind::Run };
    (@ each) => { Kind::Each };
    (@ read) => { false };
    (@ write) => { true };
    (@ scalars) => { Content::Scalars };
    (@ reals) => { Content::Reals };
    (@ integers) => { Content::Pivots };
    (@types [_ _ $c:tt $z:tt]) => { &[ScalarKind::C32, ScalarKind::C64] };
    (@types $all:tt) => { &ScalarKind::ALL };

    (@forms $name:ident $names:tt [] [$($kind:ident)+]) => {
        symbol!(Arrays ($name "" None, Pointer, f64) [] $($kind)+);
        routines!(@typed Strided "_batch_strided" $names $($kind)+);
    };
    (@forms $name:ident $names:tt [pointers] [$($kind:ident)+]) => {
        routines!(@forms $name $names [] [$($kind)+]);
        routines!(@typed Pointers "_batched" $names $($kind)+);
        routines!(@typed Groups "_batch" $names $($kind)+);
    };
    (@typed $form:ident $end:literal [$s:tt $d:tt $c:tt $z:tt] $($kind:ident)+) => {
        symbol!($form ($s $end Some(ScalarKind::F32), f32, f32) [] $($kind)+);
        symbol!($form ($d $end Some(ScalarKind::F64), f64, f64) [] $($kind)+);
        symbol!($form ($c $end Some(ScalarKind::C32), Pointer, f32) [] $($kind)+);
        symbol!($form ($z $end Some(ScalarKind::C64), Pointer, f64) [] $($kind)+);
    };
}

type Pointer = *mut u8;

/// Makes one symbol. It turns each kind of parameter into the arguments that this form has for it, from the first to the
/// last. The part in brackets has the symbol's name and its scalar type, and the C types of a scalar and of a real.
macro_rules! symbol {
    ($form:ident (_ $($rest:tt)+) $($ignored:tt)+) => {};
    ($form:ident ($name:ident $end:literal $scalar:expr, $S:ty, $R:ty) [$($x:ident: $Type:ty,)+]) => {
        const _: () = {
            #[unsafe(export_name = concat!("teamblas_", stringify!($name), $end))]
            unsafe extern "C" fn symbol(context: *const Context, $($x: $Type),+) -> c_int {
                let name = if Form::$form == Form::Strided { stringify!($name) } else { concat!(stringify!($name), $end) };
                // SAFETY: the caller keeps to the header's contract, and these are the words of this form and type.
                unsafe { serve(name, context, &ROUTINE, Form::$form, $scalar, &[$($x.into()),+]) }
            }
        };
    };

    (Arrays $own:tt $done:tt layout $($rest:ident)*) => { symbol!(Arrays $own $done $($rest)*); };
    (Arrays $own:tt $done:tt size $($rest:ident)*) => { symbol!(Arrays $own $done $($rest)*); };
    (Arrays $own:tt $done:tt count $($rest:ident)*) => { symbol!(Arrays $own $done $($rest)*); };
    ($form:ident $own:tt [$($done:tt)*] layout $($rest:ident)*) => { symbol!($form $own [$($done)* x: c_int,] $($rest)*); };

    (Groups $own:tt [$($done:tt)*] count $($rest:ident)*) => { symbol!(Groups $own [$($done)* x: i64, y: Pointer,] $($rest)*); };
    (Groups $own:tt [$($done:tt)*] matrix $($rest:ident)*) => { symbol!(Groups $own [$($done)* x: Pointer, y: Pointer,] $($rest)*); };
    (Groups $own:tt $done:tt vector $($rest:ident)*) => { symbol!(Groups $own $done matrix $($rest)*); };
    (Groups $own:tt [$($done:tt)*] $table:ident $($rest:ident)*) => { symbol!(Groups $own [$($done)* x: Pointer,] $($rest)*); };

    ($form:ident $own:tt [$($done:tt)*] option $($rest:ident)*) => { symbol!($form $own [$($done)* x: c_int,] $($rest)*); };
    ($form:ident $own:tt [$($done:tt)*] width $($rest:ident)*) => { symbol!($form $own [$($done)* x: i64,] $($rest)*); };
    ($form:ident $own:tt $done:tt size $($rest:ident)*) => { symbol!($form $own $done width $($rest)*); };
    ($form:ident $own:tt $done:tt count $($rest:ident)*) => { symbol!($form $own $done width $($rest)*); };
    ($form:ident ($name:ident $end:literal $scalar:expr, $S:ty, $R:ty) [$($done:tt)*] scalar $($rest:ident)*) => {
        symbol!($form ($name $end $scalar, $S, $R) [$($done)* x: $S,] $($rest)*);
    };
    ($form:ident ($name:ident $end:literal $scalar:expr, $S:ty, $R:ty) [$($done:tt)*] real $($rest:ident)*) => {
        symbol!($form ($name $end $scalar, $S, $R) [$($done)* x: $R,] $($rest)*);
    };

    (Arrays $own:tt [$($done:tt)*] $operand:ident $($rest:ident)*) => { symbol!(Arrays $own [$($done)* x: *const Array,] $($rest)*); };
    ($form:ident $own:tt $done:tt vector $($rest:ident)*) => { symbol!($form $own $done matrix $($rest)*); };
    ($form:ident $own:tt [$($done:tt)*] matrix $($rest:ident)*) => { symbol!($form $own [$($done)* x: Pointer, y: i64,] stride $($rest)*); };
    ($form:ident $own:tt [$($done:tt)*] run $($rest:ident)*) => { symbol!($form $own [$($done)* x: Pointer,] stride $($rest)*); };
    (Strided $own:tt $done:tt stride $($rest:ident)*) => { symbol!(Strided $own $done width $($rest)*); };
    (Pointers $own:tt $done:tt stride $($rest:ident)*) => { symbol!(Pointers $own $done $($rest)*); };
    ($form:ident $own:tt [$($done:tt)*] $each:ident $($rest:ident)*) => { symbol!($form $own [$($done)* x: Pointer,] $($rest)*); };
}

include!("catalogue.rs");
