//! Long lists of games, which take their memory from the allowance of the machine's store.

use std::sync::Arc;

use crate::games::Limit;
use crate::games::limit::Charge;
use crate::language::{Machine, Value};

/// A list of up to this many items is among the small things that nobody reserves.
const SHORT: usize = 256;

/// The long lists that a machine has made, each with the memory that it holds.
#[derive(Default)]
pub(crate) struct LongLists(Vec<(Arc<[Value]>, Charge)>);

impl Machine<'_> {
    /// A list of these games, if there is memory for it.
    pub(crate) fn list(&mut self, games: Vec<impl Into<Value>>) -> Result<Value, Limit> {
        if games.len() <= SHORT {
            return Ok(games.into_iter().collect());
        }
        self.long_lists.0.retain(|(list, _)| Arc::strong_count(list) > 1);
        // Whatever uses the list may make one like it, as a conversion does.
        let mut charge = Charge::default();
        if !charge.grow(2 * games.len() * size_of::<Value>(), &self.kernel.step_counter) {
            return Err(Limit::Memory);
        }
        let list: Arc<[Value]> = games.into_iter().map(Into::into).collect();
        self.long_lists.0.push((Arc::clone(&list), charge));
        Ok(Value::List(list))
    }
}
