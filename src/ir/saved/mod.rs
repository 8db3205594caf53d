//! A recorded graph as a file. `docs/saved-chains.md` describes it.
//!
//! `format.rs` has the types of version 1, which never change. `write.rs` and `read.rs` convert them, and `verify.rs` holds
//! what has been read to the rules that recording keeps.

mod format;
mod json;
mod read;
mod verify;
mod write;

use self::format::{Chain, File, Heading};
pub(crate) use self::read::Solvers;
use super::ChainGraph;
use crate::error::{Result, ensure};

const FORMAT: &str = "teamblas chain";
const VERSION: u64 = 1;

pub(crate) const MAX_BYTES: usize = 64 << 20;

/// The text of a graph and of the messages of its failures. It is refused if it could not be loaded.
pub(crate) fn save(graph: &ChainGraph, messages: Vec<String>, solvers: Solvers) -> Result<String> {
    let chain = write::chain(graph, messages);
    read::graph(&chain, solvers)?;
    let file =
        File { format: FORMAT.into(), version: VERSION, checksum: Some(checksum(&chain)), chain };
    let text = json::compact(&file) + "\n";
    check_length(text.len()).map(|()| text)
}

pub(crate) fn load(text: &[u8], solvers: Solvers) -> Result<(ChainGraph, Vec<String>)> {
    check_length(text.len())?;
    // An editor may have added a byte order mark.
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let Heading { format, version } = json::parse(text)?;
    ensure!(format == FORMAT, Format, "expected the format {FORMAT:?}, found {format:.40?}");
    ensure!(
        version <= VERSION,
        Format,
        "expected version {VERSION}, found version {version}, which needs a newer release of teamblas"
    );
    ensure!(version == VERSION, Format, "expected version {VERSION}, found version {version}");
    let File { checksum: stored, chain, .. } = json::parse(text)?;
    ensure!(
        stored.is_none_or(|stored| stored == checksum(&chain)),
        Format,
        "it is damaged: its checksum is not that of its contents"
    );
    Ok((read::graph(&chain, solvers)?, chain.messages))
}

fn check_length(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MAX_BYTES,
        Format,
        "it is too large: expected at most {} MiB",
        MAX_BYTES >> 20
    );
    Ok(())
}

/// That of the compact text, so that spacing and the order of keys do not count.
fn checksum(chain: &Chain) -> u32 {
    crc32fast::hash(json::compact(chain).as_bytes())
}

/// The texts that `tests/saved` keeps, end to end.
#[cfg(test)]
pub(crate) fn samples() -> String {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved/version-1")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn every_kind_of_parameter_and_step_has_a_sample() {
    use format::{COMMON_OPS, COMPLEX_OPS, KINDS, REAL_OPS};
    let kinds = KINDS.iter().map(|(name, _)| format!(r#""kind":"{name}""#));
    let ops = [COMMON_OPS, COMPLEX_OPS, REAL_OPS]
        .concat()
        .into_iter()
        .map(|(name, _)| format!(r#"{{"map":"{name}"}}"#));
    let actions = ["load", "constant", "contract", "fold", "iterate", "store"]
        .map(|name| format!(r#"[{{"{name}":"#));
    let plain = ["position", "stack", "fail"].map(|name| format!(r#"["{name}","#));
    let samples = samples();
    let missing = Vec::from_iter(
        kinds.chain(ops).chain(actions).chain(plain).filter(|part| !samples.contains(part)),
    );
    assert_eq!(missing, [""; 0]);
}
