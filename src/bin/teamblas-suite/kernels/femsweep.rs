//! A transport sweep: for each angle and group, an 8 x 8 solve on each element in upwind order.

#![allow(clippy::needless_range_loop)] // These are the indices of the formulas.

use teamblas::{Team, TeamKernel, Transpose, ViewMut, for_each_team};

use crate::common::device::{input, number, output, threads};
use crate::common::prelude::*;
use crate::common::{side, sweep_mesh};

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_FEMSWEEP", 144_000, 1, |size| {
    Box::new(Sweep(side((size as f64 / 1152.0).max(1.0))))
})
.with_tolerance(5e-6)];

/// `femsweep.cu` mirrors these.
const ANGLES: usize = 72;
const GROUPS: usize = 16;
/// The corners of face `2 * axis + end`.
const CORNERS: [[usize; 4]; 6] =
    [[0, 2, 4, 6], [1, 3, 5, 7], [0, 1, 4, 5], [2, 3, 6, 7], [0, 1, 2, 3], [4, 5, 6, 7]];

/// A CPU thread solves for this many elements of a wavefront in one call. An odd number keeps the entries
/// of a system in different sets of the cache.
const ELEMENTS: usize = 5;

/// So many elements along each axis.
struct Sweep(usize);

/// A bit for each axis that an angle runs down. It is one of twelve azimuths on one of six polar levels.
fn octant(angle: usize) -> usize {
    usize::from((3..9).contains(&(angle % 12)))
        | usize::from(angle % 12 >= 6) << 1
        | usize::from(angle < 36) << 2
}

