//! Loading a saved chain, and running it.

#![allow(clippy::missing_safety_doc)] // The header's opening comment has the contract.

use std::any::Any;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Read;

use super::array::{Array, check_address, layout_of};
use super::context::Context;
use super::info::{Conventions, Pivots, Report, Rule};
use super::maps::{Map, Pattern};
use super::operand::{Operand, Place};
use super::options::at_least;
use super::{create, destroy, on_executor, run};
use crate::argument::{AnyView, Data};
use crate::descriptor::Content;
use crate::error::{Result, ensure, error};
use crate::interop::saved;
use crate::ir::{Kind, Parameter, saved::MAX_BYTES};
use crate::scalar::{ScalarKind, with_scalar};
use crate::{Element, Executor, FusedKernel, Scalar};

/// A saved chain, compiled for one context.
pub struct Chain {
    scalar: ScalarKind,
    /// The [compiler](Context::compiler) of that context.
    compiler: usize,
    kernel: Box<dyn Any + Send + Sync>,
}

/// What a chain is given for the parameter of this name.
#[repr(C)]
pub struct Argument {
    pub name: *const c_char,
    /// A scalar is an array of rank 0, which is on the host. With a map, this is the vector, whose entries count as its items.
    /// With a pattern, it is the matrix's values.
    pub array: Array,
    /// For a gather or a scatter, and otherwise null.
    pub map: *const Map,
    /// For a matrix that is assembled, and otherwise null.
    pub pattern: *const Pattern,
    /// Whether a scatter replaces what the vector holds. With 0 it adds to that.
    pub overwrites: c_int,
}

/// # Safety
/// The context must be null or live.
unsafe fn compile(context: *const Context, text: &[u8]) -> Result<Chain> {
    let (graph, messages) = saved::read(text)?;
    let scalar = graph.scalar;
    // SAFETY: the context is null, which is refused, or else live.
    let kernel: Box<dyn Any + Send + Sync> = unsafe {
        on_executor!(
            context,
            |exec| with_scalar!(scalar, T => Box::new(FusedKernel::<T, _>::new(exec, graph, messages)?))
        )
    };
    // SAFETY: the caller vouches that the context is live or null.
    Ok(Chain { scalar, compiler: Context::compiler(unsafe { context.as_ref() }), kernel })
}

/// Verifies the chain that is saved in this file, and compiles it for the context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_load_chain(
    ctx: *mut Context,
    chain: *mut *mut Chain,
    path: *const c_char,
) -> c_int {
    // SAFETY: by the header's contract, the context is null or live, and the path is null or ends in a zero.
    let make = || unsafe {
        let (path, mut saved) = (text("path", path)?, Vec::new());
        // One byte more shows that it is too large.
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut saved));
        read.map_err(|why| error!(Argument, "cannot read {path}: {why}"))?;
        compile(ctx, &saved).map_err(|error| error.within(format_args!("{path}")))
    };
    // SAFETY: by the header's contract, `chain` is null or points to a handle that may be written.
    unsafe { create("load_chain", "chain", chain, make) }
}

/// The same for the contents of such a file, which are so many bytes on the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_create_chain(
    ctx: *mut Context,
    chain: *mut *mut Chain,
    saved: *const c_void,
    bytes: i64,
) -> c_int {
    let make = || {
        ensure!(!saved.is_null(), Argument, "saved is null");
        // SAFETY: by the header's contract, the context is null or live, and `saved` has so many bytes on the host.
        unsafe {
            compile(ctx, std::slice::from_raw_parts(saved.cast(), at_least(0, "bytes", bytes)?))
        }
    };
    // SAFETY: by the header's contract, `chain` is null or points to a handle that may be written.
    unsafe { create("create_chain", "chain", chain, make) }
}

/// Runs a chain on the context that it was compiled for, with `count` arguments in any order, one for each of its parameters.
///
/// `info` receives a code for each item, as a routine's does, and the call then never waits for a device. If it is null, a
/// chain that can fail does wait, and a failed item gives TEAMBLAS_ITEM_FAILED and the chain's message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_run_chain(
    ctx: *mut Context,
    chain: *const Chain,
    arguments: *const Argument,
    count: i64,
    info: *const Array,
) -> c_int {
    // SAFETY: by the header's contract, each pointer that is not null is live during the call.
    unsafe {
        run!("run_chain", ctx, |exec| {
            let (chain, count) = (
                chain.as_ref().ok_or_else(|| error!(Argument, "chain is null"))?,
                at_least(0, "count", count)?,
            );
            ensure!(
                chain.compiler == Context::compiler(ctx.as_ref()),
                WrongDevice,
                "the chain was compiled for another context"
            );
            ensure!(!arguments.is_null() || count == 0, Argument, "arguments is null");
            let arguments = (0..count).map(|number| &*arguments.add(number));
            with_scalar!(chain.scalar, T => run_as::<T, _>(exec, chain, arguments, Array::at(info)))
        })
    }
}

/// Frees a chain, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_destroy_chain(chain: *mut Chain) -> c_int {
    // SAFETY: by the header's contract, `chain` is null, or was made by this library and is not used again.
    unsafe { destroy("destroy_chain", chain) }
}

