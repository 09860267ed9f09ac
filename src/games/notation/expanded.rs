//! Fully expanded forms: only braces, bars, commas and `0`, with options sorted bytewise.

use std::sync::Arc;

use super::Notation;
use crate::games::Limit;
use crate::games::limit::{ARC_BYTES, CountsSteps, MAX_LENGTH, Memo, StepCounter};
use crate::games::multiplayer::{Form, Forms};

/// Prints the forms of one store, and remembers what it has printed.
#[derive(Default)]
pub(crate) struct Expander {
    texts: Memo<Form, Arc<str>>,
    step_counter: Option<StepCounter>,
}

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
        let step_counter = self.step_counter.get_or_insert_with(|| forms.store.new_step_counter());
        let text = Self::ascii(&mut self.texts, forms, step_counter, form)?;
        if notation != Notation::Latex {
            return Ok(text);
        }
        let spaced = text.replace('|', "\\,|\\,").replace("\\,\\,", "\\,");
        Ok(spaced.replace('{', "\\{").replace('}', "\\}").into())
    }

    fn ascii(
        texts: &mut Memo<Form, Arc<str>>,
        forms: &Forms<'_>,
        step_counter: &mut StepCounter,
        form: Form,
    ) -> Result<Arc<str>, Limit> {
        if let Some(text) = texts.get(&form) {
            return Ok(Arc::clone(text));
        }
        let text: Arc<str> = step_counter.descend(|step_counter| {
            let mut sides = Vec::new();
            let mut length = 0;
            for player in 0..forms.players() {
                let mut side = Vec::new();
                for option in forms.options(form, player) {
                    let text = Self::ascii(texts, forms, step_counter, option)?;
                    length += text.len() + 1;
                    side.push(text);
                }
                if length > MAX_LENGTH {
                    return Err(Limit::Length);
                }
                side.sort_unstable();
                sides.push(side.join(","));
            }
            step_counter.spend(length / 4)?;
            Ok(if length == 0 { "0".into() } else { format!("{{{}}}", sides.join("|")).into() })
        })?;
        texts.insert_owning(form, Arc::clone(&text), text.len() + ARC_BYTES, step_counter)?;
        Ok(text)
    }
}
