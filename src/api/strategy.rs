//! Strategies as text, as figures and as files.

use super::Figure;
use crate::games::Notation;
use crate::games::multiplayer::Form;
use crate::games::strategy::{Arrow, Category, Strategy};
use crate::report::strategy::{Names, claim, outline, read_arrow, to_json, tree};
use crate::report::{Page, tree_figure};
use crate::runtime::{Error, Result};

impl Category<'_> {
    /// One sentence on what a strategy proves. `source` is that of its arrow, and otherwise empty.
    pub fn claim(&mut self, source: &[Form], strategy: &Strategy) -> Result<String> {
        if source.len() > strategy.components().len() {
            return Err(Error::Input("the source has more components than the strategy".into()));
        }
        Ok(claim(self, &mut Names::new(Notation::Ascii), source, strategy)?)
    }

    /// A strategy's sum, and then a line for each move, indented by its depth.
    pub fn outline(&mut self, strategy: &Strategy) -> Result<String> {
        Ok(outline(self, &mut Names::new(Notation::Ascii), strategy)?)
    }

    /// The tree of all its lines of play.
    pub fn figure(&mut self, strategy: &Strategy) -> Result<Figure> {
        Ok(Figure(tree_figure(&tree(self, strategy)?, Page::default())?))
    }

    /// An arrow as the JSON file that `docs/strategies.md` describes.
    pub fn write_arrow(&mut self, arrow: &Arrow) -> Result<String> {
        Ok(to_json(self, arrow.source(), arrow.strategy())?)
    }

    /// Reads such a file, and checks that its strategy wins.
    pub fn read_arrow(&mut self, json: &str) -> Result<Arrow> {
        read_arrow(self, json).map_err(|error| Error::Input(error.to_string()))
    }
}
