//! The words that a chain's kernel is launched with, and the ports that it makes of them.

use super::room::address_of;
use crate::argument::{AnyView, Argument, Data};
use crate::backend::cuda::Device;
use crate::backend::cuda::signature::{Signature, list};
use crate::ir::{Kind, Parameter, Reduction};
use crate::scalar::ElementKind;
use crate::view::Axis;

/// All that a kernel knows of its arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Forms {
    pub(super) arguments: Vec<Form>,
    /// Whether the items that it takes are not consecutive.
    pub(super) is_listed: bool,
}

/// How one argument is laid out.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) strided: bool,
    pub(super) conjugated: bool,
    /// Whether the last axis of a value counts the components of each index, and whether the map has signs.
    pub(super) has_components: bool,
    pub(super) signed: bool,
}

impl Forms {
    pub(super) fn all(parameters: &[Parameter], form: Form) -> Self {
        Self { arguments: vec![form; parameters.len()], is_listed: false }
    }

    pub(super) fn of(
        parameters: &[Parameter],
        arguments: &[Argument<Device>],
        count: usize,
    ) -> Self {
        let form = |(parameter, argument)| Form::of(parameter, argument, count);
        let is_listed =
            Argument::subset_of(arguments).is_some_and(|subset| subset.on_device.is_some());
        Self { arguments: parameters.iter().zip(arguments).map(form).collect(), is_listed }
    }
}

impl Form {
    fn of(parameter: &Parameter, argument: &Argument<Device>, count: usize) -> Self {
        let len = parameter.shape.iter().product::<usize>() as isize;
        match &argument.data {
            _ if matches!(parameter.kind, Kind::Reduced(_) | Kind::Places) => Self::default(),
            Data::View(view) => {
                let is_packed = |step| step == len || parameter.kind == Kind::Shared || count == 1;
                let strided = !view.packed_item_step().is_some_and(is_packed);
                Self { strided, conjugated: view.conjugated, ..Self::default() }
            }
            Data::Indexed { vector, map, .. } => Self {
                strided: vector.packed_item_step().is_none(),
                conjugated: vector.conjugated,
                has_components: vector.field_axes()[1].len > 1,
                signed: map.table.negated.is_some(),
            },
            _ => Self::default(),
        }
    }
}

/// The words that come before those of the arguments.
pub(super) struct Start {
    /// The ranks of the items of this launch.
    pub(super) ranks: [usize; 2],
    /// The number of the item of rank 0, or the address of the numbers of all.
    pub(super) items: u64,
    /// Where failures go.
    pub(super) codes: [u64; 2],
    pub(super) workspace: u64,
}

impl Start {
    pub(super) fn words(&self) -> [u64; 6] {
        [
            self.ranks[0] as u64,
            self.ranks[1] as u64,
            self.items,
            self.codes[0],
            self.codes[1],
            self.workspace,
        ]
    }

    pub(super) fn declare(signature: &mut Signature, is_listed: bool) {
        let kinds =
            ["i64", "i64", if is_listed { "const u32*" } else { "i64" }, "u32*", "u64", "R*"];
        for (kind, name) in
            kinds.into_iter().zip(["begin", "end", "taken", "codes", "run", "workspace"])
        {
            signature.add(kind, name.into());
        }
    }
}