/// What one angle reads.
struct Angle<'a> {
    octant: usize,
    order: &'a [i32],
    faces: &'a [[[i32; 2]; 6]],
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
    fn all(data: &'a mut Data) -> Vec<(Self, &'a mut [[f64; 8]])> {
        let ([b, a, f, shifts, m, x], [faces, orders]) =
            (slices(&mut data.reals), slices(&mut data.ints));
        let ([b, a, f, shifts, m], faces, orders, coupling) =
            ([&*b, a, f, shifts, m], &*faces, &*orders, data.scalars[0]);
        let part =
            |all: &'a [f64], angle: usize| &all[all.len() / ANGLES * angle..][..all.len() / ANGLES];
        let elements = orders.len() / 8;
        let of = |angle: usize| Self {
            octant: octant(angle),
            order: &orders[octant(angle) * elements..][..elements],
            faces: faces.as_chunks().0.as_chunks().0,
            sources: part(b, angle).as_chunks().0,
            matrices: part(a, angle).as_chunks().0,
            blocks: part(f, angle).as_chunks().0,
            shifts,
            masses: m.as_chunks().0,
            coupling,
        };
        (0..ANGLES).map(of).zip(x.as_chunks_mut().0.chunks_mut(GROUPS * elements)).collect()
    }

    /// An element's right-hand side, given the solutions of its group upwind of it.
    #[inline(always)]
    fn source(&self, element: usize, x: &[[f64; 8]]) -> [f64; 8] {
        let mut source = self.sources[element];
        for axis in 0..3 {
            match self.octant >> axis & 1 {
                0 => self.take_inflow(element, 2 * axis, x, &mut source),
                _ => self.take_inflow(element, 2 * axis + 1, x, &mut source),
            }
        }
        source
    }

    #[inline(always)]
    fn take_inflow(&self, element: usize, face: usize, x: &[[f64; 8]], source: &mut [f64; 8]) {
        if let [neighbour @ (0..), block] = self.faces[element][face] {
            let (block, upwind) = (&self.blocks[block as usize], &x[neighbour as usize]);
            for i in 0..4 {
                let term = |j: usize| block[4 * i + j] * upwind[CORNERS[face ^ 1][j]];
                source[CORNERS[face][i]] -= self.coupling * (term(0) + term(1) + term(2) + term(3));
            }
        }
    }

    fn solve_plainly(&self, group: usize, element: usize, x: &[[f64; 8]]) -> [f64; 8] {
        let (shift, mut b) = (self.shifts[group * x.len() + element], self.source(element, x));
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
        x: &mut [[f64; 8]],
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
                    for (group, x) in x.chunks(all).enumerate() {
                        self.source(element, x)
                            .into_iter()
                            .enumerate()
                            .for_each(|(i, value)| space[64 + i][slot][group] = value);
                    }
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
                x[group * all + element as usize] =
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
        let (e, places) = (self.elements(), sweep_mesh::hilbert(self.0));
        let inputs = [
            ANGLES * e * 8,
            ANGLES * e * 64,
            ANGLES * self.interior_faces() * 32,
            GROUPS * e,
            e * 64,
        ]
        .map(fill::uniform);
        let ints = vec![sweep_mesh::faces(self.0, &places)?, sweep_mesh::orders(self.0, &places)?];
        Ok(Data {
            ints,
            scalars: vec![0.0],
            ..Data::new(inputs.into_iter().chain([fill::constant(ANGLES * GROUPS * e * 8, 0.0)]))?
        })
    }

    fn plain(&self, data: &mut Data) {
        for (angle, x) in Angle::all(data) {
            for (group, x) in x.chunks_mut(self.elements()).enumerate() {
                angle.order.iter().for_each(|&element| {
                    x[element as usize] = angle.solve_plainly(group, element as usize, x)
                });
            }
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let (mut angles, wavefronts) = (Angle::all(data), sweep_mesh::wavefronts(self.0));
        clock.repeat(cpu, || {
            for_each_team(cpu, ANGLES, &mut angles[..], |team, (angle, x)| {
                let mut space = [[[0.0; GROUPS]; ELEMENTS]; 72];
                let mut batches =
                    wavefronts.iter().flat_map(|wave| angle.order[wave.clone()].chunks(ELEMENTS));
                batches
                    .try_for_each(|elements| angle.solve_batch(cpu, team, elements, x, &mut space))
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([b, a, f, shifts, m, x], [faces, orders], coupling) =
            (arrays(&mut data.reals), arrays(&mut data.ints), data.scalars[0]);
        let (kernel, wavefronts) = (
            TeamKernel::new(gpu, include_str!("femsweep.cu"), "solve"),
            sweep_mesh::wavefronts(self.0),
        );
        clock.repeat(gpu, || {
            wavefronts.iter().try_for_each(|wave| {
                let arguments = [
                    number(wave.start),
                    coupling.into(),
                    input(orders),
                    input(faces),
                    input(b),
                    input(a),
                    input(f),
                    input(shifts),
                    input(m),
                    output(x),
                ];
                // SAFETY: each thread writes its own solution, and reads those of earlier wavefronts.
                unsafe { kernel.launch(threads(wave.len() * ANGLES * GROUPS), arguments) }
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

    fn solves_the_coupled_system(variant: &Variant) -> Result<()> {
        let (kernel, places, count) = (Sweep(4), sweep_mesh::hilbert(4), 64);
        let mut data = Data { scalars: vec![1.0], ..perturbed(&kernel, 0.0, 1.0)? };
        data.reals[1]
            .as_mut_slice()
            .chunks_mut(64)
            .flat_map(|a| a.iter_mut().step_by(9))
            .for_each(|x| *x += 17.0);
        let [_, [b, a, f, shifts, m, x]] = run(variant, &kernel, &mut data)?;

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
        let on_face = |axis: usize, step: i32| {
            (0..8).filter(move |c| (c >> axis & 1 == 1) == (step > 0)).enumerate()
        };
        for (system, solution) in x.chunks(8).enumerate() {
            let (angle, group, e) =
                (system / count / GROUPS, system / count % GROUPS, system % count);
            let azimuth = (2 * (angle % 12) + 1) as f64 * std::f64::consts::PI / 12.0;
            let (direction, own) =
                ([azimuth.cos(), azimuth.sin(), (angle / 12) as f64 - 2.5], angle * count + e);
            let entry = |at: usize| a[64 * own + at] + shifts[group * count + e] * m[64 * e + at];
            let mut product: [f64; 8] =
                std::array::from_fn(|i| (0..8).map(|j| entry(8 * i + j) * solution[j]).sum());
            for &(other, axis, step, face) in neighbours[e]
                .iter()
                .filter(|&&(_, axis, step, _)| direction[axis] * f64::from(step) < 0.0)
            {
                let block =
                    &f[16 * (2 * (angle * numbers.len() + face) + usize::from(other > e))..];
                for (i, corner) in on_face(axis, step) {
                    product[corner] += on_face(axis, -step)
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
