//! Chains with no step across entries, and dot products of long items. Each backend has a way of its own for both.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{Array, C32, C64, Chain, Executor, Item, Result, dot};

use crate::faults::array;
use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;

pub fn add<E: Executor>(group: &mut Group<E>, most_cases: usize) {
    let seeds = most_cases.min(600) as u64 / 4;
    group.add("f64::entrywise_chains_are_right_in_any_layout", move |exec| {
        (0..seeds).into_par_iter().try_for_each(|seed| in_random_layouts::<f64>(exec, seed))
    });
    group.add("f32::entrywise_chains_are_right_in_any_layout", move |exec| {
        (0..seeds / 3)
            .into_par_iter()
            .try_for_each(|seed| in_random_layouts::<f32>(exec, 1000 + seed))
    });
    group.add("c32::entrywise_chains_are_right_in_any_layout", move |exec| {
        (seeds..2 * seeds).into_par_iter().try_for_each(|seed| in_random_layouts::<C32>(exec, seed))
    });
    group.add("f64::long_dots_are_exact", long_dots::<f64>);
    group.add("c32::long_dots_are_exact", long_dots::<C32>);
    add_tests!(group: elementwise_steps_work_beside_a_contraction, elementwise_steps_take_their_operands_in_any_order);
}

fn whole_numbers<T: Number>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::of(C64::new(rng.i8(-2..=2).into(), rng.i8(-1..=1).into()))).collect()
}

/// A batch with two axes, somewhere in a vector.
struct Placed<T> {
    data: Vec<T>,
    offset: usize,
    strides: Vec<isize>,
}

impl<T: Number> Placed<T> {
    /// Mostly in `order`. An input may repeat itself along an axis.
    fn new(rng: &mut Rng, extents: &[usize], order: &[usize], is_input: bool) -> Self {
        let (mut order, mut strides, mut offset, mut len) =
            (order.to_vec(), vec![0; extents.len()], rng.usize(..3), 1);
        let is_unusual = rng.u8(..4) == 0;
        if is_unusual && rng.bool() {
            rng.shuffle(&mut order);
        }
        for axis in order.into_iter().filter(|&axis| axis < extents.len()) {
            let choice = if is_unusual { rng.u8(..5) } else { 4 };
            len += usize::from(choice == 0);
            strides[axis] =
                len as isize * if choice == 1 { -1 } else { (choice != 2 || !is_input).into() };
            offset += if choice == 1 { len * (extents[axis] - 1) } else { 0 };
            len *= extents[axis];
        }
        Self { data: whole_numbers(rng, len + 3), offset, strides }
    }

    fn at(&self, index: &[usize]) -> usize {
        self.offset.wrapping_add_signed(
            self.strides.iter().zip(index).map(|(stride, &i)| stride * i as isize).sum(),
        )
    }
}

