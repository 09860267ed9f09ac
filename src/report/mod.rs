//! Tables and figures.

mod aligned;
mod crosstab;
mod delimited;
mod figure;
mod json;
mod latex;
mod parquet;
mod style;
mod table;
mod tex;

pub(crate) use self::parquet::ParquetWriter;
pub(crate) use crosstab::write_crosstab;
pub(crate) use figure::{
    Edge, Figure, FigureError, Hasse, Label, MOST_POSITIONS, Mark, Tree, form_tree, game_tree,
    histogram_figure, in_common_fonts, plane_figure, thermograph_figure, thermograph_text,
    tree_figure,
};
pub(crate) use style::{Format, Heading, Style};
pub(crate) use table::{Table, write_record};
