//! `gamecensus strategy play` under `--ruleset`, where the moves are made on the board itself.

use std::io::{self, Write};

use super::play::{Args, ask, ending, opening};
use crate::cli::ruleset::drawing;
use crate::games::{Game, Player, Store};
use crate::language::Machine;
use crate::report::strategy::title;
use crate::rules::{AnyRules, Position};
use crate::runtime::Result;

fn winner(store: &Store, game: Game, starter: Player) -> Player {
    let second = starter.opponent();
    if store.outcome(game).wins_second(second) { second } else { starter }
}

/// The first move that wins, or else the first of all.
fn choose(
    machine: &mut Machine<'_>,
    rules: &AnyRules,
    moves: &[Position],
    mover: Player,
) -> Result<usize> {
    let store = machine.kernel.store;
    for (place, option) in moves.iter().enumerate() {
        if store.outcome(machine.calculator.value(store, rules, option)?).wins_second(mover) {
            return Ok(place);
        }
    }
    Ok(0)
}

pub(super) fn play(args: &Args, rules: &AnyRules, machine: &mut Machine<'_>) -> Result<()> {
    let (mut position, game) = machine.read_position(rules, &args.game)?;
    let store = machine.kernel.store;
    let (person, mut mover) = args.choose_roles(|starter| Ok(winner(store, game, starter)))?;
    crate::cli::meter::stop();
    let out = &mut io::stdout();
    writeln!(out, "{}\n{position}", opening(person, mover, winner(store, game, mover)))?;
    loop {
        let mut moves = rules.moves(&position, mover);
        if moves.is_empty() {
            return Ok(writeln!(out, "{}", ending(person, mover))?);
        }
        let choice = if mover == person {
            drawing(&position).iter().try_for_each(|drawing| writeln!(out, "\n{drawing}\n"))?;
            for (number, option) in (1..).zip(&moves) {
                writeln!(out, "{number:>4}. {option}")?;
            }
            let Some(choice) = ask(moves.len())? else {
                return Ok(writeln!(out, "The game is left unfinished.")?);
            };
            choice
        } else {
            choose(machine, rules, &moves, mover)?
        };
        position = moves.swap_remove(choice);
        writeln!(out, "{}: {position}", title(mover))?;
        mover = mover.opponent();
    }
}
