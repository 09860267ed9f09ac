//! The bytes of a saved file as text, and that text as lines.
//!
//! A file has one encoding: that of its byte order mark, or the one that the user names, or else the
//! one that `chardetng` guesses. Bytes that are not text in it become U+FFFD, which readers refuse.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Take, Write};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The detector prefers the encoding that is usual under a country's domain: here Windows-1252.
const WESTERN_DOMAIN: &[u8] = b"uk";
/// The detector is slow, so it sees chunks this long, up to the first that is not all ASCII.
const CHUNK: u64 = 1 << 14;

/// The text of a whole file, whose encoding nobody names.
pub(crate) fn decode(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(decoding(bytes, None)?.0)
}

/// The text of a TOML file, as TOML can read it. That has no lone carriage return, with which old files
/// end their lines. Word processors also change quotes and spaces.
pub(crate) fn plain_toml(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    text.replace(['“', '”'], "\"").replace(['‘', '’'], "'")
}

/// The text of a stream, and the encoding that was guessed for it if that is not UTF-8.
pub(crate) fn decoding(
    mut bytes: impl Read,
    named: Option<&'static Encoding>,
) -> io::Result<(impl BufRead, Option<&'static Encoding>)> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A pipe cannot be read twice, so what the detector sees is kept.
    let mut seen = tempfile::spooled_tempfile(1 << 19);
    let mut known = named;
    while known.is_none() {
        let mut chunk = Vec::new();
        let is_last = bytes.by_ref().take(CHUNK).read_to_end(&mut chunk)? < CHUNK as usize;
        if seen.stream_position()? == 0 {
            known = Encoding::for_bom(&chunk).map(|(marked, _)| marked);
        }
        seen.write_all(&chunk)?;
        if detector.feed(&chunk, is_last) || is_last {
            break;
        }
    }
    seen.rewind()?;
    let encoding = known.unwrap_or(detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow));
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.encoding(Some(encoding)).bom_override(true).build(seen.chain(bytes));
    Ok((BufReader::new(text), (known.is_none() && encoding != UTF_8).then_some(encoding)))
}

/// Numbered lines, which may end in `\n`, `\r\n` or `\r`. As a reader it gives at most one line at a
/// time, so whatever parses it can be told how far it has read.
pub(crate) struct Lines<R> {
    /// The caller sets its limit, to bound the memory that a line takes.
    pub text: Take<R>,
    /// The number of the latest line.
    pub number: u64,
    /// Whether a line after the last has been asked for.
    pub is_past_end: bool,
    line: Cursor<Vec<u8>>,
}

impl<R: BufRead> Lines<R> {
    /// The lines of a text that comes after `number` others.
    pub(crate) fn new(text: R, number: u64) -> Self {
        Self { text: text.take(0), number, is_past_end: false, line: Cursor::default() }
    }

    /// The next line, ending in `\n`, or nothing after the last.
    pub(crate) fn next_line(&mut self) -> io::Result<&[u8]> {
        self.line.set_position(0);
        let line = self.line.get_mut();
        line.clear();
        let ending = loop {
            let ahead = self.text.fill_buf()?;
            let end = ahead.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let ending = end.map(|end| ahead[end]);
            let length = end.unwrap_or(ahead.len());
            line.extend_from_slice(&ahead[..length]);
            self.text.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                break ending;
            }
        };
        if ending == Some(b'\r') && self.text.fill_buf()?.starts_with(b"\n") {
            self.text.consume(1);
        }
        self.is_past_end = ending.is_none() && line.is_empty();
        if !self.is_past_end {
            self.number += 1;
            line.push(b'\n');
        }
        Ok(line)
    }
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            self.next_line()?;
        }
        self.line.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::WINDOWS_1252;

    use super::*;

    #[test]
    fn windows_1252_is_recognized_however_late_in_the_file() {
        let lines = "±1 ½ ¼ ¾* 4·^ –1 –½ “{1|0}” ‘*2’ {½|–¼} {1|0}\u{a0} 1½+±2 2×^ température,* Müller ^² ±±1";
        for line in lines.split(' ') {
            for lines_before in [0, 40_000] {
                let text = format!("{}{line}\n", "*2\n".repeat(lines_before));
                assert!(decode(&WINDOWS_1252.encode(&text).0).unwrap() == text, "{line}");
            }
        }
    }

    #[test]
    fn a_line_end_that_two_reads_share_is_still_one() {
        let mut lines = Lines::new(b"a\r".chain(&b"\n"[..]).chain(&b"\r\rb\r\nc"[..]), 0);
        lines.text.set_limit(u64::MAX);
        assert_eq!(io::read_to_string(&mut lines).unwrap(), "a\n\n\nb\nc\n");
        assert_eq!(lines.number, 5);
    }
}
