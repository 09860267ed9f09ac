//! `gamecensus show`.

mod position;

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;

use super::eval::Players;
use super::output::{Output, remark, stdout};
use super::ruleset::{RulesetFlag, own_store};
use crate::games::Game;
use crate::games::facts::Representation;
use crate::games::multiplayer::{Form, orders};
use crate::language::{
    Cell, Context, Evaluator, Expression, Input, Machine, SyntaxError, Type, Value,
};
use crate::report::{Format, thermograph_text};
use crate::runtime::{Engine, Result, refuse};
use crate::{Database, Lookup};
use position::Analysis;

const TWO_PLAYER: &str = "left_options,right_options,birthday,outcome,temperature,mean,left_stop,right_stop,left_wall,right_wall,\
    atomic_weight,reduced(game) as reduced,freeze(game) as frozen,integer,number,nimber,numberish,infinitesimal,dicotic";
const FORMS: &str = "birthday,loser_set,value,quasi_value,number_game,losers";
const FORMS_OF_TWO: &str =
    ",canonical(game) as canonical,outcome,temperature,mean,left_stop,right_stop";
const MISERE: &str = "left_options,right_options,birthday,outcome,genus,dicotic";
/// On the screen, a longer entry is cut short.
const MOST_CHARACTERS: usize = 400;

/// Show all about one game, with its thermograph, or with why each player loses
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus show '{2||0|-1}'
  gamecensus show '^*' --db data/day3
  gamecensus show --ruleset domineering '....|....|##..'
  gamecensus show --misere impartial '*2 + *2'
  gamecensus show --players 3 '{0,{|0|}||}'")]
pub(super) struct Args {
    /// A game, or an expression whose value is one
    #[arg(value_name = "EXPR")]
    input: String,
    /// Also give the game's id in this database, or say why it is not there
    #[arg(long, value_name = "DB")]
    db: Option<PathBuf>,
    #[command(flatten)]
    players: Players,
    #[command(flatten)]
    ruleset: RulesetFlag,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let database = self.db.as_ref().map(Database::open).transpose()?;
        let context = match (&database, self.players.context()) {
            (Some(database), asked)
                if let Some(flag) = self.players.flag()
                    && !asked
                        .representation
                        .reads_like(database.stored.context().representation) =>
            {
                refuse!(
                    "{flag} does not fit this database of {}\nhelp: leave it out",
                    database.job()
                );
            }
            (Some(database), _) => Context::new(database.stored.context().representation),
            (None, asked) => asked,
        };
        let rules = self.ruleset.context(context.clone())?.ruleset;
        let store = own_store(engine, rules.is_some());
        let mut machine = Machine::new(&store, &context, self.output.settings());
        machine.calculator.threads = engine.threads();
        let analysis = rules.map(|rules| Analysis::new(rules, &self.input, &mut machine));
        let analysis = analysis.transpose()?;
        let (game, name) = match &analysis {
            Some(analysis) => (analysis.value.into(), name_of(analysis.value, &mut machine)),
            None => {
                let text = self.input.trim_start();
                let input = Expression::of_type(text, &context, context.position())?;
                let game = input.constant(&mut machine)?;
                let name = machine.cell(&game, input.result(), false);
                (game, name.map_err(|limit| input.blame(limit))?)
            }
        };
        let list = match context.representation {
            Representation::Values => TWO_PLAYER.into(),
            Representation::Misere(universe) => {
                let form = if universe.has_canonical_forms() { "form," } else { "" };
                [form, MISERE].concat()
            }
            Representation::ImpartialForms(_) => [FORMS, ",propp,li"].concat(),
            Representation::Forms(players) => {
                [FORMS, if players == 2 { FORMS_OF_TWO } else { "" }].concat()
            }
        };
        let items = Expression::list(&list, &context.clone().with_game())?;
        let mut fields = vec![("game", name)];
        for item in &items {
            let cell = Evaluator::new(&item.expression).cell(
                &mut machine,
                &mut Input(game.clone(), context.position()),
                false,
            );
            fields.push((
                &item.name,
                cell.unwrap_or_else(|error: SyntaxError| {
                    Cell::text(format!("unknown: {}", error.message()))
                }),
            ));
        }
        if let Value::Form(form) = game {
            fields.push((
                "why_no_number",
                machine.forms.failure(form)?.map_or(Cell::None, Cell::text),
            ));
        }
        if let Some(database) = &database {
            let (id, absence) = match database.stored.look_up(&mut machine, &game)? {
                Lookup::Found(id) => (id.into(), Cell::None),
                Lookup::Absent(reason) => (Cell::None, Cell::text(reason)),
            };
            fields.extend([("id", id), ("not_in_database", absence)]);
        }
        let scope = database.as_ref().map(Database::scope).unwrap_or_default();
        match self.output.format {
            Format::Table => {
                let board = analysis.map(|it| it.screen(&mut machine)).unwrap_or_default();
                write!(stdout(), "{board}{}", screen(fields, &game, &mut machine)?)?;
            }
            _ => {
                let first = analysis.map(|it| Vec::from(it.fields())).unwrap_or_default();
                self.output.record([first, fields].concat(), &scope)?;
            }
        }
        database.inspect(|_| remark!("{scope}"));
        Ok(())
    }
}

