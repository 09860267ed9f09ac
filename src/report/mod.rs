//! Results as people and other programs take them: tables, figures, Parquet and strategies.
//!
//! Nothing here computes a result or opens a file. Exact numbers are written with all their digits,
//! and a user's text is escaped for each format, so that it is never taken for markup.

pub(crate) mod arrow;
mod figure;
pub(crate) mod strategy;
mod table;

pub(crate) use figure::{
    Figure, FigureError, Hasse, Illegible, Label, MOST_BARS, MOST_BOARDS, Mark, Page, Positions,
    boards_figure, histogram_figure, plane_figure, thermograph_figure, thermograph_text,
    tree_figure,
};
pub(crate) use table::crosstab::write_crosstab;
pub(crate) use table::grid::{Axis, Grid, Whole};
pub(crate) use table::style::{Format, Heading, Style, distinct, looks_like_latex};
pub(crate) use table::writer::{Table, write_record};
