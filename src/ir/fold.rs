//! Products with a mirror-symmetric matrix, in even-odd form.
//!
//! Such a matrix stays the same, or changes its sign, when both its rows and its columns are reversed. The sums and the
//! differences of a line's mirrored entries then each meet a matrix of a quarter of the size.

use super::graph::{Access, Action, ChainGraph, Literal};
use crate::scalar::{C64, ScalarKind};

/// Mirrored entries may differ by this many epsilons of the largest entry.
const TOLERANCE: f64 = 256.0;

/// The sides of a matrix that is folded. A smaller one gains nothing, and a line of a larger one outgrows the registers.
const SIDES: std::ops::RangeInclusive<usize> = 3..=16;

/// How a contraction is folded. Its first operand has the lines, and its second is the matrix, a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fold {
    /// The axis of the result that counts the matrix's rows.
    pub(super) axis: usize,
    /// Whether the matrix changes its sign in the mirror, as a derivative does.
    pub(super) is_odd: bool,
}

/// The entries of a matrix that is a view of a constant.
pub(crate) struct ConstantMatrix {
    sides: [usize; 2],
    entries: Vec<C64>,
    epsilon: f64,
}

impl ConstantMatrix {
    /// `None` if the step is no constant.
    pub(crate) fn new(graph: &ChainGraph, access: &Access, sides: [usize; 2]) -> Option<Self> {
        let Action::Constant(values) = &graph.steps[access.step].action else { return None };
        let place = |e: usize| {
            access.offset + e / sides[1] * access.strides[0] + e % sides[1] * access.strides[1]
        };
        let entries = (0..sides[0] * sides[1]).map(|e| values[place(e)].value()).collect();
        let is_single = graph.scalar.real() == ScalarKind::F32;
        Some(Self {
            sides,
            entries,
            epsilon: if is_single { f32::EPSILON.into() } else { f64::EPSILON },
        })
    }

    /// The factor of a contraction of this depth, whose rows run along `axis` of the result's `shape`.
    pub(super) fn factor(
        graph: &ChainGraph,
        access: &Access,
        shape: &[usize],
        [axis, depth]: [usize; 2],
    ) -> Option<Self> {
        let strides = vec![access.strides[axis], access.strides[shape.len()]];
        Self::new(graph, &Access { strides, ..*access }, [shape[axis], depth])
    }

    /// An entry, for a message.
    pub(crate) fn entry(&self, [i, j]: [usize; 2]) -> String {
        let entry = self.entries[i * self.sides[1] + j];
        if entry.im == 0.0 { entry.re.to_string() } else { entry.to_string() }
    }

    pub(crate) fn into_action(self) -> Action {
        Action::Constant(self.entries.into_iter().map(Literal::new).collect())
    }

    /// Whether it changes its sign in the mirror. If it is not mirror-symmetric, the error is the row and the column of
    /// an entry that spoils the nearer of the two symmetries.
    pub(crate) fn parity(&self) -> Result<bool, [usize; 2]> {
        let size = |x: C64| if x.is_finite() { x.re.abs().max(x.im.abs()) } else { f64::NAN };
        let largest = self.entries.iter().map(|&x| size(x)).fold(0.0, f64::max);
        let [even, odd] = [1.0, -1.0].map(|sign| {
            let pairs = self.entries.iter().zip(self.entries.iter().rev());
            let gaps = pairs.map(|(x, mirrored)| size(x - mirrored * sign)).enumerate();
            gaps.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).expect("it has entries")
        });
        let (is_odd, (entry, gap)) = if odd.1 < even.1 { (true, odd) } else { (false, even) };
        match gap <= TOLERANCE * self.epsilon * largest {
            true => Ok(is_odd),
            false => Err([entry / self.sides[1], entry % self.sides[1]]),
        }
    }

    /// What row `i` multiplies the sum and the difference of a line's entry `j` and its mirror image by. They are
    /// those of the nearest matrix that is exactly symmetric.
    pub(super) fn coefficients(&self, i: usize, j: usize, is_odd: bool) -> [f64; 2] {
        let (cols, sign) = (self.sides[1], if is_odd { -1.0 } else { 1.0 });
        let mean = |e: usize| {
            self.entries[e].re / 2.0 + sign * self.entries[self.entries.len() - 1 - e].re / 2.0
        };
        let (left, right) = (mean(i * cols + j), mean(i * cols + cols - 1 - j));
        [left / 2.0 + right / 2.0, left / 2.0 - right / 2.0]
    }
}

impl Fold {
    /// How to fold the contraction of `lines` with `matrix`, if what it reads of that is mirror-symmetric.
    pub(crate) fn of(
        graph: &ChainGraph,
        shape: &[usize],
        depth: usize,
        [lines, matrix]: [&Access; 2],
    ) -> Option<Self> {
        let mut moving = (0..shape.len()).filter(|&axis| matrix.strides[axis] > 0);
        let axis = moving.next().filter(|&axis| lines.strides[axis] == 0)?;
        if moving.next().is_some() || !SIDES.contains(&shape[axis]) || !SIDES.contains(&depth) {
            return None;
        }
        let is_odd = ConstantMatrix::factor(graph, matrix, shape, [axis, depth])?.parity().ok()?;
        Some(Self { axis, is_odd })
    }
}
