//! The rows of one column in one row group, as compressed pages.
//!
//! Only the last page is held uncompressed. Text and floats go through a dictionary until it grows
//! large, and are written out in full from then on, so each distinct value is converted only once.

use std::io::{self, Write};

use indexmap::IndexSet;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;
use rustc_hash::FxBuildHasher;

use super::encoding::{bit_width, differences, run, runs};
use crate::language::{Cell, Cells, Scalar};
use crate::report::table::writer::invalid;

/// A page ends at this many rows or bytes, and a dictionary at this many entries or bytes.
const PAGE_ROWS: usize = 1 << 15;
const PAGE_BYTES: usize = 1 << 19;
const DICTIONARY_ENTRIES: usize = 1 << 12;
const DICTIONARY_BYTES: usize = 1 << 17;

/// The place of a cell that is missing, or has not yet been entered in the dictionary.
const NO_PLACE: u32 = u32::MAX;

/// What a column of the file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Bool,
    Integer,
    Float,
    Text,
}

/// The page that is being filled. Its values are in one of the three lists.
#[derive(Default)]
struct OpenPage {
    rows: usize,
    /// The rows that have no value.
    nulls: Vec<usize>,
    /// Integers, or truth values as 0 and 1.
    integers: Vec<i64>,
    /// Places in the dictionary.
    codes: Vec<u32>,
    /// Values in Parquet's plain encoding.
    plain: Vec<u8>,
}

pub(super) struct Chunk {
    name: String,
    content: Content,
    /// Distinct values in the plain encoding, and how many bytes they have in all.
    dictionary: IndexSet<Box<[u8]>, FxBuildHasher>,
    dictionary_bytes: usize,
    uses_dictionary: bool,
    page: OpenPage,
    pages: Vec<CompressedPage>,
    nulls: u64,
    /// The least and the greatest value so far.
    integer_range: Option<(i64, i64)>,
    float_range: Option<(f64, f64)>,
}

impl Chunk {
    pub(super) fn new(name: String, content: Content) -> Self {
        Self {
            name,
            content,
            dictionary: IndexSet::default(),
            dictionary_bytes: 0,
            uses_dictionary: matches!(content, Content::Float | Content::Text),
            page: OpenPage::default(),
            pages: Vec::new(),
            nulls: 0,
            integer_range: None,
            float_range: None,
        }
    }

    /// The bytes of the finished pages.
    pub(super) fn bytes(&self) -> usize {
        self.pages.iter().map(CompressedPage::compressed_size).sum()
    }

    /// The most that the open page and the dictionary take. A list may have room for twice its entries.
    pub(super) fn most_open_bytes(&self) -> usize {
        match self.content {
            Content::Bool | Content::Integer => 2 * 8 * PAGE_ROWS,
            Content::Float => 2 * 8 * PAGE_ROWS + 64 * DICTIONARY_ENTRIES,
            Content::Text => 2 * PAGE_BYTES + DICTIONARY_BYTES + 64 * DICTIONARY_ENTRIES,
        }
    }

    /// Adds rows. A cell that no row uses is never looked at.
    pub(super) fn push(&mut self, Cells { cells, codes }: &Cells) -> io::Result<()> {
        let is_large = self.dictionary.len() + cells.len() > DICTIONARY_ENTRIES
            || self.dictionary_bytes > DICTIONARY_BYTES;
        if self.uses_dictionary && is_large {
            self.end_page()?;
            self.uses_dictionary = false;
        }
        // Each cell's place in the dictionary, once a row has used it.
        let mut places = vec![NO_PLACE; if self.uses_dictionary { cells.len() } else { 0 }];
        // Each cell as an integer, if every one of them is one.
        let integers: Option<Vec<i64>> = cells.iter().map(|cell| self.integer(cell)).collect();
        for codes in codes.chunks(1024) {
            match (self.content, &integers) {
                (Content::Bool | Content::Integer, Some(integers)) => {
                    self.page.integers.extend(codes.iter().map(|&code| integers[code as usize]));
                }
                (Content::Bool | Content::Integer, None) => self.push_integers(cells, codes)?,
                _ if self.uses_dictionary => self.push_codes(cells, codes, &mut places)?,
                _ => self.push_plain(cells, codes)?,
            }
            self.page.rows += codes.len();
            if self.page.rows >= PAGE_ROWS || self.page.plain.len() >= PAGE_BYTES {
                self.end_page()?;
            }
        }
        Ok(())
    }

