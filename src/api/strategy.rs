//! Strategies as text, as figures and as files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Plot;
use crate::games::Notation;
use crate::games::humanize::grouped;
use crate::games::multiplayer::Form;
use crate::games::strategy::{self, Arrow, Category, Strategy};
use crate::language::text::decode;
use crate::report::strategy::{
    FileError, MOST_BYTES, Names, check_source, outline, read_arrow, to_json, tree,
};
use crate::report::{Figure, tree_figure};
use crate::runtime::{Error, Result, refuse};

/// A strategy that is too large to write out as a tree may still fit in a file.
fn advise_json(error: strategy::Error) -> Error {
    match error {
        strategy::Error::TooLarge(problem) => Error::Advised {
            problem,
            advice: |names| {
                format!("{} shares the parts that repeat, so it holds far more", names.json)
            },
        },
        other => other.into(),
    }
}

impl Category<'_> {
    /// The sum `target - source`, in which an arrow is a strategy.
    pub fn subtract(&mut self, target: &[Form], source: &[Form]) -> Result<Vec<Form>> {
        Ok(self.difference(source, target)?.to_vec())
    }

    /// A short name for a sum.
    pub fn name(&mut self, sum: &[Form]) -> Result<String> {
        Ok(Names::new(Notation::Ascii).sum(self, sum, None)?)
    }

    /// A strategy's sum, and then a line for each move, indented by its depth.
    pub fn outline(&mut self, strategy: &Strategy, notation: Notation) -> Result<String> {
        outline(self, notation, strategy).map_err(advise_json)
    }

    /// A strategy as a JSON file. `source` is as for [`Self::claim`].
    pub fn to_json(&mut self, source: &[Form], strategy: &Strategy) -> Result<String> {
        check_source(source, strategy)?;
        Ok(to_json(self, source, strategy)?)
    }

    /// Reads the JSON of an arrow, and checks that its strategy wins.
    pub fn read_arrow(&mut self, json: &str) -> Result<Arrow> {
        read_arrow(self, json).map_err(|error| Error::Input(error.to_string()))
    }

    /// As [`Self::read_arrow`], from a file, or from stdin for `-`.
    pub fn load_arrow(&mut self, path: impl AsRef<Path>) -> Result<Arrow> {
        let path = path.as_ref();
        let (path, input): (&Path, Box<dyn Read>) = match path.to_str() {
            Some("-") => ("stdin".as_ref(), Box::new(io::stdin())),
            _ => (path, Box::new(File::open(path).map_err(Error::file("read", path))?)),
        };
        let mut bytes = Vec::new();
        input
            .take(MOST_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::file("read", path))?;
        let name = path.display();
        if bytes.len() > MOST_BYTES {
            refuse!("{name} is too large: the limit is {} bytes", grouped(MOST_BYTES));
        }
        read_arrow(self, &decode(&bytes)?).map_err(|error| {
            let problem = format!("{name}: {error}");
            match error {
                FileError::Malformed(_) => Error::Advised {
                    problem,
                    advice: |names| format!("{} writes one", names.write_arrow),
                },
                _ => Error::Input(problem),
            }
        })
    }
}

impl Plot {
    /// The tree of all a strategy's lines of play.
    pub fn strategy(&self, category: &mut Category<'_>, strategy: &Strategy) -> Result<Figure> {
        Ok(tree_figure(&tree(category, strategy).map_err(advise_json)?, self.page()?)?)
    }
}
