//! The CPU's generated code stays within its arguments, and gives way to the interpreter where it is forbidden.

use fastrand::Rng;
use teamblas::{
    Chain, Cpu, Executor, FusedKernel, Host, IndexMap, Isa, Rank, Reference, Result, View, ViewMut,
};

use crate::guarded::Guarded;
use crate::harness::Group;
use crate::number::Number;

pub fn add(mut group: Group<Cpu>) {
    group.add("f32::chains_stay_between_guard_pages", between_guard_pages::<f32>);
    group.add("f64::chains_stay_between_guard_pages", between_guard_pages::<f64>);
    group.add("c32::chains_stay_between_guard_pages", between_guard_pages::<teamblas::C32>);
    group.add("f32::chains_that_go_by_planes_are_right", by_planes::<f32>);
    group.add("f64::chains_that_go_by_planes_are_right", by_planes::<f64>);
    group.add("c64::chains_that_go_by_planes_are_right", by_planes::<teamblas::C64>);
    group.add("a_chain_past_the_limit_on_scratch_is_refused", past_the_limit_on_scratch);
    #[cfg(target_arch = "x86_64")]
    group.add("chains_are_interpreted_where_new_code_is_forbidden", where_new_code_is_forbidden);
}

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    fn prctl(option: std::ffi::c_int, ...) -> std::ffi::c_int;
}

/// The offset of the first entry, the strides from item to item and within one, and the length of the buffer.
fn layouts(count: usize, len: usize) -> [(usize, [isize; 2], usize); 5] {
    let (items, entries, total) = (count as isize, len as isize, count * len);
    [
        (0, [entries, 1], total),
        (0, [entries + 1, 1], total + count - 1),
        (0, [1, items], total),
        (total - len, [-entries, 1], total),
        (total - 1, [-entries, -1], total),
    ]
}

fn between_guard_pages<T: Number>(cpu: &Cpu) -> Result<()> {
    let (mut rng, mut pages) = (Rng::with_seed(1), [Guarded::new(), Guarded::new()]);
    for (len, has_sum) in [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 27, 33, 64, 250]
        .into_iter()
        .flat_map(|len| [(len, false), (len, true)])
    {
        let chain = Chain::<T>::new();
        let x = chain.input("x", [len]);
        chain.add_to("y", if has_sum { x * x.sum(0) } else { x * x });
        let (kernel, reference) = (chain.compile(cpu)?, chain.compile(&Reference::new())?);
        let kind = if cpu.isa() == Isa::Portable { "interpreted" } else { "machine code" };
        assert!(kernel.to_string().contains(kind), "{kernel}");

        for (count, is_at_end) in [1, 3, 8, 16, 31, 128, 257]
            .into_iter()
            .flat_map(|count| [(count, false), (count, true)])
        {
            for (offset, strides, total) in
                layouts(count, len).into_iter().take(if count * len > 4000 { 1 } else { 5 })
            {
                let mut expected =
                    Vec::from_iter((0..total).map(|_| T::of(f64::from(rng.i8(-2..3)).into())));
                let [x, y] = pages.each_mut().map(|pages| pages.holding(&expected, is_at_end));
                let x = View::strided(x, offset, (count, [len]), strides)?;
                kernel.run([
                    x.into(),
                    ViewMut::strided(y, offset, (count, [len]), strides)?.into(),
                ])?;
                reference.run([
                    x.into(),
                    ViewMut::strided(&mut expected, offset, (count, [len]), strides)?.into(),
                ])?;
                assert!(
                    *y == expected,
                    "{count} items of {len}, with strides {strides:?}: {kernel:#}"
                );
            }
        }
    }
    Ok(())
}

/// An operator on cubes of this side, with a component of the factors for each derivative that it takes.
fn operator<T: Number>(rng: &mut Rng, side: usize, components: usize) -> Chain<T> {
    let chain = Chain::<T>::new();
    let matrix = chain.constant(&whole_numbers(rng, side * side), [side, side]);
    let u = chain.gather("x", [side; 3]).contract(0, matrix).contract(2, matrix);
    let factors =
        chain.input("factors", [components * side.pow(3)]).reshape([components, side, side, side]);
    let term = |component| {
        let (there, back) = (rng.usize(..3), rng.usize(..3));
        (u.contract(there, matrix) * factors.index(0, component)).contract(back, matrix.t())
    };
    chain.scatter_add(
        "y",
        (0..components).map(term).fold(u, |sum, term| sum + term).contract(1, matrix),
    );
    chain
}

/// They are small enough that nothing rounds.
fn whole_numbers<T: Number>(rng: &mut Rng, len: usize) -> Vec<T> {
    let mut part = || f64::from(rng.i8(-1..=1));
    (0..len).map(|_| T::of(teamblas::C64::new(part(), part()))).collect()
}

