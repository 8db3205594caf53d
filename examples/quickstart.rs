//! Multiplies 10,000 small matrices by one shared matrix.

use teamblas::{Array, Cpu, gemm};

fn main() -> teamblas::Result<()> {
    let exec = Cpu::new(); // or teamblas::Cuda::new(0)?
    let count = 10_000;

    let values: Vec<f64> = (0..count * 6).map(|i| i as f64).collect();
    let a = Array::from_slice(&exec, &values, (count, [2, 3]))?; // a batch of 2 x 3 matrices
    let b = Array::from_slice(&exec, &[1.0, 1.0, 1.0, 0.0, 1.0, 2.0], [2, 3])?; // just one
    let mut c = Array::zeros(&exec, (count, [2, 2]))?;

    // C[i] = 1 * A[i] * B' + 0 * C[i]
    gemm(&exec, 1.0, a.view(), b.view().t(), 0.0, c.view_mut())?;

    assert_eq!(c.to_vec()?[..4], [3.0, 5.0, 12.0, 14.0]);
    println!("{count} products on {exec}");
    Ok(())
}
