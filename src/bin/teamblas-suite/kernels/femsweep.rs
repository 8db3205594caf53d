//! A transport sweep: for each angle and group, an 8 x 8 solve on each element in upwind order.

#![allow(clippy::needless_range_loop)] // These are the indices of the formulas.

use teamblas::{Team, TeamKernel, Transpose, ViewMut, for_each_team};

use crate::common::device::{input, number, output, threads};
use crate::common::prelude::*;
use crate::common::side;
use crate::common::sweep_mesh::{self, ANGLES};

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_FEMSWEEP", 144_000, 1, |size| {
    Box::new(Sweep(side((size as f64 / 1152.0).max(1.0))))
})
.with_tolerance(5e-6)];

/// `femsweep.cu` mirrors it, and the number of angles.
const GROUPS: usize = 16;

/// A CPU thread solves for this many elements of a wavefront in one call. An odd number keeps the entries
/// of a system in different sets of the cache.
const ELEMENTS: usize = 5;

/// So many elements along each axis.
struct Sweep(usize);

/// What one angle reads. [`sweep_mesh::tables`] describes the first five.
struct Angle<'a> {
    faces: &'a [[i32; 6]],
    unknowns: &'a [[i32; 4]],
    inflows: &'a [[i32; 6]],
    order: &'a [i32],
    waves: &'a [i32],
    sources: &'a [[f64; 8]],
    matrices: &'a [[f64; 64]],
    blocks: &'a [[f64; 16]],
    shifts: &'a [f64],
    masses: &'a [[f64; 64]],
    /// The weight of the inflow, which upstream's data makes 0.
    coupling: f64,
}

impl<'a> Angle<'a> {
    /// Each, with the solutions of its groups.
    fn all(data: &'a mut Data) -> Vec<(Self, &'a mut [f64])> {
        fn part<T>(all: &[T], angle: usize) -> &[T] {
            &all[all.len() / ANGLES * angle..][..all.len() / ANGLES]
        }
        let [b, a, f, shifts, m, x] = slices(&mut data.reals);
        let ([b, a, f, shifts, m], coupling) = ([&*b, a, f, shifts, m], data.scalars[0]);
        let [faces, unknowns, inflows, orders, waves] = slices(&mut data.ints).map(|table| &*table);
        let of = |angle: usize| Self {
            faces: faces.as_chunks().0,
            unknowns: unknowns.as_chunks().0,
            inflows: part(inflows, angle).as_chunks().0,
            order: part(orders, angle),
            waves: part(waves, angle),
            sources: part(b, angle).as_chunks().0,
            matrices: part(a, angle).as_chunks().0,
            blocks: part(f, angle).as_chunks().0,
            shifts,
            masses: m.as_chunks().0,
            coupling,
        };
        (0..ANGLES).map(of).zip(x.chunks_mut(x.len() / ANGLES)).collect()
    }

    /// The elements of each wavefront.
    fn wavefronts(&self) -> impl Iterator<Item = &[i32]> {
        self.waves.windows(2).map(|ends| &self.order[ends[0] as usize..ends[1] as usize])
    }

    /// An element's right-hand side for `N` groups, whose solutions are `x`.
    #[inline(always)]
    fn source<const N: usize>(&self, element: usize, x: &[f64]) -> [[f64; N]; 8] {
        let mut source = [[0.0; N]; 8];
        source.iter_mut().zip(self.sources[element]).for_each(|(all, own)| *all = [own; N]);
        for (side, inflow) in self.faces[element].into_iter().zip(self.inflows[element]) {
            if side < 0 || inflow == 0 {
                continue;
            }
            let (side, mut upwind) = (side as usize, [[0.0; N]; 4]);
            for (all, from) in upwind.iter_mut().zip(self.unknowns[side ^ 1]) {
                (0..N).for_each(|group| all[group] = x[x.len() / N * group + from as usize]);
            }
            for (row, to) in
                self.blocks[side ^ 1].as_chunks::<4>().0.iter().zip(self.unknowns[side])
            {
                for (group, own) in source[to as usize % 8].iter_mut().enumerate() {
                    let term = |j: usize| row[j] * upwind[j][group];
                    *own -= self.coupling * (term(0) + term(1) + term(2) + term(3));
                }
            }
        }
        source
    }

    fn solve_plainly(&self, group: usize, element: usize, x: &[f64]) -> [f64; 8] {
        let (shift, mut b) = (
            self.shifts[group * self.order.len() + element],
            self.source(element, x).map(|[own]| own),
        );
        let mut a: [_; 64] =
            std::array::from_fn(|i| self.matrices[element][i] + shift * self.masses[element][i]);
        for k in 0..8 {
            let inverse = 1.0 / a[9 * k];
            (k + 1..8).for_each(|j| a[8 * k + j] *= inverse);
            b[k] *= inverse;
            for i in k + 1..8 {
                (k + 1..8).for_each(|j| a[8 * i + j] -= a[8 * i + k] * a[8 * k + j]);
                b[i] -= a[8 * i + k] * b[k];
            }
        }
        for k in (0..8).rev() {
            (0..k).for_each(|i| b[i] -= a[8 * i + k] * b[k]);
        }
        b
    }

