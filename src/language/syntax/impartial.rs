//! The grammar of impartial games, which list their options once for all players.
//!
//! ```text
//! *[[2],0]         lists, in which a number is a heap of Nim
//! *[2#0], *2#0     the books' notation: each digit is a heap, brackets group, and `g#` is the
//! 2#0              game whose only option is `g`. Only misère play has the `#`.
//! ```

use super::cursor::{Parsed, Parser};
use super::tokens::Symbol::{Digits, Mark, Star};
use super::tokens::ascii_digits;
use super::tree::{Id, Node};
use crate::games::Rational;
use crate::games::facts::Representation;

/// The function that makes an impartial game from a list of its options.
pub(crate) const FROM_OPTIONS: &str = "*[]";

impl Parser<'_> {
    /// Reads an impartial game in either notation, if one is next.
    pub(super) fn impartial(&mut self) -> Option<Parsed> {
        if self.representation == Representation::Values {
            return None;
        }
        let start = self.here().start;
        let star = usize::from(self.peek() == Star);
        if star == 1 && self.touching(1) == Some(Mark('[')) {
            self.next += 1;
            return Some(self.in_square_brackets(start));
        }
        let length = self.run_with_sharp(star)?;
        self.next += star;
        Some(self.run_together(self.next + length, start))
    }

    /// How many tokens, from this many places on, are written together as a game with a `#`.
    fn run_with_sharp(&self, from: usize) -> Option<usize> {
        self.representation.universe()?;
        let mut depth = 0_usize;
        let mut has_sharp = false;
        let mut length = None;
        for place in from.. {
            match if place == 0 { Some(self.peek()) } else { self.touching(place) } {
                Some(Digits(_)) => {}
                Some(Mark('#')) => has_sharp = true,
                Some(Mark('(')) => depth += 1,
                Some(Mark(')')) if depth > 0 => depth -= 1,
                _ => break,
            }
            if depth == 0 && has_sharp {
                length = Some(place + 1 - from);
            }
        }
        length
    }

    fn in_square_brackets(&mut self, start: usize) -> Parsed {
        let inside = &self.tokens[self.next + 1..];
        let length = inside.iter().position(|token| matches!(token.symbol, Mark('[' | ']' | ',')));
        let Some(length @ 1..) = length.filter(|&length| inside[length].symbol == Mark(']')) else {
            return self.list_of_options(start);
        };
        if let (1, Digits(digits)) = (length, inside[0].symbol)
            && !ascii_digits(digits).chars().is_sorted_by(|a, b| a > b)
        {
            self.next += 3;
            let help =
                "put commas between options, as in *[1,2]; for the heap alone, write *[12,12]";
            return Err(self.ambiguous(start, "whether these digits are one heap", help));
        }
        self.next += 1;
        let game = self.run_together(self.next + length, start)?;
        self.next += 1;
        Ok(self.enclose(game, start))
    }

    fn list_of_options(&mut self, start: usize) -> Parsed {
        self.nested(|parser| {
            let mut options = Vec::new();
            parser.next += 1;
            while !parser.eat(Mark(']')) {
                if !options.is_empty() && !parser.eat(Mark(',')) {
                    return Err(parser.unexpected("expected a comma or ]"));
                }
                let from = parser.here().start;
                options.push(match parser.peek() {
                    Mark('[') => parser.list_of_options(from)?,
                    _ => match parser.digits()? {
                        Some(heap) => parser.push(Node::UpStar(Rational::ZERO, heap), from),
                        None => return Err(parser.unexpected("expected a number or a list")),
                    },
                });
            }
            Ok(parser.with_options(options, start))
        })
    }

    /// Reads options that are run together, up to a closing bracket or the token at `end`.
    fn run_together(&mut self, end: usize, start: usize) -> Parsed {
        self.nested(|parser| {
            let mut options = Vec::new();
            while parser.next < end && parser.peek() != Mark(')') {
                let from = parser.here().start;
                let symbol = parser.peek();
                parser.next += 1;
                match (symbol, options.last().copied()) {
                    (Digits(digits), _) => {
                        for digit in ascii_digits(digits).bytes() {
                            let heap = Node::UpStar(Rational::ZERO, u64::from(digit - b'0').into());
                            options.push(parser.push(heap, from));
                        }
                    }
                    (Mark('#'), Some(last)) => {
                        options.pop();
                        options.push(parser.with_options(vec![last], start));
                    }
                    (Mark('('), _) => {
                        options.push(parser.run_together(end, from)?);
                        if !parser.eat(Mark(')')) {
                            return Err(parser.unexpected("expected a closing bracket"));
                        }
                    }
                    _ => {
                        parser.next -= 1;
                        return Err(parser.unexpected("expected a digit, a bracket or a comma"));
                    }
                }
            }
            Ok(match options[..] {
                // `2#` is a whole game, and not the only option of one.
                [only] if parser.previous() == Some(Mark('#')) => only,
                _ => parser.with_options(options, start),
            })
        })
    }

    fn with_options(&mut self, options: Vec<Id>, start: usize) -> Id {
        let list = self.push(Node::List(options), start);
        self.push(Node::Call(FROM_OPTIONS.into(), vec![list]), start)
    }
}
