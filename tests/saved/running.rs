//! Running any saved chain, on arguments that are made from what its text says of its parameters.

use serde_json::Value;
use teamblas::{
    Argument, Array, C32, C64, Element, Executor, FusedKernel, IndexMap, Memory, Result, Scalar,
    SparsityPattern, Static, ViewMut,
};

use crate::guarded::Guarded;

/// It is no multiple of any vector's lanes.
const ITEMS: usize = 11;

/// The bytes of each argument afterwards, and the failures.
pub type Outcome = (Vec<Vec<u8>>, Vec<String>);

/// Evaluates `$body` with `$S` as the element type of this name.
macro_rules! with_element {
    ($name:expr, $S:ident => $body:expr) => {
        with_element!($name, $S => $body; "f32" f32, "f64" f64, "c32" C32, "c64" C64, "i32" i32, "i64" i64, "u8" u8, "u32" u32, "u64" u64)
    };
    ($name:expr, $S:ident => $body:expr; $($own:literal $Type:ty),+) => {
        match $name {
            $($own => {
                type $S = $Type;
                $body
            })+
            other => unreachable!("{other} was loaded"),
        }
    };
}

/// The memory of one argument. On the host it touches a guard page.
struct Given<M: Memory> {
    first: *mut u8,
    bytes: usize,
    place: std::result::Result<Array<u8, Static<1>, M>, Guarded>,
    /// Those of the array, with the count of items first if it has that.
    extents: Vec<usize>,
    map: Option<IndexMap<M>>,
    pattern: Option<SparsityPattern<M>>,
}

fn shape_of(parameter: &Value) -> Vec<usize> {
    serde_json::from_value(parameter["shape"].clone()).unwrap()
}

/// Whether its arguments fit between the guard pages.
pub fn is_small(saved: &Value) -> bool {
    saved["chain"]["parameters"]
        .as_array()
        .unwrap()
        .iter()
        .all(|own| shape_of(own).iter().product::<usize>() <= 1000)
}

/// Real numbers are between 0.1 and 0.9, and integers are below 4.
fn contents(element: &str, len: usize, seed: u64) -> Vec<u8> {
    let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), Vec::new());
    while bytes.len() < len * with_element!(element, S => size_of::<S>()) {
        let real = 0.1 + 0.8 * rng.f64();
        match element {
            "f32" | "c32" => bytes.extend((real as f32).to_ne_bytes()),
            "f64" | "c64" => bytes.extend(real.to_ne_bytes()),
            _ => bytes.extend(
                &rng.u64(..4).to_le_bytes()[..with_element!(element, S => size_of::<S>()).min(8)],
            ),
        }
    }
    bytes
}

impl<M: Memory> Given<M> {
    fn new(
        exec: &impl Executor<Memory = M>,
        is_on_host: bool,
        number: usize,
        parameter: &Value,
    ) -> Result<Self> {
        let (shape, mut map, mut pattern) = (shape_of(parameter), None, None);
        // No two entries have one target, so that atomic sums repeat their bits.
        let backwards = |shape: &[usize]| {
            let len = ITEMS * shape.iter().product::<usize>();
            IndexMap::new(exec, &Vec::from_iter((0..len).rev()), (ITEMS, shape), len)
        };
        let extents = match parameter["kind"].as_str().unwrap() {
            "input" | "output" => [&[ITEMS], &shape[..]].concat(),
            "gather" | "scatter_add" | "scatter_add_atomic" => {
                map = Some(backwards(&shape)?);
                vec![ITEMS * shape.iter().product::<usize>()]
            }
            "assemble" => vec![
                pattern
                    .insert(SparsityPattern::new(
                        exec,
                        &backwards(&shape[..1])?,
                        &backwards(&shape[1..])?,
                    )?)
                    .columns()
                    .len(),
            ],
            _ => shape,
        };
        let bytes = contents(
            parameter["element"].as_str().unwrap(),
            extents.iter().product(),
            number as u64,
        );
        let mut place = if is_on_host {
            Err(Guarded::new())
        } else {
            Ok(Array::from_slice(exec, &bytes, [bytes.len()])?)
        };
        let first = match &mut place {
            Ok(array) => array.view_mut().as_mut_ptr(),
            Err(pages) => pages.holding(&bytes, number.is_multiple_of(2)).as_mut_ptr(),
        };
        Ok(Self { first, bytes: bytes.len(), place, extents, map, pattern })
    }

    fn view<'a, S: Element>(
        &self,
        exec: &'a impl Executor<Memory = M>,
    ) -> Result<ViewMut<'a, S, teamblas::Dynamic, M>> {
        let strides = Vec::from_iter(
            (1..=self.extents.len())
                .map(|axis| self.extents[axis..].iter().product::<usize>() as isize),
        );
        // SAFETY: the memory has these entries, and only one run uses it.
        unsafe { ViewMut::from_raw(exec, self.first.cast(), &self.extents[..], strides) }
    }

    fn argument<'a, T: Scalar>(
        &'a self,
        exec: &'a impl Executor<Memory = M>,
        parameter: &Value,
    ) -> Result<Argument<'a, M>> {
        let (kind, element) =
            (parameter["kind"].as_str().unwrap(), parameter["element"].as_str().unwrap());
        Ok(match (kind, &self.map, &self.pattern) {
            (_, Some(map), _) => map.scatter(self.view::<T>(exec)?),
            (_, _, Some(pattern)) => pattern.scatter(self.view::<T>(exec)?),
            ("scalar", ..) => T::narrow(0.75.into()).into(),
            ("input" | "output", ..) => {
                with_element!(element, S => self.view::<S>(exec)?.batched()?.into())
            }
            _ => with_element!(element, S => self.view::<S>(exec)?.into()),
        })
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        match &self.place {
            Ok(array) => array.to_vec(),
            // SAFETY: it is on the host, and the run has ended.
            Err(_) => Ok(unsafe { std::slice::from_raw_parts(self.first, self.bytes) }.to_vec()),
        }
    }
}

/// `saved` is the text of the kernel's chain.
pub fn run<T: Scalar, E: Executor>(
    exec: &E,
    kernel: &FusedKernel<T, E>,
    saved: &Value,
) -> Result<Outcome> {
    let (parameters, is_on_host) =
        (saved["chain"]["parameters"].as_array().unwrap(), !exec.to_string().starts_with("cuda"));
    let given = parameters
        .iter()
        .enumerate()
        .map(|(number, own)| Given::new(exec, is_on_host, number, own));
    let given = given.collect::<Result<Vec<_>>>()?;
    let arguments = given.iter().zip(parameters).map(|(given, own)| given.argument::<T>(exec, own));
    let failures = kernel.run_with_status(arguments.collect::<Result<Vec<_>>>()?)?.failures()?;
    Ok((
        given.iter().map(Given::bytes).collect::<Result<_>>()?,
        failures.iter().map(ToString::to_string).collect(),
    ))
}
