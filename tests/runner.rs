//! The suite's program, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

#[cfg(feature = "mpi")]
#[path = "common/mpirun.rs"]
mod mpirun;

const PROGRAM: &str = env!("CARGO_BIN_EXE_teamblas-suite");
/// Those that can run.
const KERNELS: usize = if cfg!(feature = "mpi") { 82 } else { 79 };

/// The exit status, the output and the messages.
fn run(folder: &Path, arguments: &str) -> (i32, String, String) {
    finish(&mut Command::new(PROGRAM), folder, arguments)
}

fn finish(command: &mut Command, folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = command
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("CUDA_VISIBLE_DEVICES", "")
        .output()
        .unwrap();
    let [out, messages] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    (output.status.code().unwrap(), out, messages)
}

fn fields(path: impl AsRef<Path>) -> Vec<Vec<String>> {
    let text = fs::read_to_string(path).unwrap();
    text.lines().map(|line| line.split(',').map(|field| field.trim().into()).collect()).collect()
}

#[test]
fn other_bins_and_warped_pairs_are_other_problems_than_upstreams() {
    let folder = tempdir().unwrap();
    for (kernel, flag, values) in [
        ("MULTI_REDUCE", "multi_reduce_num_bins", ["10", "1000"]),
        ("INTSC_HEXHEX", "intsc_warp", ["0", "0.3"]),
        ("INTSC_HEXRECT", "intsc_warp", ["0", "0.3"]),
    ] {
        let [usual, other] = values.map(|value| {
            let arguments =
                format!("-k {kernel} -ev CUDA --size 1000 --checkrun 1 --{flag} {value}");
            let (status, table, messages) = run(folder.path(), &arguments);
            assert_eq!((status, table.matches("PASSED").count()), (0, 2), "{table}{messages}");
            fields(folder.path().join("checksums.csv"))[1][4].clone()
        });
        assert_ne!(usual, other);
    }
}

#[test]
fn the_mean_over_published_times_leaves_out_those_that_are_not_comparable() {
    let folder = tempdir().unwrap();
    let has_mean = |kernel| {
        let (status, table, messages) =
            run(folder.path(), &format!("-k {kernel} -v Rayon --published --checkrun 1"));
        assert_eq!(status, 0, "{table}{messages}");
        table.contains("as a geometric mean")
    };
    assert_eq!(["MULTI_REDUCE", "ENERGY"].map(has_mean), [false, true]);
}

#[test]
fn writes_both_reports() {
    let folder = tempdir().unwrap();
    let (status, table, messages) = run(
        folder.path(),
        "-k MASS3DPA Stream -ek Stream_ADD,dot --size 1000 --checkrun 3 --npasses 2 --threads 3 -od a/b -of Mine",
    );
    assert_eq!((status, table.matches("PASSED").count()), (0, 8), "{table}{messages}");
    assert!(messages.contains("not running CUDA"));

    let checksums = fields(folder.path().join("a/b/checksums.csv"));
    assert_eq!(checksums[0], ["kernel", "variant", "actual_size", "reps", "checksum", "result"]);
    let [kernel, variant, size, reps, checksum, result] = &checksums[8][..] else {
        panic!("{checksums:?}")
    };
    assert_eq!(
        [kernel, variant, size, reps, result],
        ["Apps_MASS3DPA", "Rayon", "1024", "3", "PASSED"]
    );
    assert_eq!(checksum.split('e').next().unwrap().len(), 18);

    let data = fields(folder.path().join("a/b/Mine-kernel-run-data.csv"));
    assert_eq!(
        (data.len(), &*data[0][0]),
        (
            10,
            if cfg!(feature = "mpi") {
                "Kernels run on 1 MPI ranks"
            } else {
                "Kernels run without MPI"
            }
        )
    );
    assert_eq!(
        data[1][..6],
        ["Kernel", "Variant", "Tuning", "Problem size", "Checksum", "Mean time per rep (sec.)"]
    );
    let [seconds, gibs, gflops] = [5, 6, 7].map(|column| data[9][column].parse::<f64>().unwrap());
    approx::assert_relative_eq!(
        [gibs * seconds * 1024_f64.powi(3), gflops * seconds * 1e9][..],
        [40896.0, 81104.0][..],
        max_relative = 1e-4
    );
}

#[test]
fn every_kernel_runs_at_the_smallest_sizes() {
    for size in [1, 9, 100] {
        let (status, table, messages) =
            run(tempdir().unwrap().path(), &format!("--size {size} --checkrun 2"));
        assert_eq!(
            (status, table.matches("PASSED").count()),
            (0, 2 * KERNELS),
            "{table}{messages}"
        );
    }
}

#[test]
fn a_batch_has_upstreams_checksum_and_all_its_counts() {
    let (folder, kernels) = (
        tempdir().unwrap(),
        "GEMM,2MM,3MM,ATAX,MVT,GESUMMV,GEMVER,MAT_MAT_SHARED,LTIMES_NOVIEW,DAXPY,DOT,FIR",
    );
    let (status, table, messages) =
        run(folder.path(), &format!("-k {kernels} --batch 5 --size 1000 --checkrun 3"));
    assert_eq!((status, table.matches("PASSED").count()), (0, 24), "{table}{messages}");
    assert!(messages.contains("--batch does not apply to FIR\n"), "{messages}");
    let daxpy = &fields(folder.path().join("RAJAPerf-kernel-run-data.csv"))[2];
    let [seconds, gflops] = [5, 7].map(|column| daxpy[column].parse::<f64>().unwrap());
    approx::assert_relative_eq!(gflops * seconds * 1e9, 10_000.0, max_relative = 1e-4);
}

