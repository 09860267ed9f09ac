//! `gamecensus table`.

use itertools::Itertools;

use super::arguments::Resources;
use super::output::{Output, heading};
use super::selection::{Source, single};
use crate::error::{Result, refuse};
use crate::progress::grouped;
use crate::report::write_crosstab;

const MOST_CELLS: usize = 4_000_000;

/// Count a database's rows by two expressions, with totals
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus table data/day3 --rows birthday --columns temperature --format latex
  gamecensus table data/day3 --rows temperature --columns outcome --where 'not number'")]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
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
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let selection = self.source.open(self.output.settings(), resources)?;
        let context = selection.database.context();
        let (rows, columns) = (
            single("--rows", &self.rows, &context)?,
            single("--columns", &self.columns, &context)?,
        );
        let groups = selection.scan().groups(&[&rows.expression, &columns.expression], &[])?;
        selection.meter.clear();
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
            .map(|group| (group.keys[0].clone(), group.keys[1].clone(), group.count.into()))
            .collect_vec();
        write_crosstab(
            std::io::stdout().lock(),
            &self.output.style(),
            heading(&rows),
            heading(&columns),
            &counts,
            &selection.scope,
        )?;
        selection.close();
        Ok(())
    }
}
