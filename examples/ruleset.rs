//! A ruleset of one's own: Toppling Dominoes.
//!
//! Black (`x`) and white (`o`) dominoes stand in rows. A player topples one of their own colour to
//! the left or to the right, and it takes all on that side of it down too.
//!
//! Run it with `cargo run --example ruleset`.

use gamecensus::ruleset::{OwnRules, Ruleset, Solver};
use gamecensus::{Database, Engine, Job, Kernel, Notation, Player, Query, Run, Store, Style};

struct TopplingDominoes;

impl Ruleset for TopplingDominoes {
    /// Rows with spaces between them, such as `xoox xo`.
    type Position = String;

    /// The moves are all that a ruleset needs. Because of `split`, this is only ever given one row.
    fn moves(&self, row: &String, player: Player, moves: &mut Vec<String>) {
        let own = if player == Player::Left { 'x' } else { 'o' };
        for (place, _) in row.match_indices(own) {
            moves.extend([row[..place].to_owned(), row[place + 1..].to_owned()]);
        }
    }

    /// Rows do not affect each other, so each is valued once and the values are added.
    fn split(&self, rows: &String, summands: &mut Vec<String>) {
        summands.extend(rows.split_whitespace().map(String::from));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let store = Store::new();
    let solver = Solver::new(&store, TopplingDominoes);
    let mut kernel = Kernel::new(&store);
    for position in ["xo", "xox", "xxoo", "xoxoxo", "xxxoo xox xo"] {
        let value = solver.value(&position.to_owned())?;
        let temperature = kernel.thermograph(value)?.temperature();
        println!(
            "{position:<14} {:<18} temperature {temperature}",
            kernel.name(value, Notation::Ascii)?
        );
    }

    // With a name, and a text for each position, it is a source and a job like any other.
    let rules = OwnRules::new("toppling", TopplingDominoes, String::clone)?;
    let rows = (1..=5).map(|length| format!("x{}x", "o".repeat(length)));
    let job = Job::of_list(rules.list(rows)?, None)?;
    let folder = tempfile::tempdir()?;
    let engine = Engine::new();
    engine.run(&job, &Run::into_folder(folder.path()))?;
    let database = Database::open(folder.path())?;
    let answer = engine.query(&database, &Query::new().select("position,game,temperature"))?;
    answer.write(std::io::stdout(), &Style::default())?;
    Ok(())
}
