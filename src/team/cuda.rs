//! The user's own CUDA C++, run by teams.

use super::TeamPolicy;
use super::league::TeamSize;
use crate::backend::TeamLaunch;
use crate::{Argument, Cuda, Device, Result};

/// A `TeamKernel` is a function of your own in CUDA C++, which a team of GPU threads runs on each item. The repository's
/// `docs/cuda-teams.md` describes what it may call.
///
/// The function takes the team, and then one parameter for each argument. It is compiled at the
/// first launch with each set of types, item shapes and team size, and is then cached.
///
/// ```no_run
/// use teamblas::{Array, Cuda, Scratch, TeamKernel};
///
/// let gpu = Cuda::new(0)?;
/// let source = "__device__ void cube(auto& team, auto a, auto square, auto c) {
///     team.gemm(1, a, a, 0, square);
///     team.gemm(1, square, a, 0, c);
/// }";
/// let a = Array::from_slice(&gpu, &[1.0; 900], (100, [3, 3]))?;
/// let mut c = Array::<f64, _, _>::zeros(&gpu, (100, [3, 3]))?;
/// let arguments = [a.view().into(), Scratch::<f64, _>::new([3, 3])?.into(), c.view_mut().into()];
/// // SAFETY: the function only calls team operations.
/// unsafe { TeamKernel::new(&gpu, source, "cube").launch(100, arguments)? };
/// assert_eq!(c.to_vec()?, [9.0; 900]);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TeamKernel {
    gpu: Cuda,
    source: String,
    function: String,
}

impl TeamKernel {
    /// Makes a kernel of the `__device__` function in `source` that `function` names, with any template arguments. Nothing
    /// is compiled until [`launch`](Self::launch).
    pub fn new(gpu: &Cuda, source: impl Into<String>, function: impl Into<String>) -> Self {
        Self { gpu: gpu.clone(), source: source.into(), function: function.into() }
    }

    /// Queues one team for each item that `policy` counts. A view with batch axes gives each team its own item, and a
    /// read-only view with none is shared.
    ///
    /// # Errors
    /// It fails with [`Compile`](crate::ErrorKind::Compile) if NVRTC rejects the function, as it does for a wrong shape in a
    /// team operation; the message has the log, with the line numbers of the source. It fails with
    /// [`Scratch`](crate::ErrorKind::Scratch) if the scratch does not fit in shared memory, with
    /// [`BatchCount`](crate::ErrorKind::BatchCount) if a view does not have one item for each team, and with
    /// [`Policy`](crate::ErrorKind::Policy) if the team size is not 1 to 1024. Nothing has then been written.
    ///
    /// # Safety
    /// The function must stay within its arguments, write only those that are writable, and be free
    /// of data races. One that only calls team operations, with no operand both read and written by
    /// a product or a transposed copy, does.
    pub unsafe fn launch<'a>(
        &self,
        policy: impl Into<TeamPolicy>,
        mut arguments: impl AsMut<[Argument<'a, Device>]>,
    ) -> Result<()> {
        let TeamPolicy { league, size, .. } = policy.into();
        let team_size = if let TeamSize::Exactly(size) = size { Some(size) } else { None };
        let launch =
            TeamLaunch { source: &self.source, function: &self.function, league, team_size };
        // SAFETY: the caller promises that the function stays within its arguments and has no data races.
        unsafe { self.gpu.launch_teams(launch, arguments.as_mut()) }
    }
}
