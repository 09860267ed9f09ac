//! `gamecensus table`.

use gamecensus::{Axis, Engine, Entries, Result, Whole};

use super::output::{Output, remark, stdout};
use super::selection::{Selection, check_single};

/// Count rows by two expressions, with totals, or tabulate a third
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus table day3 --rows birthday --columns temperature --format latex
  gamecensus table day4-2x1 --rows birthday --columns outcome --cumulative --percent
  gamecensus table day3 --rows temperature --columns outcome --cell 'max(mean)'
  gamecensus table day3 --rows temperature --columns outcome --cell 'argmax(mean)' --abbreviate 10
  gamecensus table day2 --with h=day2 --rows game --columns h --cell 'compare(game, h)'")]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// One row for each value of this
    #[arg(long, value_name = "EXPR")]
    rows: String,
    /// One column for each value of this
    #[arg(long, value_name = "EXPR")]
    columns: String,
    /// Show this in place of a count: an aggregate, or an expression with one value in each cell
    #[arg(long, value_name = "EXPR", conflicts_with_all = ["cumulative", "percent"])]
    cell: Option<String>,
    /// Show running totals [default: over the rows, or over the columns if those are birthdays]
    #[arg(long, value_enum, value_name = "OVER", require_equals = true)]
    cumulative: Option<Option<Axis>>,
    /// Show each count in percent [default: of its row, or of its column if those are cumulative]
    #[arg(long, value_enum, value_name = "OF", require_equals = true)]
    percent: Option<Option<Whole>>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let Self { selection, rows, columns, cell, cumulative, percent, output } = self;
        let (source, query) = selection.open(engine)?;
        check_single("--rows", &rows, &*source)?;
        check_single("--columns", &columns, &*source)?;
        let cumulative = cumulative.map(|axis| axis.unwrap_or(Axis::of_days(&columns)));
        let percent = percent.map(|whole| whole.unwrap_or(Whole::usual(cumulative)));
        let entries =
            cell.as_deref().map_or(Entries::Counts { cumulative, percent }, Entries::Values);
        let table =
            engine.table(&*source, &query.styled(&output.style()), &rows, &columns, entries)?;
        table.write(stdout(), &output.checked_style())?;
        remark!("{}", table.scope());
        Ok(())
    }
}
