//! The bytes of a saved file, as text.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a file: UTF-8 or UTF-16, with a byte order mark or without, or else Windows-1252.
/// Every line ends in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    // Mostly-ASCII UTF-16 has a zero in many of its pairs, always on the same side.
    let mostly_zero = |first: usize| {
        bytes.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count() * 8 > bytes.len()
    };
    let guess = match bytes {
        _ if mostly_zero(1) => UTF_16LE,
        _ if mostly_zero(0) => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => WINDOWS_1252,
    };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((guess, 0));
    let text = encoding.decode_without_bom_handling(&bytes[mark..]).0;
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}
