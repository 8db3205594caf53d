//! A long run of real products gets machine code for its shape. That has the bits of a lone item, which gets none.

use fastrand::Rng;
use teamblas::{Cpu, Result, View, ViewMut, for_each_team, gemm};

use crate::guarded::Guarded;
use crate::harness::Group;
use crate::number::Number;

pub fn add(mut group: Group<Cpu>) {
    group.add("f32::long_runs_have_the_bits_of_lone_items", |cpu| {
        long_runs::<f32>(cpu, 1, 120, false)
    });
    group.add("f64::long_runs_have_the_bits_of_lone_items", |cpu| {
        long_runs::<f64>(cpu, 2, 120, false)
    });
    group.add("f32::long_runs_of_dot_products_have_them_too", |cpu| {
        long_runs::<f32>(cpu, 4, 120, true)
    });
    group.add("f64::long_runs_of_dot_products_have_them_too", |cpu| {
        long_runs::<f64>(cpu, 5, 120, true)
    });
    #[cfg(target_arch = "x86_64")]
    group.add("long_runs_are_right_where_new_code_is_forbidden", |cpu| {
        let forbidden = || {
            crate::generated_code::forbid_new_code();
            long_runs::<f64>(cpu, 3, 8, false)
        };
        std::thread::scope(|scope| scope.spawn(forbidden).join().unwrap())
    });
}

/// A batch of matrices in a buffer that ends where its entries do.
#[derive(Clone, Copy, Debug)]
struct Layout {
    shape: (usize, [usize; 2]),
    offset: usize,
    strides: [isize; 3],
    len: usize,
}

impl Layout {
    /// Mostly by columns and with no gaps.
    fn random(rng: &mut Rng, count: usize, sides: [usize; 2]) -> Self {
        let mut rarely = || usize::from(rng.u8(..5) == 0);
        let (fast, mut strides) = (rarely(), [0; 3]);
        strides[1 + fast] = 1 + rarely() * rarely();
        strides[2 - fast] = strides[1 + fast] * sides[fast] + rarely();
        strides[0] = strides[2 - fast] * sides[1 - fast] + 3 * rarely();
        let spans = [0, 1, 2].map(|axis| ([count, sides[0], sides[1]][axis] - 1) * strides[axis]);
        let backwards = [(); 3].map(|()| rarely() * rarely());
        Self {
            shape: (count, sides),
            offset: (0..3).map(|axis| backwards[axis] * spans[axis]).sum(),
            strides: [0, 1, 2].map(|axis| [1, -1][backwards[axis]] * strides[axis] as isize),
            len: 1 + spans.iter().sum::<usize>(),
        }
    }
}

/// With `by_rows`, they are GEMVs whose matrices mostly have contiguous rows.
fn long_runs<T: Number>(cpu: &Cpu, seed: u64, cases: usize, by_rows: bool) -> Result<()> {
    let (rng, mut pages) = (&mut Rng::with_seed(seed), [(); 3].map(|()| Guarded::new()));
    let numbers = Vec::from_iter((0..9973).map(|_| T::random(rng)));
    for case in 0..cases {
        let [m, n, k] = [(); 3].map(|()| {
            let most = [1, 4, 9, 20, 40, 100][rng.usize(..6)];
            rng.usize(1..=most)
        });
        let (n, k) = if by_rows { (1, k * [1, 1, 1, 5][case / 4 % 4]) } else { (n, k) };
        // The larger batches are prefetched.
        let bytes = if case % 4 == 0 { 560 << 10 } else { 140 << 10 };
        let count = 2 + bytes / ((m * k + k * n + m * n) * size_of::<T>());
        let mut layouts = [[m, k], [k, n], [m, n]].map(|sides| Layout::random(rng, count, sides));
        if by_rows {
            layouts[0] = Layout::random(rng, count, [k, m]);
            layouts[0].shape.1.reverse();
            layouts[0].strides.swap(1, 2);
        }
        // A shared input changes how a vector is summed, and takes deep products to faer.
        if m.min(n) > 1 && k <= 20 && rng.u8(..4) == 0 {
            layouts[rng.usize(..2)].strides[0] = 0;
        }
        let [alpha, beta] = [[1.0, -0.7], [0.0, 1.3]].map(|own| T::of(own[rng.usize(..2)].into()));
        let what = format!("alpha {alpha:?}, beta {beta:?}, {layouts:?}");

        let mut lens = layouts.iter().map(|layout| layout.len);
        let [a, b, c] = pages.each_mut().map(|pages| {
            let (len, start) = (lens.next().unwrap(), rng.usize(..1000));
            let entries = Vec::from_iter(numbers.iter().cycle().skip(start).take(len).copied());
            pages.holding(&entries, rng.bool())
        });
        let [a, b] = [(&*a, layouts[0]), (&*b, layouts[1])]
            .map(|(x, own)| View::strided(x, own.offset, own.shape, own.strides));
        let (a, b, Layout { offset, shape, strides, .. }) = (a?, b?, layouts[2]);
        let (mut alone, mut by_teams) = (c.to_vec(), c.to_vec());

        for item in 0..count {
            let c = ViewMut::strided(&mut alone, offset, shape, strides)?.item(item)?;
            gemm(cpu, alpha, a.item(item)?, b.item(item)?, beta, c)?;
        }
        gemm(cpu, alpha, a, b, beta, ViewMut::strided(c, offset, shape, strides)?)?;
        assert!(*c == alone, "a batch with {what}");
        let c = ViewMut::strided(&mut by_teams, offset, shape, strides)?;
        for_each_team(cpu, count, (a, b, c), |team, (a, b, c)| team.gemm(alpha, a, b, beta, c))?;
        assert!(by_teams == alone, "teams with {what}");
    }
    Ok(())
}
