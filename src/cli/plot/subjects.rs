//! What a figure of many games is drawn from: a source, or the games on the command line.

use std::path::{Path, PathBuf};

use gamecensus::{Engine, Named, Opening, Query, Result, Source};

use crate::cli::advice::refuse;
use crate::cli::selection::{Condition, Players};

/// A database, or games.
#[derive(clap::Args)]
pub(super) struct Subjects {
    /// A database, a job or a file of games, or else the games themselves
    #[arg(value_name = "SOURCE|EXPR", required_unless_present_any = ["db", "board", "max_cells"], conflicts_with = "db")]
    pub subjects: Vec<String>,
    /// A database, a job or a file of games, where its name could be read as a game
    #[arg(long, value_name = "SOURCE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    condition: Condition,
}

impl Subjects {
    pub(super) fn opening(&self, players: Players) -> Opening {
        self.condition.file.opening(players)
    }

    /// The source and a query for its selected rows, or `None` if the subjects are games.
    pub(super) fn selection(
        &self,
        mut players: Players,
        engine: &Engine,
    ) -> Result<Option<(Box<dyn Source>, Query)>> {
        let has_family = !self.condition.family.parameters.is_empty();
        let has_boards = self.condition.boards.boards().is_some();
        let path = match &self.subjects[..] {
            [only] if has_family || has_boards => Some(Path::new(only)),
            // `.` and `..` are positions before they are folders.
            [only] if self.opening(Players::default()).is_position(only)? => None,
            [only] if Named::by(only.as_ref()).is_some() || self.condition.filter.is_some() => {
                Some(Path::new(only))
            }
            _ => self.db.as_deref(),
        };
        if path.is_none() && !has_boards {
            if self.condition.filter.is_some() || has_family {
                refuse!("--where and --for need one database, job, file of games or template");
            }
            return Ok(None);
        }
        // Only a file does not say how many players it has.
        let is_file = matches!(path.map(Named::by), Some(Some(Named::File) | None));
        players.players = players.players.filter(|_| is_file);
        self.condition.open(path, players, engine).map(Some)
    }
}
