//! A kernel's arrays, on the host or on a GPU.

use teamblas::{Array, Cuda, Device, Element, Host, Memory, Result, Static};

pub type Vector<T, M = Host> = Array<T, Static<1>, M>;

pub struct Data<M: Memory = Host> {
    pub reals: Vec<Vector<f64, M>>,
    pub ints: Vec<Vector<i32, M>>,
    pub longs: Vec<Vector<i64, M>>,
    /// Inputs and results that are on the host for every variant.
    pub scalars: Vec<f64>,
    /// For the kernels whose repetitions differ, which count them with `next_rep`.
    pub reps_done: usize,
}

impl<M: Memory> Data<M> {
    /// The number of the repetition that is starting.
    pub fn next_rep(&mut self) -> usize {
        self.reps_done += 1;
        self.reps_done - 1
    }
}

impl Data {
    pub fn new(reals: impl IntoIterator<Item = Result<Vector<f64>>>) -> Result<Self> {
        let reals = reals.into_iter().collect::<Result<_>>()?;
        Ok(Self { reals, ints: Vec::new(), longs: Vec::new(), scalars: Vec::new(), reps_done: 0 })
    }

    pub fn upload(&self, gpu: &Cuda) -> Result<Data<Device>> {
        fn all<T: Element>(gpu: &Cuda, arrays: &[Vector<T>]) -> Result<Vec<Vector<T, Device>>> {
            arrays.iter().map(|x| Array::from_slice(gpu, x.as_slice(), [x.len()])).collect()
        }
        Ok(Data {
            reals: all(gpu, &self.reals)?,
            ints: all(gpu, &self.ints)?,
            longs: all(gpu, &self.longs)?,
            scalars: self.scalars.clone(),
            reps_done: self.reps_done,
        })
    }

    pub fn download(&mut self, copy: &Data<Device>) -> Result<()> {
        fn all<T: Element>(from: &[Vector<T, Device>], to: &mut [Vector<T>]) -> Result<()> {
            from.iter().zip(to).try_for_each(|(from, to)| from.copy_to_slice(to.as_mut_slice()))
        }
        (self.scalars, self.reps_done) = (copy.scalars.clone(), copy.reps_done);
        all(&copy.reals, &mut self.reals)?;
        all(&copy.ints, &mut self.ints)?;
        all(&copy.longs, &mut self.longs)
    }
}

/// All of a list, for a pattern to name.
pub fn arrays<T, const N: usize>(list: &mut [T]) -> &mut [T; N] {
    list.try_into().expect("a kernel names every array that it made")
}

/// The same, as slices.
pub fn slices<T: Element, const N: usize>(list: &mut [Vector<T>]) -> [&mut [T]; N] {
    arrays(list).each_mut().map(Vector::as_mut_slice)
}
