//! Pulling one end of a body in steps, and finding its equilibrium after each by Newton's method.

use anyhow::{Result, bail, ensure};
use teamblas::{Array, ErrorKind, Executor, axpy, copy, norm};

use crate::body::{Body, State};
use crate::conjugate_gradients::{ConjugateGradients, Vector};
use crate::mesh::Mesh;

/// As parts of the body's length: the longest step, the shortest, and the last correction of a displacement.
const LONGEST: f64 = 1.0 / 16.0;
const SHORTEST: f64 = 1e-5;
const TOLERANCE: f64 = 1e-10;
const MOST_CORRECTIONS: usize = 12;

/// The body's end of least x is fixed, and that of greatest x is moved along x.
pub struct Ends {
    /// For each node, its place from 0 at the fixed end to 1 at the moved one.
    places: Vec<f64>,
    length: f64,
}

impl Ends {
    pub fn new(mesh: &Mesh) -> Result<Self> {
        let xs = || mesh.cell_nodes.iter().map(|&node| mesh.points[node][0]);
        let (least, length) =
            (xs().fold(f64::INFINITY, f64::min), xs().fold(f64::NEG_INFINITY, f64::max));
        let length = length - least;
        ensure!(length > 0.0, "the mesh has no length along x");
        // A node that no cell has is held, as if it were at the fixed end.
        let mut places = vec![0.0; mesh.points.len()];
        for &node in &mesh.cell_nodes {
            let place = (mesh.points[node][0] - least) / length;
            places[node] = if (place - place.round()).abs() < 1e-9 { place.round() } else { place };
        }
        Ok(Self { places, length })
    }

    /// The sum of the x components at the moved end.
    pub fn reaction(&self, forces: &[f64]) -> f64 {
        self.places
            .iter()
            .zip(forces.chunks(3))
            .filter(|(place, _)| **place == 1.0)
            .map(|(_, force)| force[0])
            .sum()
    }
}

/// The displacements and the state once the end has been moved by `pull`. A step that fails is halved.
pub fn pull<E: Executor>(
    exec: &E,
    body: &Body<E>,
    ends: &Ends,
    pull: f64,
) -> Result<(Vector<E::Memory>, State<E>)> {
    ensure!(
        pull.is_finite() && pull > -ends.length,
        "expected a pull above {}, at which the ends would meet, found {pull}",
        -ends.length
    );
    let is_free =
        Vec::from_iter(ends.places.iter().flat_map(|&place| [place != 0.0 && place != 1.0; 3]));
    let solver = ConjugateGradients::new(exec, &is_free)?;
    let stretch = Vec::from_iter(ends.places.iter().flat_map(|&place| [place, 0.0, 0.0]));
    let stretch = Array::from_slice(exec, &stretch, [is_free.len()])?;
    let (mut u, mut trial) =
        (Array::zeros(exec, [is_free.len()])?, Array::zeros(exec, [is_free.len()])?);

    let (mut done, mut part) = (0.0, LONGEST);
    while done != pull {
        let step = part * (ends.length + done);
        let next = pull.clamp(done - step, done + step);
        // The first guess stretches the whole body evenly.
        copy(exec, u.view(), trial.view_mut())?;
        axpy(exec, next - done, stretch.view(), trial.view_mut())?;
        match equilibrate(exec, body, &solver, &mut trial, TOLERANCE * (ends.length + next))? {
            Ok(corrections) => {
                println!("pull {next:.6}: {corrections} Newton steps");
                std::mem::swap(&mut u, &mut trial);
                (done, part) = (next, LONGEST.min(2.0 * part));
            }
            Err(_) if part > SHORTEST => part /= 2.0,
            Err(why) => bail!("found no equilibrium beyond a pull of {done}: {why}"),
        }
    }
    let state = body.state(&u)?;
    Ok((u, state))
}

/// Corrects `u` until that changes it by less than `tolerance`. Gives the number of corrections, or why it gave up.
fn equilibrate<E: Executor>(
    exec: &E,
    body: &Body<E>,
    solver: &ConjugateGradients<E>,
    u: &mut Vector<E::Memory>,
    tolerance: f64,
) -> Result<Result<usize, String>> {
    let mut size = Array::<f64, _, _>::zeros(exec, [])?;
    for count in 1..=MOST_CORRECTIONS {
        let state = match body.state(u) {
            Err(error) if error.kind() == ErrorKind::Numerical => {
                return Ok(Err(error.to_string()));
            }
            state => state?,
        };
        let found =
            solver.solve(|x, y| body.apply([u, x], y), [&state.diagonal, &state.forces], 1e-5)?;
        let Some((correction, _)) = found else {
            return Ok(Err("conjugate gradients did not converge".into()));
        };
        axpy(exec, -1.0, correction.view(), u.view_mut())?;
        norm(exec, correction.view(), size.view_mut())?;
        if size.to_vec()?[0] <= tolerance * (u.len() as f64).sqrt() {
            return Ok(Ok(count));
        }
    }
    Ok(Err("Newton's method did not converge".into()))
}