/// Gives `add` the type and the value of each field of an argument's port, in order. Without `data` the values are 0.
/// `room` is the address at which its values wait, if they do.
pub(super) fn fields(
    parameter: &Parameter,
    form: Form,
    data: Option<&Data<Device>>,
    room: u64,
    add: &mut impl FnMut(&str, u64),
) {
    let (view, map, overwrites) = match data {
        Some(Data::View(view)) => (Some(view), None, false),
        Some(Data::Indexed { vector, map, overwrites }) => (Some(vector), Some(*map), *overwrites),
        _ => (None, None, false),
    };
    let axis = |of: &dyn Fn(&AnyView<Device>) -> Axis| view.map_or(Axis::UNIT, of);
    let first = view.map_or(room, |view| view.first.addr() as u64);
    let stored = parameter.stored.map(|stored| format!("teamblas::{}*", stored.real_name()));
    let pointer = stored.as_deref().unwrap_or("R*");
    match parameter.kind {
        Kind::Scalar => {
            let words = if let Some(Data::Number(words)) = data { *words } else { [0; 2] };
            words.into_iter().for_each(|word| add("u64", word));
        }
        Kind::Gathered | Kind::Scattered { .. } => {
            add("R*", first);
            (0..2).for_each(|at| add("i64", axis(&|view| view.field_axes()[at]).stride as u64));
            let tables = map.map_or([None; 2], |map| map.table.buffers());
            tables.into_iter().for_each(|table| add("const u32*", address_of(table)));
            if parameter.kind == (Kind::Scattered { atomic: false }) {
                // The marks come first among its words.
                add("const u32*", address_of(map.map(|map| &map.order.words)));
                add("R*", room);
                add("i64", overwrites.into());
            }
        }
        Kind::Reduced(_) => add("teamblas::Located<R>*", room),
        Kind::Places => {}
        Kind::Input | Kind::Shared | Kind::Output if form.strided => {
            add(pointer, first);
            add("i64", axis(&|view| view.layout.batch[1]).len as u64);
            (0..2).for_each(|at| add("i64", axis(&|view| view.layout.batch[at]).stride as u64));
            (0..parameter.shape.len())
                .for_each(|at| add("i64", axis(&|view| view.layout.item_axes()[at]).stride as u64));
        }
        _ => add(pointer, first),
    }
}

/// A port in a kernel's source.
pub(super) struct Declared {
    pub(super) expression: String,
    /// Whether it reads an index map's tables, which it can prefetch.
    pub(super) has_tables: bool,
    pub(super) reduction: Option<Reduction>,
}

/// Declares the words of one argument, and returns the port that the kernel makes of them. A number of the chain's
/// type has so many `parts`, and a reduction makes one row of a `unit` of items.
pub(super) fn declare(
    number: usize,
    parameter: &Parameter,
    [parts, unit]: [usize; 2],
    form: Form,
    signature: &mut Signature,
) -> Declared {
    let mut names = Vec::new();
    fields(parameter, form, None, 0, &mut |kind, _| {
        names.push(signature.add(kind, format!("a{number}_{}", names.len())))
    });
    let (names, len) = (list(names), parameter.shape.iter().product::<usize>());
    let indexed = || {
        let components =
            parameter.shape.last().filter(|_| form.has_components).map_or(1, |&len| len);
        format!(
            "Indexed<R, {parts}, {}, {components}, {}, {}>",
            len / components,
            form.strided,
            form.signed
        )
    };
    let (plain, real) = (
        |expression| Declared { expression, has_tables: false, reduction: None },
        parameter.stored.map_or("R", ElementKind::real_name),
    );
    let kind = match parameter.kind {
        Kind::Scalar => return plain(format!("Number<T>{{from_words<T>({names})}}")),
        Kind::Reduced(reduction) => {
            let expression = format!("Reduced<R, {reduction:?}, {unit}>{{{names}, begin}}");
            return Declared { reduction: Some(reduction), ..plain(expression) };
        }
        Kind::Places => return plain("nullptr".into()),
        Kind::Gathered | Kind::Scattered { atomic: true } => indexed(),
        Kind::Scattered { atomic: false } => format!("InOrder<{}>", indexed()),
        Kind::Input | Kind::Shared | Kind::Output if form.strided => {
            let extents: String = parameter.shape.iter().map(|len| format!(", {len}")).collect();
            format!("Strided<{real}, {parts}{extents}>")
        }
        _ => format!("Packed<{real}, {}>", len * parts),
    };
    let kind = if parameter.stored.is_some() { format!("Converted<R, {kind}>") } else { kind };
    let kind = if form.conjugated { format!("Conjugated<{kind}>") } else { kind };
    let has_tables =
        matches!(parameter.kind, Kind::Gathered | Kind::Scattered { .. }) && !form.conjugated;
    Declared { expression: format!("{kind}{{{names}}}"), has_tables, reduction: None }
}
