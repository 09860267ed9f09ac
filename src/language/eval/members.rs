//! Lists as a caller gets them: in an order that does not depend on the history of their store, and
//! with their games as text for one who has no store.

use crate::games::Limit;
use crate::language::{Cell, Held, Machine, Type, Value};

/// The name of a game born later may be very long, unless it is a number with ups and a nimber.
const LAST_NAMED_DAY: u64 = 10;

impl Machine<'_> {
    /// A list of games by birthday, and then by name if they are small. Other values are unchanged.
    pub(crate) fn in_order(&mut self, value: Value) -> Value {
        let Value::List(items) = &value else { return value };
        if items.len() < 2 {
            return value;
        }
        let mut items = items.to_vec();
        items.sort_by_cached_key(|item| self.place(item));
        items.into_iter().collect()
    }

    fn place(&mut self, item: &Value) -> Option<(u64, Option<Cell>)> {
        let store = self.kernel.store;
        let (birthday, is_compact) = match *item {
            Value::Game(game) => (store.birthday(game), store.as_compact(game).is_some()),
            Value::Form(form) => (self.forms.birthday(form).into(), false),
            Value::Misere(game) => (self.misere.birthday(game).into(), false),
            _ => return None,
        };
        let is_small = is_compact || birthday <= LAST_NAMED_DAY;
        Some((birthday, is_small.then(|| self.print(item, Type::Nothing, false).ok()).flatten()))
    }

    /// The value with each game and outcome in it as text.
    pub(crate) fn spelled(&mut self, value: &Value) -> Result<Value, Limit> {
        match value {
            Value::List(items) => items.iter().map(|item| self.spelled(item)).collect(),
            Value::Game(_) | Value::Form(_) | Value::Misere(_) | Value::Outcome(_) => {
                Ok(self.print(value, Type::Nothing, false)?.to_string().as_str().into())
            }
            plain => Ok(plain.clone()),
        }
    }
}

impl Held {
    /// An upper bound on the heap that its members take.
    pub(crate) fn members_bytes(&self) -> u64 {
        let Some(members) = &self.members else { return 0 };
        let text = |item: &Value| if let Value::Text(text) = item { text.len() + 32 } else { 0 };
        let items = if let Value::List(items) = &**members { &items[..] } else { &[] };
        ((2 + items.len()) * size_of::<Value>() + items.iter().map(text).sum::<usize>()) as u64
    }
}
