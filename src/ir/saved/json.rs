//! JSON text to and from the types of the format.

use serde::Serialize;
use serde::de::DeserializeOwned;
use struson::reader::{JsonReader, JsonStreamReader, ReaderError};
use struson::serde::DeserializerError;
use struson::writer::{JsonStreamWriter, JsonWriter};

use super::read::too_deep;
use crate::error::{Result, error};

/// The text with no spacing.
pub(super) fn compact(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let mut writer = JsonStreamWriter::new(&mut bytes);
    writer.serialize_value(value).expect("it has only text, whole numbers and lists");
    writer.finish_document().expect("a vector takes any bytes");
    String::from_utf8(bytes).expect("JSON is text")
}

pub(super) fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    let mut reader = JsonStreamReader::new(text);
    let whole = reader.deserialize_next().and_then(|value| {
        reader.consume_trailing_whitespace()?;
        Ok(value)
    });
    whole.map_err(|why| match why {
        // The parser's own limit on nesting is above what the deepest loops need.
        DeserializerError::MaxNestingDepthExceeded(_)
        | DeserializerError::ReaderError(ReaderError::MaxNestingDepthExceeded { .. }) => too_deep(),
        why => error!(Format, "it is damaged, or is no saved chain: {:.200}", why.to_string()),
    })
}

/// The checksums in users' files are of this form.
#[test]
fn text_is_escaped_as_in_version_1() {
    assert_eq!(compact(&["σ/\"\\\n\t\0\x1f\x7f"]), "[\"σ/\\\"\\\\\\n\\t\\u0000\\u001F\x7f\"]");
}
