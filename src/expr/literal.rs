//! The grammar of games as people write them: numbers, ups, stars, tinies, braces and slashes.

use std::ops::Range;

use super::SyntaxError;
use super::parser::{Parsed, Parser};
use super::syntax::{Binary, Id, Node};
use crate::limit::with_stack;
use crate::notation::DOT;
use crate::{Player, Rational};

/// Keeps the arithmetic on a literal quick.
const MAX_DIGITS: usize = 2_000;

impl<'a> Parser<'a> {
    pub(super) fn at_number(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
    }

    /// Whether the text goes on, with no space, with `mark` and then a digit.
    fn touches(&self, mark: u8) -> bool {
        matches!(self.text.as_bytes()[self.at..], [first, b'0'..=b'9', ..] if first == mark)
    }

    /// The digits that follow with no space, if there are any.
    fn digits(&mut self) -> Result<Option<Rational>, SyntaxError> {
        let start = self.at;
        self.at +=
            self.text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if self.at - start > MAX_DIGITS {
            return Err(self
                .syntax
                .error(start..self.at, "this number is too long: the limit is 2,000 digits"));
        }
        Ok((self.at > start).then(|| Rational::from_digits(&self.text[start..self.at])).flatten())
    }

    /// `3`, `0.75`, and with `fractions` also `3/4` and `1 1/2`.
    fn number(&mut self, fractions: bool) -> Result<Rational, SyntaxError> {
        self.at = self.next();
        let start = self.at;
        let whole = self.digits()?.unwrap_or(Rational::ZERO);
        let (before, digits) = self.text.as_bytes()[..self.at].split_at(start);
        if matches!((before, digits), ([.., b'0'..=b'9', b','], [b'0', _, ..])) {
            let error =
                self.syntax.error(start - 1..self.at, "a comma separates games, and never digits");
            return Err(error.help("write a number with no commas, as in 1024"));
        }
        if self.touches(b'.') {
            self.at += 1;
            let (point, tail) = (self.at, self.digits()?.unwrap_or(Rational::ZERO));
            let scale = Rational::from_digits(&format!("1{}", "0".repeat(self.at - point)));
            return Ok(&whole + &scale.and_then(|scale| tail.checked_div(&scale)).unwrap_or(tail));
        }
        if fractions && self.touches(b'/') {
            let slash = self.at;
            self.at += 1;
            let denominator = self.digits()?.unwrap_or(Rational::ZERO);
            if self.touches(b'.') {
                self.at = slash;
                return Ok(whole);
            }
            return whole
                .checked_div(&denominator)
                .ok_or_else(|| self.syntax.error(start..self.at, "division by zero"));
        }
        let after_digits = self.rest().trim_start_matches(|symbol: char| symbol.is_ascii_digit());
        if fractions
            && self.at_number()
            && matches!(after_digits.as_bytes(), [b'/', b'0'..=b'9', ..])
        {
            let before = self.at;
            let part = self.number(true)?;
            if part < 1_i64.into() {
                return Ok(&whole + &part);
            }
            self.at = before;
        }
        Ok(whole)
    }

    /// A number, braces or an atom, and the infinitesimals that stand beside it.
    pub(super) fn name(&mut self, start: usize, negative: bool, fractions: bool) -> Parsed {
        let mut game = if self.at_number() {
            let number = self.number(fractions)?;
            self.push(Node::Number(if negative { -&number } else { number }), start)
        } else if self.peek() == Some(b'{') {
            self.nested(Self::braces)?
        } else if let Some(infinitesimal) = self.infinitesimal()? {
            infinitesimal
        } else {
            self.atom()?
        };
        loop {
            if matches!(self.peek(), Some(b',' | b'|' | b'}') | None) {
                return Ok(game);
            } else if self.peek() == Some(b'[') {
                let index = self.atom()?;
                game = self.join(Binary::Index, game, index);
            } else if let Some(method) =
                [".Tiny", ".Miny"].into_iter().find(|method| self.eat(method))
            {
                if negative {
                    let error = self
                        .syntax
                        .error(start..self.at, "it is ambiguous what this minus sign belongs to");
                    return Err(error.help("write -Tiny(1), or Tiny(-1)"));
                }
                game = self.push(Node::Call(method[1..].into(), vec![game]), start);
            } else if self.text[..self.at].ends_with('*') && self.peek() == Some(b'*') {
                return Ok(game);
            } else if let (gap, Some(part)) = (self.at..self.next(), self.infinitesimal()?) {
                if !gap.is_empty()
                    && matches!(&self.syntax.nodes[game].0, Node::Number(number) if *number == Rational::ZERO)
                {
                    return Err(self
                        .syntax
                        .error(gap, "a comma is missing between these two games"));
                }
                game = self.join(Binary::Beside, game, part);
            } else {
                return Ok(game);
            }
        }
    }

