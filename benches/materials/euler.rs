//! One stage of the Euler example, and the same as plain loops that are built for the processor's widest vectors.

use std::array::from_fn;

use anyhow::Result;
use multiversion::multiversion;
use teamblas::{Array, Executor};

use crate::gas::GAMMA;
use crate::race::{check_agreement, random, runner};
use crate::report;
use crate::scheme::{CELL, N, WEIGHTS, face_maps, neighbours, stage, weak_derivative};

const NODES: usize = N * N * N;
/// Those on the two faces across one axis.
const FACE_NODES: usize = 2 * N * N;
const BLEND: f64 = 0.25;
const STEP: f64 = 0.01;

type State = [f64; 5];

pub fn run(exec: &impl Executor, on_gpu: bool) -> Result<()> {
    let side: usize = if on_gpu { 48 } else { 16 };
    let (cells, case) = (side.pow(3), "Euler, one stage");
    let states = |seed| {
        let at_rest = [1.0, 0.0, 0.0, 0.0, 2.5].into_iter().cycle();
        Vec::from_iter(
            random(5 * NODES * cells, seed)
                .into_iter()
                .zip(at_rest)
                .map(|(x, rest)| rest + 0.2 * x),
        )
    };
    let (host, mut expected) = ([states(1), states(2)], vec![[0.0; 5]; NODES * cells]);
    let tables =
        from_fn(|axis| Vec::from_iter(neighbours(side, axis).into_iter().map(|node| node as u32)));
    let derivative = weak_derivative();
    let plain = |new: &mut [State]| {
        plain_stage(host.each_ref().map(|all| all.as_chunks().0), &tables, &derivative, new)
    };

    let (kernel, faces) = (stage().compile(exec)?, face_maps(exec, side)?);
    let (start, u) = (
        Array::from_slice(exec, &host[0], (cells, CELL))?,
        Array::from_slice(exec, &host[1], [NODES * cells, 5])?,
    );
    let mut new = Array::<f64, _, _>::zeros(exec, (cells, CELL))?;
    let apply = |new: &mut Array<f64, _, _>| {
        let [x, y, z] = faces.each_ref().map(|map| map.gather(u.view()));
        let by_cell = u.view().reshape((cells, CELL))?.into();
        kernel.run_with_status([
            start.view().into(),
            by_cell,
            BLEND.into(),
            STEP.into(),
            x,
            y,
            z,
            new.view_mut().into(),
        ])
    };
    apply(&mut new)?.check()?;
    plain(&mut expected);
    check_agreement(case, &new.to_vec()?, expected.as_flattened())?;
    let ours = runner(exec, || apply(&mut new).map(drop));
    let bytes = cells * (3 * NODES * size_of::<State>() + 3 * FACE_NODES * size_of::<u32>());
    report(case, on_gpu, bytes, vec![ours], || plain(&mut expected))
}

/// A state, with what all its fluxes share.
#[derive(Clone, Copy, Default)]
struct Point {
    state: State,
    inverse: f64,
    pressure: f64,
}

impl Point {
    #[inline(always)]
    fn new(state @ [density, x, y, z, energy]: State) -> Self {
        let inverse = 1.0 / density;
        Self {
            state,
            inverse,
            pressure: (GAMMA - 1.0) * (energy - 0.5 * inverse * (x * x + y * y + z * z)),
        }
    }

    #[inline(always)]
    fn flux<const AXIS: usize>(&self) -> State {
        let (along, [density, x, y, z, energy]) = (self.state[1 + AXIS] * self.inverse, self.state);
        let mut flux =
            [density * along, x * along, y * along, z * along, (energy + self.pressure) * along];
        flux[1 + AXIS] += self.pressure;
        flux
    }

    #[inline(always)]
    fn speed<const AXIS: usize>(&self) -> f64 {
        (self.state[1 + AXIS] * self.inverse).abs() + (GAMMA * self.pressure * self.inverse).sqrt()
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx2+fma", "x86_64+avx2+fma"))]
fn plain_stage(
    [start, u]: [&[State]; 2],
    tables: &[Vec<u32>; 3],
    derivative: &[[f64; N]; N],
    new: &mut [State],
) {
    let mut points = [Point::default(); NODES];
    for (cell, new) in new.as_chunks_mut::<NODES>().0.iter_mut().enumerate() {
        for (point, &state) in points.iter_mut().zip(&u[cell * NODES..]) {
            *point = Point::new(state);
            assert!(state[0] > 0.0 && point.pressure > 0.0);
        }
        let (mut rates, faces) =
            ([[0.0; 5]; NODES], |axis: usize| &tables[axis].as_chunks().0[cell]);
        add_rates::<0, { N * N }>(&points, u, faces(0), derivative, &mut rates);
        add_rates::<1, N>(&points, u, faces(1), derivative, &mut rates);
        add_rates::<2, 1>(&points, u, faces(2), derivative, &mut rates);
        let old = start[cell * NODES..].as_flattened().iter().zip(u[cell * NODES..].as_flattened());
        for ((new, rate), (start, u)) in
            new.as_flattened_mut().iter_mut().zip(rates.as_flattened()).zip(old)
        {
            *new = start + BLEND * (u + STEP * rate - start);
        }
    }
}

/// Adds what the lines along one axis, whose nodes are `STRIDE` apart, give to the rates of change.
#[inline(always)]
fn add_rates<const AXIS: usize, const STRIDE: usize>(
    points: &[Point; NODES],
    u: &[State],
    neighbours: &[u32; FACE_NODES],
    derivative: &[[f64; N]; N],
    rates: &mut [State; NODES],
) {
    for outer in 0..N * N / STRIDE {
        for inner in 0..STRIDE {
            let (node, mut fluxes) = (|i: usize| (outer * N + i) * STRIDE + inner, [[0.0; 5]; N]);
            for (i, flux) in fluxes.iter_mut().enumerate() {
                *flux = points[node(i)].flux::<AXIS>();
            }
            for (i, row) in derivative.iter().enumerate() {
                for (entry, rate) in rates[node(i)].iter_mut().enumerate() {
                    *rate = (0..N).fold(*rate, |sum, k| row[k].mul_add(fluxes[k][entry], sum));
                }
            }
            for (side, i, normal) in [(0, 0, -1.0), (1, N - 1, 1.0)] {
                let inside = &points[node(i)];
                let outside =
                    Point::new(u[neighbours[(outer * 2 + side) * STRIDE + inner] as usize]);
                let (speed, beyond) =
                    (inside.speed::<AXIS>().max(outside.speed::<AXIS>()), outside.flux::<AXIS>());
                for (entry, rate) in rates[node(i)].iter_mut().enumerate() {
                    let jump = inside.state[entry] - outside.state[entry];
                    *rate -= 0.5 * normal / WEIGHTS[0]
                        * (fluxes[i][entry] + beyond[entry] + normal * speed * jump);
                }
            }
        }
    }
}
