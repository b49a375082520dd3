//! Gives a zip file the flaws that no library writes on purpose.

use anyhow::{Context, Result, bail};

const RECORD: &[u8] = b"PK\x01\x02";
const RECORD_SIZE: usize = 46;
const END_SIZE: usize = 22;

/// `archive`, which has no comment, with one edit of those that docs/contributing/testing.md lists under `--- edit`.
pub fn edit(mut archive: Vec<u8>, edit: &str) -> Result<Vec<u8>> {
    let (kind, value) = edit.split_once('=').context("an edit is KIND=VALUE")?;
    let last = archive.windows(RECORD.len()).rposition(|it| it == RECORD).context("the archive has no entry")?;
    let end = archive.len() - END_SIZE;
    match kind {
        "extra" => {
            let at = last + RECORD_SIZE + number(&archive, last + 28) + number(&archive, last + 30);
            insert(&mut archive, at, &hex(value)?, last + 30);
        }
        "comment" => insert(&mut archive, end, &hex(value)?, last + 32),
        "name" => {
            let (old, new) = value.split_once(':').context("a name is OLD:HEX")?;
            while let Some(at) = archive.windows(old.len()).position(|it| it == old.as_bytes()) {
                archive[at..at + old.len()].copy_from_slice(&hex(new)?);
            }
        }
        "record" | "end" => {
            let (offset, bytes) = value.split_once(':').context("a field is OFFSET:HEX")?;
            let at = if kind == "record" { last } else { end } + offset.parse::<usize>()?;
            let bytes = hex(bytes)?;
            archive[at..at + bytes.len()].copy_from_slice(&bytes);
        }
        _ => bail!("`{kind}` is not an edit of docs/contributing/testing.md"),
    }
    Ok(archive)
}

/// Inserts into the directory, and adds as much to the length at `length` and to the size of the directory.
fn insert(archive: &mut Vec<u8>, at: usize, bytes: &[u8], length: usize) {
    archive.splice(at..at, bytes.iter().copied());
    for field in [length, archive.len() - END_SIZE + 12] {
        let sum = (number(archive, field) + bytes.len()) as u16;
        archive[field..field + 2].copy_from_slice(&sum.to_le_bytes());
    }
}

fn number(archive: &[u8], at: usize) -> usize {
    u16::from_le_bytes([archive[at], archive[at + 1]]).into()
}

fn hex(digits: &str) -> Result<Vec<u8>> {
    digits.as_bytes().chunks(2).map(|pair| Ok(u8::from_str_radix(str::from_utf8(pair)?, 16)?)).collect()
}