fn in_random_layouts<T: Number>(exec: &impl Executor, seed: u64) -> Result<()> {
    let mut rng = Rng::with_seed(seed);
    let mut extents = Vec::from_iter((0..rng.usize(2..6)).map(|_| rng.usize(1..4)));
    let mut order = Vec::from_iter((0..extents.len()).rev());
    if rng.bool() {
        rng.shuffle(&mut order);
    }
    extents[order[0]] =
        [1, 5, 67, 601, 20_011][rng.usize(..if order[0] < 2 && extents.len() < 4 { 5 } else { 3 })];
    let shape = (extents[0], extents[1], &extents[2..]);

    // u's old value is wanted after u has been stored, v is stored twice, and y is a plain copy.
    let chain = Chain::<T>::new();
    let (x, per_item, factor) =
        (chain.input("x", shape.2), chain.input("per item", []), chain.scalar("factor"));
    let mut old = x;
    chain.update("u", shape.2, |u| std::mem::replace(&mut old, u) * factor + u);
    let v = old - per_item * x + chain.position();
    chain.output("v", v);
    chain.output("again", v);
    chain.add_to("sums", v * T::ONE);
    chain.output("y", x);

    let [x, per_item] = [&extents[..], &extents[..2]]
        .map(|extents| Placed::<T>::new(&mut rng, extents, &order, true));
    let mut outputs = [(); 5].map(|()| Placed::<T>::new(&mut rng, &extents, &order, false));
    let upload = |placed: &Placed<T>| Array::from_slice(exec, &placed.data, [placed.data.len()]);
    let (inputs, mut arrays) = (
        [upload(&x)?, upload(&per_item)?],
        outputs.iter().map(upload).collect::<Result<Vec<_>>>()?,
    );
    let (factor, conjugates, view) =
        (T::of(C64::new(2.0, 1.0)), rng.bool(), inputs[0].strided(x.offset, shape, &x.strides)?);
    let mut arguments = vec![
        if conjugates { view.conj() } else { view }.into(),
        inputs[1].strided(per_item.offset, (shape.0, shape.1, []), &per_item.strides)?.into(),
        factor.into(),
    ];
    for (array, placed) in arrays.iter_mut().zip(&outputs) {
        arguments.push(array.strided_mut(placed.offset, shape, &placed.strides)?.into());
    }
    chain.compile(exec)?.run(arguments)?;

    for entry in 0..extents.iter().product() {
        let index = Vec::from_iter(
            (0..extents.len())
                .map(|axis| entry / extents[axis + 1..].iter().product::<usize>() % extents[axis]),
        );
        let own = x.data[x.at(&index)];
        let x = if conjugates { T::of(own.to_c64().conj()) } else { own };
        let [u, v, again, sums, y] = outputs
            .each_mut()
            .map(|placed| (placed.at(&index), placed))
            .map(|(at, placed)| &mut placed.data[at]);
        *v = *u - per_item.data[per_item.at(&index)] * x
            + T::of(((index[0] * shape.1 + index[1]) as f64).into());
        (*u, *again, *sums, *y) = (x * factor + *u, *v, *sums + *v, x);
    }
    for (number, (array, expected)) in arrays.iter().zip(&outputs).enumerate() {
        assert!(
            array.to_vec()? == expected.data,
            "seed {seed}, output {number}, extents {extents:?}"
        );
    }
    Ok(())
}

fn elementwise_steps_work_beside_a_contraction(exec: &impl Executor) -> Result<()> {
    let (chain, mut x) = (Chain::<f64>::new(), array(exec, &[1, 2].repeat(3000), (3, 1000, [2])));
    chain.update("x", [2], |x| x * x.sum(0) + chain.position());
    chain.compile(exec)?.run([x.view_mut().into()])?;
    assert_eq!(
        x.to_vec()?,
        Vec::from_iter((0..3000).flat_map(|item| [3, 6].map(|x| f64::from(x + item))))
    );

    chain.update("y", [2], |y| y.sum(0));
    assert_refused!(
        chain.compile(exec),
        Shape,
        "elementwise.rs",
        "expected a new value of shape [2], found []"
    );
    Ok(())
}

