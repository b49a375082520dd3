//! From the bytes of a log to the lines that the JVM wrote.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::carrier::{Carrier, Take};
use crate::json;

/// A longer line is read in pieces. A whole trace on one line, as in a JSON log, fits many times.
pub(crate) const LONGEST_LINE: usize = 1 << 20;
const BUFFER_BYTES: usize = 1 << 16;

const GZIP: &[u8] = b"\x1f\x8b";
/// How other compressed files start, and the command that unpacks each kind.
const COMPRESSED: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "unzip -p"),
    (b"BZh", "bzcat"),
    (b"\xfd7zXZ\0", "xzcat"),
    (b"\x28\xb5\x2f\xfd", "zstdcat"),
    (b"\x04\x22\x4d\x18", "lz4cat"),
    (b"7z\xbc\xaf\x27\x1c", "7z x -so"),
    (b"LPKSHHRH", "journalctl --file"),
];

/// The text of a log, which rotation may have gzipped, and PowerShell may have saved as UTF-16.
pub(crate) fn text_of<'a>(input: impl Read + 'a) -> io::Result<impl Read + 'a> {
    let mut input = BufReader::new(input);
    let is_gzipped = input.fill_buf()?.starts_with(GZIP);
    let bytes: Box<dyn Read + 'a> = if is_gzipped { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

/// Gives `take` each line with its number. The lines of a trace that was logged as one record share a number.
pub(crate) fn for_each(text: impl Read, take: &mut Take) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, text);
    let mut carrier = Carrier::default();
    let (mut line, mut number, mut after_return) = (Vec::new(), 0, false);
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            carrier.line(number + 1, &String::from_utf8_lossy(&line), take);
            carrier.finish(take);
            return Ok(());
        }
        let end = memchr::memchr2(b'\n', b'\r', buffer);
        let part = &buffer[..end.unwrap_or(buffer.len())];
        line.extend_from_slice(part);
        if let Some((_, command)) = COMPRESSED.iter().find(|(magic, _)| number == 0 && line.starts_with(magic)) {
            return Err(io::Error::other(format!("it is not text; pipe it in from `{command}`")));
        }
        if let Some(end) = end {
            if !(after_return && line.is_empty() && buffer[end] == b'\n') {
                number += 1;
                carrier.line(number, &String::from_utf8_lossy(&line), take);
            }
            after_return = buffer[end] == b'\r';
            line.clear();
        } else if line.len() >= LONGEST_LINE {
            // Log4j 2's compact JsonLayout puts all its records on one line, unless it is told to end each.
            let (records, used) = json::leading_records(&line);
            records.iter().for_each(|record| carrier.record(number + 1, record, take));
            line.drain(..used);
            if records.is_empty() {
                carrier.line(number + 1, &String::from_utf8_lossy(&std::mem::take(&mut line)), take);
            }
        }
        let used = end.map_or(buffer.len(), |end| end + 1);
        reader.consume(used);
    }
}
