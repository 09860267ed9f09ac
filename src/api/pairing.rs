//! What an [`Opening`] means for a source that says what its own games are, and for its partners.

use std::path::Path;

use super::{Opening, Play, Source};
use crate::rules::AnyRules;
use crate::runtime::{Engine, Error, Result};

impl Opening {
    /// Refuses a source, which is called `name`, whose games are not of the kind that this asks for.
    pub fn check_fits(&self, source: &dyn Source, name: &str) -> Result<()> {
        let players = source.row_source().context().players();
        match self.play {
            Play::Misere(universe) if source.play() != self.play => {
                return Err(Error::Advised {
                    problem: format!(
                        "misère play in the universe `{universe}` does not fit {name}"
                    ),
                    advice: |names| {
                        format!("{} is for typed games; a job says play = \"misere\"", names.misere)
                    },
                });
            }
            Play::Forms(asked) if asked != players => {
                return Err(Error::Advised {
                    problem: format!(
                        "play for {asked} players does not fit {name}, which has {players}"
                    ),
                    advice: |names| {
                        format!("{} is for typed games; a job has the key `players`", names.players)
                    },
                });
            }
            _ => {}
        }
        // A database has only the name of a program's own rules.
        let fits = |own: &AnyRules, asked: &AnyRules| {
            own == asked || self.own_rules.is_some() && own.to_string() == asked.to_string()
        };
        match self.first_rules()? {
            Some(rules)
                if !source.row_source().context().ruleset.is_some_and(|own| fits(&own, &rules)) =>
            {
                Err(Error::Advised {
                    problem: format!("the ruleset {rules} does not fit {name}"),
                    advice: |names| {
                        format!(
                            "{} is for typed positions; a job has the key `ruleset`",
                            names.ruleset
                        )
                    },
                })
            }
            _ => Ok(()),
        }
    }

    /// How to read the partners of a source that was opened in this way. They are read as it was,
    /// and are games in misère play, or for three or more players, if its own are.
    pub fn for_partners_of(&self, source: &dyn Source) -> Self {
        let play = match source.play() {
            play @ (Play::Misere(_) | Play::Forms(3..)) => play,
            Play::Normal | Play::Forms(_) => self.play,
        };
        Self { play, parameters: Vec::new(), ..self.clone() }
    }
}

impl Engine {
    /// Opens a path as [`Self::open`] does, and pairs it with each named partner as
    /// [`Self::product`] does. A partner that is a file is read as [`Opening::for_partners_of`] says.
    pub fn open_with(
        &self,
        path: impl AsRef<Path>,
        partners: &[(&str, &Path)],
        opening: &Opening,
    ) -> Result<Box<dyn Source>> {
        self.pair(self.open(path, opening)?, partners, opening)
    }

    /// As [`Self::open_with`], for a source that `opening` has opened already.
    pub fn pair(
        &self,
        source: Box<dyn Source>,
        partners: &[(&str, &Path)],
        opening: &Opening,
    ) -> Result<Box<dyn Source>> {
        if partners.is_empty() {
            return Ok(source);
        }
        let opening = opening.for_partners_of(&*source);
        let mut opened = Vec::new();
        for &(name, path) in partners {
            opened.push((name, self.open_partner(path, &opening)?));
        }
        self.product(source, &opened.iter().map(|(name, it)| (*name, &**it)).collect::<Vec<_>>())
    }
}