/// A position's value may be too long to print, and all else about it is still worth showing.
fn name_of(game: Game, machine: &mut Machine<'_>) -> Cell {
    let name = machine.cell(&game.into(), Type::Game, false);
    name.unwrap_or_else(|limit| Cell::text(format!("unknown: {limit}")))
}

fn screen(fields: Vec<(&str, Cell)>, game: &Value, machine: &mut Machine<'_>) -> Result<String> {
    let mut lines = Vec::new();
    let mut kinds = Vec::new();
    for (name, cell) in fields {
        match (name, cell) {
            ("losers", _) | ("id" | "not_in_database" | "why_no_number" | "genus", Cell::None) => {}
            (_, Cell::Bool(holds)) if name != "number_game" => kinds.extend(holds.then_some(name)),
            (_, cell) => lines.push((name.replace('_', " "), cell.to_string())),
        }
    }
    if !kinds.is_empty() {
        lines.insert(1, ("is".into(), kinds.join(", ")));
    }
    let line = |(name, text): (String, String)| match text
        .char_indices()
        .nth(MOST_CHARACTERS)
        .filter(|_| name != "game")
    {
        Some((end, _)) => {
            format!("{name:<16} {} ... (--format json prints it whole)\n", &text[..end])
        }
        None => format!("{name:<16} {text}\n"),
    };
    let mut text: String = lines.into_iter().map(line).collect();
    if let Value::Form(form) = *game {
        text += &losers_by_order(machine, form)?;
    }
    if machine.forms.players() == 2
        && !matches!(game, Value::Misere(_))
        && let Ok(game) = machine.convert(game.clone(), Type::Game).and_then(|game| game.game())
        && let Ok(thermograph) = machine.kernel.thermograph(game)
    {
        text += &format!("\n{}", thermograph_text(&thermograph));
    }
    Ok(text)
}

/// One line for each set of losers, with the orders of play that give it.
fn losers_by_order(machine: &mut Machine<'_>, form: Form) -> Result<String> {
    let verdict = machine.forms.verdict(form)?;
    let spell = |order: &Vec<usize>| order.iter().map(|player| player + 1).join("");
    let by_losers = verdict
        .losers()
        .iter()
        .map(|set| set.to_string())
        .zip(orders(machine.forms.players()).list.iter().map(spell))
        .into_group_map();
    let line = |(losers, orders): (String, Vec<String>)| {
        let more = if orders.len() > 12 {
            format!(" and {} more", orders.len() - 12)
        } else {
            String::new()
        };
        format!(
            "{:<16} in order {}{more}\n",
            format!("losers {losers}"),
            orders.iter().take(12).join(" ")
        )
    };
    Ok(by_losers.into_iter().sorted().map(line).collect())
}
