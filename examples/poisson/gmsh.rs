//! Parsing a Gmsh file with mshio, so that its node tags are kept and its faults are named.

use anyhow::{Result, anyhow, bail, ensure};
use mshio::error::MshParserErrorKind;
use mshio::{MshData, MshParserError};

/// Every block of nodes in the result has its tags.
pub fn parse(bytes: &[u8]) -> Result<MshData<u64, i32, f64>> {
    let number_size = binary_number_size(bytes)?;
    let bytes = claiming_gaps(bytes, number_size);
    let file = mshio::parse_msh_bytes(&bytes);
    Ok(file.map_err(|error| explain(&bytes, number_size.is_none(), &error))?.data)
}

/// The bytes in each count and tag of a binary file, or `None` for any other file.
fn binary_number_size(bytes: &[u8]) -> Result<Option<usize>> {
    let header = String::from_utf8_lossy(&bytes[..bytes.len().min(64)]);
    match Vec::from_iter(header.split_ascii_whitespace())[..] {
        ["$MeshFormat", "4.1", kind, size, _, ..] => {
            ensure!(["4", "8"].contains(&size), "expected a data size of 4 or 8, found {size}");
            Ok((kind == "1").then_some(size.parse()?))
        }
        ["$MeshFormat", version, _, ..] if version != "4.1" => {
            bail!("unsupported format {version}: save it as Gmsh version 4.1")
        }
        _ => Ok(None),
    }
}

/// mshio drops the node tags, in whatever order they are, unless the $Nodes header says that they have gaps. It uses
/// that header's node count, least tag and greatest tag for nothing else, so this copy of the file replaces them.
fn claiming_gaps(bytes: &[u8], number_size: Option<usize>) -> Vec<u8> {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let mut before = Vec::new();
    for line in lines.by_ref() {
        before.extend(line);
        if line.trim_ascii() == b"$Nodes" {
            break;
        }
    }
    let rest = &bytes[before.len()..];
    let edited = match number_size {
        // These bytes mean the same in either byte order.
        Some(size) => rest.get(4 * size..).map(|after| {
            [&before, &rest[..size], &vec![1; 2 * size], &vec![u8::MAX; size], after].concat()
        }),
        None => lines.find(|line| !line.trim_ascii().is_empty()).and_then(|header| {
            let blocks = header.trim_ascii().split(u8::is_ascii_whitespace).next()?;
            let after: Vec<_> = lines.flatten().copied().collect();
            Some([&before, blocks, b" 1 1 2\n", &after].concat())
        }),
    };
    edited.unwrap_or_else(|| bytes.to_vec())
}

/// mshio's own message prints the rest of the file in hexadecimal.
fn explain(bytes: &[u8], is_text: bool, error: &MshParserError<&[u8]>) -> anyhow::Error {
    let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
    let is_padded = |line: &[u8]| {
        let Some(line) = line.strip_suffix(b"\n") else { return false };
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let is_heading = line.starts_with(b"$") || line.starts_with(b"4.1 ");
        is_heading && line.trim_ascii_end() != line
    };
    if [&b"\xEF\xBB\xBF"[..], b"\xFF\xFE", b"\xFE\xFF"].iter().any(|mark| bytes.starts_with(mark)) {
        return anyhow!("the file starts with a byte-order mark: save it as UTF-8 without one");
    }
    if !bytes.starts_with(b"$MeshFormat") {
        return anyhow!("not a Gmsh mesh: it does not start with $MeshFormat");
    }
    if bytes.starts_with(b"$MeshFormat\r4") {
        return anyhow!("the lines end in a carriage return alone: save it with LF or CRLF");
    }
    if is_text && let Some(line) = lines().position(is_padded) {
        return anyhow!("line {} has trailing spaces: remove them from every line", line + 1);
    }
    let last_line = lines().rfind(|line| !line.trim_ascii().is_empty()).unwrap_or_default();
    let cause = match error.first_msh_error() {
        _ if !last_line.starts_with(b"$End") => "the file is truncated: it ends inside a section",
        Some(MshParserErrorKind::Unimplemented) => "the file has something unsupported",
        _ => "the file is damaged or truncated",
    };
    let unread = error.backtrace.first().map_or(0, |(rest, _)| rest.len());
    let read = &bytes[..bytes.len() - unread];
    let position = match is_text {
        true => format!("line {}", 1 + read.iter().filter(|&&byte| byte == b'\n').count()),
        false => format!("byte {}", read.len()),
    };
    let places = error.backtrace.iter().rev().filter_map(|(_, kind)| kind.context());
    anyhow!("{cause} (at {})", Vec::from_iter([&position[..]].into_iter().chain(places)).join(", "))
}
