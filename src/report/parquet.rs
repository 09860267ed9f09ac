//! Parquet files, for DuckDB, pandas and R.
//!
//! Batches wait, still dictionary-coded, until they make a row group. Then every column of the
//! group is encoded on a thread of its own, and the results are appended to the file in order.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, Encoding, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::column::page::Page;
use parquet::column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::reader::ChunkReader;
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, ColumnPath, Type};
use rayon::prelude::*;

use super::style::{Heading, distinct};
use super::table::invalid;
use crate::expr::{Cell, Cells, Kind, Scalar};

/// A row group ends once it has this many rows, or its waiting values take this many bytes.
const GROUP_ROWS: usize = 1 << 20;
const GROUP_BYTES: usize = 128 << 20;

/// Writes batches of rows to one Parquet file, which is whole only once finished.
pub(crate) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    headings: usize,
    columns: Vec<Column>,
    rows: usize,
    bytes: usize,
}

struct Column {
    name: String,
    /// The index of the heading that it comes from.
    source: usize,
    waiting: Waiting,
}

enum Waiting {
    Bool(Vec<Batch<bool>>),
    Integer(Vec<Batch<i64>>),
    Float(Vec<Batch<f64>>),
    Text(Vec<Batch<ByteArray>>),
}

/// Row `i` holds `values[codes[i]]`.
struct Batch<T> {
    values: Vec<Option<T>>,
    codes: Vec<u32>,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// Starts a file, with `scope` in its metadata under the key `gamecensus.scope`.
    pub(crate) fn new(out: W, headings: &[Heading], scope: &str) -> io::Result<Self> {
        let mut columns = Vec::new();
        for (source, Heading { name, kind }) in headings.iter().enumerate() {
            let waiting = match kind {
                Kind::Bool => Waiting::Bool(Vec::new()),
                Kind::Integer => Waiting::Integer(Vec::new()),
                Kind::Decimal => Waiting::Float(Vec::new()),
                _ => Waiting::Text(Vec::new()),
            };
            columns.push(Column { name: name.clone(), source, waiting });
            if *kind == Kind::Number {
                let waiting = Waiting::Float(Vec::new());
                columns.push(Column { name: format!("{name}_float"), source, waiting });
            }
        }
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            // An index of pages would stay in memory until the end of the file.
            .set_offset_index_disabled(true)
            .set_data_page_row_count_limit(1 << 17)
            .set_key_value_metadata(Some(vec![KeyValue::new(
                "gamecensus.scope".into(),
                scope.to_owned(),
            )]));
        let mut fields = Vec::new();
        let names = distinct(columns.iter().map(|column| column.name.clone()).collect());
        for (column, name) in columns.iter().zip(names) {
            let path = ColumnPath::new(vec![name.clone()]);
            let (physical, logical) = match column.waiting {
                Waiting::Bool(_) => (Physical::BOOLEAN, None),
                Waiting::Integer(_) => {
                    // Ids count up and days seldom change, so their differences take almost no room.
                    properties = properties
                        .set_column_dictionary_enabled(path.clone(), false)
                        .set_column_encoding(path, Encoding::DELTA_BINARY_PACKED);
                    (Physical::INT64, None)
                }
                Waiting::Float(_) => (Physical::DOUBLE, None),
                Waiting::Text(_) => {
                    // The least and greatest spellings say little, and cost two comparisons a row.
                    properties =
                        properties.set_column_statistics_enabled(path, EnabledStatistics::None);
                    (Physical::BYTE_ARRAY, Some(LogicalType::String))
                }
            };
            let field = Type::primitive_type_builder(&name, physical)
                .with_repetition(Repetition::OPTIONAL)
                .with_logical_type(logical);
            fields.push(Arc::new(field.build()?));
        }
        let schema = Type::group_type_builder("games").with_fields(fields).build()?;
        let file = SerializedFileWriter::new(out, schema.into(), properties.build().into());
        Ok(Self {
            file: file.map_err(io_error)?,
            headings: headings.len(),
            columns,
            rows: 0,
            bytes: 0,
        })
    }

