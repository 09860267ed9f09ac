//! The commands, groups and scripts of LaTeX, with the macros of the `combgames` package.
//!
//! The tokens are those that a reader of the printed page would see. So sizes and fonts leave none,
//! and neither do braces that only group.

use super::Symbol::{Arrow, Mark};
use super::lexer::{Lexed, Lexer, closing_quote};
use super::{Gap, MAX_NESTING, Symbol, TOO_DEEP};
use crate::games::Player::{self, Left, Right};
use crate::games::limit::with_stack;
use crate::language::SyntaxError;

#[derive(Default)]
pub(super) struct State {
    /// Whether the text is LaTeX, in which `^` raises and braces may only group.
    pub is_used: bool,
    /// Whether the text writes a game's braces as `\{`, so that every bare pair only groups.
    escapes_braces: bool,
    /// The places among the tokens of the opening braces that turned out only to group.
    group_braces: Vec<usize>,
    depth: usize,
}

impl State {
    /// Looks for signs of LaTeX, outside any quotation marks.
    pub(super) fn of(mut text: &str) -> Self {
        let mut state = Self::default();
        while let Some(next) = text.chars().next() {
            let after = &text[next.len_utf8()..];
            match next {
                '$' | '∫' => state.is_used = true,
                '^' | '_' => state.is_used |= after.starts_with('{'),
                '\\' => {
                    state.is_used = true;
                    state.escapes_braces |= after.starts_with('{') || after.starts_with("lbrace");
                }
                _ => {}
            }
            text = closing_quote(text).map_or(after, |close| &text[close.end..]);
        }
        state
    }
}

/// What a command does.
enum Command {
    Symbols(&'static [Symbol<'static>]),
    Space(Gap),
    /// A space whose width is its argument.
    Skip,
    /// A delimiter follows, or a dot for none.
    Size,
    /// Its argument is printed as it stands.
    Font,
    /// It takes one argument, which this symbol opens.
    Opens(Symbol<'static>),
    Fraction,
    Tiny(Player),
}

fn meaning(name: &str) -> Option<Command> {
    let symbols: &[Symbol<'_>] = match name {
        "{" | "lbrace" => &[Mark('{')],
        "}" | "rbrace" => &[Mark('}')],
        "mid" | "vert" | "lvert" | "rvert" | "textbar" | "cgslash" => &[Mark('|')],
        "|" | "Vert" | "lVert" | "rVert" | "parallel" => &[Mark('|'); 2],
        "ast" | "star" | "cgstar" => &[Symbol::Star],
        "uparrow" | "up" | "cgup" => &[Arrow(Left)],
        "downarrow" | "down" | "cgdown" => &[Arrow(Right)],
        "Uparrow" | "upuparrows" | "cgdoubleup" => &[Arrow(Left); 2],
        "Downarrow" | "downdownarrows" | "cgdoubledown" => &[Arrow(Right); 2],
        "cgtripleup" => &[Arrow(Left); 3],
        "cgtripledown" => &[Arrow(Right); 3],
        "cgquadup" => &[Arrow(Left); 4],
        "cgquaddown" => &[Arrow(Right); 4],
        "pm" | "mp" => &[Symbol::Switch],
        "cgneg" => &[Mark('-')],
        "cdot" | "times" => &[Symbol::Times],
        "div" => &[Mark('/')],
        "colon" => &[Mark(':')],
        "over" => &[Symbol::Over],
        "int" | "smallint" => &[Symbol::Integral],
        "emptyset" | "varnothing" => &[Symbol::EmptySet],
        "lt" => &[Mark('<')],
        "gt" => &[Mark('>')],
        "le" | "leq" | "leqslant" => &[Mark('<'), Mark('=')],
        "ge" | "geq" | "geqslant" => &[Mark('>'), Mark('=')],
        "ne" | "neq" => &[Mark('!'), Mark('=')],
        "infty" => &[Symbol::Word("inf")],
        "in" => &[Symbol::Word("in")],
        "(" | ")" | "[" | "]" | "!" | "negthinspace" | "allowbreak" | "limits" | "nolimits"
        | "displaystyle" | "textstyle" | "scriptstyle" | "rm" | "bf" => &[],
        _ => return layout(name),
    };
    Some(Command::Symbols(symbols))
}

