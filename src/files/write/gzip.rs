//! A gzip encoder that compresses blocks in parallel.
//!
//! Each block is deflated separately, with the preceding input as its dictionary, and ends on a byte
//! boundary. Their concatenation is one ordinary gzip member (RFC 1952). Block boundaries depend only
//! on the input and on calls to `flush`, so the output is the same at any thread count.

use std::io::{self, Write};

use flate2::{Compress, Compression, Crc, FlushCompress};
use rayon::prelude::*;

/// The magic number, the deflate method, no flags, no time, no extra flags and an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];
/// An empty deflate block with fixed codes, marked as the last.
const FINAL_BLOCK: [u8; 2] = [0x03, 0x00];
/// On feature rows, level 3 compresses half as fast for 5% less output, and takes as long as
/// formatting the rows does.
const LEVEL: u32 = 2;
const BLOCK_BYTES: usize = 256 << 10;
/// Deflate's maximum match distance.
const DICTIONARY_BYTES: usize = 32 << 10;
/// Blocks buffered for each thread, so that threads seldom wait for the slowest block.
const BLOCKS_PER_THREAD: usize = 8;

pub(super) struct ParallelGzipEncoder<W> {
    sink: W,
    /// The dictionary of the next block, followed by the input that is not yet compressed.
    buffer: Vec<u8>,
    dictionary_length: usize,
    checksum: Crc,
}

impl<W: Write> ParallelGzipEncoder<W> {
    /// Writes the gzip header to `sink`.
    pub fn new(mut sink: W) -> io::Result<Self> {
        sink.write_all(&HEADER)?;
        Ok(Self { sink, buffer: Vec::new(), dictionary_length: 0, checksum: Crc::new() })
    }

    /// Writes the remaining input and the gzip trailer, and returns the sink.
    pub fn finish(mut self) -> io::Result<W> {
        self.compress_buffer()?;
        let [sum, length] = [self.checksum.sum(), self.checksum.amount()].map(u32::to_le_bytes);
        self.sink.write_all(&[&FINAL_BLOCK[..], &sum, &length].concat())?;
        Ok(self.sink)
    }

    fn compress_buffer(&mut self) -> io::Result<()> {
        let buffer = &self.buffer;
        let starts = (self.dictionary_length..buffer.len()).into_par_iter().step_by(BLOCK_BYTES);
        let blocks = starts.with_max_len(1).map(|start| {
            let dictionary = &buffer[start.saturating_sub(DICTIONARY_BYTES)..start];
            compress_block(dictionary, &buffer[start..buffer.len().min(start + BLOCK_BYTES)])
        });
        for (block, checksum) in blocks.collect::<io::Result<Vec<_>>>()? {
            self.sink.write_all(&block)?;
            self.checksum.combine(&checksum);
        }
        self.buffer.drain(..self.buffer.len().saturating_sub(DICTIONARY_BYTES));
        self.dictionary_length = self.buffer.len();
        Ok(())
    }
}

impl<W: Write> Write for ParallelGzipEncoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let batch_bytes = rayon::current_num_threads() * BLOCKS_PER_THREAD * BLOCK_BYTES;
        if self.buffer.len() - self.dictionary_length == batch_bytes {
            self.compress_buffer()?;
        }
        let length = bytes.len().min(self.dictionary_length + batch_bytes - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.compress_buffer()?;
        self.sink.flush()
    }
}

/// Returns the deflate blocks of `input`, none of them marked as the last, and its checksum.
fn compress_block(dictionary: &[u8], input: &[u8]) -> io::Result<(Vec<u8>, Crc)> {
    /// With an eighth of the input's length, this exceeds deflate's worst expansion.
    const OVERHEAD_BYTES: usize = 1024;
    let mut compressor = Compress::new(Compression::new(LEVEL), false);
    if !dictionary.is_empty() {
        compressor.set_dictionary(dictionary)?;
    }
    let mut output = Vec::with_capacity(input.len() + input.len() / 8 + OVERHEAD_BYTES);
    compressor.compress_vec(input, &mut output, FlushCompress::Sync)?;
    if compressor.total_in() != input.len() as u64 || output.len() == output.capacity() {
        return Err(io::Error::other("the compressed block exceeds its output buffer"));
    }
    let mut checksum = Crc::new();
    checksum.update(input);
    Ok((output, checksum))
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::read::GzDecoder;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn compress_parts(parts: &[&[u8]], thread_count: usize) -> Vec<u8> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| {
            let mut encoder = ParallelGzipEncoder::new(Vec::new()).unwrap();
            for (index, part) in parts.iter().enumerate() {
                if index > 0 {
                    encoder.flush().unwrap();
                }
                encoder.write_all(part).unwrap();
            }
            encoder.finish().unwrap()
        })
    }

    /// `GzDecoder` reads only the first member, and verifies its checksum and length.
    fn decompress_member(compressed: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        GzDecoder::new(compressed).read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn output_is_one_member_and_independent_of_thread_count() {
        let lines = (0..300_000).map(|row| format!("{} qid:{}\n", row % 7, row / 50));
        let text = lines.collect::<String>().into_bytes();
        assert!(text.len() > BLOCKS_PER_THREAD * BLOCK_BYTES);
        let compressed = compress_parts(&[&text], 1);
        assert!(compressed.len() < text.len() / 10);
        assert!(decompress_member(&compressed) == text);
        assert!(compress_parts(&[&text], 3) == compressed);
    }

    #[test]
    fn incompressible_input_round_trips_at_block_boundaries_and_flushes() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let bytes: Vec<u8> = (0..=BLOCK_BYTES).map(|_| rng.random()).collect();
        for length in [0, 1, BLOCK_BYTES, BLOCK_BYTES + 1] {
            let parts = [&bytes[..length], &[], &bytes[..length / 2]];
            assert!(decompress_member(&compress_parts(&parts, 2)) == parts.concat(), "{length}");
        }
    }
}