#[test]
#[cfg(not(feature = "mpi"))]
fn a_kernel_that_needs_mpi_says_so() {
    let (status, table, messages) = run(tempdir().unwrap().path(), "-k Comm --size 1 --checkrun 1");
    assert!(
        status == 0
            && table.matches("PASSED").count() == 4
            && messages.matches("needs the `mpi` feature").count() == 3
    );
    let (status, _, messages) = run(tempdir().unwrap().path(), "-k COPY HALO_SENDRECV");
    assert!(status == 2 && messages.contains("Comm_HALO_SENDRECV is unavailable"), "{messages}");
}

/// All ranks have the same data, so upstream's checksums for one hold for any number.
#[test]
#[cfg(feature = "mpi")]
fn every_rank_runs_and_one_reports() {
    for (ranks, flags) in [
        (1, "--size 100000 --checkrun 1"),
        (2, "--size 10000 --checkrun 3"),
        (4, "--size 1000 --checkrun 3"),
    ] {
        let folder = tempdir().unwrap();
        let run =
            |arguments: &str| finish(mpirun::mpirun(ranks).arg(PROGRAM), folder.path(), arguments);
        let (status, table, messages) = run(&format!("-k Comm DAXPY {flags}"));
        assert_eq!(
            (status, table.matches("PASSED").count(), messages.matches("not running CUDA").count()),
            (0, 12, 1),
            "{table}{messages}"
        );
        assert_eq!(
            fields(folder.path().join("RAJAPerf-kernel-run-data.csv"))[0],
            [format!("Kernels run on {ranks} MPI ranks")]
        );
        for (arguments, message) in
            [("-k Com", "the nearest is Comm"), ("-k DAXPY -od checksums.csv", "cannot write")]
        {
            let (status, _, messages) = run(arguments);
            assert_eq!((status, messages.matches(message).count()), (2, 1), "{messages}");
        }
    }
}

#[test]
fn listing_and_dry_runs_write_nothing() {
    let folder = tempdir().unwrap();
    let kernels = run(folder.path(), "-pk").1;
    assert_eq!(
        (kernels.lines().count(), kernels.matches("unavailable").count()),
        (82, 82 - KERNELS)
    );
    assert_eq!(run(folder.path(), "-pv").1, "Base_Seq\nRayon\nCUDA\n");
    for (flags, size, reps) in [
        ("--sizefact 0.5 --repfact 0.1", "499968", "5"),
        ("--memory-allocated 150000000", "3629184", "50"),
    ] {
        let (status, plan, _) =
            run(folder.path(), &format!("--dryrun -k ltimes -ev Base_Seq -od new {flags}"));
        let row: Vec<_> = plan.lines().last().unwrap().split('|').map(str::trim).collect();
        assert_eq!((status, &row[1..5]), (0, &["Apps_LTIMES", "Rayon", size, reps][..]));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn bad_requests_are_refused_with_nothing_written() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("checksums.csv"), "old").unwrap();
    for (arguments, message) in [
        ("-k MAS3DPA", "the nearest is MASS3DPA"),
        ("-ek Aps", "the nearest is Apps"),
        ("-v Rayn", "the nearest is Rayon"),
        ("-v CUDA", "cannot run CUDA"),
        ("-k COPY -ek Stream", "is excluded"),
        ("-k IF_QUAD --published", "no time"),
        ("-k INTSC_HEXHEX --size 2e9", "of memory"),
        ("--size 1e30", "past the limit"),
        ("--memory-allocated 1e30", "past the limit"),
        ("--size 0", "above 0"),
        ("--sizefact nan", "above 0"),
        ("--checkrun 0", "--checkrun"),
        ("--threads 0", "--threads"),
        ("--batch 0", "--batch"),
        ("--multi_reduce_num_bins 0", "--multi_reduce_num_bins"),
        ("--intsc_warp 0.6", "from 0 to 0.5"),
        ("--cuda-mpi-data-space CudaManaged", "CudaPinned, CudaDevice"),
        ("-k POLYBENCH --batch 4000000000", "of memory"),
        ("-k SORT --checkrun 100000000", "of memory"),
        ("--size 5 --sweep", "cannot be used with"),
        ("-od checksums.csv", "cannot write"),
        ("-of missing/prefix", "cannot write"),
    ] {
        let (status, _, messages) = run(folder.path(), arguments);
        assert!(status == 2 && messages.contains(message), "{arguments}: {messages}");
    }
    assert_eq!(
        (fs::read_dir(folder.path()).unwrap().count(), fields(folder.path().join("checksums.csv"))),
        (1, vec![vec!["old".into()]])
    );
}

#[test]
fn a_sweep_gives_saturation_points_and_plots() {
    let folder = tempdir().unwrap();
    let (status, _, messages) =
        run(folder.path(), "--sweep -k LTIMES HALO_PACKING_FUSED -v Rayon --checkrun 1");
    assert_eq!(status, 0, "{messages}");
    let (merits, all) = (
        fields(folder.path().join("FOM/combined_fom.csv")),
        fields(folder.path().join("checksums.csv")),
    );
    assert_eq!((merits.len(), all.len()), (3, 23));
    assert!(all.iter().any(|row| row[..3] == merits[1][..3]));
    assert_eq!(merits[2][..3], ["Comm_HALO_PACKING_FUSED", "Rayon", "11543176"]);
    assert_eq!(
        fields(folder.path().join("RAJAPerf_factor_3000-kernel-run-data.csv"))[2][3],
        "3629184"
    );
    let plot = fs::read_to_string(folder.path().join("FOM/Apps_LTIMES.svg")).unwrap();
    assert!(plot.contains("Nominal GFLOP/s") && plot.contains("Rayon") && plot.contains("<circle"));
}
