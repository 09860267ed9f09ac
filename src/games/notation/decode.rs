//! The bytes of a saved file, as text in which every line ends in `\n`.
//!
//! A byte order mark, or the caller, names the encoding. Otherwise `chardetng` recognizes it, one
//! line at a time, so that a stray byte changes the meaning of no other line. In a line that is
//! neither UTF-8 nor Windows-1252, the doubtful bytes become U+FFFD, which every reader refuses.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The detector prefers the encoding that is usual under a country's domain: here Windows-1252.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// The text of a whole file.
pub(crate) fn decode(bytes: &[u8]) -> String {
    io::read_to_string(decoding(bytes, None, u64::MAX)).expect("a slice can always be read")
}

/// The text of a stream, as valid UTF-8. A line of more than `longest` bytes is decoded in pieces.
pub(crate) fn decoding(
    bytes: impl Read,
    encoding: Option<&'static Encoding>,
    longest: u64,
) -> impl Read {
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    let bytes = BufReader::new(LineFeeds { text, follows_return: false });
    Lines { bytes, longest, decoded: Cursor::default() }
}

/// Decodes each line by itself.
struct Lines<R> {
    bytes: R,
    longest: u64,
    decoded: Cursor<String>,
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.fill_buf()?.is_empty() {
            // The detector leaves valid UTF-8 as it is, so many such lines are taken at once.
            let ahead = self.bytes.fill_buf()?;
            let valid =
                &ahead[..Encoding::utf8_valid_up_to(&ahead[..ahead.len().min(buffer.len())])];
            if let Some(end) = valid.iter().rposition(|&byte| byte == b'\n') {
                return self.bytes.read(&mut buffer[..=end]);
            }
            let mut line = Vec::new();
            self.bytes.by_ref().take(self.longest).read_until(b'\n', &mut line)?;
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&line, true);
            let encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);
            // One line is too little to trust any rarer guess, which could change a label in silence.
            let encoding = if encoding == WINDOWS_1252 { encoding } else { UTF_8 };
            self.decoded = Cursor::new(encoding.decode_without_bom_handling(&line).0.into_owned());
        }
        self.decoded.read(buffer)
    }
}

/// Turns each `\r\n`, and each lone `\r`, into `\n`.
struct LineFeeds<R> {
    text: R,
    follows_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            if length == 0 || !self.follows_return && !buffer[..length].contains(&b'\r') {
                return Ok(length);
            }
            let mut kept = 0;
            for place in 0..length {
                let byte = buffer[place];
                if byte != b'\n' || !self.follows_return {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.follows_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_windows_1252_is_recognized_among_lines_of_utf_8() {
        let lines = [
            "±1",
            "½",
            "¼",
            "¾*",
            "4·^",
            "–1",
            "–½",
            "“{1|0}”",
            "‘*2’",
            "{½|–¼}",
            "{1|0}\u{a0}",
            "1½ + ±2",
            "2×^",
            "température,*",
            "Müller",
            "^²",
            "±±1",
        ];
        let misread = |line: &&&str| {
            let line = format!("{line}\n");
            let bytes = ["↑½\n".as_bytes(), &WINDOWS_1252.encode(&line).0, "↓".as_bytes()];
            decode(&bytes.concat()) != format!("↑½\n{line}↓")
        };
        assert_eq!(lines.iter().filter(misread).collect::<Vec<_>>(), [&""; 0]);
    }

    #[test]
    fn a_line_end_that_two_reads_share_is_still_one() {
        let text = b"a\r".chain(&b"\n"[..]).chain(&b"\r\rb\r\n"[..]);
        let text = LineFeeds { text, follows_return: false };
        assert_eq!(io::read_to_string(text).unwrap(), "a\n\n\nb\n");
    }
}
