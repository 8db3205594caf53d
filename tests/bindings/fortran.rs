//! The Fortran module: `module.f90.in`, with the header's constants and the catalogue's routines in place of its marks.

use crate::description::{Parameter, ROUTINES, Routine, Type};
use crate::{fortran_pointers, wrapped};

const TEMPLATE: &str = include_str!("module.f90.in");

/// The types that an array may have: a letter, the type and its constant.
const ELEMENTS: [[&str; 3]; 6] = [
    ["s", "real(c_float)", "TEAMBLAS_F32"],
    ["d", "real(c_double)", "TEAMBLAS_F64"],
    ["c", "complex(c_float_complex)", "TEAMBLAS_C32"],
    ["z", "complex(c_double_complex)", "TEAMBLAS_C64"],
    ["i", "integer(c_int32_t)", "TEAMBLAS_I32"],
    ["l", "integer(c_int64_t)", "TEAMBLAS_I64"],
];

/// The most axes that the module describes.
const RANKS: usize = 7;

pub fn text(header: &str) -> String {
    let constants =
        header.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    let constants = constants.map(|(name, value)| {
        let own = if value.starts_with('"') { "character(*)" } else { "integer(c_int)" };
        format!("  {own}, parameter, public :: {name} = {value}\n")
    });
    let (start, rest) = TEMPLATE.split_once("!@ for each type\n").unwrap();
    let (typed, end) = rest.split_once("!@ end\n").unwrap();
    let typed = ELEMENTS.map(|[letter, own, constant]| {
        typed.replace("@t", letter).replace("@kind", own).replace("@element", constant)
    });
    let by_rank = |case: fn(usize) -> String| {
        String::from_iter((1..=RANKS).map(|rank| format!("    rank ({rank})\n{}", case(rank))))
    };
    let with_pointers = || ROUTINES.iter().filter(|routine| routine.has_pointers);
    let interfaces =
        ROUTINES.iter().map(interfaces).chain(with_pointers().map(fortran_pointers::exports));
    let procedures = ROUTINES
        .iter()
        .flat_map(procedures)
        .chain(with_pointers().flat_map(fortran_pointers::procedures));
    [start, &typed.concat(), end]
        .concat()
        .replace("!@ constants\n", &String::from_iter(constants))
        .replace("!@ interfaces\n", &String::from_iter(interfaces))
        .replace("!@ procedures\n", &String::from_iter(procedures))
        .replace("!@ addresses\n", &by_rank(addresses))
        .replace("!@ pointers\n", &by_rank(|rank| format!("      if (size(extents) == {rank}) call c_f_pointer(memory, x, extents(:{rank}))\n")))
}

pub fn line(start: &str, items: &[String], end: &str) -> String {
    wrapped(start, items, end, [" &", "        "])
}

/// The statement that finds the first entry, and the next along each axis.
fn addresses(rank: usize) -> String {
    let address = |moved: usize| {
        let indices =
            (1..=rank).map(|axis| if axis == moved { format!("next({axis})") } else { "1".into() });
        format!("c_loc(x({}))", Vec::from_iter(indices).join(", "))
    };
    line(&format!("      at(:{rank}) = ["), &Vec::from_iter((0..=rank).map(address)), "]")
}

/// The generic names of a routine, and the interface of its C function.
fn interfaces(routine: &Routine) -> String {
    let specifics = Vec::from_iter(routine.typed().map(|(_, name)| name.to_owned()));
    let mut text = String::from_iter(routine.lines.iter().map(|line| format!("  !{line}\n")));
    // The complex forms have LAPACK's name for them too, unless that only has another prefix.
    let complex = &routine.names[3][1..];
    for name in
        [routine.name].into_iter().chain((!complex.ends_with(routine.name)).then_some(complex))
    {
        let list = line("    module procedure ", &specifics, "");
        text += &format!(
            "  public :: teamblas_{name}\n  interface teamblas_{name}\n{list}  end interface\n"
        );
    }
    let (name, names) =
        (routine.name, ["ctx"].into_iter().chain(routine.on_arrays().map(|own| own.name)));
    text += "  interface\n";
    text += &line(
        &format!("    integer(c_int) function c_{name}("),
        &Vec::from_iter(names.map(String::from)),
        &format!(") bind(c, name='teamblas_{name}')"),
    );
    text += "      import\n      type(c_ptr), value :: ctx\n";
    text += &declarations("      ", routine, |parameter| {
        let own = match parameter.kind {
            "option" => "integer(c_int), value",
            "width" => "integer(c_int64_t), value",
            "scalar" => "type(c_ptr), value",
            "real" => "real(c_double), value",
            _ => "type(c_array), intent(in)",
        };
        (own.into(), "")
    });
    text + "    end function\n  end interface\n\n"
}

/// One statement for each type that `of` gives the parameters. It also gives what follows a name.
fn declarations(
    indent: &str,
    routine: &Routine,
    of: impl Fn(&Parameter) -> (String, &'static str),
) -> String {
    let mut groups = Vec::<(String, Vec<String>)>::new();
    for parameter in routine.on_arrays() {
        let (own, end) = of(parameter);
        match groups.iter_mut().find(|(known, _)| *known == own) {
            Some((_, names)) => names.push(format!("{}{end}", parameter.name)),
            None => groups.push((own, vec![format!("{}{end}", parameter.name)])),
        }
    }
    groups.iter().map(|(own, names)| line(&format!("{indent}{own} :: "), names, "")).collect()
}

/// The letter and the type of a parameter's numbers.
pub fn element(parameter: &Parameter, scalar: &Type) -> [&'static str; 2] {
    let letter = match () {
        _ if parameter.is("integers") => "i",
        _ if parameter.kind == "scalar" || parameter.is("scalars") => scalar.letter,
        _ if scalar.real == "float" => "s",
        _ => "d",
    };
    ELEMENTS.iter().find(|own| own[0] == letter).map(|own| [own[0], own[1]]).unwrap()
}

fn procedures(routine: &Routine) -> impl Iterator<Item = String> {
    routine.typed().map(|(scalar, name)| {
        let names = routine.on_arrays().map(|own| own.name).chain(["order", "ctx", "stat"]);
        let declared = declarations("    ", routine, |parameter| {
            let [_, own] = element(parameter, scalar);
            let intent = if parameter.is("write") { "inout" } else { "in" };
            match parameter.kind {
                "option" => ("character, intent(in)".into(), ""),
                "width" => ("integer, intent(in)".into(), ""),
                "scalar" | "real" => (format!("{own}, intent(in), target"), ""),
                _ => (format!("{own}, intent({intent}), target{}", if parameter.is("optional") { ", optional" } else { "" }), "(..)"),
            }
        });
        let arguments = routine.on_arrays().map(|parameter @ Parameter { name, kind, .. }| match *kind {
            "option" => format!("iachar({name}, c_int)"),
            "width" => format!("int({name}, c_int64_t)"),
            "scalar" => format!("c_loc({name})"),
            "real" => format!("real({name}, c_double)"),
            _ => format!("array_{}({name}, order)", element(parameter, scalar)[0]),
        });
        let arguments = Vec::from_iter(["handle(ctx)".into()].into_iter().chain(arguments));
        format!(
            "{}{declared}    integer, intent(in), optional :: order\n    type(teamblas_context), intent(in), optional :: ctx\n    \
             integer, intent(out), optional :: stat\n{}  end subroutine\n\n",
            line(&format!("  subroutine {name}("), &Vec::from_iter(names.map(String::from)), ")"),
            line(&format!("    call finish(c_{}(", routine.name), &arguments, "), stat)"),
        )
    })
}