    /// Adds a batch of rows, given as one run of equal length for each heading.
    pub(crate) fn write(&mut self, columns: &[Cells]) -> io::Result<()> {
        let rows = columns.first().map_or(0, |cells| cells.codes.len());
        if columns.len() != self.headings || columns.iter().any(|cells| cells.codes.len() != rows) {
            return Err(invalid(
                "a batch needs one column of equal length for each heading".into(),
            ));
        }
        let pushed = self.columns.par_iter_mut().map(|column| column.push(&columns[column.source]));
        self.bytes += pushed.sum::<io::Result<usize>>()?;
        self.rows += rows;
        if self.rows >= GROUP_ROWS || self.bytes >= GROUP_BYTES {
            self.write_group().map_err(io_error)?;
        }
        Ok(())
    }

    /// Writes the last rows and the footer.
    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.write_group().map_err(io_error)?;
        }
        self.file.into_inner().map_err(io_error)?.flush()
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let (schema, properties) = (self.file.schema_descr(), self.file.properties());
        let chunks =
            self.columns.par_iter_mut().zip(schema.columns()).map(
                |(column, kind)| match &mut column.waiting {
                    Waiting::Bool(batches) => encode::<BoolType>(batches, kind, properties),
                    Waiting::Integer(batches) => encode::<Int64Type>(batches, kind, properties),
                    Waiting::Float(batches) => encode::<DoubleType>(batches, kind, properties),
                    Waiting::Text(batches) => encode::<ByteArrayType>(batches, kind, properties),
                },
            );
        let chunks = chunks.collect::<Result<Vec<_>, _>>()?;
        let mut group = self.file.next_row_group()?;
        for (bytes, summary) in chunks {
            group.append_column(&readable(bytes), summary)?;
        }
        (self.rows, self.bytes) = (0, 0);
        group.close().map(drop)
    }
}

impl Column {
    /// Converts a batch, and returns about how many bytes it now takes.
    fn push(&mut self, cells: &Cells) -> io::Result<usize> {
        let name = &self.name;
        let mut text_bytes = 0;
        let bytes = match &mut self.waiting {
            Waiting::Bool(batches) => convert(batches, cells, name, "true or false", |cell| {
                if let Cell::Bool(truth) = cell { Some(*truth) } else { None }
            }),
            Waiting::Integer(batches) => {
                convert(batches, cells, name, "a 64-bit integer", |cell| match cell {
                    Cell::Integer(number) | Cell::Number(Scalar::Finite(number)) => number.to_i64(),
                    _ => None,
                })
            }
            Waiting::Float(batches) => convert(batches, cells, name, "a number", float),
            Waiting::Text(batches) => convert(batches, cells, name, "text", |cell| {
                let text = cell.to_string();
                text_bytes += text.capacity() + 32;
                Some(text.into_bytes().into())
            }),
        }?;
        Ok(bytes + text_bytes)
    }
}

fn float(cell: &Cell) -> Option<f64> {
    match cell {
        Cell::Integer(number) | Cell::Number(Scalar::Finite(number)) => Some(number.to_f64()),
        Cell::Number(Scalar::MinusInfinity) => Some(f64::NEG_INFINITY),
        Cell::Number(Scalar::Infinity) => Some(f64::INFINITY),
        Cell::Decimal(decimal) => decimal.parse().ok(),
        _ => None,
    }
}

/// Converts each dictionary entry that a row uses, once, and returns the size of the new batch.
fn convert<T>(
    batches: &mut Vec<Batch<T>>,
    Cells { cells, codes }: &Cells,
    name: &str,
    expected: &str,
    mut value: impl FnMut(&Cell) -> Option<T>,
) -> io::Result<usize> {
    let mut is_used = vec![false; cells.len()];
    for &code in codes {
        let missing = || invalid(format!("the column `{name}` has no entry {code}"));
        *is_used.get_mut(code as usize).ok_or_else(missing)? = true;
    }
    let mut values = Vec::with_capacity(cells.len());
    for (cell, is_used) in cells.iter().zip(is_used) {
        let misfit = || {
            invalid(format!(
                "Parquet needs {expected} in the column `{name}`, but found {cell}: \
                 TSV, CSV and JSON can hold it"
            ))
        };
        let is_null = !is_used || matches!(cell, Cell::None);
        values.push(if is_null { None } else { Some(value(cell).ok_or_else(misfit)?) });
    }
    let bytes = size_of_val(&values[..]) + size_of_val(&codes[..]);
    batches.push(Batch { values, codes: codes.clone() });
    Ok(bytes)
}

