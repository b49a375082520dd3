//! The part of an archive that a thread has read last. Its next entry is often the next in the file, and one large read
//! costs less than many small ones.

use std::ops::Range;

use super::bytes::Identity;
use super::{Bytes, Fault};

/// Reading ahead doubles with each read that follows the last, up to this.
const MOST_AHEAD: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Window {
    buffer: Vec<u8>,
    /// Where the contents of the buffer are from.
    holds: Option<(Identity, Range<u64>)>,
}

impl Window {
    pub(super) fn read(&mut self, bytes: &Bytes, offset: u64, len: usize) -> Result<&[u8], Fault> {
        let same_bytes = self.holds.as_ref().filter(|(identity, _)| identity.is(bytes));
        let held = same_bytes.map(|(_, held)| held.clone()).filter(|held| held.contains(&offset));
        if let Some(held) = held.as_ref().filter(|held| len as u64 <= held.end - offset) {
            return Ok(&self.buffer[(offset - held.start) as usize..][..len]);
        }
        let ahead = held.map_or(0, |held| MOST_AHEAD.min(2 * (held.end - held.start) as usize));
        let filled = len.max(bytes.len().saturating_sub(offset).min(ahead as u64) as usize);
        self.holds = None;
        bytes.read_into(offset, filled, &mut self.buffer)?;
        self.holds = Some((bytes.identity(), offset..offset + filled as u64));
        Ok(&self.buffer[..len])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_in_any_order_give_the_bytes_that_are_there() {
        let data: Vec<_> = (0..200_000_u32).map(|number| (number % 251) as u8).collect();
        let bytes = Bytes::in_memory(data.clone());
        let mut window = Window::default();
        let forwards = (0..data.len() - 900).step_by(700);
        for offset in forwards.clone().chain(forwards.rev()).chain([data.len() - 900]) {
            assert_eq!(window.read(&bytes, offset as u64, 900).ok(), Some(&data[offset..][..900]), "at {offset}");
        }
        assert!(window.read(&bytes, data.len() as u64 - 899, 900).is_err());
    }

    #[test]
    fn one_archive_never_gets_the_bytes_of_another() {
        let whole = Bytes::in_memory(b"abcd".into());
        let mut window = Window::default();
        assert_eq!(window.read(&whole, 0, 4).ok(), Some(&b"abcd"[..]));
        assert_eq!(window.read(&whole.part(2, 2).ok().unwrap(), 0, 2).ok(), Some(&b"cd"[..]));
        drop(whole);
        for text in [b"ef", b"gh"] {
            assert_eq!(window.read(&Bytes::in_memory(text.into()), 0, 2).ok(), Some(&text[..]));
        }
    }
}
