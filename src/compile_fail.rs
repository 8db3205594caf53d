//! Misuse that must not compile.

/// A documentation test of `$body`, after `$setting`.
macro_rules! case {
    ($flags:literal, $setting:literal, $body:literal) => {
        concat!(
            "```",
            $flags,
            "\nuse teamblas::*;\n",
            $setting,
            $body,
            "\nOk::<(), Error>(())\n```"
        )
    };
}

macro_rules! on_host {
    ($flags:literal, $body:literal) => {
        case!(
            $flags,
            "let cpu = Cpu::new();
             let (x, mut y) = (Array::from_vec(vec![0.0], [1])?, Array::from_vec(vec![0.0], [1])?);",
            $body
        )
    };
}

/// The setting compiles, so each case fails for its own reason.
#[doc = on_host!("", "gemm(&cpu, 1.0, x.view(), x.view(), 0.0, y.view_mut())?;")]
///
/// Static rank 3 is not a matrix, as an input or as the output.
#[doc = on_host!("compile_fail,E0277", "let a = View::new(&[0.0; 6], [2, 3, 1])?; gemm(&cpu, 1.0, a, x.view(), 0.0, y.view_mut())?;")]
#[doc = on_host!("compile_fail,E0277", "gemv(&cpu, 1.0, x.view(), x.view(), 0.0, y.view_mut().reshape([1, 1, 1])?)?;")]
///
/// The output cannot be an input too.
#[doc = on_host!("compile_fail,E0502", "gemm(&cpu, 1.0, x.view(), y.view(), 0.0, y.view_mut())?;")]
#[doc = on_host!("compile_fail,E0502", "let mut c = y.view_mut(); gemm(&cpu, 1.0, x.view(), c.view(), 0.0, c.view_mut())?;")]
///
/// A writable view cannot be copied, broadcast, or outlive its data.
#[doc = on_host!("compile_fail,E0382", "let c = y.view_mut(); let twins = (c, c);")]
#[doc = on_host!("compile_fail,E0599", "y.view_mut().broadcast(0, 2)?;")]
#[doc = on_host!("compile_fail,E0505", "let c = y.view_mut(); drop(y); gemm(&cpu, 1.0, x.view(), x.view(), 0.0, c)?;")]
///
/// A team's scratch cannot outlive its item, and its closure cannot write what all teams share.
#[doc = on_host!("compile_fail,E0521", "let kept = std::sync::Mutex::new(None); for_each_team(&cpu, 1, Scratch::<f64, _>::new([1])?, |_, t| Result::Ok(*kept.lock().unwrap() = Some(t)))?;")]
#[doc = on_host!("compile_fail,E0596", "for_each_team(&cpu, 1, (), |team, ()| team.scale(2.0, y.view_mut()))?;")]
struct RanksAndAliasing;

#[cfg(feature = "cuda")]
macro_rules! on_device {
    ($flags:literal, $body:literal) => {
        case!(
            $flags,
            "let (gpu, host) = (Cuda::new(0)?, Array::from_vec(vec![0.0], [1])?);
             let upload = || Array::from_slice(&gpu, &[0.0], [1]);
             let (x, mut y) = (upload()?, upload()?);",
            $body
        )
    };
}

#[cfg(feature = "cuda")]
/// The setting compiles, so each case fails for its own reason.
#[doc = on_device!("no_run", "gemm(&gpu, 1.0, x.view(), x.view(), 0.0, y.view_mut())?;")]
///
/// Host memory cannot go to the GPU, nor device memory to the CPU.
#[doc = on_device!("compile_fail,E0308", "gemm(&gpu, 1.0, host.view(), x.view(), 0.0, y.view_mut())?;")]
#[doc = on_device!("compile_fail,E0308", "gemm(&Cpu::new(), 1.0, host.view(), host.view(), 0.0, y.view_mut())?;")]
///
/// The host cannot read device memory in place.
#[doc = on_device!("compile_fail,E0599", "x.view().get([0])?;")]
#[doc = on_device!("compile_fail,E0599", "x.as_slice();")]
struct HostAndDevice;
