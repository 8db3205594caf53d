//! The problems that are timed.

use std::fmt;

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum List {
    /// Small column-major products
    Gemm,
    /// Square matrices times vectors, plain and transposed
    Gemv,
    /// Products as finite-element codes issue them
    Fem,
    /// Items round the size at which faer or cuBLAS takes over
    Sizes,
    /// GEMM and GEMV of every side from 2 to 64. On a GPU, with every transpose and both betas.
    Every,
    /// Square items of sides 65 to 256
    Large,
    /// Square items that share A or B
    Shared,
    /// Square items with gaps between their columns, on a GPU only
    Padded,
}

/// Unless its name says otherwise, a form is column-major with no gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Plain,
    TransposedA,
    TransposedB,
    TransposedBoth,
    /// All row-major, with B transposed.
    RowsTransposedB,
    SharedA,
    SharedB,
    /// With a gap after each column.
    Padded,
    /// With alpha = -1.
    BatchFastest,
}

#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// m, n and k.
    pub sizes: [usize; 3],
    pub form: Form,
    /// Whether beta is 1, and not 0.
    pub adds: bool,
}

impl Form {
    pub fn is_row_major(self, operand: usize) -> bool {
        matches!(
            (self, operand),
            (Self::TransposedA, 0)
                | (Self::TransposedB, 1)
                | (Self::TransposedBoth, 0 | 1)
                | (Self::RowsTransposedB, 0 | 2)
        )
    }
}

impl List {
    pub fn problems(self, on_gpu: bool) -> Vec<Problem> {
        use Form::*;
        let of = |form, sizes: &[[usize; 3]]| {
            sizes.iter().map(|&sizes| Problem { sizes, form, adds: false }).collect::<Vec<_>>()
        };
        let adding = |problems: Vec<Problem>| {
            Vec::from_iter(problems.into_iter().map(|problem| Problem { adds: true, ..problem }))
        };
        let squares =
            |form, sides: &[usize]| of(form, &Vec::from_iter(sides.iter().map(|&side| [side; 3])));
        let cubes = |sides: &[usize]| squares(Plain, sides);
        let vectors = [3, 4, 8, 10, 16, 27, 32, 64].map(|side| [side, 1, side]);
        let parts = match self {
            Self::Gemm if on_gpu => vec![
                cubes(&[2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 27, 32, 48, 64, 96]),
                of(
                    Plain,
                    &[
                        [8, 8, 24],
                        [10, 10, 12],
                        [27, 27, 81],
                        [24, 24, 48],
                        [3, 3, 8],
                        [5, 16, 4],
                        [3, 27, 3],
                    ],
                ),
            ],
            Self::Gemm => vec![
                cubes(&[2, 3, 4, 5, 6, 8, 10, 16, 20, 27, 32, 64]),
                of(Plain, &[[8, 8, 24], [27, 27, 81]]),
            ],
            Self::Gemv => vec![of(Plain, &vectors), of(TransposedA, &vectors)],
            Self::Fem => vec![
                of(RowsTransposedB, &[[8, 8, 24], [10, 10, 12], [27, 27, 81]]),
                of(SharedB, &[[3, 3, 8], [3, 3, 27]]),
                adding(of(TransposedA, &[[12, 6, 6], [12, 12, 6], [24, 24, 48]])),
                of(
                    SharedA,
                    &[[5, 16, 4], [5, 20, 4], [5, 25, 4], [11, 1, 10], [24, 1, 20], [24, 1, 35]],
                ),
                adding(squares(BatchFastest, &[5, 10])),
            ],
            Self::Every => {
                let (sides, forms) = (
                    Vec::from_iter(2..=64),
                    &[Plain, TransposedA, TransposedB, TransposedBoth]
                        [..if on_gpu { 4 } else { 1 }],
                );
                let vectors = Vec::from_iter(sides.iter().map(|&side| [side, 1, side]));
                let both = forms
                    .iter()
                    .map(|&form| squares(form, &sides))
                    .chain(forms.iter().take(2).map(|&form| of(form, &vectors)));
                let both = Vec::from_iter(both.flatten());
                if on_gpu { vec![both.clone(), adding(both)] } else { vec![both] }
            }
            Self::Large => {
                vec![cubes(&[65, 67, 72, 77, 80, 85, 96, 100, 112, 119, 128, 144, 160, 200, 256])]
            }
            Self::Shared => [SharedA, SharedB]
                .map(|form| squares(form, &[3, 8, 13, 20, 32, 45, 64, 80, 100, 128, 256]))
                .into(),
            Self::Padded if on_gpu => {
                vec![squares(Padded, &[3, 8, 13, 20, 27, 32, 41, 50, 64, 80])]
            }
            Self::Padded => vec![],
            Self::Sizes => vec![
                cubes(&[72, 80, 96, 125, 128, 160, 256]),
                of(Plain, &[[32, 32, 512], [32, 32, 640], [125, 1, 125], [300, 1, 300]]),
            ],
        };
        parts.concat()
    }
}

impl Problem {
    /// The rows and columns of A, B and C.
    pub fn sides(&self) -> [[usize; 2]; 3] {
        let [m, n, k] = self.sizes;
        [[m, k], [k, n], [m, n]]
    }

    /// The elements between the end of one column and the start of the next.
    pub fn gap(&self) -> usize {
        if self.form == Form::Padded { 2 } else { 0 }
    }

    /// The elements of A, B and C that each item has to itself, gaps included.
    pub fn own_elements(&self) -> [usize; 3] {
        let shared = [self.form == Form::SharedA, self.form == Form::SharedB, false];
        let sizes = self.sides().map(|[rows, cols]| (rows + self.gap()) * cols);
        [0, 1, 2].map(|x| if shared[x] { 0 } else { sizes[x] })
    }

    /// The item, row and column strides of A, B and C.
    pub fn strides(&self, count: usize) -> [[isize; 3]; 3] {
        [0, 1, 2].map(|x| {
            let ([rows, cols], item) = (self.sides()[x], self.own_elements()[x]);
            let strides = match (self.form, x) {
                (Form::BatchFastest, _) => [1, count, count * rows],
                (form, x) if form.is_row_major(x) => [item, cols, 1],
                _ => [item, 1, rows + self.gap()],
            };
            strides.map(|stride| stride as isize)
        })
    }

    pub fn alpha_and_beta(&self) -> [f64; 2] {
        [if self.form == Form::BatchFastest { -1.0 } else { 1.0 }, self.adds.into()]
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [m, n, k] = self.sizes;
        let form = match self.form {
            Form::Plain => "",
            Form::TransposedA => " A'",
            Form::RowsTransposedB => " rows, B'",
            Form::SharedA => " shared A",
            Form::SharedB => " shared B",
            Form::Padded => " padded",
            Form::TransposedB => " B'",
            Form::TransposedBoth => " A', B'",
            Form::BatchFastest => " batch fastest",
        };
        write!(
            f,
            "{m}x{n}x{k}{form}{}",
            if self.adds && self.form != Form::BatchFastest { ", add" } else { "" }
        )
    }
}
