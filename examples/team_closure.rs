//! The largest eigenvalue of each of many small matrices, by power iteration in a team closure.

use teamblas::{Array, Cpu, Result, Scratch, View, for_each_team};

fn main() -> Result<()> {
    let (cpu, count) = (Cpu::new(), 10_000);
    // [[2, t], [t, 2]] has the eigenvalues 2 - t and 2 + t.
    let coupling = |item: usize| 1.0 + item as f64 / count as f64;
    let entries = (0..count).flat_map(|item| [2.0, coupling(item), coupling(item), 2.0]);
    let matrices = Array::from_vec(entries.collect(), (count, [2, 2]))?;
    let (guess, mut largest) = (View::new(&[1.0, 0.0], [2])?, vec![0.0; count]);

    let items = (matrices.view(), &mut largest[..], Scratch::new([2])?, Scratch::new([2])?);
    for_each_team(&cpu, count, items, |team, (a, largest, mut x, mut y)| {
        team.copy(guess, x.view_mut())?;
        for _ in 0..20 {
            team.gemv(1.0, a, x.view(), 0.0, y.view_mut())?;
            *largest = team.dot(y.view(), y.view()).map(f64::sqrt)?;
            team.scale(1.0 / *largest, y.view_mut())?;
            std::mem::swap(&mut x, &mut y);
        }
        Result::Ok(())
    })?;

    let errors =
        largest.iter().enumerate().map(|(item, found)| (found - 2.0 - coupling(item)).abs());
    println!("largest error over {count} matrices: {:.1e}", errors.fold(0.0, f64::max));
    Ok(())
}
