//! The function `position(ruleset, text)`.

use super::{Fault, Machine, Value};
use crate::ruleset::{Builtin, Position, Typo};

/// A search has no limit on its steps, only on its memory.
pub(super) fn position(machine: &mut Machine<'_>, arguments: &[Value]) -> Result<Value, Fault> {
    let [Value::Text(name), Value::Text(text)] = arguments else { return Err(Fault::Unknown) };
    let rules = Builtin::parse(name).map_err(|typo| fault(name, typo))?;
    let position = Position::parse(&rules, text).map_err(|typo| fault(text, typo))?;
    Ok(machine.calculator.value(machine.kernel.store, &rules, &position)?.into())
}

/// The caret of a fault is under the whole call, so its message says where in the text it is.
fn fault(text: &str, Typo { span, problem, help }: Typo) -> Fault {
    let place = text[..text.floor_char_boundary(span.start)].chars().count() + 1;
    let help = help.map(|help| format!("; {help}")).unwrap_or_default();
    Fault::new(format_args!("{problem} (at character {place} of the text){help}"))
}
