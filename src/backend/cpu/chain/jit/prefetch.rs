//! Fetching the next block's arguments at an even pace while this block is computed.

use super::sweep::{Base, Code, Extent, Memory, Pointer, Sweep, Turns};
use crate::backend::cpu::chain::layout::{LINE, Share};

/// Takes the ports one after another, and gives each sweep a share of their bytes in proportion to its cost.
pub(super) fn spread(fetched: &[Share], mut sweeps: Vec<&mut Sweep>) {
    sweeps.retain(|sweep| !matches!(sweep.wide, Turns::Fixed(0) | Turns::Stored(_)));
    let total_bytes: usize = fetched.iter().map(|share| share.bytes.len()).sum();
    let total_cost: usize = sweeps.iter().map(|sweep| sweep.cost).sum();
    let (mut ports, mut done) =
        (fetched.iter().filter(|share| !share.bytes.is_empty()).peekable(), 0);
    for sweep in sweeps {
        let mut share =
            (total_bytes as f64 * sweep.cost as f64 / total_cost as f64).ceil() as usize;
        let mut prefetches = Vec::new();
        while let Some(&Share { cursor, bytes }) = ports.peek().filter(|_| share > 0) {
            let own = share.min(bytes.len() - done);
            let base = Base::Stored(*cursor);
            prefetches.extend(cover(sweep, base, bytes.start + done, own).map(Code::Prefetch));
            (share, done) = (share - own, done + own);
            if done == bytes.len() {
                (_, done) = (ports.next(), 0);
            }
        }
        interleave(&mut sweep.body, prefetches);
    }
}

/// The addresses that each wide turn must touch, so that the whole sweep touches each line of so many bytes.
fn cover(
    sweep: &mut Sweep,
    base: Base,
    start: usize,
    bytes: usize,
) -> impl Iterator<Item = Memory> + use<> {
    let Turns::Fixed(turns) = sweep.wide else { unreachable!("only such sweeps prefetch") };
    let wide = bytes.div_ceil(turns * sweep.outer.iter().product::<usize>());
    let outer = (0..sweep.outer.len())
        .map(|at| wide * turns * sweep.outer[at + 1..].iter().product::<usize>());
    let pointer =
        sweep.add_pointer(Pointer { base, outer: outer.collect(), wide, narrow: 0, term: 0 });
    (0..wide.div_ceil(LINE)).map(move |line| Memory {
        pointer,
        offset: start + line * LINE,
        extent: Extent::Vector,
    })
}

/// Spaces the prefetches evenly over the body, outside its branches and loops.
fn interleave(body: &mut Vec<Code>, prefetches: Vec<Code>) {
    let (len, count) = (body.len(), prefetches.len());
    let (mut prefetches, mut depth) = (prefetches.into_iter().enumerate().peekable(), 0);
    for (at, code) in std::mem::take(body).into_iter().enumerate() {
        depth += i32::from(matches!(code, Code::If(_) | Code::Loop(_)));
        depth -= i32::from(matches!(code, Code::EndIf | Code::Again(_)));
        body.push(code);
        while let Some((_, prefetch)) =
            prefetches.next_if(|(number, _)| depth == 0 && number * len < (at + 1) * count)
        {
            body.push(prefetch);
        }
    }
}
