//! The real roots of quadratics, or zeros where there are none.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Basic_IF_QUAD", MILLION, 180, quadratics)];

fn quadratics(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 4 * n + 7 * n / 2, 40 * n);
    let (a, [b, c], [x1, x2]) = (k.array(n, fill::signed_ramp), k.ramps(n), k.zeros(n));
    k.pass(0..n, move |p| {
        let [a, b, c] = p.read([a, b, c]);
        let discriminant = b * b - a * c * 4.0;
        let (root, scale) = (discriminant.abs().sqrt(), -0.5 / a);
        for (x, sum) in [(x1, b + root), (x2, b - root)] {
            p.write(x, discriminant.greater_or_equal(0.0).select(sum * scale, 0.0));
        }
    });
    k.check([x1, x2]);
    k.plain(move |arrays, []| {
        let [a, b, c, x1, x2] = arrays.map(|x| &mut x[..n]);
        for i in 0..n {
            let discriminant = b[i] * b[i] - 4.0 * a[i] * c[i];
            (x1[i], x2[i]) = if discriminant >= 0.0 {
                let (root, scale) = (discriminant.sqrt(), 0.5 / a[i]);
                ((-b[i] - root) * scale, (-b[i] + root) * scale)
            } else {
                (0.0, 0.0)
            };
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn roots_have_the_right_sum_and_product(variant: &Variant) -> Result<()> {
        let [_, [a, b, c, x1, x2]] = run_on_random(variant, &*quadratics(3001))?;
        for i in 0..3001 {
            if b[i] * b[i] < 4.0 * a[i] * c[i] {
                assert_eq!([x1[i], x2[i]], [0.0; 2]);
            } else {
                assert_close(
                    &[-a[i] * (x1[i] + x2[i]), (a[i] * x1[i]) * (a[i] * x2[i]), 1.0],
                    &[b[i], a[i] * c[i], 1.0],
                );
                assert!(a[i] * x1[i] <= a[i] * x2[i]);
            }
        }
        Ok(())
    }
    on_every_variant!(roots_have_the_right_sum_and_product);
}
