//! `gamecensus strategy play`.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use gamecensus::{Error, Interpreter, Match, Player, Result};

use super::PlayerName;
use crate::cli::output::remark;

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
    game: String,
    /// Who starts [default: you, unless that would let you win]
    #[arg(long, value_enum, value_name = "PLAYER", ignore_case = true)]
    first: Option<PlayerName>,
    /// Your side [default: the one that loses]
    #[arg(long = "as", value_enum, value_name = "PLAYER", ignore_case = true)]
    side: Option<PlayerName>,
}

impl Args {
    /// Whom the person plays, and who starts. The person loses, if the flags allow it.
    fn choose_roles(&self, game: &mut dyn Match) -> Result<(Player, Player)> {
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
            if game.winner(starter)? != person {
                return Ok((person, starter));
            }
        }
        Ok(allowed[0])
    }

    pub(super) fn run(self, interpreter: &mut Interpreter<'_>) -> Result<()> {
        let mut game = interpreter.start_match(&self.game)?;
        let (person, mut mover) = self.choose_roles(&mut *game)?;
        crate::cli::meter::stop();
        let out = &mut io::stdout();
        let [you, starter, winner] = [person, mover, game.winner(mover)?].map(title);
        writeln!(out, "You are {you}, and {starter} starts. With best play, {winner} wins.")?;
        writeln!(out, "{}", game.position()?)?;
        loop {
            let moves = game.moves(mover)?;
            if moves.is_empty() {
                let verdict = if mover == person { "you lose" } else { "you win" };
                let [loser, winner] = [mover, mover.opponent()].map(title);
                return Ok(writeln!(out, "{loser} has no move. {winner} wins: {verdict}.")?);
            }
            let choice = if mover == person {
                if let Some(drawing) = game.drawing() {
                    writeln!(out, "\n{drawing}\n")?;
                }
                for (number, text) in (1..).zip(&moves) {
                    writeln!(out, "{number:>4}. {text}")?;
                }
                match ask(moves.len())? {
                    Some(choice) => choice,
                    None => return Ok(writeln!(out, "The game is left unfinished.")?),
                }
            } else {
                game.best_move(mover)?
            };
            game.play(mover, choice)?;
            writeln!(out, "{}: {}", title(mover), game.position()?)?;
            mover = mover.opponent();
        }
    }
}

fn title(player: Player) -> &'static str {
    if player == Player::Left { "Left" } else { "Right" }
}

/// The place of the move that the person picks, or `None` if they stop or the input ends.
fn ask(choices: usize) -> Result<Option<usize>> {
    let is_terminal = io::stdin().is_terminal();
    loop {
        if is_terminal {
            write!(io::stdout(), "Your move: ")?;
            io::stdout().flush()?;
        }
        let mut line = Vec::new();
        let length = (io::stdin().lock().take(LONGEST_INPUT).read_until(b'\n', &mut line))
            .map_err(|source| Error::File { action: "read", path: "stdin".into(), source })?;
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