/// The commands that are more than a symbol.
fn layout(name: &str) -> Option<Command> {
    let size = name.strip_suffix(['l', 'r', 'm']).unwrap_or(name);
    Some(match name {
        " " | "," | ":" | ";" | ">" | "thinspace" | "medspace" | "thickspace" | "space" => {
            Command::Space(Gap::Printed)
        }
        "enspace" | "enskip" | "quad" | "qquad" | "hfill" => Command::Space(Gap::Wide),
        "hspace" => Command::Skip,
        "left" | "right" | "middle" => Command::Size,
        _ if matches!(size, "big" | "Big" | "bigg" | "Bigg") => Command::Size,
        "mathbf" | "boldsymbol" | "bm" | "pmb" | "mathrm" | "mathit" | "mathsf" | "text"
        | "textbf" | "textrm" | "textit" | "textsc" | "mbox" | "operatorname" | "ensuremath"
        | "mathord" | "mathrel" | "mathbin" | "mathop" => Command::Font,
        "frac" | "tfrac" | "dfrac" | "cfrac" | "nicefrac" | "sfrac" => Command::Fraction,
        "combgame" => Command::Opens(Symbol::Wrapper),
        "cgups" => Command::Opens(Symbol::Arrows(Left)),
        "cgdowns" => Command::Opens(Symbol::Arrows(Right)),
        "textsuperscript" => Command::Opens(Symbol::Raised),
        "textsubscript" => Command::Opens(Symbol::Lowered),
        "tiny" | "cgtiny" => Command::Tiny(Left),
        "miny" | "cgminy" => Command::Tiny(Right),
        _ => return None,
    })
}

/// What a pair of bare braces turned out to hold.
#[derive(Default)]
struct Contents {
    /// A bar or a comma.
    separator: bool,
    /// An `\over`.
    fraction: bool,
}

impl<'a> Lexer<'a> {
    fn skip_spaces(&mut self) {
        self.at = self.text.len() - self.rest().trim_start_matches(' ').len();
    }

    /// `$1$ $-2$` is two formulas, and no difference.
    pub(super) fn dollar(&mut self) {
        let before = &self.text[..self.start];
        if before.ends_with(' ') && before.trim_end().ends_with('$') {
            self.widen(Gap::Wide);
        }
    }

    pub(super) fn command(&mut self) -> Lexed {
        let letters = self.rest().bytes().take_while(u8::is_ascii_alphabetic).count();
        let length = if letters > 0 { letters } else { self.peek().map_or(0, char::len_utf8) };
        let name = &self.rest()[..length];
        self.at += length;
        let unknown = || self.error(format!("the command \\{name} has no meaning in a game"));
        let after = self.rest().trim_start_matches(' ');
        match meaning(name).ok_or_else(unknown)? {
            Command::Symbols(symbols) => self.emit_all(symbols),
            Command::Space(gap) => self.widen(gap),
            Command::Skip => {
                let width = after.strip_prefix('{').and_then(|width| width.split_once('}'));
                let (_, after) = width.ok_or_else(|| self.error("expected a width in braces"))?;
                self.at = self.text.len() - after.len();
                self.widen(Gap::Wide);
            }
            Command::Size => {
                self.at = self.text.len() - after.strip_prefix('.').unwrap_or(after).len()
            }
            Command::Font => return self.argument(),
            Command::Opens(symbol) => return self.script(symbol),
            Command::Fraction => return self.fraction(),
            Command::Tiny(player) => {
                self.emit(Symbol::Tiny(player));
                if after.starts_with('{') && !after.starts_with("{}") {
                    return self.script(Symbol::Lowered);
                }
            }
        }
        if letters > 0 && self.peek() == Some(' ') {
            self.skip_spaces();
            self.widen(Gap::Unprinted);
        }
        Ok(())
    }

    fn fraction(&mut self) -> Lexed {
        for symbol in [Symbol::Fraction, Symbol::Over] {
            self.emit(symbol);
            self.argument()?;
        }
        self.emit(Symbol::End);
        Ok(())
    }

    /// An up, or the start of a superscript. It raises in LaTeX, and after a typeset arrow or star.
    pub(super) fn caret(&mut self) -> Lexed {
        let before = &self.text[..self.start];
        let follows_typeset = matches!(self.last(), Some(Symbol::Arrow(_) | Symbol::Star))
            && before.ends_with(|last: char| !last.is_ascii() && !last.is_whitespace());
        let next = self.rest().trim_start();
        let has_argument = !next.is_empty()
            && !next.starts_with(['^', '<', '[', '.', '|', ',', ')', '}', '$', '+', '=', '>', '!'])
            && !next.starts_with("\\}");
        if !(self.latex.is_used || follows_typeset) || !has_argument || before.ends_with('^') {
            self.emit(Symbol::Arrow(Left));
            return Ok(());
        }
        if !self.last().is_some_and(|last| last.ends_game() || last == Symbol::Integral) {
            let error = self.error("in LaTeX this ^ begins a superscript, but of nothing");
            return Err(error.help("for up, write \\uparrow"));
        }
        self.script(Symbol::Raised)
    }

