//! Octal games: take `k` counters from one heap. Bits 1, 2 and 4 of digit `k` of the mover's code
//! allow leaving the rest as no heap, as one heap, or as two.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::games::Player;
use crate::rules::heaps::{Cut, HeapGame};
use crate::rules::{AnyRules, Description, Recurrence, Shape};

pub(super) const ARGUMENTS: &str = "a code: 0 or 4, a point, and digits from 0 to 7, of which those in [] repeat. For a partizan game, give Left's code, `|` and Right's";

pub(super) fn rules(codes: &str) -> Option<AnyRules> {
    let (left, right) = codes.split_once('|').unwrap_or((codes, codes));
    let game = Octal([Code::parse(left)?, Code::parse(right)?]);
    let codes = game.0.iter();
    let recurrence = codes.clone().all(|code| code.repeating.is_empty()).then(|| Recurrence {
        most_taken: game.amounts().end() - 1,
        splits: codes.clone().flat_map(|code| &code.digits).any(|digit| digit & 4 != 0),
    });
    let name = format!("octal({})", codes.dedup().format("|"));
    Some(game.into_rules(Description { recurrence, ..Description::new(name, Shape::Heaps, &[]) }))
}

#[derive(Clone, PartialEq)]
struct Code {
    /// From the digit before the point, which is 0 or 4.
    digits: Vec<u32>,
    /// The digits that follow those, over and over. They are not all 0.
    repeating: Vec<u32>,
}

impl Code {
    fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.trim().split_once(['.', '·', '⋅', '•'])?;
        let (fraction, repeating) = match fraction.split_once(['[', '(']) {
            Some((fraction, rest)) => (fraction, rest.strip_suffix([']', ')'])?),
            None => (fraction, ""),
        };
        let repeating = if repeating.trim_matches('0').is_empty() { "" } else { repeating };
        let fraction = if repeating.is_empty() { fraction.trim_end_matches('0') } else { fraction };
        let whole = match whole {
            "" | "0" => "0",
            "4" => "4",
            _ => return None,
        };
        let read = |text: &str| text.chars().map(|digit| digit.to_digit(8)).collect::<Option<_>>();
        Some(Self { digits: read(&[whole, fraction].concat())?, repeating: read(repeating)? })
    }

    fn all_digits(&self) -> impl Iterator<Item = &u32> {
        self.digits.iter().chain(self.repeating.iter().cycle())
    }

    fn written_digits(&self) -> usize {
        self.digits.len() + self.repeating.len()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.digits[0], self.digits[1..].iter().format(""))?;
        match &self.repeating[..] {
            [] => Ok(()),
            repeating => write!(f, "[{}]", repeating.iter().format("")),
        }
    }
}

/// Left's code and Right's.
#[derive(Clone)]
struct Octal([Code; 2]);

impl HeapGame for Octal {
    #[inline]
    fn cuts(&self, heap: u64, player: Player, mut visit: impl FnMut(Cut)) {
        for (rest, digit) in (0..=heap).rev().zip(self.0[player as usize].all_digits()) {
            if digit & if rest == 0 { 1 } else { 2 } != 0 {
                visit(Cut::Leave(rest));
            }
            if digit & 4 != 0 && rest >= 2 {
                visit(Cut::Split { rest, may_be_equal: true });
            }
        }
    }

    fn is_impartial(&self) -> bool {
        self.0[0] == self.0[1]
    }

    fn is_nim(&self) -> bool {
        self.0.iter().all(|code| code.digits == [0] && code.repeating == [3])
    }

    fn amounts(&self) -> RangeInclusive<u32> {
        let least = |code: &Code| {
            code.all_digits().take(code.written_digits()).position(|digit| digit & 6 != 0)
        };
        let least = self.0.iter().filter_map(least).min().unwrap_or(0).max(1);
        least as u32..=self.0.iter().map(Code::written_digits).fold(1, usize::max) as u32
    }
}
