//! The real roots of quadratics, or zeros where there are none.

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Basic_IF_QUAD", MILLION, 180, |size| Box::new(Quadratics(size)))];

struct Quadratics(usize);

impl Quadratics {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let chain = Chain::new();
        let [a, b, c] = ["a", "b", "c"].map(|name| chain.input(name, []));
        let discriminant = b * b - a * c * 4.0;
        let (is_real, root, scale) =
            (discriminant.greater_or_equal(0.0), discriminant.abs().sqrt(), -0.5 / a);
        chain.output("x1", is_real.select((b + root) * scale, 0.0));
        chain.output("x2", is_real.select((b - root) * scale, 0.0));
        chain_on_each(exec, &chain, &mut data.reals, 2, &[], clock)
    }
}

impl Kernel for Quadratics {
    fn counts(&self) -> Counts {
        let n = self.0;
        Counts { size: n, flops: 4 * n + 7 * n / 2, bytes_moved: 40 * n, bytes_allocated: 40 * n }
    }

    fn data(&self) -> Result<Data> {
        let n = self.0;
        Data::new([
            fill::signed_ramp(n, 0.2),
            fill::ramp(n, 0.1),
            fill::ramp(n, 0.2),
            fill::constant(n, 0.0),
            fill::constant(n, 0.0),
        ])
    }

    fn plain(&self, data: &mut Data) {
        let [a, b, c, x1, x2] = slices(&mut data.reals).map(|x| &mut x[..self.0]);
        for i in 0..self.0 {
            let discriminant = b[i] * b[i] - 4.0 * a[i] * c[i];
            (x1[i], x2[i]) = if discriminant >= 0.0 {
                let (root, scale) = (discriminant.sqrt(), 0.5 / a[i]);
                ((-b[i] - root) * scale, (-b[i] + root) * scale)
            } else {
                (0.0, 0.0)
            };
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        data.reals[3..].iter().map(|x| Checksum::of(x.as_slice())).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn roots_have_the_right_sum_and_product(variant: &Variant) -> Result<()> {
        let [_, [a, b, c, x1, x2]] = run_on_random(variant, &Quadratics(3001))?;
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
