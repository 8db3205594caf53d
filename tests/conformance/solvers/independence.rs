//! An item's bits and status depend on that item alone: not on its neighbours, its place, or the size of its batch.

use fastrand::Rng;
use teamblas::{Chain, Executor, Result, Triangle};

use super::case::Case;
use super::hard::{Family, Hard};
use super::matrix::Mat;
use super::routine::{Call, Outcome, Routine, Subject};
use crate::number::Number;
use crate::placement::Layout;

/// The least batches, and one past each size of a vector, a block of threads or a block of a chain.
const COUNTS: [usize; 11] = [1, 2, 3, 5, 9, 17, 33, 65, 129, 257, 1025];

fn bits(outcome: &Outcome) -> impl PartialEq {
    let of = |x: f64| if x.is_nan() { 0 } else { x.to_bits() };
    let entries = |answer: &Vec<Mat>| {
        Vec::from_iter(answer.iter().flat_map(|x| &x.data).map(|x| [of(x.re), of(x.im)]))
    };
    outcome.as_ref().map(entries).map_err(|failure| *failure)
}

/// Runs batches of each size that take these items in turn, and compares all outcomes of an item.
fn compare(call: Call, counts: &[usize], run: &dyn Fn(Call) -> Result<Vec<Outcome>>) -> Result<()> {
    let (distinct, mut next) = (call.b.len(), 0);
    let mut seen = vec![None; distinct];
    // Each item is alone once, and the rest of the time among ever different neighbours.
    let lone = std::iter::repeat_n(&1, distinct);
    for &count in
        lone.chain(counts).filter(|&&count| count * call.a[0].data.len() <= 20_000 || count < 10)
    {
        let items = Vec::from_iter((next..next + count).map(|item| item % distinct));
        let pick = |all: &[Mat]| Vec::from_iter(items.iter().map(|&item| all[item].clone()));
        let a = if call.is_shared { call.a.to_vec() } else { pick(call.a) };
        for (place, (&item, outcome)) in
            items.iter().zip(run(Call { a: &a, b: &pick(call.b), ..call })?).enumerate()
        {
            let Call { routine, layout, is_shared, .. } = call;
            let shape = [a[0].rows, a[0].cols, call.b[0].cols];
            assert!(
                bits(seen[item].get_or_insert(outcome.clone())) == bits(&outcome),
                "{routine:?} of {shape:?}, {layout:?}, shared: {is_shared}: item {item} differs at place {place} of {count}"
            );
        }
        next += count;
    }
    Ok(())
}

/// Ordinary items, hard ones that send a vector down a careful path, and some that fail or only just do not.
fn assorted(subject: &Subject, routine: Routine, [m, n, cols]: [usize; 3]) -> [Vec<Mat>; 2] {
    let (mut rng, mut families) = (Rng::with_seed(n as u64), Family::all(subject, routine));
    let plain = Family { middle: 0, ..families[0] };
    rng.shuffle(&mut families);
    let families = [plain; 2].into_iter().chain(families).take(if n < 10 { 21 } else { 7 });
    let items = families.map(|family| Hard::new(subject, routine, family, [m, n, cols], &mut rng));
    let (mut a, mut b): (Vec<_>, Vec<_>) = items.map(|item| (item.a, item.b)).unzip();
    a.push(Mat::from_fn(m, n, |i, _| if i == 0 { 3.0 } else { 1.0 }));
    a.push(a[0].map(|i, j, x| if i + j == 0 { f64::NAN.into() } else { x }));
    b.resize(a.len(), b[0].clone());
    [a, b]
}

