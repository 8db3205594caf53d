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
}

/// Unless its name says otherwise, a form is column-major with no gaps, and beta is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Plain,
    TransposedA,
    /// All row-major, with B transposed.
    RowsTransposedB,
    SharedA,
    SharedB,
    /// With beta = 1.
    AddTransposedA,
    /// With alpha = -1 and beta = 1.
    BatchFastest,
}

#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// m, n and k.
    pub sizes: [usize; 3],
    pub form: Form,
}

impl List {
    pub fn problems(self, on_gpu: bool) -> Vec<Problem> {
        use Form::*;
        let of = |form, sizes: &[[usize; 3]]| {
            sizes.iter().map(|&sizes| Problem { sizes, form }).collect::<Vec<_>>()
        };
        let cubes = |sides: &[usize]| {
            sides.iter().map(|&side| Problem { sizes: [side; 3], form: Plain }).collect()
        };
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
                of(AddTransposedA, &[[12, 6, 6], [12, 12, 6], [24, 24, 48]]),
                of(
                    SharedA,
                    &[[5, 16, 4], [5, 20, 4], [5, 25, 4], [11, 1, 10], [24, 1, 20], [24, 1, 35]],
                ),
                of(BatchFastest, &[[5; 3], [10; 3]]),
            ],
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

    /// The elements of A, B and C that each item has to itself.
    pub fn own_elements(&self) -> [usize; 3] {
        let shared = [self.form == Form::SharedA, self.form == Form::SharedB, false];
        [0, 1, 2].map(|x| if shared[x] { 0 } else { self.sides()[x].iter().product() })
    }

    /// The item, row and column strides of A, B and C.
    pub fn strides(&self, count: usize) -> [[isize; 3]; 3] {
        [0, 1, 2].map(|x| {
            let ([rows, cols], item) = (self.sides()[x], self.own_elements()[x]);
            let strides = match (self.form, x) {
                (Form::BatchFastest, _) => [1, count, count * rows],
                (Form::TransposedA | Form::AddTransposedA, 0) | (Form::RowsTransposedB, 0 | 2) => {
                    [item, cols, 1]
                }
                _ => [item, 1, rows],
            };
            strides.map(|stride| stride as isize)
        })
    }

    pub fn alpha_and_beta(&self) -> (f64, f64) {
        match self.form {
            Form::AddTransposedA => (1.0, 1.0),
            Form::BatchFastest => (-1.0, 1.0),
            _ => (1.0, 0.0),
        }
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
            Form::AddTransposedA => " A', add",
            Form::BatchFastest => " batch fastest",
        };
        write!(f, "{m}x{n}x{k}{form}")
    }
}