/// What `operator` gives on the chosen items, with `x` as its input and as the first value of its output.
fn apply<T: Number, E: Executor<Memory = Host>>(
    kernel: &FusedKernel<T, E>,
    (map, chosen): (&IndexMap, &[usize]),
    x: &[T],
    factors: View<T, impl Rank>,
) -> Result<Vec<T>> {
    let (part, mut y) = (map.subset(&Cpu::new(), chosen.iter().copied())?, x.to_vec());
    let (input, output) = (View::new(x, [x.len()])?, ViewMut::new(&mut y, [x.len()])?);
    kernel.run([map.gather(input), factors.into(), part.scatter(output)])?;
    Ok(y)
}

fn by_planes<T: Number>(cpu: &Cpu) -> Result<()> {
    let (rng, mut pages, mut split) = (&mut Rng::with_seed(2), Guarded::new(), 0);
    for (side, components) in [(5, 3), (6, 1), (7, 2), (9, 3), (10, 1), (11, 2)] {
        let (chain, entries) = (operator::<T>(rng, side, components), side * side * side);
        let (kernel, reference) = (chain.compile(cpu)?, chain.compile(&Reference::new())?);
        split += usize::from(kernel.to_string().contains("by planes"));
        for (count, is_at_end) in [(1, true), (16, false), (16, true), (21, true)] {
            let (x, len) = (whole_numbers::<T>(rng, count * entries / 2), components * entries);
            let indices = Vec::from_iter((0..count * entries).map(|_| rng.usize(..x.len())));
            let map = IndexMap::new(cpu, &indices, (count, [side; 3]), x.len())?;
            let all = layouts(count, len);
            for (offset, strides, total) in [all[0], all[rng.usize(1..all.len())]] {
                let factors = pages.holding(&whole_numbers::<T>(rng, total), is_at_end);
                let factors = View::strided(factors, offset, (count, [len]), strides)?;
                let left_out = rng.usize(..2 * count);
                let chosen = Vec::from_iter((0..count).filter(|&item| item != left_out));
                let items = (&map, &chosen[..]);
                assert!(
                    apply(&kernel, items, &x, factors)? == apply(&reference, items, &x, factors)?,
                    "items {chosen:?}, with strides {strides:?}: {kernel:#}"
                );
            }
        }
    }
    assert!(split >= 2, "only {split} of the chains go by planes");
    Ok(())
}

fn past_the_limit_on_scratch(cpu: &Cpu) -> Result<()> {
    let chain = Chain::<f64>::new();
    let all = Vec::from_iter((0..130).map(|_| chain.input("x", [1024, 1024])));
    chain.output("y", all.into_iter().reduce(|sum, x| sum + x.t()).unwrap());
    crate::harness::assert_refused!(
        chain.compile(cpu),
        Scratch,
        "the limit is 1073741824",
        "[1024, 1024]"
    );
    Ok(())
}

/// Has the system refuse to make memory executable for this thread, as a hardened host does for all.
#[cfg(target_arch = "x86_64")]
pub fn forbid_new_code() {
    #[repr(C)]
    struct Instruction(u16, u8, u8, u32);
    #[repr(C)]
    struct Program(u16, *const Instruction);
    let (load, equals, has_bits, answer) = (0x20, 0x15, 0x45, 0x06);
    let (mprotect, executable, denied, allowed) = (10, 4, 0x0005_000d, 0x7fff_0000);
    let filter = [
        Instruction(load, 0, 0, 0),
        Instruction(equals, 0, 3, mprotect),
        Instruction(load, 0, 0, 32),
        Instruction(has_bits, 0, 1, executable),
        Instruction(answer, 0, 0, denied),
        Instruction(answer, 0, 0, allowed),
    ];
    let (no_new_privileges, seccomp, [zero, one, by_filter]) =
        (38, 22, [0, 1, 2 as std::ffi::c_ulong]);
    // SAFETY: both calls have the arguments that Linux documents, and affect only this thread.
    unsafe {
        assert_eq!(prctl(no_new_privileges, one, zero, zero, zero), 0);
        assert_eq!(prctl(seccomp, by_filter, &Program(filter.len() as u16, filter.as_ptr())), 0);
    }
}

#[cfg(target_arch = "x86_64")]
fn where_new_code_is_forbidden(cpu: &Cpu) -> Result<()> {
    let run = |exec: &Cpu| {
        let chain = Chain::<f64>::new();
        chain.update("x", [3, 3], |x| x.invert().matmul(x.exp()) * x.norm().ln());
        let (kernel, mut x) = (
            chain.compile(exec)?,
            Vec::from_iter((1..=9 * 40).map(|i| f64::from(i * i % 101) / 31.0)),
        );
        kernel.run([ViewMut::new(&mut x, (40, [3, 3]))?.into()])?;
        Result::Ok((kernel.to_string(), x))
    };
    let forbidden = || {
        forbid_new_code();
        run(cpu)
    };
    let (description, results) =
        std::thread::scope(|scope| scope.spawn(forbidden).join().unwrap())?;
    assert!(description.starts_with("interpreted"), "{description}");
    assert_eq!(results, run(cpu)?.1);
    Ok(())
}
