//! An answer as Arrow's record batches, and as a Parquet file.

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use itertools::Itertools;

use super::with_members;
use crate::api::answer::{Answer, Body};
use crate::language::{Cell, Cells, Settings};
use crate::query::Scan;
use crate::report::arrow::{BatchBuilder, ColumnType, ParquetWriter, schema};
use crate::runtime::storage::save;
use crate::runtime::{Engine, Result};

impl Answer<'_> {
    /// Its fields as Arrow has them, which are the same at each call.
    ///
    /// An exact number is there twice: as text in `x`, and as a float in `x_float`. So is a column
    /// of integers whose sum could overflow 64 bits. To tell which those are, it reads all the rows
    /// of each column that computes an integer, such as `strategies(game)`.
    pub fn arrow_schema(&self) -> Result<SchemaRef> {
        let mut types = self.types.clone();
        for column in self.wide_columns()? {
            types[column] = ColumnType::Number;
        }
        Ok(schema(&self.columns(), &types))
    }

    /// Calls `visit` on some thousands of rows at a time, until it fails. The batches have the
    /// `schema` that [`Self::arrow_schema`] gave for this query.
    ///
    /// ```
    /// use gamecensus::{Engine, Opening, Query};
    ///
    /// let engine = Engine::new();
    /// let source = engine.open("day2", &Opening::new())?;
    /// let answer = engine.query(&*source, &Query::new().select("game, mean"))?;
    /// answer.for_each_record_batch(answer.arrow_schema()?, |batch| {
    ///     assert!(batch.column_by_name("mean_float").is_some());
    ///     Ok(())
    /// })?;
    /// # Ok::<(), gamecensus::Error>(())
    /// ```
    pub fn for_each_record_batch(
        &self,
        schema: SchemaRef,
        mut visit: impl FnMut(RecordBatch) -> Result<()>,
    ) -> Result<()> {
        let builder = BatchBuilder::new(&self.columns(), schema)?;
        self.read_rows(with_members, |batch| visit(builder.build(&batch)?))
    }

    /// Writes it to a Parquet file, whole or not at all, and returns how many rows that has.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<u64> {
        let engine = match &self.body {
            Body::Streamed { engine, .. } => engine.clone(),
            // These rows are in memory already, and take more there than they do as pages.
            Body::Groups { .. } | Body::Sorted(_) => {
                Engine::new().with_threads(1).with_memory(u64::MAX)
            }
        };
        let mut rows = 0;
        save(path.as_ref(), |file| {
            let columns = self.columns();
            let mut writer = ParquetWriter::new(&engine, file, &columns, &self.types, &self.scope)?;
            self.read_rows(only_printed, |batch| {
                rows += batch[0].codes.len() as u64;
                writer.write(batch)
            })?;
            writer.finish()
        })?;
        Ok(rows)
    }

    /// The columns of integers whose sum could pass 64 bits, where a data frame would let it wrap.
    fn wide_columns(&self) -> Result<Vec<usize>> {
        let mut places = self.types.iter().positions(|&it| it == ColumnType::Integer).collect_vec();
        let mut totals = vec![0; self.types.len()];
        if let Body::Streamed { engine, source, filter, columns, query } = &self.body {
            places.retain(|&place| !columns[place].is_small_integer());
            let settings = only_printed(query.settings);
            let scan = Scan { engine, source: *source, filter: filter.as_ref(), settings };
            for &place in &places {
                scan.stream(&[&columns[place]], query.limit, |batch| {
                    totals[place] += total_size(&batch.columns[0]);
                    Ok(())
                })?;
            }
        } else {
            self.for_each_batch(|batch| {
                for &place in &places {
                    totals[place] += total_size(&batch.columns[place]);
                }
                Ok(())
            })?;
        }
        places.retain(|&place| totals[place] > i64::MAX as u128);
        Ok(places)
    }
}

/// The settings under which cells hold nothing but what is printed.
fn only_printed(settings: Settings) -> Settings {
    Settings { keeps_values: false, keeps_members: false, ..settings }
}

/// The sum of the absolute values of some integers, each counted as at most `u64::MAX`.
fn total_size(column: &Cells) -> u128 {
    let size = |row| match column.get(row).printed() {
        Cell::None => 0,
        Cell::Integer(integer) => integer.to_i64().map_or(u64::MAX, i64::unsigned_abs),
        _ => u64::MAX,
    };
    (0..column.codes.len()).map(|row| u128::from(size(row))).sum()
}
