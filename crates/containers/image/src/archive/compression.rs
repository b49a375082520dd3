//! The ways in which a tar file is compressed. The first bytes decide, since a media type may be absent or wrong.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const GZIP: &[u8] = &[0x1f, 0x8b];
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
const UNSUPPORTED: [(&[u8], &str); 2] = [(b"\xfd7zXZ\0", "xz"), (b"BZh91AY", "bzip2")];
const BUFFER_BYTES: usize = 256 << 10;

pub(super) fn is_compressed(start: &[u8]) -> bool {
    [GZIP, ZSTD].into_iter().chain(UNSUPPORTED.map(|(magic, _)| magic)).any(|magic| start.starts_with(magic))
}

pub(crate) fn decompressed(stream: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let mut stream = BufReader::with_capacity(BUFFER_BYTES, stream);
    let start = stream.fill_buf()?;
    if let Some((_, name)) = UNSUPPORTED.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(io::Error::other(format!("it is compressed with {name}, and only gzip and zstd are read")));
    }
    Ok(if start.starts_with(GZIP) {
        Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(stream)))
    } else if start.starts_with(ZSTD) {
        Box::new(ZstdFrames { stream, decoder: FrameDecoder::new(), is_in_frame: false })
    } else {
        Box::new(stream)
    })
}

/// ruzstd's own reader stops after one frame, and a `zstd:chunked` layer has one for each file.
struct ZstdFrames<R> {
    stream: R,
    decoder: FrameDecoder,
    is_in_frame: bool,
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.is_in_frame && self.decoder.can_collect() > 0 {
                return self.decoder.read(buffer);
            }
            if self.is_in_frame && !self.decoder.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.decoder.decode_blocks(&mut self.stream, one_block).map_err(io::Error::other)?;
                continue;
            }
            self.is_in_frame = false;
            if self.stream.fill_buf()?.is_empty() {
                return Ok(0);
            }
            match self.decoder.reset(&mut self.stream) {
                Ok(()) => self.is_in_frame = true,
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    io::copy(&mut self.stream.by_ref().take(length.into()), &mut io::sink())?;
                }
                Err(error) => return Err(io::Error::other(error)),
            }
        }
    }
}
