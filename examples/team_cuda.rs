//! The power iteration of `team_closure`, as CUDA C++ against the device header.

use teamblas::{Array, Cuda, Result, Scratch, TeamKernel, TeamPolicy};

const SOURCE: &str = "
__device__ void power_iteration(auto& team, auto a, auto largest, auto x, auto y, int steps) {
  team.parallel_for(x.size, [&](int i) { x(i) = i == 0; });
  double norm = 0;
  for (int step = 0; step < steps; step++) {
    team.gemv(1, a, x, 0, y);
    norm = sqrt(team.dot(y, y));
    team.parallel_for(x.size, [&](int i) { x(i) = y(i) / norm; });
  }
  if (team.rank == 0) largest() = norm;
}";

fn main() -> Result<()> {
    let (gpu, count, n) = (Cuda::new(0)?, 10_000, 12);
    // A matrix whose entries are all t has the largest eigenvalue n t.
    let entries: Vec<_> = (0..count * n * n).map(|e| (1 + e / (n * n)) as f64).collect();
    let matrices = Array::from_slice(&gpu, &entries, (count, [n, n]))?;
    let mut largest = Array::<f64, _, _>::zeros(&gpu, (count, []))?;

    let vector = || Scratch::<f64, _>::new([n]).map(Into::into);
    let arguments =
        [matrices.view().into(), largest.view_mut().into(), vector()?, vector()?, 20.into()];
    let kernel = TeamKernel::new(&gpu, SOURCE, "power_iteration");
    // SAFETY: the function stays within its views, and each entry is written by one member.
    unsafe { kernel.launch(TeamPolicy::new(count).team_size(4), arguments)? };

    let errors = largest
        .to_vec()?
        .into_iter()
        .zip(1..)
        .map(|(found, t)| (found / (n * t) as f64 - 1.0).abs());
    println!("largest error over {count} matrices: {:.1e}", errors.fold(0.0, f64::max));
    Ok(())
}