    fn integer(&self, cell: &Cell) -> Option<i64> {
        match (cell, self.content) {
            (Cell::Bool(truth), Content::Bool) => Some(i64::from(*truth)),
            (Cell::Integer(it) | Cell::Number(Scalar::Finite(it)), Content::Integer) => it.to_i64(),
            _ => None,
        }
    }

    fn push_integers(&mut self, cells: &[Cell], codes: &[u32]) -> io::Result<()> {
        for (row, &code) in codes.iter().enumerate() {
            let cell = &cells[code as usize];
            match self.integer(cell) {
                Some(integer) => self.page.integers.push(integer),
                None if matches!(cell, Cell::None) => self.page.nulls.push(self.page.rows + row),
                None => return Err(self.misfit(cell)),
            }
        }
        Ok(())
    }

    fn push_codes(&mut self, cells: &[Cell], codes: &[u32], places: &mut [u32]) -> io::Result<()> {
        // Most runs of rows have no value that is new or missing.
        let start = self.page.codes.len();
        self.page.codes.extend(codes.iter().map(|&code| places[code as usize]));
        if !self.page.codes[start..].contains(&NO_PLACE) {
            return Ok(());
        }
        self.page.codes.truncate(start);
        for (row, &code) in codes.iter().enumerate() {
            let place = &mut places[code as usize];
            let cell = &cells[code as usize];
            if *place == NO_PLACE {
                if matches!(cell, Cell::None) {
                    self.page.nulls.push(self.page.rows + row);
                    continue;
                }
                *place = self.enter(cell)?;
            }
            self.page.codes.push(*place);
        }
        Ok(())
    }

    /// A value's place in the dictionary.
    fn enter(&mut self, cell: &Cell) -> io::Result<u32> {
        self.write_plain(cell)?;
        let value = std::mem::take(&mut self.page.plain);
        let length = value.len();
        let (place, is_new) = self.dictionary.insert_full(value.into());
        self.dictionary_bytes += if is_new { length } else { 0 };
        Ok(place as u32)
    }

    fn push_plain(&mut self, cells: &[Cell], codes: &[u32]) -> io::Result<()> {
        for (row, &code) in codes.iter().enumerate() {
            match &cells[code as usize] {
                Cell::None => self.page.nulls.push(self.page.rows + row),
                cell => self.write_plain(cell)?,
            }
        }
        Ok(())
    }

