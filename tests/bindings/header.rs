//! The header: what cbindgen makes of the functions that are written out, and then the routines of the catalogue.

use std::path::Path;

use crate::description::{INFO, Parameter, ROUTINES, Routine, Type};
use crate::wrapped;

/// The endings of the names of the typed forms.
const STRIDED: &str = "_batch_strided";
const POINTERS: &str = "_batched";
const GROUPS: &str = "_batch";

pub fn text(root: &Path) -> String {
    let mut config =
        cbindgen::Config::from_file(root.join("tests/bindings/cbindgen.toml")).unwrap();
    config.after_includes = Some(format!(
        "\n#define TEAMBLAS_VERSION \"{}\"\n#define TEAMBLAS_VERSION_MAJOR {}\n#define TEAMBLAS_VERSION_MINOR {}\n#define TEAMBLAS_VERSION_PATCH {}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ));
    let (builder, mut bytes) = (cbindgen::Builder::new().with_config(config), Vec::new());
    builder.with_src(root.join("src/interop/capi/mod.rs")).generate().unwrap().write(&mut bytes);
    let mut text = String::from_utf8(bytes).unwrap();
    text.insert_str(
        text.rfind("#ifdef __cplusplus").unwrap(),
        &String::from_iter(ROUTINES.iter().map(declarations)),
    );
    text
}

fn declarations(routine: &Routine) -> String {
    let declare = |name: String, parameters: Vec<String>| {
        let all = [vec!["struct teamblas_context *ctx".into()], parameters].concat();
        wrapped(&format!("int teamblas_{name}("), &all, ");", ["", "    "])
    };
    let mut text = format!(
        "/**\n{} */\n",
        String::from_iter(routine.lines.iter().map(|line| format!(" *{line}\n")))
    );
    text += &declare(routine.name.into(), routine.on_arrays().map(on_arrays).collect());
    for form in if routine.has_pointers { &[STRIDED, POINTERS, GROUPS][..] } else { &[STRIDED] } {
        for (scalar, name) in routine.typed() {
            let count = if *form == GROUPS {
                "int64_t group_count, const int64_t *group_size"
            } else {
                "int64_t batch"
            };
            let own = routine.parameters.iter().map(|parameter| typed(parameter, form, scalar));
            let all = own
                .chain([count.into()])
                .chain(routine.has_info.then(|| typed(&INFO, form, scalar)));
            text += &declare(format!("{name}{form}"), all.collect());
        }
    }
    text + "\n"
}

fn on_arrays(&Parameter { name, kind, .. }: &Parameter) -> String {
    match kind {
        "option" => format!("int {name}"),
        "width" => format!("int64_t {name}"),
        "scalar" => format!("const void *{name}"),
        "real" => format!("double {name}"),
        _ => format!("const struct teamblas_array *{name}"),
    }
}

/// The arguments that one parameter has in a typed form.
fn typed(parameter: &Parameter, form: &str, scalar: &Type) -> String {
    let Parameter { name, kind, .. } = *parameter;
    let element = match () {
        _ if parameter.is("integers") => "int32_t",
        _ if scalar.is_complex && (kind == "scalar" || parameter.is("scalars")) => "void",
        _ => scalar.real,
    };
    let number = |own: &str, name: &str| {
        if form == GROUPS || own == "void" {
            format!("const {own} *{name}")
        } else {
            format!("{own} {name}")
        }
    };
    match kind {
        "layout" => return format!("int {name}"),
        "option" => return number("int", name),
        "size" | "width" => return number("int64_t", name),
        "scalar" | "real" => return number(element, name),
        _ => {}
    }
    let is_table = kind != "each" && (form == GROUPS || form == POINTERS && element != "int32_t");
    let constant = if parameter.is("read") { "const " } else { "" };
    let mut all =
        vec![format!("{constant}{element} *{}{name}", if is_table { "const *" } else { "" })];
    all.extend((kind == "matrix").then(|| number("int64_t", &format!("ld{name}"))));
    all.extend((kind == "vector").then(|| number("int64_t", &format!("inc{name}"))));
    all.extend((form == STRIDED && kind != "each").then(|| format!("int64_t stride_{name}")));
    all.join(", ")
}
