//! A chain's arguments by name, and calls that keep them.

use teamblas::{Chain, Executor, Result};

use crate::faults::array;
use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group: named_arguments_go_in_any_order_and_are_checked, named_arguments_can_be_bound_for_many_runs);
}

fn difference() -> Chain<f64> {
    let chain = Chain::new();
    chain.add_to("y", chain.input("a", [2]) - chain.input("b", [2]) * chain.scalar("s"));
    chain
}

fn named_arguments_go_in_any_order_and_are_checked(exec: &impl Executor) -> Result<()> {
    let (kernel, names) = (difference().compile(exec)?, r#"["a", "b", "s", "y"]"#);
    let (a, b) = (array(exec, &[10, 20, 30, 40], (2, [2])), array(exec, &[1, 2, 3, 4], (2, [2])));
    let (a, b, mut y) = (a.view(), b.view(), array(exec, &[0; 4], (2, [2])));
    macro_rules! run {
        ($($name:literal: $argument:expr),*) => { kernel.run_named([("y", y.view_mut().into()), $(($name, $argument.into())),*]) };
    }
    assert_refused!(run!("a": a, "B": b, "s": 2.0), Argument, r#""B" is unknown"#, names);
    assert_refused!(
        run!("a": a, "b": b, "s": 2.0, "a": a),
        Argument,
        r#""a" is given twice"#,
        names
    );
    assert_refused!(run!("a": a, "s": 2.0), Argument, r#""b" is missing"#, names);
    assert_refused!(run!("a": a, "b": b, "s": b), Argument, "argument s");
    assert_refused!(run!("a": a, "b": b.slice(0, 1..)?, "s": 2.0), BatchCount, "argument b");
    run!("s": 2.0, "b": b, "a": a)?;
    assert_eq!(y.to_vec()?, [8.0, 16.0, 24.0, 32.0]);

    // Parameters of one name can still be given by position.
    let twins = Chain::<f64>::new();
    twins.output("y", twins.input("x", [2]) + twins.input("x", [2]));
    let twins = twins.compile(exec)?;
    assert_refused!(twins.bind([("x", a.into())]), Argument, "more than one parameter");
    twins.run([a.into(), b.into(), y.view_mut().into()])?;
    assert_eq!(y.to_vec()?, [11.0, 22.0, 33.0, 44.0]);
    Ok(())
}

fn named_arguments_can_be_bound_for_many_runs(exec: &impl Executor) -> Result<()> {
    let kernel = difference().compile(exec)?;
    let (a, b) = (array(exec, &[10, 20, 30, 40], (2, [2])), array(exec, &[1, 2, 3, 4], (2, [2])));
    let (a, b, mut y) = (a.view(), b.view(), array(exec, &[0; 4], (2, [2])));
    let mut whole = kernel.bind([
        ("a", a.into()),
        ("b", b.into()),
        ("s", 9.0.into()),
        ("y", y.view_mut().into()),
    ])?;
    (0..3).try_for_each(|_| whole.run([]))?;
    drop(whole);
    assert_eq!(y.to_vec()?, [3.0, 6.0, 9.0, 12.0]);

    let mut partly = kernel.bind([("b", b.into()), ("a", a.into())])?;
    assert_refused!(partly.run([("y", y.view_mut().into())]), Argument, r#""s" is missing"#);
    assert_refused!(partly.run([("a", b.into())]), Argument, r#""a" is given twice"#);
    assert_refused!(
        partly.run([("s", 1.0.into()), ("y", y.view_mut().slice(0, 1..)?.into())]),
        BatchCount,
        "counts of b"
    );
    for (s, first) in [(11.0, 2.0), (12.0, 0.0)] {
        partly.run([("s", s.into()), ("y", y.view_mut().into())])?;
        assert_eq!(y.to_vec()?[0], first);
    }
    Ok(())
}
