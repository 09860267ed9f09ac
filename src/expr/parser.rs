//! The grammar of expressions, loosest first. Games' own spellings are in [`super::literal`].
//!
//! ```text
//! or  <  and  <  not  <  = != < <= > >= in  <  + - +-  <  / ·  <  signs  <  1/2^*  <  x[i]
//! ```

use std::ops::Range;

use super::SyntaxError;
use super::syntax::{Binary, Comparator, Id, Node, Syntax};
use crate::limit::with_stack;
use crate::notation::DOT;

const MAX_NESTING: usize = 10_000;
const KEYWORDS: [&str; 7] = ["and", "or", "not", "in", "as", "asc", "desc"];
const COMPARATORS: [(&str, Comparator); 7] = [
    ("==", Comparator::Equal),
    ("=", Comparator::Equal),
    ("!=", Comparator::Unequal),
    ("<=", Comparator::AtMost),
    (">=", Comparator::AtLeast),
    ("<", Comparator::Less),
    (">", Comparator::Greater),
];

pub(super) type Parsed = Result<Id, SyntaxError>;

pub(super) struct Parser<'a> {
    pub syntax: Syntax<'a>,
    pub text: &'a str,
    /// The end of the last token read.
    pub at: usize,
    /// With a number of players, bars only separate them. Without, they are slashes.
    pub players: Option<usize>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(syntax: Syntax<'a>, players: Option<usize>) -> Self {
        Self { text: &syntax.plain.text, syntax, at: 0, players, depth: 0 }
    }

    /// Where the next token starts.
    pub(super) fn next(&self) -> usize {
        self.at + self.text.as_bytes()[self.at..].iter().take_while(|&&byte| byte == b' ').count()
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.next()..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.next()).copied()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at = self.next() + token.len();
        }
        found
    }

    /// The word that starts at the next token, or nothing.
    pub(super) fn word(&self) -> &'a str {
        let rest = self.rest();
        if !rest.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return "";
        }
        &rest[..rest
            .bytes()
            .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            .count()]
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        let word = self.word();
        word.eq_ignore_ascii_case(keyword) && self.eat(word)
    }

    fn at_keyword(&self) -> bool {
        KEYWORDS.iter().any(|keyword| self.word().eq_ignore_ascii_case(keyword))
    }

    pub(super) fn push(&mut self, node: Node, start: usize) -> Id {
        self.syntax.nodes.push((node, start..self.at.max(start)));
        self.syntax.nodes.len() - 1
    }

    pub(super) fn join(&mut self, operator: Binary, left: Id, right: Id) -> Id {
        self.push(Node::Binary(operator, left, right), self.syntax.span(left).start)
    }

    /// The span of the next token, for a caret.
    pub(super) fn here(&self) -> Range<usize> {
        self.next()..(self.next() + self.word().len().max(1)).min(self.text.len())
    }

    /// The error for a token that cannot follow what has been read.
    pub(super) fn unexpected(&self, message: &str) -> SyntaxError {
        let (error, read) = (self.syntax.error(self.here(), message), &self.text[..self.at]);
        let is_factor = |next: u8| next.is_ascii_alphanumeric() || b"(*{".contains(&next);
        let help = match self.peek() {
            Some(next) if read.ends_with('*') && is_factor(next) => {
                "`*` is always star, never a product: write *2 with no space, or times(2, x)"
            }
            Some(b'|') if self.rest().starts_with("||") => {
                "a game needs its braces; for the relation write confused(g, h), and for logic, `or`"
            }
            Some(b'|') => "a game needs its braces, as in {1|0}",
            Some(b'&') => "write `and`",
            Some(b'!') => "write `not`",
            Some(b':') if read.contains("_wall") => {
                "compare a wall at one temperature: left_wall[1/2]"
            }
            Some(b':') => "for an ordinal sum, write ordinal_sum(g, h)",
            _ if self.word() == "for" => "write it like any(x in options: number(x))",
            _ if read.to_ascii_lowercase().ends_with("distinct") => "write distinct(x)",
            _ => return error,
        };
        error.help(help)
    }

    pub(super) fn finish(self) -> Result<Syntax<'a>, SyntaxError> {
        match self.peek() {
            None => Ok(self.syntax),
            Some(b'}' | b')' | b']') => {
                Err(self.syntax.error(self.here(), "this bracket closes nothing"))
            }
            Some(_) => Err(self.unexpected("unexpected text after the game or expression")),
        }
    }

    /// The name after `as`: a word, or any text in quotes.
    pub(super) fn heading(&mut self) -> Result<Range<usize>, SyntaxError> {
        let (start, rest) = (self.next(), self.rest());
        let quoted = ["\"", "'"].iter().find_map(|quote| rest.strip_prefix(quote)?.find(quote));
        let name =
            quoted.map_or(start..start + self.word().len(), |len| start + 1..start + 1 + len);
        if name.is_empty() {
            return Err(self.unexpected("expected a name for the column"));
        }
        self.at = name.end + usize::from(quoted.is_some());
        Ok(name)
    }

    /// Runs `parse` one level of nesting down.
    pub(super) fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth > MAX_NESTING {
            return Err(self
                .syntax
                .error(self.here(), "the nesting is too deep: the limit is 10,000 levels"));
        }
        self.depth += 1;
        let parsed = with_stack(|| parse(self));
        self.depth -= 1;
        parsed
    }

    pub(super) fn expression(&mut self) -> Parsed {
        let mut left = self.conjunction()?;
        while self.keyword("or") {
            let right = self.conjunction()?;
            left = self.join(Binary::Or, left, right);
        }
        Ok(left)
    }

    fn conjunction(&mut self) -> Parsed {
        let mut left = self.negation()?;
        while self.keyword("and") {
            let right = self.negation()?;
            left = self.join(Binary::And, left, right);
        }
        Ok(left)
    }

    fn negation(&mut self) -> Parsed {
        let start = self.next();
        if !self.keyword("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.push(Node::Not(inner), start))
    }

    /// `a < b <= c` means `a < b and b <= c`. A longer chain is refused as text after the end.
    fn comparison(&mut self) -> Parsed {
        let (start, mut left) = (self.next(), self.sum()?);
        let negated = self.keyword("not");
        if self.keyword("in") {
            let list = self.sum()?;
            let test = self.join(Binary::In, left, list);
            return Ok(if negated { self.push(Node::Not(test), start) } else { test });
        } else if negated {
            return Err(self.unexpected("expected `in` after `not`"));
        }
        if ["<>", "<|", "|>"].iter().any(|token| self.rest().starts_with(token)) {
            let error = self
                .syntax
                .error(self.next()..self.next() + 2, "this comparison is not in the language");
            return Err(error
                .help("write != for unequal, confused(g, h), or not g >= h for less or confused"));
        }
        let mut chain = None;
        for _ in 0..2 {
            let Some(&(_, comparator)) = COMPARATORS.iter().find(|(token, _)| self.eat(token))
            else {
                break;
            };
            let right = self.sum()?;
            let test = self.join(Binary::Compare(comparator), left, right);
            chain = Some(chain.map_or(test, |chain| self.join(Binary::And, chain, test)));
            left = right;
        }
        Ok(chain.unwrap_or(left))
    }

    pub(super) fn sum(&mut self) -> Parsed {
        let mut left = self.quotient()?;
        loop {
            // `3+-1` adds the switch, and `3 + -1` adds the number.
            let operator = if self.rest().starts_with("+-") || self.eat("+") {
                Binary::Add
            } else if self.eat("-") {
                Binary::Subtract
            } else {
                return Ok(left);
            };
            let right = self.quotient()?;
            left = self.join(operator, left, right);
        }
    }

    fn quotient(&mut self) -> Parsed {
        let mut left = self.signed(true)?;
        loop {
            let operator = match self.peek() {
                Some(b'/') => Binary::Divide,
                Some(DOT) => Binary::Times,
                _ => return Ok(left),
            };
            self.at = self.next() + 1;
            // `x/2/4` divides twice, so a divisor is never read as a fraction.
            let right = self.signed(operator == Binary::Times)?;
            left = self.join(operator, left, right);
        }
    }

    fn signed(&mut self, fractions: bool) -> Parsed {
        let start = self.next();
        if self.eat("+-") {
            let inner = self.nested(|parser| parser.signed(fractions))?;
            self.check_switch(inner, start)?;
            Ok(self.push(Node::Switch(inner), start))
        } else if self.eat("+") {
            self.nested(|parser| parser.signed(fractions))
        } else if !self.eat("-") {
            self.name(start, false, fractions)
        } else if self.at_number() {
            // The sign belongs to the number alone: `-1^` is -1 plus up.
            self.name(start, true, fractions)
        } else if self.at_keyword()
            || matches!(self.peek(), None | Some(b')' | b',' | b'\'' | b'"')) && start > 0
        {
            Ok(self.push(Node::Name("none".into()), start))
        } else {
            let inner = self.nested(|parser| parser.signed(fractions))?;
            Ok(self.push(Node::Negate(inner), start))
        }
    }

    /// Anything that is not a number, an infinitesimal or in braces.
    pub(super) fn atom(&mut self) -> Parsed {
        let (start, word) = (self.next(), self.word());
        let close = match self.peek() {
            Some(b'(') => ")",
            Some(b'[') => "]",
            Some(b'\'') => "'",
            Some(b'"') => "\"",
            _ if word.is_empty() || self.at_keyword() => {
                return Err(self.unexpected("expected a game, a number or a name"));
            }
            _ => {
                self.eat(word);
                if self.peek() != Some(b'(') {
                    return Ok(self.push(Node::Name(word.into()), start));
                }
                return self.nested(|parser| {
                    let arguments = parser.list(")")?;
                    Ok(parser.push(Node::Call(word.into(), arguments), start))
                });
            }
        };
        self.nested(|parser| match parser.list(close)?[..] {
            [only] if close != "]" => {
                parser.syntax.nodes[only].1 = start..parser.at;
                Ok(only)
            }
            ref items => Ok(parser.push(Node::List(items.into()), start)),
        })
    }

    /// Reads the opening bracket, expressions between commas, and `close`.
    pub(super) fn list(&mut self, close: &str) -> Result<Vec<Id>, SyntaxError> {
        let open = self.here();
        self.at = open.start + 1;
        let mut items = Vec::new();
        while !self.eat(close) {
            if self.peek().is_none() {
                return Err(self
                    .syntax
                    .error(open, format!("this is never closed: a {close} is missing")));
            }
            // A colon may follow the binder of `any(x in options: ...)`.
            let binds = matches!(items[..], [first] if matches!(self.syntax.nodes[first], (Node::Binary(Binary::In, ..), _)));
            if !(items.is_empty() || self.eat(",") || binds && self.eat(":")) {
                return Err(self.unexpected(&format!("expected a comma or {close}")));
            }
            items.push(self.expression()?);
        }
        Ok(items)
    }
}
