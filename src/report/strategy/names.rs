//! Short names for forms and sums of forms.
//!
//! Strategies tell apart forms of equal value, so only a canonical form goes by the name of its
//! value. Any other form is written in braces.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::games::limit::CountsSteps;
use crate::games::multiplayer::Form;
use crate::games::notation::Printer;
use crate::games::strategy::{Category, Move};
use crate::games::{Limit, Notation, Player};

/// A name with more characters than this has its middle left out.
const LONGEST: usize = 200;
/// After this many components, a sum shows only the last one and the one just played in.
const MOST_TERMS: usize = 40;
/// The name of a value born later may be very long, unless it is a number with ups and a nimber.
const LAST_NAMED_DAY: u32 = 8;

/// `Left` or `Right`.
pub(crate) fn title(player: Player) -> &'static str {
    player.orient("Left", "Right").0
}

/// Spells forms in one notation, and remembers their names.
pub(crate) struct Names {
    notation: Notation,
    printer: Printer,
    known: FxHashMap<Form, Arc<str>>,
}

impl Names {
    pub(crate) fn new(notation: Notation) -> Self {
        Self { notation, printer: Printer::new(notation), known: FxHashMap::default() }
    }

    /// A sum, with square brackets around the component that has just been played in.
    pub(crate) fn sum(
        &mut self,
        category: &mut Category<'_>,
        sum: &[Form],
        played: Option<usize>,
    ) -> Result<String, Limit> {
        let mut terms = Vec::new();
        let is_shown = |component: usize| {
            component < MOST_TERMS || component + 1 == sum.len() || played == Some(component)
        };
        for (component, &form) in sum.iter().enumerate() {
            if !is_shown(component) {
                if is_shown(component - 1) {
                    terms.push("...".into());
                }
            } else if played == Some(component) {
                terms.push(format!("[{}]", self.form(category, form)?));
            } else {
                terms.push(self.term(category, form, component)?);
            }
        }
        Ok(if terms.is_empty() { "the empty sum".into() } else { terms.join(" + ") })
    }

    /// A component of a sum, in parentheses if its sign would follow a plus.
    pub(super) fn term(
        &mut self,
        category: &mut Category<'_>,
        form: Form,
        component: usize,
    ) -> Result<String, Limit> {
        let name = self.form(category, form)?;
        let has_sign = name.starts_with(['-', '+', '−', '±']) || name.starts_with("\\pm");
        Ok(if has_sign && component > 0 { format!("({name})") } else { name.to_string() })
    }

    /// Sorts things by their moves: by component, and then from the simplest option.
    pub(crate) fn sort_moves<T>(
        &mut self,
        category: &mut Category<'_>,
        things: Vec<T>,
        move_of: impl Fn(&T) -> Move,
    ) -> Result<Vec<T>, Limit> {
        let mut keyed = Vec::new();
        for thing in things {
            let Move { component, to } = move_of(&thing);
            keyed.push(((component, category.forms.birthday(to), self.form(category, to)?), thing));
        }
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(keyed.into_iter().map(|(_, thing)| thing).collect())
    }

    /// The name of one form.
    pub(crate) fn form(
        &mut self,
        category: &mut Category<'_>,
        form: Form,
    ) -> Result<Arc<str>, Limit> {
        if let Some(name) = self.known.get(&form) {
            return Ok(Arc::clone(name));
        }
        let mut name = category.descend(|category| self.spell(category, form))?;
        let length = name.chars().count();
        // LaTeX cannot be cut just anywhere, so a figure asks only for names that are short.
        if length > LONGEST && self.notation != Notation::Latex {
            let start = name.chars().take(LONGEST / 2);
            let end = name.chars().skip(length - 40);
            name = start.chain(" ... ".chars()).chain(end).collect();
        }
        let name: Arc<str> = name.into();
        self.known.insert(form, Arc::clone(&name));
        Ok(name)
    }

    fn spell(&mut self, category: &mut Category<'_>, form: Form) -> Result<String, Limit> {
        let Category { kernel, forms, .. } = category;
        let game = forms.game(kernel, form)?;
        let is_short =
            forms.birthday(form) <= LAST_NAMED_DAY || kernel.store.as_compact(game).is_some();
        if is_short && forms.canonical_form(game)? == form {
            return Ok(self.printer.print(kernel, game)?.to_string());
        }
        let mut side = |player: Player| -> Result<String, Limit> {
            let mut names = Vec::new();
            for option in category.forms.options(form, player as usize) {
                names.push((category.forms.birthday(option), self.form(category, option)?));
            }
            Ok(names.into_iter().sorted().map(|(_, name)| name).join(","))
        };
        let left = side(Player::Left)?;
        let right = side(Player::Right)?;
        Ok(match self.notation {
            Notation::Latex => format!("\\{{{left} \\mid {right}\\}}"),
            _ => format!("{{{left}|{right}}}"),
        })
    }
}
