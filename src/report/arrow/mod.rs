//! Parquet files, for DuckDB, pandas, Polars and R.
//!
//! Each column turns a batch of rows into compressed pages at once. The pages wait in memory until
//! they make a row group. The `parquet` crate writes their headers, and the footer.

mod chunk;
mod encoding;

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Encoding, LogicalType, Repetition, Type as Physical};
use parquet::column::page::Page;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::table::style::{Heading, distinct};
use super::table::writer::invalid;
use crate::language::{Cells, Kind};
use chunk::{Chunk, Content};

/// A row group ends once it has this many rows, or its pages take this many bytes.
const GROUP_ROWS: usize = 1 << 20;
const GROUP_BYTES: usize = 4 << 20;

/// Writes batches of rows to one Parquet file, which is whole only once finished.
pub(crate) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    headings: usize,
    /// Each column of the file, with the index of the heading that it comes from.
    columns: Vec<(usize, Chunk)>,
    /// The rows of the open group.
    rows: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// Starts a file, with `scope` in its metadata under the key `gamecensus.scope`.
    pub(crate) fn new(out: W, headings: &[Heading], scope: &str) -> io::Result<Self> {
        let mut names = Vec::new();
        let mut contents = Vec::new();
        for (source, Heading { name, kind, .. }) in headings.iter().enumerate() {
            let content = match kind {
                Kind::Bool => Content::Bool,
                Kind::Integer => Content::Integer,
                Kind::Decimal => Content::Float,
                _ => Content::Text,
            };
            names.push(name.clone());
            contents.push((source, content));
            if *kind == Kind::Number {
                names.push(format!("{name}_float"));
                contents.push((source, Content::Float));
            }
        }
        let mut fields = Vec::new();
        let mut columns = Vec::new();
        for (name, (source, content)) in distinct(names).into_iter().zip(contents) {
            let (physical, logical) = match content {
                Content::Bool => (Physical::BOOLEAN, None),
                Content::Integer => (Physical::INT64, None),
                Content::Float => (Physical::DOUBLE, None),
                Content::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            };
            let field = Type::primitive_type_builder(&name, physical)
                .with_repetition(Repetition::OPTIONAL)
                .with_logical_type(logical);
            fields.push(Arc::new(field.build()?));
            columns.push((source, Chunk::new(name, content)));
        }
        let schema = Type::group_type_builder("games").with_fields(fields).build()?;
        let scope = KeyValue::new("gamecensus.scope".into(), scope.to_owned());
        let properties = WriterProperties::builder().set_key_value_metadata(Some(vec![scope]));
        let file = SerializedFileWriter::new(out, schema.into(), properties.build().into());
        Ok(Self { file: file.map_err(io_error)?, headings: headings.len(), columns, rows: 0 })
    }

    /// The most bytes that it holds, unless cells are very long: a row group, which is copied as it
    /// is written, the compressor, and each column's open page and dictionary.
    pub(crate) fn memory(&self) -> u64 {
        let columns: usize = self.columns.iter().map(|(_, chunk)| chunk.most_open_bytes()).sum();
        (3 * GROUP_BYTES + (2 << 20) + columns) as u64
    }

    /// Adds a batch of rows, given as one run of equal length for each heading.
    pub(crate) fn write(&mut self, batch: &[Cells]) -> io::Result<()> {
        let rows = batch.first().map_or(0, |cells| cells.codes.len());
        if batch.len() != self.headings || batch.iter().any(|cells| cells.codes.len() != rows) {
            return Err(invalid(
                "a batch needs one column of equal length for each heading".into(),
            ));
        }
        self.columns.iter_mut().try_for_each(|(source, chunk)| chunk.push(&batch[*source]))?;
        self.rows += rows;
        let bytes: usize = self.columns.iter().map(|(_, chunk)| chunk.bytes()).sum();
        if self.rows >= GROUP_ROWS || bytes >= GROUP_BYTES {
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
        let descriptions = self.file.schema_descr().columns().to_vec();
        let mut group = self.file.next_row_group()?;
        for ((_, chunk), description) in self.columns.iter_mut().zip(descriptions) {
            let (bytes, summary) = chunk.take(description)?;
            group.append_column(&readable(bytes), summary)?;
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

/// The crate reads from memory only through a type that it does not export, but a page lends one.
fn readable(bytes: Vec<u8>) -> impl ChunkReader {
    let buf = bytes.into();
    let encoding = Encoding::PLAIN;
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
    use parquet::record::Field;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::language::{Cell, Scalar};
    use crate::report::table::writer::tests::number;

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

    /// The crate's reader shares no code with our encoders.
    #[test]
    fn seeded_columns_of_every_shape_read_back() {
        let kinds = [Kind::Bool, Kind::Integer, Kind::Decimal, Kind::Text];
        let headings = kinds.map(|kind| Heading::new("x", kind));
        let value = |kind: Kind, number: i64| match kind {
            Kind::Bool => (Cell::Bool(number < 0), Field::Bool(number < 0)),
            Kind::Integer => (Cell::Integer(number.into()), Field::Long(number)),
            Kind::Decimal => {
                (Cell::Decimal(number.to_string().into()), Field::Double(number as f64))
            }
            _ => (Cell::text(number), Field::Str(number.to_string())),
        };
        for seed in 0..24 {
            let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut out = Vec::new();
            let mut expected = kinds.map(|_| Vec::new());
            let mut writer = ParquetWriter::new(&mut out, &headings, "").unwrap();
            for _ in 0..4 {
                let most = [2, 40, 300, 20_000][seed as usize % 4];
                let rows = random.random_range(0..most);
                let batch = [0, 1, 2, 3].map(|column| {
                    let shift = random.random_range(0..64);
                    let run = 1 << random.random_range(0..8);
                    let nulls = [0.0, 0.2, 1.0][random.random_range(0..3)];
                    let (cells, fields): (Vec<_>, Vec<_>) = (0..random.random_range(1..most))
                        .map(|_| match random.random_bool(nulls) {
                            true => (Cell::None, Field::Null),
                            false => value(kinds[column], random.random::<i64>() >> shift),
                        })
                        .unzip();
                    let mut codes = Vec::new();
                    while codes.len() < rows {
                        let length = rows.min(codes.len() + random.random_range(1..=run));
                        codes.resize(length, random.random_range(0..cells.len() as u32));
                    }
                    expected[column]
                        .extend(codes.iter().map(|&code| fields[code as usize].clone()));
                    Cells { cells, codes }
                });
                writer.write(&batch).unwrap();
            }
            writer.finish().unwrap();
            let mut found = kinds.map(|_| Vec::new());
            for row in read(out).get_row_iter(None).unwrap() {
                let fields = row.unwrap().into_columns();
                found.iter_mut().zip(fields).for_each(|(column, field)| column.push(field.1));
            }
            assert!(found == expected, "seed {seed}");
        }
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
