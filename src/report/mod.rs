//! Tables and figures.

mod aligned;
mod crosstab;
mod delimited;
mod json;
mod latex;
mod parquet;
mod table;
mod tex;

pub(crate) use self::parquet::ParquetWriter;
pub(crate) use crosstab::write_crosstab;
pub(crate) use table::{Format, Heading, Style, Table, write_record};
