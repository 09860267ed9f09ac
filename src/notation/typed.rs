//! Text as people type and save it, reduced to the ASCII that the parser reads.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::latex;

/// Stands for a centred dot or an empty set, which have no ASCII spelling of their own.
pub(crate) const DOT: u8 = 1;
pub(super) const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const FRACTIONS: [(char, &str); 18] = [
    ('½', "1/2"),
    ('¼', "1/4"),
    ('¾', "3/4"),
    ('⅛', "1/8"),
    ('⅜', "3/8"),
    ('⅝', "5/8"),
    ('⅞', "7/8"),
    ('⅓', "1/3"),
    ('⅔', "2/3"),
    ('⅕', "1/5"),
    ('⅖', "2/5"),
    ('⅗', "3/5"),
    ('⅘', "4/5"),
    ('⅙', "1/6"),
    ('⅚', "5/6"),
    ('⅐', "1/7"),
    ('⅑', "1/9"),
    ('⅒', "1/10"),
];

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

/// A stretch of the typed text that means nothing, and why.
pub(crate) struct Unreadable {
    pub span: Range<usize>,
    pub message: String,
}

/// Typed text in ASCII, with a way back to where each byte came from.
pub(crate) struct Plain<'a> {
    pub text: Cow<'a, str>,
    /// The typed span of each byte. Empty if the text is as it was typed.
    origins: Vec<Range<usize>>,
}

impl<'a> Plain<'a> {
    pub(crate) fn new(typed: &'a str) -> Result<Self, Unreadable> {
        let is_plain =
            |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'\\' | b'$' | b'~');
        if typed.bytes().all(is_plain) && !typed.contains("+_") && !typed.contains("-_") {
            return Ok(Self { text: typed.into(), origins: Vec::new() });
        }
        let mut reader = Reader {
            typed,
            at: 0,
            start: 0,
            text: String::new(),
            origins: Vec::new(),
            braces: latex::Braces::new(typed),
        };
        while reader.peek().is_some() {
            reader.symbol()?;
        }
        reader.origins.push(typed.len()..typed.len());
        Ok(Self { text: reader.text.into(), origins: reader.origins })
    }

    /// The typed span that a span of the plain text came from.
    pub(crate) fn origin(&self, span: Range<usize>) -> Range<usize> {
        let Some(last) = self.origins.len().checked_sub(1) else { return span };
        let start = self.origins[span.start.min(last)].start;
        start..self.origins[span.end.saturating_sub(1).min(last)].end.max(start)
    }
}

pub(super) struct Reader<'a> {
    pub typed: &'a str,
    pub at: usize,
    /// Where the symbol being read began.
    pub start: usize,
    pub text: String,
    origins: Vec<Range<usize>>,
    pub braces: latex::Braces,
}

impl Reader<'_> {
    pub(super) fn rest(&self) -> &str {
        &self.typed[self.at..]
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn emit(&mut self, text: &str) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), self.start..self.at);
    }

    pub(super) fn unreadable(&self, message: impl Into<String>) -> Unreadable {
        Unreadable { span: self.start..self.at, message: message.into() }
    }

    /// Reads the run of digits that `value` recognizes.
    fn digits(&mut self, value: impl Fn(char) -> Option<u32>) -> String {
        let mut digits = String::new();
        while let Some(symbol) = self.peek()
            && let Some(digit) = value(symbol).and_then(|digit| char::from_digit(digit, 10))
        {
            digits.push(digit);
            self.at += symbol.len_utf8();
        }
        digits
    }

    /// Reads one symbol, with whatever belongs to it.
    pub(super) fn symbol(&mut self) -> Result<(), Unreadable> {
        self.start = self.at;
        let raised = self.digits(|symbol| {
            (0..).zip(SUPERSCRIPTS).find(|pair| pair.1 == symbol).map(|pair| pair.0)
        });
        if !raised.is_empty() {
            return self.superscript(&raised);
        }
        let lowered = self.digits(|symbol| u32::from(symbol).checked_sub('₀'.into()));
        if !lowered.is_empty() {
            if !self.text.ends_with('/') {
                self.name_sign()?;
            }
            self.emit(&lowered);
            return Ok(());
        }
        let Some(symbol) = self.peek() else { return Ok(()) };
        self.at += symbol.len_utf8();
        if self.latex(symbol)? {
            return Ok(());
        }
        let mut buffer = [0; 4];
        let plain = match symbol {
            '−' | '–' | '—' | '‐' | '‑' | '‒' | '﹣' => "-",
            '↑' | '⭡' | 'ˆ' => "^",
            '↓' | '⭣' => "v",
            '⇑' => "^^",
            '⇓' => "vv",
            '⤊' => "^^^",
            '⤋' => "vvv",
            '⟰' => "^^^^",
            '⟱' => "vvvv",
            '∗' | '⁎' | '⋆' | '★' | '✱' => "*",
            '±' | '∓' => "+-",
            '∣' | '│' | '¦' | '⏐' => "|",
            '‖' | '∥' => "||",
            '⦀' | '⫴' => "|||",
            '⧾' => " Tiny ",
            '⧿' => " Miny ",
            '⁄' | '∕' | '÷' => "/",
            '≤' | '⩽' => "<=",
            '≥' | '⩾' => ">=",
            '≠' => "!=",
            '∞' => "inf",
            '∈' => " in ",
            '‘' | '’' => "'",
            '“' | '”' => "\"",
            '·' | '⋅' | '∙' | '•' | '×' | '∅' | 'Ø' => "\u{1}",
            '\u{200b}'..='\u{200f}'
            | '\u{2060}'
            | '\u{feff}'
            | '\u{ad}'
            | '\u{fe0e}'
            | '\u{fe0f}' => "",
            _ if symbol.is_whitespace() => " ",
            '!'..='}' => symbol.encode_utf8(&mut buffer),
            '！'..='｝' => {
                char::from((u32::from(symbol) - 0xfee0) as u8).encode_utf8(&mut buffer)
            }
            _ => match FRACTIONS.iter().find(|pair| pair.0 == symbol) {
                Some((_, fraction)) => {
                    self.space_after_digit();
                    fraction
                }
                None => return Err(self.unreadable(format!("{symbol:?} has no meaning in a game"))),
            },
        };
        self.emit(plain);
        Ok(())
    }

    /// Keeps the whole part of a mixed number apart from its fraction.
    pub(super) fn space_after_digit(&mut self) {
        if self.text.ends_with(|last: char| last.is_ascii_digit()) {
            self.emit(" ");
        }
    }

    fn superscript(&mut self, digits: &str) -> Result<(), Unreadable> {
        if self.rest().starts_with(['⁄', '/']) {
            self.space_after_digit();
            self.emit(digits);
        } else if self.text.ends_with(['^', 'v']) {
            self.emit(&format!("<{digits}>"));
        } else {
            return Err(self.unreadable("only an up or a down takes a power"));
        }
        Ok(())
    }

    /// A sign with a subscript is a tiny or a miny.
    pub(super) fn name_sign(&mut self) -> Result<(), Unreadable> {
        let name = match self.text.trim_end().as_bytes() {
            [.., b'+'] => " Tiny ",
            [.., b'-'] => " Miny ",
            [.., b'i', b'n', b'y'] => return Ok(()),
            _ => return Err(self.unreadable("only a tiny or a miny takes a subscript")),
        };
        self.text.truncate(self.text.trim_end().len() - 1);
        self.emit(name);
        Ok(())
    }
}
