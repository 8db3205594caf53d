//! The comparison on one CPU core.

use std::hint::black_box;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use anyhow::Result;
use clap::ValueEnum;
use teamblas::{Array, Cpu, GemmPlan, Isa, View, ViewMut, gemm};

use crate::lists::{List, Problem};
use crate::peers::{self, Job, Peers, Real, Way};
use crate::race::{Runner, check_agreement, race, random};
use crate::report::{Row, Table};

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    /// 288 KiB in all
    L2,
    /// 384 MiB in all
    Memory,
}

pub struct Bench {
    cpu: Cpu,
    peers: Peers,
}

impl Bench {
    pub fn new(avx2: bool) -> Result<Self> {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
        Ok(Self {
            cpu: if avx2 { Cpu::new().with_isa(Isa::Avx2)? } else { Cpu::new() },
            peers: Peers::load(!avx2)?,
        })
    }

    pub fn table<T: Real>(&self, list: List, level: Level, problems: &[Problem]) -> Result<()> {
        let (bytes, place, rounds) = match level {
            Level::L2 => (288 << 10, "in L2", 21),
            Level::Memory => (384 << 20, "from memory", 7),
        };
        let mut table = Table::new(
            format!("{list:?} in {} {place} on {}", T::NAME, self.cpu),
            "GFLOP/s",
            &peers::NAMES,
        );
        for problem in problems {
            let count = bytes / (size_of::<T>() * problem.own_elements().iter().sum::<usize>());
            let count = if count > 64 { count / 8 * 8 } else { count.max(1) };
            let (row, kernel) = self.row::<T>(problem, count, rounds)?;
            table.add(row, &kernel);
        }
        table.finish();
        Ok(())
    }

    fn row<T: Real>(
        &self,
        problem: &Problem,
        count: usize,
        rounds: usize,
    ) -> Result<(Row, String)> {
        let (sides, strides, [alpha, beta]) = (
            problem.sides(),
            problem.strides(count),
            problem.alpha_and_beta().map(|x| T::of(x, 0.0)),
        );
        let lens =
            [0, 1, 2].map(|x| (count * problem.own_elements()[x]).max(sides[x][0] * sides[x][1]));
        let array =
            |x: usize| Array::from_slice(&self.cpu, &T::random(lens[x], x as u64), [lens[x]]);
        let mut arrays = [array(0)?, array(1)?, array(2)?];
        let first = arrays.each_mut().map(|array| array.as_mut_slice().as_mut_ptr());

        // SAFETY: the arrays outlive these closures, and one contestant uses them at a time.
        let output = || unsafe { from_raw_parts_mut(first[2], lens[2]) };
        // SAFETY: the arrays outlive this closure, and nothing writes the inputs.
        let inputs = [0, 1].map(|x| unsafe { from_raw_parts(first[x], lens[x]) });
        let input = |x: usize| View::strided(inputs[x], 0, (count, sides[x]), strides[x]);
        let c = || ViewMut::strided(output(), 0, (count, sides[2]), strides[2]).unwrap();
        let (a, b) = (input(0)?, input(1)?);
        let plan = GemmPlan::new(&self.cpu, a, b, c())?;

        let ours: Way = Box::new(|| plan.run(alpha, a, b, beta, c()).unwrap());
        let theirs =
            self.peers.ways(Job { sizes: problem.sizes, count, first, strides, alpha, beta })?;
        let theirs = theirs
            .into_iter()
            .zip(1..)
            .flat_map(|(ways, who)| ways.into_iter().map(move |way| (who, way)));
        let ways: Vec<_> = [(0, ours)].into_iter().chain(theirs).collect();

        let run_once = |way: &Way| (output().fill(T::of(0.5, 0.0)), way());
        run_once(&ways[0].1);
        let expected = output().to_vec();
        for (who, way) in &ways[1..] {
            run_once(way);
            T::check_agreement(peers::NAMES[who - 1], output(), &expected)?;
        }

        let runners = ways.iter().map(|(_, way)| {
            Box::new(move |repeats: usize| (0..repeats).for_each(|_| way())) as Runner
        });
        let flops = 2.0 * (count * problem.sizes.iter().product::<usize>()) as f64;
        let mut rates = vec![None; 1 + peers::NAMES.len()];
        for (&(who, _), seconds) in ways.iter().zip(race(&mut runners.collect::<Vec<_>>(), rounds))
        {
            rates[who] = Some((flops / seconds / 1e9).max(rates[who].unwrap_or(0.0)));
        }
        Ok((Row { problem: problem.to_string(), rates }, plan.kernel().into()))
    }

    /// The cost of checks and dispatch. Neither side knows the sizes at compile time.
    pub fn one_call(&self) -> Result<()> {
        let (a, b, mut ours, mut theirs) = (random(16, 0), random(16, 1), [0.0; 16], [0.0; 16]);
        let (view_a, view_b) = (View::new(&a, [4, 4])?.t(), View::new(&b, [4, 4])?.t());
        let mut view_c = ViewMut::new(&mut ours, [4, 4])?.t();
        let [mat_a, mat_b] = [&a, &b].map(|data| faer::MatRef::from_column_major_slice(data, 4, 4));
        let mut mat_c = faer::MatMut::from_column_major_slice_mut(&mut theirs, 4, 4);
        let teamblas = |repeats| {
            for _ in 0..repeats {
                gemm(
                    &self.cpu,
                    1.0,
                    *black_box(&view_a),
                    *black_box(&view_b),
                    0.0,
                    black_box(&mut view_c).view_mut(),
                )
                .unwrap();
            }
        };
        let faer = |repeats| {
            for _ in 0..repeats {
                let (a, b, c) =
                    (*black_box(&mat_a), *black_box(&mat_b), black_box(&mut mat_c).as_mut());
                faer::linalg::matmul::matmul(c, faer::Accum::Replace, a, b, 1.0, faer::Par::Seq);
            }
        };
        let seconds = race(&mut [Box::new(teamblas), Box::new(faer)], 51);
        check_agreement("faer", &theirs, &ours)?;
        println!(
            "\nOne checked 4x4x4 call: teamblas {:.1} ns, faer {:.1} ns.",
            seconds[0] * 1e9,
            seconds[1] * 1e9
        );
        Ok(())
    }
}
