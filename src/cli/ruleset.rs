//! The flag `--ruleset`, and what the commands that take it make of a position.

use itertools::Itertools;

use crate::games::multiplayer::Form;
use crate::games::strategy::Category;
use crate::games::{Game, Store};
use crate::language::{Context, Machine, Settings};
use crate::rules::{AnyRules, Position};
use crate::runtime::{Engine, Result, refuse};

#[derive(clap::Args)]
pub(super) struct RulesetFlag {
    /// Read each game as a position of domineering, cram, clobber, konane, amazons,
    /// toads-and-frogs, snort, col, subtraction(1,3|2,3) or octal(0.77)
    #[arg(long = "ruleset", global = true, value_name = "NAME")]
    pub name: Option<String>,
}

impl RulesetFlag {
    pub(super) fn rules(&self) -> Result<Option<AnyRules>> {
        Ok(self.name.as_deref().map(AnyRules::read).transpose()?)
    }

    /// The context in which a command's games are read. `usual` is that without the flag.
    pub(super) fn context(&self, usual: Context) -> Result<Context> {
        self.rules()?.into_iter().try_fold(usual, |context, rules| {
            context.reading_positions(rules).or_else(|problem| refuse!("{problem}"))
        })
    }
}

/// Reads the games on a command line: as expressions, or under `--ruleset` as positions.
pub(super) struct GameReader<'s> {
    pub rules: Option<AnyRules>,
    pub machine: Machine<'s>,
}

impl<'s> GameReader<'s> {
    pub(super) fn new(rules: Option<AnyRules>, store: &'s Store, engine: &Engine) -> Self {
        let mut machine = Machine::new(store, &Context::values(), Settings::default());
        machine.calculator.threads = engine.threads();
        Self { rules, machine }
    }

    pub(super) fn game(&mut self, text: &str) -> Result<Game> {
        Ok(match &self.rules {
            Some(rules) => self.machine.read_position(rules, text)?.1,
            None => self.machine.kernel.parse(text.trim_start())?,
        })
    }

    /// The components of a typed sum. A position stands for its canonical form.
    pub(super) fn sum(&mut self, text: &str, category: &mut Category<'_>) -> Result<Vec<Form>> {
        Ok(match self.rules {
            Some(_) => vec![category.forms.canonical_form(self.game(text)?)?],
            None => category.parse(text.trim_start())?,
        })
    }
}

/// A store for the games on a command line. A search of positions needs little else.
pub(super) fn own_store(engine: &Engine, has_positions: bool) -> Store {
    engine.store(engine.available() / 8 * if has_positions { 7 } else { 4 })
}

/// A position as it looks on the screen: a grid in rows, or a graph's edges. Heaps have no drawing.
pub(super) fn drawing(position: &Position) -> Option<String> {
    match position {
        Position::Grid(diagram) => {
            let row = |y| (0..diagram.columns()).map(|x| diagram.at(x, y).letter()).join(" ");
            Some((0..diagram.rows()).map(row).join("\n"))
        }
        Position::Graph(graph, symbols) => {
            let vertices = symbols.cells().map(|(x, _, symbol)| format!("{x}:{}", symbol.letter()));
            let edges = graph.edges().sorted().map(|(a, b)| format!("{a}-{b}"));
            Some(format!("vertices  {}\nedges     {}", vertices.format(" "), edges.format(" ")))
        }
        Position::Heaps(_) => None,
    }
}