/// # Safety
/// It must be null, or end in a zero and last for 'a.
unsafe fn text<'a>(name: &str, first: *const c_char) -> Result<&'a str> {
    ensure!(!first.is_null(), Argument, "{name} is null");
    // SAFETY: it is not null, so it ends in a zero and lasts for 'a.
    unsafe { CStr::from_ptr(first) }
        .to_str()
        .map_err(|_| error!(Argument, "{name}: expected UTF-8"))
}

/// # Safety
/// The executor must have the chain's compiler. All that the arguments and `info` point to must be live, and in the executor's memory if it is an array's.
unsafe fn run_as<'a, T: Scalar, E: Executor + Conventions>(
    exec: &E,
    chain: &Chain,
    given: impl Iterator<Item = &'a Argument>,
    info: Option<&Array>,
) -> Result<()> {
    let kernel =
        chain.kernel.downcast_ref::<FusedKernel<T, E>>().expect("its compiler is this executor's");
    let mut arguments = Vec::new();
    for argument in given {
        // SAFETY: the argument's name and all else that it points to are live, and its array is in the executor's memory.
        unsafe {
            let name = text("the name of an argument", argument.name)?;
            let converted = convert(exec, kernel.parameter(name)?, argument);
            arguments.push((
                name,
                converted.map_err(|error| error.within(format_args!("argument {name}")))?,
            ));
        }
    }
    let info = info
        .map(|info| info_of(exec, info))
        .transpose()
        .map_err(|error| error.within(format_args!("info")))?;
    // SAFETY: the executor has the chain's compiler, `info` is live, and the run has as many items as `info` has.
    unsafe {
        let status = kernel.run_named_on(
            exec,
            arguments,
            info.map(|info| info.counts().iter().product()),
        )?;
        match info {
            Some(info) => exec.report(&Report {
                status: &status,
                scalar: T::KIND,
                rule: Rule::FAILURES,
                pivots: Pivots::NONE,
                info,
            }),
            None => status.check(),
        }
    }
}

fn info_of(exec: &impl Executor, array: &Array) -> Result<Operand> {
    let (element, rank, first) = (array.element()?, array.rank()?, array.data.cast());
    ensure!(
        element == i32::ELEMENT,
        Argument,
        "expected elements of type i32, found {}",
        element.name
    );
    let layout = layout_of(&array.axes(rank)?, rank)?.writable()?;
    if layout.len() > 0 {
        check_address(first, element, exec.host().is_some())?;
    }
    Ok(Operand {
        name: "info",
        place: Place::Strided(first),
        content: Content::Pivots,
        batch: layout.batch,
        batch_rank: rank,
        ..Operand::ABSENT
    })
}

/// It only makes the argument. The kernel checks that against the parameter.
///
/// # Safety
/// As for [`run_as`].
unsafe fn convert<'a, E: Executor>(
    exec: &'a E,
    parameter: &Parameter,
    given: &'a Argument,
) -> Result<crate::Argument<'a, E::Memory>> {
    let (array, is_number) = (&given.array, parameter.kind == Kind::Scalar);
    // SAFETY: the map and the pattern are each null, or live for as long as the argument.
    let (map, pattern) = unsafe { (given.map.as_ref(), given.pattern.as_ref()) };
    let (mut element, rank, writable) =
        (array.element()?, array.rank()?, parameter.kind.is_written());
    // Fortran has no unsigned integers.
    if parameter.kind == Kind::Places && element == i64::ELEMENT {
        element = u64::ELEMENT;
    }
    let is_batch = matches!(parameter.kind, Kind::Input | Kind::Output);
    let batch_rank =
        if is_batch && map.is_none() { rank.saturating_sub(parameter.shape.len()) } else { 0 };
    let layout = layout_of(&array.axes(if map.is_some() { 1 } else { batch_rank })?, batch_rank)?;
    let (layout, mut first) =
        (if writable { layout.writable()? } else { layout }, array.data.cast());
    match layout.len() {
        0 => first = std::ptr::dangling_mut::<u128>().cast(),
        _ => check_address(first, element, is_number || exec.host().is_some())?,
    }
    let (view, overwrites) = (
        AnyView { first, layout, owner: exec.foreign_owner(), conjugated: false, writable },
        given.overwrites != 0,
    );
    ensure!(
        !overwrites || matches!(parameter.kind, Kind::Scattered { .. }),
        Argument,
        "only a scatter can overwrite"
    );
    let data = match (map, pattern) {
        (None, None) if is_number && rank == 0 => {
            let mut words = [0_u64; 2];
            // SAFETY: it is one element on the host, and none is larger than the words.
            unsafe { first.copy_to_nonoverlapping(words.as_mut_ptr().cast(), element.bytes) };
            Data::Number(words)
        }
        (None, None) => Data::View(view),
        (Some(_), None) => Map::on::<E>("map", map)?.data(view, overwrites),
        (None, Some(pattern)) => pattern.on::<E>()?.data(view),
        (Some(_), Some(_)) => {
            return Err(error!(Argument, "expected a map or a pattern, found both"));
        }
    };
    Ok(crate::Argument { element, data })
}
