//! `gamecensus query`.

use std::io::IsTerminal;

use itertools::Itertools;

use super::arguments::Resources;
use super::output::{Output, heading, remark};
use super::selection::{Selection, Source, plain_list};
use crate::census::interval;
use crate::error::{Result, refuse};
use crate::expr::{Aggregate, Cell, Expression, Item, Kind};
use crate::query::{Group, Scan, compare_keys};
use crate::report::Heading;

/// List, count or group the rows of a database
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus query data/day3 --where 'infinitesimal and not dicotic' --count
  gamecensus query data/day3 --by birthday --select 'max(temperature),distinct(mean)'
  gamecensus query data/day3 --where 'game > {1|0}' --select 'game,cool(game,1/2)' --limit 5
  gamecensus query data/day3 --order 'temperature desc' --limit 3 --format latex")]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    /// The expressions to print. With --by, aggregates: min(x), max(x) and distinct(x)
    #[arg(long, value_name = "LIST")]
    select: Option<String>,
    /// Count the rows for each value of these expressions
    #[arg(long, alias = "group-by", value_name = "LIST")]
    by: Option<String>,
    /// Print only how many rows there are
    #[arg(long)]
    count: bool,
    /// Sort by these expressions, each of which may end in `desc`
    #[arg(long, aliases = ["sort", "order-by"], value_name = "LIST")]
    order: Option<String>,
    /// Print at most this many rows
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let selection = self.source.open(self.output.settings(), resources)?;
        let columns = selection.columns(
            self.select.as_deref(),
            "game,birthday,outcome,temperature,mean",
            "game,birthday,loser_set,value",
        )?;
        let order = self
            .order
            .as_ref()
            .map(|order| Expression::list(order, &selection.database.context()))
            .transpose()?;
        if self.count
            || self.by.is_some()
            || columns.iter().any(|column| column.aggregate.is_some())
        {
            self.groups(
                &selection,
                if self.select.is_some() { &columns } else { &[] },
                &order.unwrap_or_default(),
            )?;
        } else {
            self.rows(&selection, &columns, &order.unwrap_or_default())?;
        }
        selection.close();
        Ok(())
    }

    fn rows(&self, selection: &Selection, columns: &[Item], order: &[Item]) -> Result<()> {
        if let Some(item) = order.iter().find(|item| item.aggregate.is_some()) {
            refuse!("only groups can be ordered by `{}`\nhelp: add --by", item.name);
        } else if let Some(item) = columns.iter().find(|item| item.descending) {
            refuse!("`desc` has no meaning in --select\nhelp: write --order '{} desc'", item.name);
        }
        let (expressions, headings) = (
            columns.iter().map(|column| &column.expression).collect_vec(),
            columns.iter().map(heading).collect(),
        );
        let is_stored_order = |item: &Item| {
            !item.descending
                && (item.expression.is_column("id")
                    || item.expression.is_column("birthday") && !selection.database.is_sample())
        };
        if !order.is_empty() && !matches!(order, [only] if is_stored_order(only)) {
            let rows = selection.scan().sorted(&expressions, order, self.limit)?;
            selection.meter.clear();
            return self.output.print(headings, rows, &selection.scope);
        }
        // A bar would be torn apart by rows on the same screen.
        let scan = if std::io::stdout().is_terminal() {
            Scan { progress: &(), ..selection.scan() }
        } else {
            selection.scan()
        };
        let (mut table, mut row) = (self.output.table(headings, &selection.scope)?, Vec::new());
        scan.stream(&expressions, self.limit, |batch| {
            for index in 0..batch[0].codes.len() {
                row.clear();
                row.extend(
                    batch.iter().map(|column| column.cells[column.codes[index] as usize].clone()),
                );
                table.row(&row)?;
            }
            Ok(())
        })?;
        Ok(table.finish()?)
    }

    fn groups(&self, selection: &Selection, selected: &[Item], order: &[Item]) -> Result<()> {
        let keys = self
            .by
            .as_ref()
            .map(|by| plain_list("--by", by, &selection.database.context()))
            .transpose()?
            .unwrap_or_default();
        let squeezed = |name: &str| name.to_lowercase().replace(' ', "");
        let same = |a: &Item, b: &Item| squeezed(&a.name) == squeezed(&b.name);
        if let Some(item) = selected
            .iter()
            .chain(order)
            .find(|item| item.aggregate.is_none() && !keys.iter().any(|key| same(key, item)))
        {
            refuse!(
                "`{0}` can differ within a group\nhelp: add it to --by, or ask for min({0}), max({0}) or distinct({0})",
                item.name
            );
        }
        let is_computed =
            |item: &&Item| item.aggregate.is_some_and(|aggregate| aggregate != Aggregate::Count);
        let shown = selected.iter().filter(is_computed).count();
        let aggregates = selected.iter().chain(order).filter(is_computed).collect_vec();
        let groups = selection
            .scan()
            .groups(&keys.iter().map(|key| &key.expression).collect_vec(), &aggregates)?;
        selection.meter.clear();

        // A row is its keys, its count, the aggregates shown, and those that only order it.
        let cells = |group: Group| {
            (group.count, [group.keys, vec![group.count.into()], group.aggregates].concat())
        };
        let mut rows = groups.into_iter().map(cells).collect_vec();
        let place = |item: &Item| {
            let aggregate = || {
                aggregates
                    .iter()
                    .position(|other| same(other, item))
                    .map(|index| keys.len() + 1 + index)
            };
            keys.iter().position(|key| same(key, item)).or_else(aggregate).unwrap_or(keys.len())
        };
        let order = order.iter().map(|item| (place(item), item.descending)).collect_vec();
        rows.sort_by(|a, b| {
            compare_keys(
                order.iter().map(|&(place, descending)| (&a.1[place], &b.1[place], descending)),
            )
        });
        rows.truncate(
            self.limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX)),
        );

        let mut headings =
            keys.iter().map(heading).chain([Heading::new("count", Kind::Integer)]).collect_vec();
        headings.extend(aggregates[..shown].iter().map(|item| match item.aggregate {
            Some(Aggregate::Distinct) => Heading::new(&item.name, Kind::Integer),
            _ => heading(item),
        }));
        rows.iter_mut().for_each(|row| row.1.truncate(headings.len()));
        if selection.database.is_sample() {
            let shares = |count| {
                interval(count, selection.database.rows()).map(|share| Cell::decimal(share, 5))
            };
            if let ([], [(count, _)]) = (&keys[..], &rows[..]) {
                let [share, low, high] = shares(*count);
                remark!("Proportion {share}, with 95% confidence interval {low} to {high}");
            } else {
                headings.extend(
                    ["proportion", "ci_low", "ci_high"]
                        .map(|name| Heading::new(name, Kind::Decimal)),
                );
                rows.iter_mut().for_each(|(count, cells)| cells.extend(shares(*count)));
            }
        }
        self.output.print(headings, rows.into_iter().map(|row| row.1), &selection.scope)
    }
}
