//! `gamecensus strategy play`.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use super::PlayerName;
use crate::cli::output::remark;
use crate::games::strategy::{Category, moves};
use crate::games::{Notation, Player};
use crate::report::strategy::{Names, title};
use crate::runtime::{Error, Result};

/// A longer line of input is read in pieces.
const LONGEST_INPUT: u64 = 1 << 12;

/// Play a sum of games against the winning side
///
/// Type the number of a move, or `quit`. The moves may also be piped in, one a line.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus strategy play '*3 + *5 + *6'
  gamecensus strategy play '{2|-1} + ^ - 1/2' --first right
  gamecensus strategy play --ruleset domineering '....|....|....'
  gamecensus strategy play '*2 + ^' --as left --first left")]
pub(super) struct Args {
    /// A game or a sum of games, taken as typed
    #[arg(value_name = "G")]
    pub game: String,
    /// Who starts [default: you, unless that would let you win]
    #[arg(long, value_enum, value_name = "PLAYER", ignore_case = true)]
    first: Option<PlayerName>,
    /// Your side [default: the one that loses]
    #[arg(long = "as", value_enum, value_name = "PLAYER", ignore_case = true)]
    side: Option<PlayerName>,
}

impl Args {
    /// Whom the person plays, and who starts. The person loses, if the flags allow it.
    pub(super) fn choose_roles(
        &self,
        mut winner: impl FnMut(Player) -> Result<Player>,
    ) -> Result<(Player, Player)> {
        let sides = self.side.map_or(vec![Player::Right, Player::Left], |side| vec![side.into()]);
        let mut allowed = Vec::new();
        for person_starts in [true, false] {
            for &person in &sides {
                let starter = if person_starts { person } else { person.opponent() };
                if self.first.is_none_or(|first| starter == first.into()) {
                    allowed.push((person, starter));
                }
            }
        }
        for &(person, starter) in &allowed {
            if winner(starter)? != person {
                return Ok((person, starter));
            }
        }
        Ok(allowed[0])
    }

    pub(super) fn run(self, category: &mut Category<'_>) -> Result<()> {
        let mut sum = category.parse(self.game.trim_start())?;
        let (person, mut mover) =
            self.choose_roles(|starter| Ok(category.winner(&sum, starter)?))?;
        crate::cli::meter::stop();
        let names = &mut Names::new(Notation::Ascii);
        let out = &mut io::stdout();
        let opening = opening(person, mover, category.winner(&sum, mover)?);
        writeln!(out, "{opening}\n{}", names.sum(category, &sum, None)?)?;
        loop {
            let choices = moves(&category.forms, &sum, mover);
            let choices = names.sort_moves(category, choices, |&step| step)?;
            let Some(&fallback) = choices.last() else {
                return Ok(writeln!(out, "{}", ending(person, mover))?);
            };
            let step = if mover == person {
                for (number, step) in (1..).zip(&choices) {
                    let from = names.form(category, sum[step.component])?;
                    let to = names.form(category, step.to)?;
                    let term = step.component + 1;
                    writeln!(out, "{number:>4}. in term {term}, {from} to {to}")?;
                }
                match ask(choices.len())? {
                    Some(choice) => choices[choice],
                    None => return Ok(writeln!(out, "The game is left unfinished.")?),
                }
            } else {
                category.winning_move(&sum, mover)?.unwrap_or(fallback)
            };
            sum[step.component] = step.to;
            let reached = names.sum(category, &sum, Some(step.component))?;
            writeln!(out, "{}: {reached}", title(mover))?;
            mover = mover.opponent();
        }
    }
}

pub(super) fn opening(person: Player, starter: Player, winner: Player) -> String {
    let [person, starter, winner] = [person, starter, winner].map(title);
    format!("You are {person}, and {starter} starts. With best play, {winner} wins.")
}

pub(super) fn ending(person: Player, loser: Player) -> String {
    let verdict = if loser == person { "you lose" } else { "you win" };
    format!("{} has no move. {} wins: {verdict}.", title(loser), title(loser.opponent()))
}

/// The place of the move that the person picks, or `None` if they stop or the input ends.
pub(super) fn ask(choices: usize) -> Result<Option<usize>> {
    let is_terminal = io::stdin().is_terminal();
    loop {
        if is_terminal {
            write!(io::stdout(), "Your move: ")?;
            io::stdout().flush()?;
        }
        let mut line = Vec::new();
        let length = (io::stdin().lock().take(LONGEST_INPUT).read_until(b'\n', &mut line))
            .map_err(Error::file("read", "stdin".as_ref()))?;
        if length == 0 && is_terminal {
            writeln!(io::stdout())?;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.trim_start_matches('\u{feff}').trim() {
            "quit" | "q" | "exit" => return Ok(None),
            "" if length == 0 => return Ok(None),
            "" => {}
            text => match text.trim_end_matches('.').parse::<usize>() {
                Ok(number) if (1..=choices).contains(&number) => return Ok(Some(number - 1)),
                _ => remark!("Type the number of a move, from 1 to {choices}, or `quit`."),
            },
        }
    }
}
