//! The time that it takes to compile a chain for the CPU.

use std::time::Instant;

use anyhow::Result;
use teamblas::{Chain, Cpu};

use crate::basis::Basis;
use crate::operators::Operator;

pub fn run(cpu: &Cpu) -> Result<()> {
    println!("\nCompiling for {cpu}, at the median of 5\n\n| chain | ms |\n| --- | ---: |");
    let time = |name: String, chain: &Chain<f64>| {
        let once = |_| Ok::<_, teamblas::Error>((Instant::now(), chain.compile(cpu)?).0.elapsed());
        let mut times = (0..5).map(once).collect::<Result<Vec<_>, _>>()?;
        times.sort();
        println!("| {name} | {:.2} |", 1e3 * times[2].as_secs_f64());
        anyhow::Ok(())
    };
    for (operator, p) in [
        (Operator::Mass, 8),
        (Operator::Diffusion, 2),
        (Operator::Diffusion, 3),
        (Operator::Diffusion, 8),
    ] {
        let chain = Chain::new();
        chain.scatter_add(
            "v",
            operator.record(&chain, &Basis::new(p - 1), chain.gather("u", [p; 3])),
        );
        time(format!("{operator:?}, P = {p}"), &chain)?;
    }
    for steps in [1000, 10_000] {
        let chain = Chain::new();
        chain.update("y", [], |y| (0..steps).fold(y, |y, _| y + 1.0));
        time(format!("`y = y + 1.0`, {steps} times"), &chain)?;
    }
    Ok(())
}
