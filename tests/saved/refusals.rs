//! Texts that are refused, and what the message then says.

use serde_json::{Value, json};
use teamblas::{Chain, Cpu, FusedKernel, Item, Result, ViewMut};

use crate::harness::{Group, add_tests, assert_refused};
use crate::sample;

pub fn add(mut group: Group<Cpu>) {
    add_tests!(group:
        spacing_and_the_order_of_keys_do_not_count,
        a_text_that_is_cut_or_changed_is_refused,
        a_newer_version_is_refused_before_its_contents,
        a_chain_of_another_type_is_refused,
        a_text_that_is_too_large_or_too_deep_is_refused,
        a_loop_that_might_not_end_is_refused,
        names_and_messages_stay_text,
    );
}

fn load(cpu: &Cpu, text: impl AsRef<[u8]>) -> Result<FusedKernel<f64, Cpu>> {
    FusedKernel::load(cpu, text)
}

/// A sample with no checksum, changed.
fn edited(name: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut saved: Value = serde_json::from_str(&sample(name)).unwrap();
    saved.as_object_mut().unwrap().remove("checksum");
    edit(&mut saved);
    saved.to_string()
}

fn spacing_and_the_order_of_keys_do_not_count(cpu: &Cpu) -> Result<()> {
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&sample("loops")).unwrap());
    let as_from_windows = format!("\u{feff}{}\r\n\r\n", pretty.replace('\n', "\r\n"));
    assert_eq!(
        format!("{:#}", load(cpu, as_from_windows)?),
        format!("{:#}", load(cpu, sample("loops"))?)
    );
    Ok(())
}

fn a_text_that_is_cut_or_changed_is_refused(cpu: &Cpu) -> Result<()> {
    let text = sample("ports");
    for len in (0..text.trim_end().len()).step_by(7) {
        assert_refused!(load(cpu, &text[..len]), Format, "damaged");
    }
    for at in 0..text.trim_end().len() {
        let mut bytes = text.clone().into_bytes();
        bytes[at] ^= 1;
        assert_refused!(load(cpu, bytes), Format);
    }
    assert_refused!(load(cpu, text.replace("1000000.0", "1000001.0")), Format, "checksum");
    assert_refused!(load(cpu, r#"{"format": "mesh", "version": 1}"#), Format, "found \"mesh\"");
    let beyond = edited("ports", |saved| saved["chain"]["steps"][2][2][0][1] = json!(9));
    assert_refused!(load(cpu, beyond), Format, "step 2: it reads past the end of a value");
    Ok(())
}

fn a_newer_version_is_refused_before_its_contents(cpu: &Cpu) -> Result<()> {
    let text = r#"{"contents": [[1]], "format": "teamblas chain", "version": 2}"#;
    assert_refused!(load(cpu, text), Format, "found version 2", "newer release");
    Ok(())
}

fn a_chain_of_another_type_is_refused(cpu: &Cpu) -> Result<()> {
    assert_refused!(
        load(cpu, sample("functions")),
        Argument,
        "expected a chain of f64, found one of f32"
    );
    Ok(())
}

fn a_text_that_is_too_large_or_too_deep_is_refused(cpu: &Cpu) -> Result<()> {
    assert_refused!(load(cpu, vec![b' '; (64 << 20) + 1]), Format, "too large", "64 MiB");
    let long = edited("ports", |saved| {
        saved["chain"]["steps"] = json!(vec![json!(["position", [], []]); (1 << 17) + 1])
    });
    assert_refused!(load(cpu, long), Format, "too large", "131072 steps");
    let within = |loops: usize| {
        format!("{}[]{}", r#"[[{"iterate":"#.repeat(loops), "},[1],[]]]".repeat(loops))
    };
    for loops in [17, 100_000] {
        let deep = edited("ports", |saved| saved["chain"]["steps"] = json!("@"))
            .replace("\"@\"", &within(loops));
        assert_refused!(load(cpu, deep), Format, "too deep");
    }

    fn nested(x: Item<f64>, loops: usize) -> Item<f64> {
        if loops == 0 {
            x + 1.0
        } else {
            x.chain().iterate(x, 1, "long", |x| (nested(x, loops - 1), x.less(0.0)))
        }
    }
    let ([deepest, deeper], mut x) = ([(); 2].map(|()| Chain::new()), [1.0]);
    deeper.update("x", [], |x| nested(x, 17));
    assert_refused!(deeper.save(), Format, "too deep", "16 loops");
    deepest.update("x", [], |x| nested(x, 16));
    load(cpu, deepest.save()?)?.run([ViewMut::new(&mut x, (1, []))?.into()])?;
    assert_eq!(x, [2.0]);
    Ok(())
}

fn a_loop_that_might_not_end_is_refused(cpu: &Cpu) -> Result<()> {
    let text = edited("loops", |_| {});
    assert_refused!(
        load(cpu, text.replace("\"subtract\"", "\"add\"")),
        Format,
        "does not count down"
    );
    assert_refused!(
        load(cpu, text.replace("\"20.0\"", "\"inf\"")),
        Format,
        "no bound on its rounds"
    );
    Ok(())
}

fn names_and_messages_stay_text(cpu: &Cpu) -> Result<()> {
    let (chain, name, mut x) = (Chain::<f64>::new(), "σ \"*/\\\n\0", [-1.0]);
    chain.update(name, [], |x| (x.greater(0.0).require(name), x).1);
    assert_refused!(
        load(cpu, chain.save()?)?.run_named([(name, ViewMut::new(&mut x, (1, []))?.into())]),
        Numerical,
        name
    );
    Ok(())
}