/// Each operand in turn is the result of the step before, which the CPU has in a register.
fn elementwise_steps_take_their_operands_in_any_order(exec: &impl Executor) -> Result<()> {
    type Recorded = for<'c> fn([Item<'c, f64>; 3]) -> Item<'c, f64>;
    type Plain = fn([f64; 3]) -> f64;
    let steps: [(Recorded, Plain); 14] = [
        (|[a, b, _]| a + b, |[a, b, _]| a + b),
        (|[a, b, _]| a - b, |[a, b, _]| a - b),
        (|[a, b, _]| a * b, |[a, b, _]| a * b),
        (|[a, b, _]| a / b, |[a, b, _]| a / b),
        (|[a, b, c]| a * b + c, |[a, b, c]| a * b + c),
        (|[a, b, _]| a.equal(b), |[a, b, _]| (a == b).into()),
        (|[a, b, _]| a.less(b), |[a, b, _]| (a < b).into()),
        (|[a, b, _]| a.less_or_equal(b), |[a, b, _]| (a <= b).into()),
        (|[a, b, c]| a.select(b, c), |[a, b, c]| if a == 0.0 { c } else { b }),
        (|[a, b, _]| a.min(b), |[a, b, _]| if (a + b).is_nan() { a + b } else { a.min(b) }),
        (|[a, b, _]| a.max(b), |[a, b, _]| if (a + b).is_nan() { a + b } else { a.max(b) }),
        (|[a, ..]| a.abs().sqrt(), |[a, ..]| a.abs().sqrt()),
        (|[a, ..]| a.exp(), |[a, ..]| a.exp()),
        (|[a, ..]| a.ln(), |[a, ..]| a.ln()),
    ];
    let (chain, operands) = (Chain::new(), |i: usize| {
        [1, 5, 25].map(|period| [-2.0, 0.0, 0.5, 3.0, f64::NAN][i / period % 5])
    });
    let inputs = ["a", "b", "c"].map(|name| chain.input(name, []));
    for (step, fresh) in (0..3 * steps.len()).map(|case| (steps[case / 3].0, case % 3)) {
        chain.output(
            "result",
            step(std::array::from_fn(|x| if x == fresh { -inputs[x] } else { inputs[x] })),
        );
    }
    let (given, mut results) = (
        Array::from_slice(exec, &Vec::from_iter((0..125).flat_map(operands)), (125, [3]))?,
        Vec::new(),
    );
    (0..3 * steps.len()).try_for_each(|_| {
        Array::<f64, _, _>::zeros(exec, (125, [])).map(|array| results.push(array))
    })?;
    let inputs = (0..3).map(|x| given.strided(x, (125, []), [3]).map(Into::into));
    let arguments = inputs
        .chain(results.iter_mut().map(|array| Ok(array.view_mut().into())))
        .collect::<Result<Vec<_>>>()?;
    chain.compile(exec)?.run(arguments)?;
    for (case, result) in results.iter().enumerate() {
        for (i, found) in result.to_vec()?.into_iter().enumerate() {
            let expected = steps[case / 3].1(std::array::from_fn(|x| {
                if x == case % 3 { -operands(i)[x] } else { operands(i)[x] }
            }));
            assert!(
                approx::ulps_eq!(found, expected) || found.is_nan() && expected.is_nan(),
                "case {case} on {:?}: {found}",
                operands(i)
            );
        }
    }
    Ok(())
}

fn long_dots<T: Number>(exec: &impl Executor) -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for (outer, inner, [rows, cols]) in
        [(2, 3, [16_384, 1]), (1, 2, [1, 200_003]), (1, 1, [150, 131])]
    {
        let len = rows * cols;
        let (x, y) =
            (whole_numbers::<T>(&mut rng, outer * inner * len), whole_numbers::<T>(&mut rng, len));
        let (own_x, own_y) = (
            Array::from_slice(exec, &x, (outer, inner, [rows, cols]))?,
            Array::from_slice(exec, &y, [rows, cols])?,
        );
        let mut results = Array::zeros(exec, (inner, outer, []))?;
        dot(
            exec,
            own_x.view().conj(),
            own_y.view().step_by(0, -1)?.step_by(1, -1)?,
            results.view_mut().permute([1, 0])?,
        )?;
        let of = |item: usize| {
            T::of(
                x[item * len..][..len]
                    .iter()
                    .zip(y.iter().rev())
                    .map(|(x, y)| x.to_c64().conj() * y.to_c64())
                    .sum(),
            )
        };
        assert_eq!(
            results.to_vec()?,
            Vec::from_iter((0..outer * inner).map(|at| of(at % outer * inner + at / outer)))
        );
    }
    // On a GPU this has three levels.
    let (one, mut result) = (Array::from_slice(exec, &[T::ONE], [1])?, Array::zeros(exec, [])?);
    let ones = one.view().stretch(0, (1 << 24) + 4096)?;
    dot(exec, ones, ones, result.view_mut())?;
    assert_eq!(result.to_vec()?, [T::of(16_781_312.0.into())]);
    Ok(())
}
