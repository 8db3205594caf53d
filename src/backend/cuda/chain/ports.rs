//! The words that a chain's kernel is launched with, and the ports that it makes of them.

use crate::argument::{AnyView, Argument, Data};
use crate::backend::cuda::Device;
use crate::backend::cuda::signature::{Signature, list};
use crate::ir::{Kind, Parameter};
use crate::view::Memory;

/// All that a kernel knows of how an argument is laid out.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) strided: bool,
    pub(super) conjugated: bool,
}

impl Form {
    pub(super) fn of(parameter: &Parameter, argument: &Argument<Device>, count: usize) -> Self {
        let len = parameter.shape.iter().product::<usize>() as isize;
        match &argument.data {
            Data::View(view) => {
                let is_packed = |step| step == len || parameter.kind == Kind::Shared || count == 1;
                Self {
                    strided: !view.packed_item_step().is_some_and(is_packed),
                    conjugated: view.conjugated,
                }
            }
            Data::Indexed(vector, _) => Self { strided: false, conjugated: vector.conjugated },
            _ => Self::default(),
        }
    }
}

/// The words that come before those of the arguments: the items, where their failures go, and the blocks' workspace.
pub(super) fn start(count: usize, [codes, run]: [u64; 2], workspace: u64) -> Signature {
    let mut signature = Signature::new();
    signature.integer("total".into(), count as isize);
    signature.add("u32*", "codes".into(), codes);
    signature.add("u64", "run".into(), run);
    signature.add("R*", "workspace".into(), workspace);
    signature
}

/// Adds the words of one argument, or zeros if there is none, and returns the port that the kernel makes of them. A
/// number of the chain's type has so many `parts`.
pub(super) fn bind(
    number: usize,
    parameter: &Parameter,
    parts: usize,
    form: Form,
    data: Option<&Data<Device>>,
    signature: &mut Signature,
) -> String {
    let (name, len) = (format!("a{number}"), parameter.shape.iter().product::<usize>());
    if parameter.kind == Kind::Scalar {
        let words = if let Some(Data::Number(words)) = data { *words } else { [0; 2] };
        return format!("Number<T>{{{}}}", signature.number("T", &name, words));
    }
    let (view, indices) = match data {
        Some(Data::View(view) | Data::Span(view)) => (Some(view), std::ptr::null()),
        Some(Data::Indexed(vector, map)) => (Some(vector), Device::parts::<u32>(&map.indices).0),
        _ => (None, std::ptr::null()),
    };
    let first =
        signature.pointer("R", name.clone(), view.map_or(std::ptr::null(), |view| view.first));
    let mut integer = |part: String, value: &dyn Fn(&AnyView<Device>) -> isize| {
        signature.integer(format!("{name}_{part}"), view.map_or(0, value))
    };
    let mut stride = |axis: usize| {
        integer(format!("stride{axis}"), &|view| view.layout.item_axes()[axis].stride)
    };
    let (kind, fields) = match parameter.kind {
        Kind::Gathered | Kind::Scattered { atomic: true } => {
            let stride = stride(0);
            let indices = signature.pointer("const u32", format!("{name}_indices"), indices);
            (format!("Indexed<R, {parts}, {len}>"), format!("{first}, {stride}, {indices}"))
        }
        Kind::Input | Kind::Shared | Kind::Output if form.strided => {
            let strides = list((0..parameter.shape.len()).map(stride));
            let inner_len = integer("inner_len".into(), &|view| view.layout.batch[1].len as isize);
            let steps = list([0, 1].map(|axis| {
                integer(format!("step{axis}"), &|view| view.layout.batch[axis].stride)
            }));
            let extents: String = parameter.shape.iter().map(|len| format!(", {len}")).collect();
            (
                format!("Strided<R, {parts}{extents}>"),
                format!("{first}, {inner_len}, {steps}, {{{strides}}}"),
            )
        }
        _ => (format!("Packed<R, {}>", len * parts), first),
    };
    if form.conjugated {
        format!("Conjugated<{kind}>{{{{{fields}}}}}")
    } else {
        format!("{kind}{{{fields}}}")
    }
}
