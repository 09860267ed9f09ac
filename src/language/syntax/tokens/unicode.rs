//! What the characters outside ASCII mean.

use std::borrow::Cow;

use super::Symbol;
use super::Symbol::{Arrow, Mark};
use crate::games::Player::{Left, Right};
use crate::games::notation::SUPERSCRIPTS;

/// Where a digit stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Height {
    Level,
    Raised,
    Lowered,
}

pub(super) fn digit(character: char) -> Option<(Height, u8)> {
    let from = |zero: char| (u32::from(character) - u32::from(zero)) as u8;
    Some(match character {
        '0'..='9' => (Height::Level, from('0')),
        _ if character.is_ascii() => return None,
        '０'..='９' => (Height::Level, from('０')),
        '₀'..='₉' => (Height::Lowered, from('₀')),
        _ => (Height::Raised, SUPERSCRIPTS.iter().position(|&raised| raised == character)? as u8),
    })
}

/// A run of digits of any height or width, in ASCII.
pub(crate) fn ascii_digits(digits: &str) -> Cow<'_, str> {
    if digits.is_ascii() {
        return digits.into();
    }
    digits.chars().filter_map(digit).map(|(_, value)| char::from(b'0' + value)).collect()
}

/// The numerator and denominator of a fraction that is one character.
pub(super) fn fraction(character: char) -> Option<(&'static str, &'static str)> {
    const CHARACTERS: &str = "½¼¾⅛⅜⅝⅞⅓⅔⅕⅖⅗⅘⅙⅚⅐⅑⅒";
    const VALUES: &str = "1/2 1/4 3/4 1/8 3/8 5/8 7/8 1/3 2/3 1/5 2/5 3/5 4/5 1/6 5/6 1/7 1/9 1/10";
    let mut fractions = CHARACTERS.chars().zip(VALUES.split(' '));
    fractions.find(|&(known, _)| known == character)?.1.split_once('/')
}

/// The symbols that a character stands for. An invisible one stands for none.
pub(super) fn symbols(character: char) -> Option<&'static [Symbol<'static>]> {
    Some(match character {
        '−' | '–' | '—' | '‐' | '‑' | '‒' | '﹣' => &[Mark('-')],
        '↑' | '⭡' => &[Arrow(Left)],
        '↓' | '⭣' => &[Arrow(Right)],
        '⇑' | '⇈' => &[Arrow(Left); 2],
        '⇓' | '⇊' => &[Arrow(Right); 2],
        '⤊' => &[Arrow(Left); 3],
        '⤋' => &[Arrow(Right); 3],
        '⟰' => &[Arrow(Left); 4],
        '⟱' => &[Arrow(Right); 4],
        '∗' | '⁎' | '⋆' | '★' | '✱' => &[Symbol::Star],
        '±' | '∓' => &[Symbol::Switch],
        '∣' | '│' | '¦' | '⏐' => &[Mark('|')],
        '‖' | '∥' => &[Mark('|'); 2],
        '⦀' | '⫴' => &[Mark('|'); 3],
        '⧾' => &[Symbol::Tiny(Left)],
        '⧿' => &[Symbol::Tiny(Right)],
        '⁄' | '∕' | '÷' => &[Mark('/')],
        '∶' => &[Mark(':')],
        '≤' | '⩽' => &[Mark('<'), Mark('=')],
        '≥' | '⩾' => &[Mark('>'), Mark('=')],
        '≠' => &[Mark('!'), Mark('=')],
        '∞' => &[Symbol::Word("inf")],
        '∈' => &[Symbol::Word("in")],
        '∉' => &[Symbol::Word("not"), Symbol::Word("in")],
        '∫' => &[Symbol::Integral],
        '·' | '⋅' | '∙' | '•' | '×' => &[Symbol::Times],
        '∅' | 'Ø' => &[Symbol::EmptySet],
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{fe0e}' | '\u{fe0f}' => &[],
        _ => return None,
    })
}

/// The ASCII character that a full-width one, or a lone accent, is a copy of.
pub(super) fn narrowed(character: char) -> char {
    match character {
        '！'..='｝' => char::from((u32::from(character) - 0xfee0) as u8),
        'ˆ' => '^',
        _ => character,
    }
}