pub fn solver(subject: &Subject, routine: Routine, n: usize) -> Result<()> {
    let m = if matches!(
        routine,
        Routine::Qr | Routine::ApplyQ | Routine::LeastSquares | Routine::LeastNorm | Routine::Rank
    ) {
        2 * n + 1
    } else {
        n
    };
    // Each form is another kernel to compile on a GPU, where the code is the same for all.
    let forms =
        [(Layout::Rows, 1), (Layout::Columns, 1), (Layout::BatchFastest, 1), (Layout::Columns, 3)];
    for (layout, cols) in forms.into_iter().take(if subject.is_on_host { 4 } else { 1 }) {
        // A lone item of that layout is contiguous, and sums and products take such items in another order. So
        // does the solver of an item that is too large for lanes, which is made of products.
        let is_sum =
            matches!(routine, Routine::Norm | Routine::Dot | Routine::Integrate | Routine::Gemm);
        if (is_sum || n > 64) && layout == Layout::BatchFastest {
            continue;
        }
        let [a, b] = assorted(subject, routine, [m, n, cols]);
        let call = Call { layout, ..Call::new(routine, &a, &b) };
        compare(call, &COUNTS, &|call| subject.run(call))?;
        if routine.can_share() {
            compare(Call { a: &a[..1], is_shared: true, ..call }, &COUNTS, &|call| {
                subject.run(call)
            })?;
        }
    }
    Ok(())
}

/// Shapes that are joined into one wide product, cut into pieces, permuted, or taken as dot products.
pub fn products(subject: &Subject) -> Result<()> {
    let mut rng = Rng::with_seed(5);
    let small = [[3, 3, 1], [2, 4, 2], [1, 9, 1], [1, 6, 7], [11, 10, 1], [5, 4, 16], [16, 16, 16]];
    let larger = [[129, 9, 1], [9, 40, 121], [64, 64, 64], [200, 200, 200]];
    for [m, k, n] in small.into_iter().chain(larger.into_iter().filter(|_| subject.is_on_host)) {
        let [a, b] = [[m, k], [k, n]]
            .map(|[rows, cols]| [0; 3].map(|_| subject.random(&mut rng, rows, cols)));
        for (layout, is_shared) in
            [Layout::Rows, Layout::Columns].into_iter().flat_map(|x| [(x, false), (x, true)])
        {
            // A wide product with both sides large goes to faer, which the rule exempts.
            if is_shared && m.min(n) > 1 && m.max(n) > 128 || is_shared && m > 128 {
                continue;
            }
            let call = Call {
                layout,
                is_shared,
                ..Call::new(Routine::Gemm, &a[..if is_shared { 1 } else { 3 }], &b)
            };
            compare(call, &[2, 3, 4, 9, 65, 129, 241, 1025], &|call| subject.run(call))?;
        }
    }
    Ok(())
}

pub fn chains<T: Number<Real: Number>>(exec: &impl Executor) -> Result<()> {
    let subject = Subject::new::<T>(exec);
    for (routine, n) in
        [(Routine::Solve, 3), (Routine::Invert, 2), (Routine::Eigh, 5), (Routine::Gemm, 2)]
    {
        let chain = Chain::<T>::new();
        let (a, b) = (chain.input("a", [n, n]), chain.input("b", [n, n]));
        let result = match routine {
            Routine::Solve => a.solve(b).matmul(b),
            Routine::Invert => a.invert(),
            Routine::Eigh => a.eigh(Triangle::Lower).1,
            _ => a * b + a / b,
        };
        chain.output("result", result);
        let (kernel, [a, b]) = (chain.compile(exec)?, assorted(&subject, routine, [n; 3]));
        compare(Call { layout: Layout::Rows, ..Call::new(routine, &a, &b) }, &COUNTS, &|call| {
            let case = Case::<T, _>::of_count(exec, call.a.len(), call.layout);
            let ([a, b], mut result) =
                ([call.a, call.b].map(|x| case.batch::<T>(x)), case.output::<T>(n, n));
            let status = kernel.run_with_status([
                a.view().into(),
                b.view().into(),
                result.view_mut().into(),
            ])?;
            let mut outcomes =
                Vec::from_iter(result.items().into_iter().map(|item| Ok(vec![item])));
            status
                .failures()?
                .iter()
                .for_each(|x| outcomes[x.item()] = Err((x.cause(), x.position())));
            Ok(outcomes)
        })?;
    }
    Ok(())
}