    /// Solves for all groups of a few elements of one wavefront, as a batch whose items lie side by side.
    fn solve_batch(
        &self,
        cpu: &Cpu,
        team: &Team,
        elements: &[i32],
        x: &mut [f64],
        space: &mut Space,
    ) -> Result<()> {
        let all = self.order.len();
        cpu.vectorise(
            #[inline(always)]
            || {
                for (slot, element) in elements.iter().map(|&element| element as usize).enumerate()
                {
                    let shifts: [_; GROUPS] =
                        std::array::from_fn(|group| self.shifts[group * all + element]);
                    for i in 0..64 {
                        space[i][slot] = shifts.map(|shift| {
                            self.matrices[element][i] + shift * self.masses[element][i]
                        });
                    }
                    let source = self.source(element, x);
                    (0..8).for_each(|i| space[64 + i][slot] = source[i]);
                }
            },
        );
        let (a, b) =
            space.as_flattened_mut().as_flattened_mut().split_at_mut(64 * ELEMENTS * GROUPS);
        let (count, step) = (elements.len() * GROUPS, (ELEMENTS * GROUPS) as isize);
        let mut a = ViewMut::strided(a, 0, (count, [8, 8]), [1, 8 * step, step])?;
        team.lu_no_pivoting(a.view_mut())?.check()?;
        team.lu_solve_no_pivoting(
            Transpose::No,
            a.view(),
            ViewMut::strided(b, 0, (count, [8]), [1, step])?,
        )?
        .check()?;
        for (slot, &element) in elements.iter().enumerate() {
            (0..GROUPS).for_each(|group| {
                x.as_chunks_mut::<8>().0[group * all + element as usize] =
                    std::array::from_fn(|i| space[64 + i][slot][group])
            });
        }
        Ok(())
    }
}

/// The entries of a matrix, and then those of a right-hand side.
type Space = [[[f64; GROUPS]; ELEMENTS]; 72];

impl Sweep {
    fn elements(&self) -> usize {
        self.0.pow(3)
    }

    fn interior_faces(&self) -> usize {
        3 * self.0 * self.0 * (self.0 - 1)
    }
}

impl Kernel for Sweep {
    fn counts(&self) -> Counts {
        let (n, elements, faces) = (self.0, self.elements(), self.interior_faces());
        let indices = ANGLES * 3 * n + 510 * elements + 9 * faces + 6 * n * n;
        let bytes_allocated = 115_840 * elements + 18_432 * faces + 8 * indices;
        let (size, bytes_moved) = (1152 * elements, bytes_allocated + 8 * (17_856 * faces / 10));
        Counts { size, flops: 732 * size + 1152 * 52 * faces, bytes_moved, bytes_allocated }
    }

    fn data(&self) -> Result<Data> {
        let e = self.elements();
        let inputs = [
            ANGLES * e * 8,
            ANGLES * e * 64,
            ANGLES * self.interior_faces() * 32,
            GROUPS * e,
            e * 64,
        ]
        .map(fill::uniform);
        Ok(Data {
            ints: sweep_mesh::tables(self.0)?,
            scalars: vec![0.0],
            ..Data::new(inputs.into_iter().chain([fill::constant(ANGLES * GROUPS * e * 8, 0.0)]))?
        })
    }