    fn infinitesimal(&mut self) -> Result<Option<Id>, SyntaxError> {
        let (start, word) = (self.next(), self.word());
        let letters = word.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
        let (one, zero) = (Rational::from(1_i64), Rational::ZERO);
        let node = if self.eat("*") {
            Node::UpStar(zero, self.digits()?.unwrap_or(one))
        } else if self.peek() == Some(b'^') {
            self.arrows(Player::Left)?
        } else if !letters.is_empty() && letters.bytes().all(|letter| letter == b'v') {
            self.arrows(Player::Right)?
        } else if self.keyword("star") {
            Node::UpStar(zero, one)
        } else if self.keyword("up") {
            Node::UpStar(one, zero)
        } else if self.keyword("down") {
            Node::UpStar(-&one, zero)
        } else if letters.eq_ignore_ascii_case("tiny") || letters.eq_ignore_ascii_case("miny") {
            self.eat(letters);
            let size_start = self.next();
            let size = match self.peek() {
                Some(b'{') => self.nested(Self::braces)?,
                Some(b'(') => self.atom()?,
                _ if self.at_number() => {
                    self.number(true).map(|size| self.push(Node::Number(size), size_start))?
                }
                _ => return Err(self.unexpected(&format!("expected a size, as in {letters}(2)"))),
            };
            Node::Call(letters.into(), vec![size])
        } else {
            return Ok(None);
        };
        Ok(Some(self.push(node, start)))
    }

    /// `^^^`, `^3`, `^<2>`, `^[2]`, `^.Pow(2)` or `^.PowTo(2)`, and the same with `v`.
    fn arrows(&mut self, player: Player) -> Result<Node, SyntaxError> {
        let arrow = player.orient(b'^', b'v').0;
        let run = self.rest().bytes().take_while(|&byte| byte == arrow).count();
        self.at = self.next() + run;
        let mut count = Rational::from(run as u64);
        if run == 1 {
            let after = self.at;
            for (open, close, sum) in
                [("<", ">", false), ("[", "]", true), (".Pow(", ")", false), (".PowTo(", ")", true)]
            {
                if self.text[after..].starts_with(open)
                    && self.eat(open)
                    && let Some(n) = self.digits()?
                    && self.eat(close)
                {
                    return Ok(Node::Power { player, sum, n });
                }
                self.at = after;
            }
            count = self.digits()?.unwrap_or(count);
        }
        Ok(Node::UpStar(player.orient(count.clone(), -&count).0, Rational::ZERO))
    }

    /// `+-1^` could be `+-(1^)` or `+-1 + ^`, which differ. With a star they are equal.
    pub(super) fn check_switch(&self, operand: Id, start: usize) -> Result<(), SyntaxError> {
        let (nodes, mut part) = (&self.syntax.nodes, operand);
        while let Node::Binary(Binary::Beside, first, last) = nodes[part].0
            && nodes[first].1.start == nodes[part].1.start
        {
            if !matches!(&nodes[last].0, Node::UpStar(ups, _) if *ups == Rational::ZERO) {
                let error =
                    self.syntax.error(start..self.at, "it is ambiguous how far this +- reaches");
                return Err(error.help("write +-(1^) for {1^|-1v}, or +-1 + ^ for {1^|-1^}"));
            }
            part = first;
        }
        Ok(())
    }

