//! Seeded changes to valid chains. Each is refused, or else runs within its arguments.

use fastrand::Rng;
use serde_json::{Value, json};
use teamblas::{ErrorKind, Executor, FusedKernel, Result, Scalar};

use crate::running::{is_small, run};

/// The path of every value within this one.
fn paths(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(k, own)| paths(own, format!("{path}/{k}"), all))
        }
        Value::Object(items) => {
            items.iter().for_each(|(k, own)| paths(own, format!("{path}/{k}"), all))
        }
        _ => {}
    }
    all.push(path);
}

/// What the value at a path is for, such as the strides of an operand.
fn role(path: &str) -> (usize, &str) {
    (
        path.matches('/').count(),
        path.rsplit('/').find(|part| part.parse::<usize>().is_err()).unwrap_or(""),
    )
}

fn mutate(rng: &mut Rng, chain: &mut Value) {
    let mut all = Vec::new();
    paths(chain, String::new(), &mut all);
    let path = rng.choice(&all).unwrap();
    let alike = Vec::from_iter(all.iter().filter(|other| role(other) == role(path)));
    let other = chain.pointer(rng.choice(alike).unwrap()).unwrap().clone();
    match (chain.pointer_mut(path).unwrap(), rng.u8(..4)) {
        (Value::Number(number), 0) => {
            *number = rng.choice([0, 1, 2, 7, 300, 1 << 20, 1 << 32, u64::MAX]).unwrap().into()
        }
        (Value::Number(number), 1 | 2) => {
            *number = number.as_u64().unwrap().saturating_add_signed(rng.i64(-2..=2)).into()
        }
        (Value::Bool(truth), _) => *truth = !*truth,
        (Value::Array(items), 0) if !items.is_empty() => {
            drop(items.remove(rng.usize(..items.len())))
        }
        (Value::Array(items), 1) => items
            .insert(rng.usize(..=items.len()), rng.choice(&*items).cloned().unwrap_or(json!(1))),
        (Value::Array(items), 2) => rng.shuffle(items),
        (own, _) => *own = other,
    }
}

/// It tries so many, and some of them must run.
pub fn stay_within_their_arguments<T: Scalar>(
    exec: &impl Executor,
    text: &str,
    count: u64,
) -> Result<()> {
    let mut valid: Value = serde_json::from_str(text).unwrap();
    valid.as_object_mut().unwrap().remove("checksum");
    let (mut runs, mut refusals) = (0, 0);
    for seed in 0..count {
        let (mut rng, mut saved) = (Rng::with_seed(seed), valid.clone());
        (0..rng.usize(1..=3)).for_each(|_| mutate(&mut rng, &mut saved["chain"]));
        if saved == valid {
            continue;
        }
        let attempt = || match FusedKernel::<T, _>::load(exec, saved.to_string()) {
            Ok(kernel) if is_small(&saved) => run(exec, &kernel, &saved).map(|_| runs += 1),
            Err(error)
                if ![ErrorKind::Format, ErrorKind::Argument, ErrorKind::Scratch]
                    .contains(&error.kind()) =>
            {
                Err(error)
            }
            outcome => {
                refusals += usize::from(outcome.is_err());
                Ok(())
            }
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt));
        assert!(matches!(outcome, Ok(Ok(()))), "seed {seed} gives {outcome:?} for {saved}");
    }
    assert!(runs > 0 && refusals > 0, "{runs} ran, and {refusals} were refused");
    Ok(())
}
