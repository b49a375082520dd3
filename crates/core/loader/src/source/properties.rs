//! The format of `java.util.Properties`.

use java_properties::{LineContent, PropertiesIter};

/// Each costs far more memory than its bytes.
const MOST_PAIRS: usize = 200_000;

/// Why a properties file cannot be read.
#[derive(Clone, Debug)]
pub struct PropertiesError {
    pub message: String,
    pub line: Option<u32>,
}

/// The keys, values and lines of a properties file, in its order.
pub fn parse_properties(file: &[u8]) -> Result<Vec<(String, String, u32)>, PropertiesError> {
    let mut pairs = Vec::new();
    // Java reads a byte order mark as the start of the first key. The reader would honour it, so it gets plain UTF-8.
    let text = encoding_rs::WINDOWS_1252.decode_without_bom_handling(file).0;
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        let line = line.map_err(|error| PropertiesError {
            message: error.to_string(),
            line: error.line_number().map(|number| number as u32),
        })?;
        let number = line.line_number() as u32;
        if let LineContent::KVPair(key, value) = line.consume_content() {
            pairs.push((key, value, number));
        }
        if pairs.len() > MOST_PAIRS {
            return Err(PropertiesError {
                message: format!("it has more than {MOST_PAIRS} keys, the limit"),
                line: None,
            });
        }
    }
    Ok(pairs)
}