    /// A sign with a subscript is a tiny or a miny.
    pub(super) fn open_script(&mut self, opener: Symbol<'a>) {
        if let (Symbol::Lowered, Some(token)) = (opener, self.tokens.last_mut()) {
            token.symbol = match token.symbol {
                Mark('+') => Symbol::Tiny(Left),
                Mark('-') => Symbol::Tiny(Right),
                other => other,
            };
        }
        self.emit(opener);
    }

    /// Reads one argument, between `opener` and an end.
    pub(super) fn script(&mut self, opener: Symbol<'a>) -> Lexed {
        let start = self.start;
        self.open_script(opener);
        self.argument()?;
        self.emit(Symbol::End);
        // LaTeX would take one digit of `_12` or `_1/2`, and the author may have meant them all.
        let more = self.rest().strip_prefix(['/', '.']).unwrap_or(self.rest());
        let is_digit = |character: char| character.is_ascii_digit();
        if self.text[..self.at].ends_with(is_digit) && more.starts_with(is_digit) {
            self.start = start;
            return Err(self.unclear_script());
        }
        Ok(())
    }

    pub(super) fn unclear_script(&self) -> SyntaxError {
        let error = self.error("it is ambiguous how much is raised or lowered here");
        error.help("put all of it in braces, as in +_{1/2}")
    }

    /// Reads a group in braces, one digit, or one symbol.
    fn argument(&mut self) -> Lexed {
        self.skip_spaces();
        self.start = self.at;
        match self.peek() {
            Some('{') => {
                self.at += 1;
                self.group(false)
            }
            Some('0'..='9') => {
                self.at += 1;
                self.emit(Symbol::Digits(&self.text[self.start..self.at]));
                Ok(())
            }
            _ => self.nested(Self::symbol),
        }
    }

    pub(super) fn bare_brace(&mut self) -> Lexed {
        self.group(!self.latex.escapes_braces)
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        if self.latex.depth > MAX_NESTING {
            return Err(self.error(TOO_DEEP));
        }
        self.latex.depth += 1;
        let read = with_stack(|| read(self));
        self.latex.depth -= 1;
        read
    }

    /// Reads from just after an opening brace to just after its partner. The pair is a fraction if
    /// it holds `\over`. If it `may_be_game`, it is one if it holds a bar or a comma.
    fn group(&mut self, may_be_game: bool) -> Lexed {
        let place = self.tokens.len();
        self.emit(Mark('{'));
        let contents = self.nested(|lexer| lexer.contents(place))?;
        self.start = self.at;
        self.at += 1;
        if contents.fraction {
            self.tokens[place].symbol = Symbol::Fraction;
            self.emit(Symbol::End);
        } else if contents.separator && may_be_game {
            self.emit(Mark('}'));
        } else if place + 1 == self.tokens.len() {
            let empty = self.tokens.remove(place);
            self.widen(empty.gap);
        } else {
            self.latex.group_braces.push(place);
        }
        Ok(())
    }

    /// Reads up to the partner of the brace that is at this place among the tokens.
    fn contents(&mut self, place: usize) -> Result<Contents, SyntaxError> {
        let mut contents = Contents::default();
        while self.peek() != Some('}') {
            if self.peek().is_none() {
                let open = self.tokens[place].span.clone();
                self.start = open.start;
                self.at = open.end;
                return Err(self.error("this brace is never closed"));
            }
            self.symbol()?;
            contents.separator |= matches!(self.last(), Some(Mark('|' | ',')));
            contents.fraction |= self.last() == Some(Symbol::Over);
        }
        Ok(contents)
    }

    /// Removes the opening braces that only group. The gap before one passes to the next token.
    pub(super) fn drop_group_braces(&mut self) {
        if self.latex.group_braces.is_empty() {
            return;
        }
        self.latex.group_braces.sort_unstable();
        let mut braces = self.latex.group_braces.iter().peekable();
        let mut place = 0;
        let mut carried = Gap::None;
        self.tokens.retain_mut(|token| {
            let is_brace = braces.next_if(|&&brace| brace == place).is_some();
            place += 1;
            token.gap = token.gap.max(carried);
            carried = if is_brace { token.gap } else { Gap::None };
            !is_brace
        });
    }
}
