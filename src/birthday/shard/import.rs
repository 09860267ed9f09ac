//! Turning stored rows back into games.

use rustc_hash::FxHashMap;

use super::{Shard, Side};
use crate::games::facts::Representation;
use crate::language::{Machine, Value, assemble};
use crate::runtime::Result;

/// Brings the games of a base into one machine's store, each when it is first needed.
pub(crate) struct Importer<'a> {
    base: &'a Shard,
    representation: Representation,
    /// A game is [`Value::None`] while its options are being imported, so that a loop is noticed.
    imported: FxHashMap<u32, Value>,
}

impl<'a> Importer<'a> {
    pub(crate) fn new(base: &'a Shard, representation: Representation) -> Self {
        Self { base, representation, imported: FxHashMap::default() }
    }

    pub(crate) fn option(&mut self, machine: &mut Machine<'_>, index: u32) -> Result<&Value> {
        match self.imported.get(&index) {
            Some(Value::None) => {
                return Err(self.base.damaged("is damaged: a game is among its own followers"));
            }
            Some(_) => {}
            None => {
                let sides = self.base.sides_of(index as usize)?;
                self.imported.insert(index, Value::None);
                let game = self.game(machine, &sides);
                self.imported.remove(&index);
                self.imported.insert(index, game?);
            }
        }
        Ok(self.known(index))
    }

    /// Imports every option of a row.
    pub(crate) fn options(&mut self, machine: &mut Machine<'_>, sides: &[Side]) -> Result<()> {
        sides.iter().flatten().try_for_each(|&index| self.option(machine, index).map(drop))
    }

    /// An option that has been imported.
    pub(crate) fn known(&self, index: u32) -> &Value {
        &self.imported[&index]
    }

    pub(crate) fn game(&mut self, machine: &mut Machine<'_>, sides: &[Side]) -> Result<Value> {
        self.options(machine, sides)?;
        Ok(assemble(machine, self.representation, sides, |index| self.known(index))?)
    }
}
