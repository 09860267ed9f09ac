//! `gamecensus table`.

use itertools::Itertools;

use super::output::{Output, remark, stdout};
use super::selection::{Selection, check_single};
use crate::Engine;
use crate::error::{Result, refuse};
use crate::report::write_crosstab;
use crate::words::grouped;

const MOST_CELLS: usize = 4_000_000;

/// Count a database's rows by two expressions, with totals
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus table data/day3 --rows birthday --columns temperature --format latex
  gamecensus table data/day3 --rows temperature --columns outcome --where 'not number'")]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// One row for each value of this
    #[arg(long, value_name = "EXPR")]
    rows: String,
    /// One column for each value of this
    #[arg(long, value_name = "EXPR")]
    columns: String,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let (database, query) = self.selection.open(self.output.settings())?;
        check_single("--rows", &self.rows, &database.context())?;
        check_single("--columns", &self.columns, &database.context())?;
        let answer =
            engine.query(&database, &query.group_by(format!("{}, {}", self.rows, self.columns)))?;
        let groups = answer.groups();
        let [height, width] =
            [0, 1].map(|axis| groups.iter().map(|group| &group.keys[axis]).unique().count());
        if height * width > MOST_CELLS {
            refuse!(
                "a table of {height} rows and {width} columns is too large: the limit is {} cells\nhelp: `query --by` lists only the cells that are not 0",
                grouped(MOST_CELLS)
            );
        }
        let counts = groups
            .iter()
            .map(|group| (group.keys[0].clone(), group.keys[1].clone(), group.count.clone()))
            .collect_vec();
        let [rows, columns] = [0, 1].map(|axis| answer.headings[axis].clone());
        write_crosstab(stdout(), &self.output.style(), rows, columns, &counts, answer.scope())?;
        remark!("{}", answer.scope());
        Ok(())
    }
}