    fn braces(&mut self) -> Parsed {
        let open = self.here();
        self.eat("{");
        let (mut lists, mut slashes) = (vec![self.options(&open)?], Vec::new());
        while self.peek() == Some(b'|') {
            let start = self.next();
            let run = self.rest().bytes().take_while(|&byte| byte == b'|');
            self.at = start + if self.players.is_some() { 1 } else { run.count() };
            slashes.push(start..self.at);
            lists.push(self.options(&open)?);
        }
        if !self.eat("}") {
            return Err(self.unexpected("expected a comma, a bar or a closing brace"));
        }
        let node = match self.players {
            _ if slashes.is_empty() => Node::List(lists.remove(0)),
            Some(players) if lists.len() != players => {
                let culprit = slashes.get(players - 1).cloned().unwrap_or(self.at - 1..self.at);
                let bars =
                    if players == 2 { "1 bar".into() } else { format!("{} bars", players - 1) };
                let message = format!(
                    "a game for {players} players has {bars}, but this one has {}",
                    slashes.len()
                );
                return Err(self
                    .syntax
                    .error(culprit, message)
                    .help("here bars only separate the players' options"));
            }
            Some(_) => Node::Braces(lists),
            None => self.split(&mut lists, &slashes, open.start)?,
        };
        Ok(self.push(node, open.start))
    }

    fn options(&mut self, open: &Range<usize>) -> Result<Vec<Id>, SyntaxError> {
        let mut options = Vec::new();
        // A dot stands for no options.
        if matches!(self.peek(), Some(b'.' | DOT))
            && self.rest()[1..].trim_start().starts_with(['|', '}'])
        {
            self.at = self.next() + 1;
        }
        let mut needed = false;
        loop {
            match self.peek() {
                None => return Err(self.syntax.error(open.clone(), "this brace is never closed")),
                Some(b'|' | b'}') if !needed => return Ok(options),
                Some(b'|' | b'}' | b',') => {
                    return Err(self.syntax.error(self.here(), "an option is missing"));
                }
                Some(_) if !needed && !options.is_empty() => return Ok(options),
                Some(_) => options.push(self.sum()?),
            }
            needed = self.eat(",");
        }
    }

    /// The longest slash is the main one, and what lies on each side of it is one game.
    fn split(
        &mut self,
        lists: &mut [Vec<Id>],
        slashes: &[Range<usize>],
        start: usize,
    ) -> Result<Node, SyntaxError> {
        let longest = slashes.iter().map(Range::len).max().unwrap_or(0);
        let mut mains = (0..slashes.len()).filter(|&index| slashes[index].len() == longest);
        let main = mains.next().unwrap_or(0);
        let players = slashes.iter().map(Range::len).sum::<usize>() + 1;
        if let Some(second) = mains.next() {
            let error = self.syntax.error(
                slashes[second].clone(),
                "the bars are ambiguous: two slashes are equally long",
            );
            return Err(error.help(format!(
                "make the main one longer, as in {{3||2|1}}, or pass --players {players} for a game of {players} players"
            )));
        }
        if slashes.len() == 1 && longest > 1 && lists.iter().any(Vec::is_empty) {
            let error = self.syntax.error(
                slashes[0].clone(),
                "the bars are ambiguous: this slash divides no shorter one",
            );
            return Err(error.help(format!(
                "write one bar, or pass --players {players} for a game of {players} players"
            )));
        }
        let (left, right) = lists.split_at_mut(main + 1);
        let mut sides = Vec::with_capacity(2);
        for (lists, slashes) in [(left, &slashes[..main]), (right, &slashes[main + 1..])] {
            sides.push(if slashes.is_empty() {
                std::mem::take(&mut lists[0])
            } else {
                let inner = with_stack(|| self.split(lists, slashes, start))?;
                vec![self.push(inner, start)]
            });
        }
        Ok(Node::Braces(sides))
    }
}
