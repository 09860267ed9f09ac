//! A database of games by birthday as a source of rows.

use std::sync::Arc;

use itertools::Itertools;

use super::ShardScan;
use super::filter::Stretch;
use crate::birthday::shard::Database;
use crate::games::humanize::grouped;
use crate::language::{Context, Evaluator, Expression, Machine};
use crate::query::{Request, RowSource, Segments, usual_columns};
use crate::runtime::Result;
use crate::runtime::storage::Entry;

impl RowSource for Database {
    fn context(&self) -> Context {
        Context { has_id: self.units.complete, ..self.job.context() }
    }

    fn scope(&self) -> String {
        let (Some(sample), Some(digest)) = (&self.sample, self.units.digest()) else {
            return self.units.scope(&self.job);
        };
        format!(
            "Estimate from a sample, not exhaustive: {} approximately uniform draws from {}, seed {}; digest {digest}",
            grouped(self.units.rows()),
            self.job,
            sample.seed
        )
    }

    fn usual_columns(&self) -> String {
        [if self.units.complete { "id," } else { "" }, usual_columns(&self.context())].concat()
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        self.job.family.guaranteed_column()
    }

    fn is_ordered_by(&self, column: &Expression) -> bool {
        column.is_column("id") || column.is_column("birthday") && !self.is_sample()
    }

    fn known_rows(&self) -> Option<u64> {
        Some(self.units.rows())
    }

    fn is_sample(&self) -> bool {
        self.sample.is_some()
    }

    fn is_partial(&self) -> bool {
        !self.units.complete
    }

    fn memory(&self, request: &Request<'_>) -> Result<u64> {
        let rows = self.units.entries.iter().map(|entry| entry.summary.rows).max().unwrap_or(0);
        let shards: u64 = self.units.heap_bytes()?.iter().sum();
        Ok(shards + ShardScan::new(&self.base, self.context(), request).block_bytes(rows))
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        let scan = ShardScan::new(&self.base, self.context(), request);
        let store = request.engine.store(request.store_bytes);
        let mut machine = Machine::new(&store, &scan.context, request.settings);
        let mut filter = request.filter.map(Evaluator::new);
        let may_hold = |entry: &&Entry| {
            let ids = entry.first_id..entry.first_id + entry.summary.rows;
            let mut stretch = Stretch { summary: &entry.summary, ids, facts: None };
            let Some(filter) = &mut filter else { return true };
            filter.decides(&mut machine, &mut stretch) != Some(false)
        };
        let entries = self.units.entries.iter().filter(may_hold).collect_vec();
        let rows = entries.iter().map(|entry| entry.summary.rows).sum();
        let [_, planned] = self.units.heap_bytes()?;
        let segment = move |entry: &'a Entry| {
            let open =
                move || Ok((self.shard_within(entry, planned, request.engine)?, entry.first_id));
            Arc::clone(&scan).segment(open).with_rows(entry.summary.rows)
        };
        Ok((Box::new(entries.into_iter().map(segment)), rows))
    }
}