    fn plain(&self, data: &mut Data) {
        for (angle, x) in Angle::all(data) {
            for (group, x) in x.chunks_mut(8 * self.elements()).enumerate() {
                for element in angle.wavefronts().flatten().map(|&element| element as usize) {
                    x.as_chunks_mut().0[element] = angle.solve_plainly(group, element, x);
                }
            }
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let mut angles = Angle::all(data);
        clock.repeat(cpu, || {
            for_each_team(cpu, ANGLES, &mut angles[..], |team, (angle, x)| {
                let mut space = [[[0.0; GROUPS]; ELEMENTS]; 72];
                let mut batches = angle.wavefronts().flat_map(|wave| wave.chunks(ELEMENTS));
                batches
                    .try_for_each(|elements| angle.solve_batch(cpu, team, elements, x, &mut space))
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let (kernel, waves) =
            (TeamKernel::new(gpu, include_str!("femsweep.cu"), "solve"), data.ints[4].to_vec()?);
        // A launch has threads for the longest of the angles' wavefronts.
        let each = waves.len() / ANGLES;
        let longest =
            |wave: usize| waves.chunks(each).map(|own| own[wave + 1] - own[wave]).fold(0, i32::max);
        let (lens, (x, inputs)) = (
            Vec::from_iter((0..each - 1).map(longest)),
            data.reals.split_last_mut().expect("it has six"),
        );
        clock.repeat(gpu, || {
            lens.iter().enumerate().try_for_each(|(wave, &len)| {
                let arrays =
                    data.ints.iter().map(input).chain(inputs.iter().map(input)).chain([output(x)]);
                let arguments = Vec::from_iter(
                    [number(wave), data.scalars[0].into()].into_iter().chain(arrays),
                );
                // SAFETY: `data` made the tables. Each thread writes its own solution, and reads those of earlier wavefronts.
                unsafe { kernel.launch(threads(len as usize * ANGLES * GROUPS), arguments) }
            })
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[5].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    /// Turns the corners of each side, and leaves out some faces, inflows and elements. Each wavefront is shuffled and cut in two.
    fn shuffle_and_thin_the_tables(data: &mut Data, count: usize) -> Result<()> {
        let ([faces, unknowns, inflows, orders, waves], mut rng) =
            (slices(&mut data.ints), fastrand::Rng::with_seed(1));
        faces.iter_mut().filter(|side| **side / 2 % 5 == 0).for_each(|side| *side = -1);
        unknowns.chunks_mut(4).enumerate().for_each(|(side, own)| own.rotate_left(side % 3));
        inflows.chunks_mut(6).step_by(7).for_each(|own| own.fill(0));
        let mut starts = Vec::new();
        for (angle, (order, waves)) in
            orders.chunks_mut(count).zip(waves.chunks(waves.len() / ANGLES)).enumerate()
        {
            let mut kept = Vec::new();
            for ends in waves.windows(2) {
                let (wave, start) = (&mut order[ends[0] as usize..ends[1] as usize], kept.len());
                rng.shuffle(wave);
                kept.extend(
                    wave.iter().filter(|&&e| !(angle * count + e as usize).is_multiple_of(11)),
                );
                starts.extend([start, rng.usize(start..=kept.len())]);
            }
            starts.push(kept.len());
            order[..kept.len()].copy_from_slice(&kept);
        }
        data.ints[4] = fill::from_fn(starts.len(), |i| starts[i] as i32)?;
        Ok(())
    }

    fn solves_the_coupled_system(variant: &Variant) -> Result<()> {
        let (kernel, places, count) = (Sweep(4), sweep_mesh::hilbert(4), 64);
        let mut data = Data { scalars: vec![1.0], ..perturbed(&kernel, 0.0, 1.0)? };
        data.reals[1]
            .as_mut_slice()
            .chunks_mut(64)
            .flat_map(|a| a.iter_mut().step_by(9))
            .for_each(|x| *x += 17.0);
        shuffle_and_thin_the_tables(&mut data, count)?;
        let [[.., given], [b, a, f, shifts, m, x]] = run::<6>(variant, &kernel, &mut data)?;

        // Each element's neighbours with the outward normals, and the number of each pair's face.
        let (mut neighbours, mut numbers) = (vec![Vec::new(); count], HashMap::new());
        for (e, (axis, step)) in (0..count).flat_map(|e| {
            [(2, -1), (1, -1), (0, 1), (1, 1), (0, -1), (2, 1)].map(|normal| (e, normal))
        }) {
            let is_next = |other: &[usize; 3]| {
                (0..3).all(|r| other[r] as i32 - places[e][r] as i32 == step * i32::from(r == axis))
            };
            if let Some(other) = places.iter().position(is_next) {
                let next = numbers.len();
                neighbours[e].push((
                    other,
                    axis,
                    step,
                    *numbers.entry((e.min(other), e.max(other))).or_insert(next),
                ));
            }
        }
        let on_face = |axis: usize, step: i32, side: usize| {
            (0..8)
                .filter(move |c| (c >> axis & 1 == 1) == (step > 0))
                .cycle()
                .skip(side % 3)
                .take(4)
                .enumerate()
        };
        for (system, solution) in x.chunks(8).enumerate() {
            let (angle, group, e) =
                (system / count / GROUPS, system / count % GROUPS, system % count);
            let azimuth = (2 * (angle % 12) + 1) as f64 * std::f64::consts::PI / 12.0;
            let (direction, own) =
                ([azimuth.cos(), azimuth.sin(), (angle / 12) as f64 - 2.5], angle * count + e);
            if own % 11 == 0 {
                assert_eq!(solution, &given[8 * system..][..8]);
                continue;
            }
            let entry = |at: usize| a[64 * own + at] + shifts[group * count + e] * m[64 * e + at];
            let mut product: [f64; 8] =
                std::array::from_fn(|i| (0..8).map(|j| entry(8 * i + j) * solution[j]).sum());
            for &(other, axis, step, face) in
                neighbours[e].iter().filter(|&&(_, axis, step, face)| {
                    direction[axis] * f64::from(step) < 0.0 && face % 5 != 0 && own % 7 != 0
                })
            {
                let side = 2 * face + usize::from(other > e);
                let block = &f[16 * (2 * angle * numbers.len() + side)..];
                for (i, corner) in on_face(axis, step, side ^ 1) {
                    product[corner] += on_face(axis, -step, side)
                        .map(|(j, c)| block[4 * i + j] * x[8 * (system - e + other) + c])
                        .sum::<f64>();
                }
            }
            assert_close(&product, &b[8 * own..][..8]);
        }
        Ok(())
    }
    on_every_variant!(solves_the_coupled_system);
}