    /// A float is its eight bytes, and text is its length and then its bytes.
    fn write_plain(&mut self, cell: &Cell) -> io::Result<()> {
        if self.content == Content::Float {
            let number = float(cell).ok_or_else(|| self.misfit(cell))?;
            let (least, greatest) = self.float_range.unwrap_or((number, number));
            self.float_range = Some((least.min(number), greatest.max(number)));
            self.page.plain.extend(number.to_le_bytes());
            return Ok(());
        }
        let out = &mut self.page.plain;
        out.extend_from_slice(&[0; 4]);
        let start = out.len();
        match cell {
            Cell::Game(_, text) | Cell::Text(text) => out.extend_from_slice(text.as_bytes()),
            _ => write!(out, "{cell}")?,
        }
        let length = (out.len() - start) as u32;
        out[start - 4..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    fn misfit(&self, cell: &Cell) -> io::Error {
        let expected = match self.content {
            Content::Bool => "true or false",
            Content::Integer => "a 64-bit integer",
            Content::Float => "a number",
            Content::Text => "text",
        };
        invalid(format!(
            "Parquet needs {expected} in the column `{}`, but found {cell}: TSV, CSV and JSON can hold it",
            self.name
        ))
    }

    /// Encodes and compresses the open page: which rows have a value, and then those values.
    fn end_page(&mut self) -> io::Result<()> {
        let OpenPage { rows, nulls, integers, codes, plain } = &mut self.page;
        if *rows == 0 {
            return Ok(());
        }
        let mut levels = Vec::new();
        if nulls.is_empty() {
            run(&mut levels, 1, *rows, 1);
        } else {
            let mut has_value = vec![1; *rows];
            nulls.iter().for_each(|&row| has_value[row] = 0);
            runs(&mut levels, &has_value, 1);
        }
        let mut bytes = [&(levels.len() as u32).to_le_bytes()[..], &levels].concat();
        let encoding = match self.content {
            Content::Bool => {
                let byte = |bits: &[i64]| bits.iter().rfold(0, |byte, &bit| byte << 1 | bit as u8);
                bytes.extend(integers.chunks(8).map(byte));
                Encoding::PLAIN
            }
            Content::Integer => {
                differences(&mut bytes, integers);
                Encoding::DELTA_BINARY_PACKED
            }
            _ if self.uses_dictionary => {
                let width = bit_width(self.dictionary.len().saturating_sub(1) as u64).max(1);
                bytes.push(width as u8);
                runs(&mut bytes, codes, width);
                Encoding::RLE_DICTIONARY
            }
            _ => {
                bytes.extend_from_slice(plain);
                Encoding::PLAIN
            }
        };
        if let Some(&first) = integers.first() {
            let widen =
                |(least, greatest): (i64, i64), &it: &i64| (least.min(it), greatest.max(it));
            let before = self.integer_range.unwrap_or((first, first));
            self.integer_range = Some(integers.iter().fold(before, widen));
        }
        let page = Page::DataPage {
            buf: compress(&bytes)?.into(),
            num_values: *rows as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        self.pages.push(CompressedPage::new(page, bytes.len()));
        self.nulls += nulls.len() as u64;
        *rows = 0;
        nulls.clear();
        integers.clear();
        codes.clear();
        plain.clear();
        Ok(())
    }

    /// Takes out the rows so far, as the bytes of a column chunk and their description.
    pub(super) fn take(
        &mut self,
        column: ColumnDescPtr,
    ) -> Result<(Vec<u8>, ColumnCloseResult), ParquetError> {
        self.end_page()?;
        let statistics = self.statistics();
        let Self { dictionary, mut pages, .. } =
            std::mem::replace(self, Self::new(self.name.clone(), self.content));
        let rows: u64 = pages.iter().map(|page| u64::from(page.num_values())).sum();
        let has_dictionary = pages.iter().any(|page| page.encoding() == Encoding::RLE_DICTIONARY);
        if has_dictionary {
            let bytes: Vec<u8> = dictionary.iter().flatten().copied().collect();
            let page = Page::DictionaryPage {
                buf: compress(&bytes)?.into(),
                num_values: dictionary.len() as u32,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            };
            pages.insert(0, CompressedPage::new(page, bytes.len()));
        }
        let encodings = pages.iter().map(CompressedPage::encoding).chain([Encoding::RLE]).collect();
        let mut out = TrackedWrite::new(Vec::new());
        let mut writer = SerializedPageWriter::new(&mut out);
        let written: Vec<_> =
            pages.into_iter().map(|page| writer.write_page(page)).collect::<Result<_, _>>()?;
        writer.close()?;
        let bytes = out.into_inner()?;
        let mut metadata = ColumnChunkMetaData::builder(column)
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_encodings(encodings)
            .set_num_values(rows as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(written.iter().map(|it| it.uncompressed_size as i64).sum())
            .set_dictionary_page_offset(has_dictionary.then_some(0))
            .set_data_page_offset(written[usize::from(has_dictionary)].offset as i64);
        if let Some(statistics) = statistics {
            metadata = metadata.set_statistics(statistics);
        }
        let summary = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: rows,
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, summary))
    }

    /// Text has none, since its least and greatest spellings say little.
    fn statistics(&self) -> Option<Statistics> {
        let (least, greatest) = self.integer_range.unzip();
        let nulls = Some(self.nulls);
        Some(match self.content {
            Content::Bool => {
                let [least, greatest] = [least, greatest].map(|bit| bit.map(|bit| bit == 1));
                Statistics::boolean(least, greatest, None, nulls, false)
            }
            Content::Integer => Statistics::int64(least, greatest, None, nulls, false),
            Content::Float => {
                let (least, greatest) = self.float_range.unzip();
                // The format asks for a least value of zero to be written as -0.
                let least = least.map(|least| if least == 0.0 { -0.0 } else { least });
                Statistics::double(least, greatest, None, nulls, false)
            }
            Content::Text => return None,
        })
    }
}

fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressed = zstd::bulk::compress(bytes, 1)?;
    compressed.shrink_to_fit();
    Ok(compressed)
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