/// Turns the waiting batches of one column into a column chunk.
fn encode<T: DataType>(
    batches: &mut Vec<Batch<T::T>>,
    column: &ColumnDescPtr,
    properties: &WriterPropertiesPtr,
) -> Result<(Vec<u8>, ColumnCloseResult), ParquetError> {
    let mut chunk = TrackedWrite::new(Vec::new());
    let pages = Box::new(SerializedPageWriter::new(&mut chunk));
    let mut writer =
        get_typed_column_writer::<T>(get_column_writer(column.clone(), properties.clone(), pages));
    let (mut present, mut levels) = (Vec::new(), Vec::new());
    for Batch { values, codes } in batches.drain(..) {
        // Short runs stay in the cache between here and the encoder.
        for codes in codes.chunks(1024) {
            let rows = codes.iter().map(|&code| &values[code as usize]);
            levels.extend(rows.clone().map(|value| i16::from(value.is_some())));
            present.extend(rows.flatten().cloned());
            writer.write_batch(&present, Some(&levels), None)?;
            present.clear();
            levels.clear();
        }
    }
    let summary = writer.close()?;
    Ok((chunk.into_inner()?, summary))
}

/// The crate reads from memory only through a type that it does not export, but a page lends one.
fn readable(bytes: Vec<u8>) -> impl ChunkReader {
    let (buf, encoding) = (bytes.into(), Encoding::PLAIN);
    Page::DictionaryPage { buf, num_values: 0, encoding, is_sorted: false }.buffer().clone()
}

/// Recovers a failure of the output, such as a full disk, as it was.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast::<io::Error>().map_or_else(io::Error::other, |cause| *cause)
        }
        other => other.into(),
    }
}

#[cfg(test)]
mod tests {
    use parquet::file::reader::{FileReader, SerializedFileReader};

    use super::super::table::tests::number;
    use super::*;

    fn read(bytes: Vec<u8>) -> impl FileReader {
        SerializedFileReader::new(readable(bytes)).unwrap()
    }

    #[test]
    fn numbers_are_exact_text_and_floats() {
        let headings = [Heading::new("t", Kind::Number), Heading::new("t", Kind::Integer)];
        let numbers = vec![number(3, 4), Cell::Number(Scalar::MinusInfinity), Cell::None];
        let batch = [
            Cells { cells: numbers, codes: vec![1, 2, 0] },
            Cells { cells: vec![7.into(), u64::MAX.into()], codes: vec![0; 3] },
        ];
        let mut out = Vec::new();
        let mut writer = ParquetWriter::new(&mut out, &headings, "day 3").unwrap();
        writer.write(&batch).unwrap();
        writer.finish().unwrap();
        let file = read(out);
        let rows = file.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string());
        let expected = [
            r#"{t: "-inf", t_float: -inf, t_2: 7}"#,
            "{t: null, t_float: null, t_2: 7}",
            r#"{t: "3/4", t_float: 0.75, t_2: 7}"#,
        ];
        assert_eq!(rows.collect::<Vec<_>>(), expected);
        let metadata = file.metadata().file_metadata().key_value_metadata().unwrap();
        assert_eq!(metadata[0].value.as_deref(), Some("day 3"));
    }

    #[test]
    fn rows_leave_memory_a_group_at_a_time() {
        let mut out = Vec::new();
        let mut writer =
            ParquetWriter::new(&mut out, &[Heading::new("b", Kind::Bool)], "").unwrap();
        let batch = [Cells { cells: vec![Cell::Bool(true)], codes: vec![0; GROUP_ROWS / 2] }];
        (0..3).for_each(|_| writer.write(&batch).unwrap());
        writer.finish().unwrap();
        let file = read(out);
        let groups = file.metadata().row_groups().iter().map(|group| group.num_rows() as usize);
        assert!(groups.eq([GROUP_ROWS, GROUP_ROWS / 2]));
    }

    #[test]
    fn an_integer_that_does_not_fit_is_named() {
        let headings = [Heading::new("count", Kind::Integer)];
        let mut writer = ParquetWriter::new(Vec::new(), &headings, "").unwrap();
        let error = writer.write(&[Cells { cells: vec![u64::MAX.into()], codes: vec![0] }]);
        assert!(error.unwrap_err().to_string().contains("`count`, but found 18446744073709551615"));
    }
}
