//! What every symbol of a routine does: it rehearses the body on each group of items, and then runs it on them.

use std::ffi::c_int;

use super::array::Array;
use super::call::{Backend, Call, Session};
use super::context::Context;
use super::operand::Operand;
use super::options::at_least;
use super::reader::{Form, Group, Reader, Word, entry};
use super::run;
use crate::error::{Result, error};
use crate::scalar::ScalarKind;
use crate::{Cpu, Executor};

pub(super) struct Routine {
    pub(super) body: fn(Reader, &mut Call) -> Result<()>,
    pub(super) has_info: bool,
    pub(super) types: &'static [ScalarKind],
}

/// The form on arrays has no `scalar` type of its own.
///
/// # Safety
/// The words must be those of the routine's symbol of this form and type, from a caller who keeps to the header's contract.
pub(super) unsafe fn serve(
    name: &str,
    context: *const Context,
    routine: &Routine,
    form: Form,
    scalar: Option<ScalarKind>,
    words: &[Word],
) -> c_int {
    // SAFETY: by the header's contract the context is null or live, and the words are those of this routine and form.
    unsafe {
        run!(name, context, |exec| {
            let scalar = scalar.map_or_else(|| scalar_of(routine, words), Ok)?;
            each_group(
                &mut Session { exec, buffers: Vec::new() },
                exec.host(),
                routine,
                (form, scalar),
                words,
            )
        })
    }
}

/// That of the first array, which every routine has for its scalars.
///
/// # Safety
/// As for [`serve`].
unsafe fn scalar_of(routine: &Routine, words: &[Word]) -> Result<ScalarKind> {
    let first = words
        .iter()
        .find_map(|word| if let Word::Array(array) = word { Some(*array) } else { None });
    // SAFETY: by the header's contract, an array word is null or live during the call.
    let first = first.and_then(|array| unsafe { Array::at(array) });
    let element = first.ok_or_else(|| error!(Argument, "the first array is null"))?.element()?;
    element.scalar().filter(|own| routine.types.contains(own)).ok_or_else(|| {
        let names = Vec::from_iter(routine.types.iter().map(|own| own.name()));
        error!(
            Argument,
            "expected a first array of type {}, found {}",
            names.join(" or "),
            element.name
        )
    })
}

/// # Safety
/// As for [`serve`].
unsafe fn each_group(
    backend: &mut dyn Backend,
    host: Option<Cpu>,
    routine: &Routine,
    (form, scalar): (Form, ScalarKind),
    words: &[Word],
) -> Result<()> {
    let (before_info, info) = words.split_at(words.len() - usize::from(routine.has_info));
    let batch_rank = match *info {
        // SAFETY: by the header's contract, an array word is null or live during the call.
        [Word::Array(info)] => unsafe { Array::at(info) }.and_then(|info| info.rank().ok()),
        _ => None,
    };
    let groups = match (form, before_info) {
        (Form::Groups, &[.., Word::Integer(groups), _]) => at_least(0, "group_count", groups)?,
        _ => 1,
    };
    let count_of = |number| match (form, before_info[before_info.len() - 1]) {
        (Form::Arrays, _) => Ok(0),
        (_, Word::Integer(count)) => at_least(0, "batch", count),
        // SAFETY: by the header's contract, the sizes are null or a table on the host with an entry for each group.
        (_, sizes) => at_least(0, "group_size", unsafe { entry("group_size", sizes, number) }?),
    };
    let mut call = Call { backend, host, scalar, is_rehearsal: true, info: Operand::ABSENT };
    for is_rehearsal in [true, false] {
        let mut before = 0_usize;
        for number in 0..groups {
            call.is_rehearsal = is_rehearsal;
            let outcome = count_of(number).and_then(|count| {
                let group = Group { number, before, count };
                before = before
                    .checked_add(count)
                    .filter(|&all| all < 1 << 59)
                    .ok_or_else(|| error!(Overflow, "the count of items overflows"))?;
                // SAFETY: the words are those of the routine in this form and type, and the group is one of the call's.
                (routine.body)(
                    unsafe { Reader::new(words, form, scalar, group, batch_rank) },
                    &mut call,
                )
            });
            outcome.map_err(|error| {
                if form == Form::Groups {
                    error.within(format_args!("group {number}"))
                } else {
                    error
                }
            })?;
        }
    }
    Ok(())
}
