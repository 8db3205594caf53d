//! The Fortran forms of the routines on arrays of pointers. A C pointer has no type, so each type has its own name.

use crate::description::{INFO, Parameter, Routine, Type};
use crate::fortran::{element, line};

/// An argument: its name, its declaration in the procedure and in the C function, and what the one passes to the other.
struct Argument {
    name: String,
    declared: [String; 2],
    passed: String,
}

impl Argument {
    fn size(name: &str) -> Self {
        Self {
            name: name.into(),
            declared: ["integer, intent(in)", "integer(c_int64_t), value"]
                .map(|own| format!("{own} :: {name}")),
            passed: format!("int({name}, c_int64_t)"),
        }
    }

    /// The first is the parameter itself, and any other its leading dimension or increment.
    fn all_of(parameter: &Parameter, scalar: &Type) -> Vec<Self> {
        let (&Parameter { name, kind, .. }, [_, own]) = (parameter, element(parameter, scalar));
        let new = |declared: [&str; 2], axes: &str, passed: String| Self {
            name: name.into(),
            declared: declared.map(|own| format!("{own} :: {name}{axes}")),
            passed,
        };
        let (read, value) = (format!("{own}, intent(in)"), format!("{own}, value"));
        let first = match kind {
            "layout" => new(["", "integer(c_int), value"], "", "TEAMBLAS_COL_MAJOR".into()),
            "option" => new(
                ["character, intent(in)", "integer(c_int), value"],
                "",
                format!("iachar({name}, c_int)"),
            ),
            "size" => Self::size(name),
            "scalar" => {
                new([&read, if scalar.is_complex { &read } else { &value }], "", name.into())
            }
            _ if parameter.is("integers") => {
                let intent = if parameter.is("write") { "inout" } else { "in" };
                let optional = if parameter.is("optional") { ", optional" } else { "" };
                new([&format!("{own}, intent({intent}){optional}"); 2], "(*)", name.into())
            }
            _ => new(["type(c_ptr), intent(in)"; 2], "(*)", name.into()),
        };
        let step = match kind {
            "matrix" => Some(Self::size(&format!("ld{name}"))),
            "vector" => Some(Self::size(&format!("inc{name}"))),
            _ => None,
        };
        [first].into_iter().chain(step).collect()
    }
}

/// The statement that makes a routine's forms public.
pub fn exports(routine: &Routine) -> String {
    let names = routine.typed().map(|(_, name)| format!("teamblas_{name}_batched"));
    line("  public :: ", &Vec::from_iter(names), "")
}

pub fn procedures(routine: &Routine) -> impl Iterator<Item = String> {
    routine.typed().map(|(scalar, name)| {
        let of = |parameter| Argument::all_of(parameter, scalar);
        let mut all = Vec::from_iter(routine.parameters.iter().flat_map(of));
        all.push(Argument::size("batch"));
        all.extend(routine.has_info.then_some(&INFO).into_iter().flat_map(of));
        // Fortran's matrices are stored by columns, so the procedure takes no layout.
        let taken = || all.iter().filter(|own| own.name != "layout");

        let names = taken().map(|own| own.name.clone()).chain(["ctx".into(), "stat".into()]);
        let c_names = ["ctx".into()].into_iter().chain(all.iter().map(|own| own.name.clone()));
        let passed = ["handle(ctx)".into()].into_iter().chain(all.iter().map(|own| own.passed.clone()));
        let (name, bound) = (format!("teamblas_{name}_batched"), format!("c_{name}_batched"));
        [
            line(&format!("  subroutine {name}("), &Vec::from_iter(names), ")"),
            taken().map(|own| format!("    {}\n", own.declared[0])).collect(),
            "    type(teamblas_context), intent(in), optional :: ctx\n    integer, intent(out), optional :: stat\n    interface\n".into(),
            line(&format!("      integer(c_int) function {bound}("), &Vec::from_iter(c_names), &format!(") bind(c, name='{name}')")),
            "        import\n        type(c_ptr), value :: ctx\n".into(),
            all.iter().map(|own| format!("        {}\n", own.declared[1])).collect(),
            "      end function\n    end interface\n".into(),
            line(&format!("    call finish({bound}("), &Vec::from_iter(passed), "), stat)"),
            "  end subroutine\n\n".into(),
        ]
        .concat()
    })
}
