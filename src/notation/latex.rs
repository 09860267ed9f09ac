//! The LaTeX spellings of games.

use rustc_hash::FxHashSet;

use super::typed::{Reader, Unreadable};
use crate::limit::with_stack;

/// Each plain spelling, and the commands that mean it. Sizing, spacing and fonts mean nothing.
const COMMANDS: &[(&str, &str)] = &[
    ("{", "{ lbrace"),
    ("}", "} rbrace"),
    ("|", "mid vert lvert rvert"),
    ("||", "| Vert lVert rVert parallel"),
    ("*", "ast star cgstar"),
    ("^", "uparrow up cgup"),
    ("v", "downarrow down cgdown"),
    ("^^", "Uparrow cgdoubleup"),
    ("vv", "Downarrow cgdoubledown"),
    ("+-", "pm mp"),
    ("\u{1}", "cdot times emptyset varnothing"),
    ("<=", "le leq leqslant"),
    (">=", "ge geq geqslant"),
    ("!=", "ne neq"),
    ("inf", "infty"),
    (" Tiny ", "tiny cgtiny"),
    (" Miny ", "miny cgminy"),
    ("", "( ) [ ] , ; : ! quad qquad thinspace displaystyle textstyle ensuremath"),
    ("", "left right middle big Big bigg Bigg bigl bigr bigm Bigl Bigr Bigm biggl biggr biggm"),
    ("", "mathbf boldsymbol bm pmb mathrm text textbf operatorname mathord mathrel mathbin mathop"),
];

/// Tells the bare braces of a game from those that only group.
pub(super) struct Braces {
    is_latex: bool,
    groups: FxHashSet<usize>,
}

impl Braces {
    /// Beside `\{`, every bare pair is a group. Otherwise one with a bar or a comma is a game.
    pub(super) fn new(typed: &str) -> Self {
        let is_latex = typed.contains(['\\', '$']) || typed.contains("_{");
        let all_group = typed.contains("\\{") || typed.contains("\\lbrace");
        let (mut groups, mut open) = (FxHashSet::default(), Vec::new());
        for (at, symbol) in typed.char_indices().filter(|_| is_latex) {
            let escaped = typed[..at].ends_with('\\');
            let separates = ["|", "‖", "\\mid", "\\vert", "\\Vert", "\\parallel"]
                .iter()
                .any(|bar| typed[at..].starts_with(bar));
            match (symbol, open.last_mut()) {
                ('{', _) if !escaped => open.push((at, true)),
                ('}', _) if !escaped => {
                    if let Some((start, true)) = open.pop() {
                        groups.extend([start, at]);
                    }
                }
                (_, Some(pair)) if separates || symbol == ',' && !escaped => pair.1 &= all_group,
                _ => {}
            }
        }
        Self { is_latex, groups }
    }
}

impl Reader<'_> {
    /// Reads what follows `symbol` if that begins a piece of LaTeX, and says whether it did.
    pub(super) fn latex(&mut self, symbol: char) -> Result<bool, Unreadable> {
        let before = self.typed[..self.start].trim_end_matches([' ', '}']);
        match symbol {
            '$' => {}
            '~' if self.braces.is_latex => self.emit(" "),
            '{' | '}' if self.braces.groups.contains(&self.start) => {}
            '\\' => self.command()?,
            '^' if before.ends_with(['↑', '↓'])
                || before.ends_with("arrow")
                || before.ends_with("up")
                || before.ends_with("down") =>
            {
                self.skip_spaces();
                let bracketed = self.rest().starts_with("{[");
                self.argument(if bracketed { ("", "") } else { ("<", ">") })?;
            }
            '_' if self.text.trim_end().ends_with(['+', '-'])
                || self.text.trim_end().ends_with("iny") =>
            {
                self.name_sign()?;
                // In `+_{1|0}` the one pair of braces is the game's too.
                let is_game = self.peek() == Some('{') && !self.braces.groups.contains(&self.at);
                self.argument(if is_game { ("({", "})") } else { ("(", ")") })?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn skip_spaces(&mut self) {
        self.at = self.typed.len() - self.rest().trim_start().len();
    }

    fn command(&mut self) -> Result<(), Unreadable> {
        let letters = self.rest().bytes().take_while(u8::is_ascii_alphabetic).count();
        let length = if letters > 0 { letters } else { self.peek().map_or(0, char::len_utf8) };
        let name = &self.typed[self.at..self.at + length];
        self.at += length;
        if matches!(name, "frac" | "tfrac" | "dfrac" | "nicefrac" | "sfrac") {
            return self.fraction();
        }
        let known = COMMANDS.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
        match known {
            Some((plain, _)) => self.emit(plain),
            None if name == " " => {}
            None => {
                return Err(
                    self.unreadable(format!("the command \\{name} has no meaning in a game"))
                );
            }
        }
        if letters > 0 {
            self.skip_spaces();
        }
        if known.is_some_and(|(plain, _)| plain.ends_with("iny ")) && self.peek() == Some('{') {
            self.argument(("(", ")"))?;
        }
        Ok(())
    }

    /// A fraction of plain digits stays a literal, so that `\frac12\uparrow` is one game.
    fn fraction(&mut self) -> Result<(), Unreadable> {
        self.space_after_digit();
        for between in ["/", ""] {
            self.skip_spaces();
            let inside = self.rest().strip_prefix('{').and_then(|rest| rest.split('}').next());
            let is_digits =
                |text: &str| text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            self.argument(if inside.is_none_or(is_digits) { ("", "") } else { ("(", ")") })?;
            self.emit(between);
        }
        // A digit that follows is no part of the denominator.
        if self.rest().trim_start().starts_with(|next: char| next.is_ascii_digit()) {
            self.emit(" ");
        }
        Ok(())
    }

    /// Reads one symbol, or a group in braces, and puts it between `open` and `close`.
    fn argument(&mut self, (open, close): (&str, &str)) -> Result<(), Unreadable> {
        self.skip_spaces();
        self.emit(open);
        if self.peek() == Some('{') {
            let start = self.at;
            self.at += 1;
            let mut depth = 0;
            while depth > 0 || self.peek() != Some('}') {
                depth += match self.peek() {
                    Some('{') => 1,
                    Some('}') => -1,
                    Some(_) => 0,
                    None => {
                        return Err(Unreadable {
                            span: start..start + 1,
                            message: "this brace is never closed".into(),
                        });
                    }
                };
                with_stack(|| self.symbol())?;
            }
            self.at += 1;
        } else {
            with_stack(|| self.symbol())?;
        }
        self.emit(close);
        Ok(())
    }
}
