//! A loop with no body, which measures the cost of a launch. The least chain only checks a condition, and touches no array.

use teamblas::Array;

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Basic_EMPTY", MILLION, 1000, |n| Box::new(Empty(n))).exact()];

struct Empty(usize);

impl Empty {
    fn portable<E: Executor>(&self, Run { exec, clock, .. }: Run<E>) -> Result<()> {
        let chain = Chain::<f64>::new();
        chain.scalar("true").require("it is true");
        // Nothing reads this one. It counts the items.
        chain.input("count", []);
        let (kernel, one) = (chain.compile(exec)?, Array::<f64, _, _>::zeros(exec, (1, []))?);
        let count = one.view().stretch(0, self.0)?;
        clock.repeat(exec, || kernel.run_with_status([1.0.into(), count.into()]).map(drop))
    }
}

impl Kernel for Empty {
    fn counts(&self) -> Counts {
        Counts::streaming(self.0, 0, 0)
    }

    /// A GPU keeps a status for each item.
    fn memory(&self, _: usize) -> usize {
        4 * self.0
    }

    fn data(&self) -> Result<Data> {
        Data::new([])
    }

    fn plain(&self, _: &mut Data) {
        (0..self.0).for_each(|_| std::hint::black_box(()));
    }

    portable!();

    fn checksum(&self, _: &Data) -> Checksum {
        Checksum::default()
    }
}
