//! The command line, which is upstream's.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use teamblas::HaloBuffers;

use crate::kernel::Settings;

/// Upstream's short forms of more than one letter, which clap does not have.
const SHORT_FORMS: [(&str, &str); 6] = [
    ("-ek", "--exclude-kernels"),
    ("-ev", "--exclude-variants"),
    ("-pk", "--print-kernels"),
    ("-pv", "--print-variants"),
    ("-od", "--outdir"),
    ("-of", "--outfile"),
];

/// Runs kernels of the RAJA Performance Suite, and checks their results.
///
/// The exit status is 1 if a checksum fails, and 2 if the run is refused or breaks off.
#[derive(Parser)]
#[command(name = "teamblas-suite", version)]
pub struct Options {
    /// Kernels, with or without their group's prefix, or groups [default: all]
    #[arg(short, long, num_args = 1.., value_delimiter = ',', value_name = "NAME")]
    pub kernels: Vec<String>,
    /// Kernels or groups to leave out (-ek)
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "NAME")]
    pub exclude_kernels: Vec<String>,
    /// Base_Seq, Rayon or CUDA [default: all that can run]
    #[arg(short, long, num_args = 1.., value_delimiter = ',', value_name = "NAME")]
    pub variants: Vec<String>,
    /// Variants to leave out (-ev)
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "NAME")]
    pub exclude_variants: Vec<String>,

    /// The size that each kernel comes as near to as it can [default: its own]
    #[arg(long, group = "sizing", value_parser = positive)]
    pub size: Option<f64>,
    /// A factor on each kernel's default size
    #[arg(long, group = "sizing", value_parser = positive, value_name = "FACTOR")]
    pub sizefact: Option<f64>,
    /// The least size at which upstream allocates this much
    #[arg(long, group = "sizing", value_parser = positive, value_name = "BYTES")]
    pub memory_allocated: Option<f64>,
    /// Run LLNL's range of sizes, and write the saturation points and plots to FOM/
    #[arg(long, group = "sizing")]
    pub sweep: bool,
    /// Run the largest size that LLNL timed on an H100, and compare with that time
    #[arg(long, group = "sizing")]
    pub published: bool,

    /// Independent problems in each call, for the kernels that are linear algebra
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "published", value_name = "COUNT")]
    pub batch: u32,

    /// The bins of MULTI_REDUCE
    #[arg(long = "multi_reduce_num_bins", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1 << 24), conflicts_with = "published", value_name = "COUNT")]
    multi_reduce_num_bins: u32,
    /// Move the corners of the INTSC kernels' hexahedra at random by up to this share of a side, so that all pairs differ
    #[arg(long = "intsc_warp", default_value_t = 0.0, value_parser = share, conflicts_with = "published", value_name = "SHARE")]
    intsc_warp: f64,
    /// Where the halo kernels keep their messages on CUDA
    #[arg(long, default_value = "CudaPinned", value_name = "SPACE")]
    cuda_mpi_data_space: DataSpace,

    /// Exactly this many repetitions [default: each kernel's own]
    #[arg(long, value_name = "REPS")]
    pub checkrun: Option<NonZeroUsize>,
    /// A factor on each kernel's default repetitions, unless --checkrun is given
    #[arg(long, default_value_t = 1.0, value_parser = positive, value_name = "FACTOR")]
    pub repfact: f64,
    /// Passes through the whole run, of which the times are averaged
    #[arg(long, default_value = "1", value_name = "COUNT")]
    pub npasses: NonZeroUsize,
    /// The threads of the Rayon variant [default: this rank's share of the cores]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024), value_name = "COUNT")]
    pub threads: Option<u16>,

    /// The folder for the reports (-od)
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    pub outdir: PathBuf,
    /// The prefix of the reports that upstream has too (-of)
    #[arg(long, default_value = "RAJAPerf", value_name = "PREFIX")]
    pub outfile: String,
    /// List the kernels (-pk)
    #[arg(long)]
    pub print_kernels: bool,
    /// List the variants (-pv)
    #[arg(long)]
    pub print_variants: bool,
    /// Show what would run, and write nothing
    #[arg(long)]
    pub dryrun: bool,
}

/// Those of upstream's kinds of memory that messages can be in here.
#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum DataSpace {
    CudaPinned,
    CudaDevice,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x| (0.0..=0.5).contains(x)).ok_or("expected a number from 0 to 0.5")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0).ok_or("expected a number above 0")
}

impl Options {
    pub fn settings(&self) -> Settings {
        let buffers = match self.cuda_mpi_data_space {
            DataSpace::CudaPinned => HaloBuffers::Host,
            DataSpace::CudaDevice => HaloBuffers::Device,
        };
        Settings { bins: self.multi_reduce_num_bins as usize, warp: self.intsc_warp, buffers }
    }

    pub fn from_command_line() -> Result<Self, clap::Error> {
        let long_form = |word| {
            SHORT_FORMS
                .iter()
                .find(|(short, _)| word == *short)
                .map_or(word, |(_, long)| long.into())
        };
        Self::try_parse_from(std::env::args_os().map(long_form))
    }
}
