//! Making a game from options that are already in a machine's store.

use crate::games::Limit;
use crate::games::facts::{Representation, Side};
use crate::games::normal::Games;
use crate::language::{Machine, Value};

/// The game of a row whose options `option` gives: a form as it is, or a value whose canonical
/// options they are.
pub(crate) fn assemble<'v>(
    machine: &mut Machine<'_>,
    representation: Representation,
    sides: &[Side],
    option: impl Fn(u32) -> &'v Value,
) -> Result<Value, Limit> {
    let options = |player: usize| sides[player].iter().map(|&index| option(index));
    match representation {
        Representation::Values => {
            let games = |player| -> Games {
                options(player).filter_map(|option| option.game().ok()).collect()
            };
            Ok(machine.kernel.adopt([games(0), games(1)])?.into())
        }
        Representation::Misere(_) => {
            let games =
                |player| options(player).filter_map(|option| option.misere().ok()).collect();
            Ok(machine.misere.adopt([games(0), games(1)])?.into())
        }
        Representation::Forms(_) | Representation::ImpartialForms(_) => {
            let form = machine.forms.build(|_, player, side| -> Result<(), Limit> {
                side.extend(options(player).filter_map(|option| option.form().ok()));
                Ok(())
            });
            Ok(form?.into())
        }
    }
}
