//! Fully expanded forms: only braces, bars, commas and `0`, with options sorted bytewise.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Notation;
use crate::Limit;
use crate::limit::{Budget, Budgeted, MAX_LENGTH};
use crate::multiplayer::{Form, Forms};

/// Prints the forms of one store, and remembers what it has printed.
#[derive(Default)]
pub(crate) struct Expander(FxHashMap<Form, Arc<str>>);

impl Forms<'_> {
    /// The form written out in full, such as `{0,{|0|}||}`.
    pub fn expanded(&self, form: Form) -> Result<String, Limit> {
        Ok(Expander::default().print(self, form, Notation::Ascii)?.to_string())
    }
}

impl Expander {
    pub(crate) fn print(
        &mut self,
        forms: &Forms<'_>,
        form: Form,
        notation: Notation,
    ) -> Result<Arc<str>, Limit> {
        let text = self.ascii(forms, &mut Budget::default(), form)?;
        if notation != Notation::Latex {
            return Ok(text);
        }
        let spaced = text.replace('|', "\\,|\\,").replace("\\,\\,", "\\,");
        Ok(spaced.replace('{', "\\{").replace('}', "\\}").into())
    }

    fn ascii(
        &mut self,
        forms: &Forms<'_>,
        budget: &mut Budget,
        form: Form,
    ) -> Result<Arc<str>, Limit> {
        if let Some(text) = self.0.get(&form) {
            return Ok(Arc::clone(text));
        }
        let text: Arc<str> = budget.descend(|budget| {
            let mut sides = Vec::new();
            let mut length = 0;
            for player in 0..forms.players() {
                let mut side = Vec::new();
                for option in forms.options(form, player) {
                    let text = self.ascii(forms, budget, option)?;
                    length += text.len() + 1;
                    side.push(text);
                }
                if length > MAX_LENGTH {
                    return Err(Limit::Length);
                }
                side.sort_unstable();
                sides.push(side.join(","));
            }
            budget.spend(length / 4)?;
            Ok(if length == 0 { "0".into() } else { format!("{{{}}}", sides.join("|")).into() })
        })?;
        self.0.insert(form, Arc::clone(&text));
        Ok(text)
    }
}
