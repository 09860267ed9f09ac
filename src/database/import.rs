//! Turning stored rows back into games.

use rustc_hash::FxHashMap;

use super::{Shard, Side};
use crate::Limit;
use crate::error::Result;
use crate::expr::{Machine, Value};
use crate::game::Games;

/// Brings the games of a base into one machine's store, each when it is first needed.
pub(crate) struct Importer<'a> {
    base: &'a Shard,
    forms: bool,
    imported: FxHashMap<u32, Value>,
}

/// The game of a row whose options `option` gives: a form as it is, or else a canonical form.
pub(crate) fn assemble<'v>(
    machine: &mut Machine<'_>,
    forms: bool,
    sides: &[Side],
    option: impl Fn(u32) -> &'v Value,
) -> Result<Value, Limit> {
    let options = |player: usize| sides[player].iter().map(|&index| option(index));
    if forms {
        let form = machine.forms.build(|_, player, side| {
            side.extend(options(player).filter_map(|option| option.form().ok()));
            Ok(())
        });
        return Ok(form?.into());
    }
    let games =
        |player| -> Games { options(player).filter_map(|option| option.game().ok()).collect() };
    Ok(machine.kernel.adopt([games(0), games(1)])?.into())
}

impl<'a> Importer<'a> {
    pub(crate) fn new(base: &'a Shard, forms: bool) -> Self {
        Self { base, forms, imported: FxHashMap::default() }
    }

    pub(crate) fn option(&mut self, machine: &mut Machine<'_>, index: u32) -> Result<&Value> {
        if !self.imported.contains_key(&index) {
            let game = self.game(machine, &self.base.sides_of(index as usize)?)?;
            self.imported.insert(index, game);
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
        Ok(assemble(machine, self.forms, sides, |index| self.known(index))?)
    }
}
