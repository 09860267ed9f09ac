//! The flags that every figure takes, and the saving of one.

use std::path::Path;

use super::output::{parse_length, remark, save_text};
use crate::report::{Figure, Illegible, Page};
use crate::runtime::{Result, refuse};

#[derive(clap::Args)]
pub(super) struct Look {
    /// Make TikZ a whole document
    #[arg(long)]
    standalone: bool,
    /// The figure's width, such as 8cm or 360pt [default: at most 340pt]
    #[arg(long, value_name = "LENGTH", value_parser = parse_length)]
    width: Option<f64>,
    /// The figure's greatest height [default: 480pt, or more for a wider figure]
    #[arg(long, value_name = "LENGTH", value_parser = parse_length)]
    height: Option<f64>,
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether a figure's file is TikZ rather than SVG.
pub(super) fn is_tikz(path: &Path) -> Result<bool> {
    let tikz = has_extension(path, "tex") || has_extension(path, "tikz");
    if !tikz && !has_extension(path, "svg") {
        refuse!(
            "this figure cannot be written to {}\nhelp: end it in .svg, or in .tex for TikZ; a Hasse diagram may also end in .dot",
            path.display()
        );
    }
    Ok(tikz)
}

impl Look {
    pub(super) fn page(&self) -> Page {
        Page { width: self.width, height: self.height }
    }

    /// Writes the figure, and warns if it is too small to read.
    pub(super) fn save(&self, figure: &Figure, path: &Path) -> Result<()> {
        save_text(path, &if is_tikz(path)? { figure.tikz(self.standalone) } else { figure.svg() })?;
        remark!("Wrote {}", path.display());
        if let Some(Illegible { type_size, full_size: (width, height) }) = figure.illegible() {
            remark!(
                "warning: to fit, its type was shrunk to {type_size:.1}pt, which is not legible"
            );
            let [width, height] =
                [width, height].map(|side| (side + 1.0).ceil().max(Page::SHORTEST));
            if width.max(height) <= Page::LONGEST {
                remark!(
                    "help: draw less, or give it room with --width {width}pt --height {height}pt"
                );
            }
        }
        Ok(())
    }
}
