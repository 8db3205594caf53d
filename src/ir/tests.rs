//! What the forms of a chain look like, and that their verifiers see faults.

use super::loops::{Instruction, Loops, Policy};
use super::{ChainGraph, passes};
use crate::Chain;
use crate::error::Result;

const POLICY: Policy = Policy { entries: 12, sums: 12, keeps_last_axis: false };

/// The one in `docs/architecture.md`.
fn example() -> Result<ChainGraph> {
    let chain = Chain::<f64>::new();
    let (u, w) = (chain.input("u", [2, 20]), chain.input("w", [2, 20]));
    chain.output("v", u.contract(0, chain.constant(&[1.5, 2.5, 3.5, 4.5], [2, 2])) * w);
    Ok(chain.finished()?.0)
}

#[test]
fn the_manual_shows_what_the_printers_print() -> Result<()> {
    let graph = passes::run(&example()?)?;
    for listing in [graph.to_string(), Loops::new(&graph, POLICY).to_string()] {
        let is_shown =
            include_str!("../../docs/architecture.md").contains(&format!("```text\n{listing}```"));
        assert!(is_shown, "the manual lacks:\n{listing}");
    }
    Ok(())
}

#[test]
fn the_verifier_of_graphs_sees_a_read_out_of_bounds_and_a_wrong_type() -> Result<()> {
    let (mut beyond, mut mistyped) = (example()?, example()?);
    beyond.steps[3].operands[0].offset = 1;
    assert_eq!(beyond.verify(3, &beyond.steps[3]), Err("reads past the end of a value"));
    mistyped.steps[4].action = super::Action::Map(super::Op::And);
    assert_eq!(mistyped.verify(4, &mistyped.steps[4]), Err("has operands of the wrong types"));
    Ok(())
}

#[test]
fn the_verifier_of_loops_sees_an_access_out_of_bounds_and_a_missing_value() -> Result<()> {
    let loops = Loops::new(&passes::run(&example()?)?, POLICY);
    let mut nest = loops.nests().next().expect("there is one").clone();
    assert_eq!(nest.verify(|_| 40), Ok(()));
    assert_eq!(nest.verify(|_| 39), Err("an access is out of bounds"));
    nest.body.retain(|instruction| !matches!(instruction, Instruction::Load(..)));
    assert_eq!(nest.verify(|_| 40), Err("a value is used before it is made, or as another type"));
    Ok(())
}

#[test]
fn equal_steps_are_made_once() -> Result<()> {
    let steps = |outputs: usize| {
        let chain = Chain::<f64>::new();
        let a = chain.input("a", [3, 3]);
        (0..outputs).for_each(|_| chain.output("y", a.determinant().exp()));
        Result::Ok(passes::run(&chain.finished()?.0)?.steps.len())
    };
    assert_eq!(steps(5)?, steps(1)? + 4);
    Ok(())
}

#[test]
fn small_solvers_past_their_limit_are_refused() -> Result<()> {
    let chain = Chain::<crate::C64>::new();
    chain.output("y", (0..500).fold(chain.input("a", [4, 4]), |a, _| a.invert()));
    let error = passes::run(&chain.finished()?.0).expect_err("it is too long");
    assert!(error.to_string().contains("more than 524288 operations"), "{error}");
    Ok(())
}

#[test]
fn a_root_is_found_once_for_its_value_and_its_derivative() -> Result<()> {
    let chain = Chain::<f64>::new();
    let root_of = |y| crate::root(|x| x * x * -x + y, y, 1e-12, 50, "no root");
    let y = chain.input("y", []);
    chain.output("x", root_of(y * 2.0));
    chain.output("slope", crate::jacobian(|y| root_of(y * 2.0), y));
    let loops = Loops::new(&passes::run(&chain.finished()?.0)?, POLICY);
    let instructions = loops.nests().flat_map(|nest| &nest.body);
    assert_eq!(
        instructions.filter(|own| matches!(own, Instruction::Loop(_))).count(),
        1,
        "{loops}"
    );
    Ok(())
}
