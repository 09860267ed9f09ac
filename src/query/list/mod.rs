//! A list of typed games as a source: the arguments of `eval`, a text file, or a table with labels.
//!
//! A file is read once, into a [`spool`] of entries that is on disk unless it is small. So memory
//! does not grow with its length, and stdin can be queried twice. No game is read until a query
//! asks. Then each of the [`lines`] is answered on its own, and its game is computed only if the
//! answer needs it. A family and a database of listed positions are lists too, whose [`entries`] come
//! from elsewhere.

mod answerer;
mod chosen;
mod drawings;
mod entries;
mod header;
mod labels;
mod lines;
mod names;
mod numeral;
mod reader;
mod search;
mod spool;
mod survey;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Description, OpenSegment, Request, RowSource, Segment, Segments, usual_columns,
    usual_position_columns,
};
use crate::games::Store;
use crate::games::facts::Representation;
use crate::games::humanize::counted;
use crate::games::misere::Universe;
use crate::games::multiplayer::Forms;
use crate::language::{Context, Definition, Detached, Expression, Type, definition, words};
use crate::rules::{AnyRules, Origin, Position};
use crate::runtime::{Engine, Error, Reservation, Result, refuse};
pub(crate) use answerer::{answer, needs_value};
pub(crate) use chosen::Chosen;
pub(crate) use entries::{BLOCK_ENTRIES, Entries, EntrySource};
pub(crate) use labels::Label;
pub(super) use labels::PREFIX as LABEL_PREFIX;
use labels::Role;
use lines::{ListBlock, ListSegment};
use names::Names;
pub(crate) use search::SharedSearch;
use spool::Spool;

/// The columns that a list gives before its labels. Only a list of positions has the last two.
const LINE: usize = 0;
const INPUT: usize = 1;
const POSITION: usize = 2;
const CELLS: usize = 3;

/// Games or expressions as they are typed, to be queried as a database is.
pub struct GameList {
    /// What an entry may mention.
    context: Context,
    spool: Spool,
    /// Where its entries come from, if not from the spool.
    source: Option<Box<dyn EntrySource>>,
    labels: Vec<Label>,
    names: Names,
    /// The entries that were given as games rather than as text, by their places.
    games: FxHashMap<u64, Detached>,
    /// The entries that are no definitions.
    rows: u64,
    /// Whether a query shows more than each game, as it does for a file.
    is_described: bool,
    /// The name of its file, if it has one.
    file: String,
    /// What its rows are, in words, if they are no file's and were not typed one by one.
    pub(crate) scope: String,
    /// The condition of a job that has only some of the entries.
    keep: Option<Expression>,
    _memory: Option<Reservation>,
}

/// How a file of games is written.
pub(crate) struct FileFormat<'a> {
    /// The encoding of a file with no byte order mark, if the user has named one.
    pub encoding: Option<&'static Encoding>,
    /// The heading of the games in a table, if it is not `game`.
    pub game_column: Option<&'a str>,
}

impl GameList {
    /// A list with one row for each text. A text `let name = game` names a game for those after it.
    pub fn new(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut list = Self {
            context: Context::values(),
            spool: Spool::default(),
            source: None,
            labels: Vec::new(),
            names: Names::default(),
            games: FxHashMap::default(),
            rows: 0,
            is_described: false,
            file: String::new(),
            scope: String::new(),
            keep: None,
            _memory: None,
        };
        for text in texts {
            list.push_text(text.as_ref());
        }
        list
    }

    /// Reads the games as forms for 2 to 6 players, with nothing simplified.
    pub fn with_players(self, players: usize) -> Result<Self> {
        Forms::new(&Store::new(), players).map_err(|error| Error::Input(error.to_string()))?;
        Ok(Self { context: Context::forms(players), ..self })
    }

    /// Reads the games or the positions in misère play, to be compared and simplified in a universe.
    pub fn with_misere(self, universe: Universe) -> Self {
        let context = Context { representation: Representation::Misere(universe), ..self.context };
        Self { context, ..self }
    }

    /// Reads each text as a position of a ruleset, such as `domineering`, `octal(0.77)` or `my.toml`.
    /// The rows then have the columns `position` and `cells`.
    pub fn with_ruleset(self, name: &str) -> Result<Self> {
        Ok(Self { context: self.context.reading_positions(AnyRules::read(name)?)?, ..self })
    }

    /// As [`Self::empty`], for the inputs of a calculator, which shows only their games.
    pub(crate) fn typed(context: Context) -> Self {
        Self { is_described: false, ..Self::empty(context) }
    }

    /// Only the rows that meet a condition.
    pub(crate) fn keeping(self, keep: Option<Expression>) -> Self {
        Self { keep, ..self }
    }

    /// With `true`, no query may ask for more of its positions than who wins them, and a job of the
    /// list finds and stores only that.
    pub fn with_only_outcomes(mut self, has_only_outcomes: bool) -> Self {
        self.context.has_only_outcomes = has_only_outcomes;
        self
    }

    /// A list of entries that are made or fetched as they are read.
    pub(crate) fn of_entries(
        context: Context,
        labels: Vec<Label>,
        scope: String,
        source: Box<dyn EntrySource>,
    ) -> Self {
        Self { rows: source.len(), source: Some(source), labels, scope, ..Self::empty(context) }
    }

    /// An empty list, whose entries will have these labels.
    pub(crate) fn with_labels(context: Context, labels: Vec<Label>) -> Self {
        Self { labels, ..Self::empty(context) }
    }

    /// Adds an entry with its labels. One more may follow them, which takes the place of `cells`.
    pub(crate) fn push_row(
        &mut self,
        text: &str,
        labels: &[Cow<'_, str>],
        engine: &Engine,
    ) -> Result<()> {
        self.push(None, text, "", labels);
        self.spill(engine)
    }

    /// Moves the full blocks out of memory.
    fn spill(&mut self, engine: &Engine) -> Result<()> {
        if self.spool.has_full_blocks() {
            self.spool.spill().map_err(Error::file("write to", &std::env::temp_dir()))?;
        }
        engine.check_cancelled()
    }

    pub(crate) fn entries(&self) -> &dyn EntrySource {
        self.source.as_deref().unwrap_or(&self.spool)
    }

    pub(crate) fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Whether all its entries are in one block.
    pub(crate) fn is_short(&self) -> bool {
        let entries = self.entries();
        entries.len() == 0 || entries.block_end(0) == entries.len()
    }

    /// The place among the labels of the one that names each row's ruleset, if that varies.
    fn ruleset_label(&self) -> Option<usize> {
        self.labels.iter().position(|label| label.role == Role::Ruleset)
    }

    /// The ruleset and the position of an entry, in a list of positions.
    pub(crate) fn position_of(
        &self,
        entries: &Entries,
        entry: usize,
    ) -> Result<(AnyRules, Position)> {
        let rules = match self.ruleset_label() {
            Some(label) => AnyRules::built_in(entries.label(entry, label))?,
            None => self.context.ruleset.clone().expect("a list of positions has a ruleset"),
        };
        let position = rules.read_position(entries.text(entry))?;
        Ok((rules, position))
    }

    /// Whether its rows are those of some parameters.
    pub(crate) fn is_family(&self) -> bool {
        self.labels.iter().any(|label| label.role == Role::Parameter)
    }

    /// What a query may mention, apart from labels, names and the measures of positions.
    pub(super) fn context_before_labels(&self) -> Context {
        let context = self.context.clone().with_game();
        let context = context.with_given("line", Type::Integer).with_given("input", Type::Text);
        match &self.context.ruleset {
            Some(rules) => context.with_positions(rules),
            None => context,
        }
    }

    /// An empty list, whose entries are read in this context.
    pub(crate) fn empty(context: Context) -> Self {
        Self { context, is_described: true, ..Self::new([""; 0]) }
    }

    pub(crate) fn push_text(&mut self, text: &str) {
        self.push(None, text, "", &[]);
    }

    /// Adds a game of the list's own kind. Its `input` is empty.
    pub(crate) fn push_game(&mut self, game: Detached) {
        if let Detached::Game(Representation::Loopy, _) = game {
            self.context.representation = Representation::Loopy;
        }
        self.games.insert(self.spool.len(), game);
        self.push_text("");
    }

    /// The name of its file, or what else a message calls it.
    pub(crate) fn name(&self) -> &str {
        if self.file.is_empty() { "the list" } else { &self.file }
    }

    /// A hash of the texts of its entries, and of its labels.
    pub(crate) fn hash(&self) -> Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&serde_json::to_vec(&self.labels).expect("labels are plain data"));
        if self.source.is_some() {
            return Ok(hasher.update(self.scope.as_bytes()).finalize());
        }
        for block in self.blocks(std::iter::once(0..self.spool.len()).collect()) {
            self.spool.entries(block[0].clone())?.hash_into(&mut hasher);
        }
        Ok(hasher.finalize())
    }

    /// Some ascending ranges of places, cut and gathered block by block.
    pub(crate) fn blocks(
        &self,
        places: Vec<Range<u64>>,
    ) -> impl Iterator<Item = Vec<Range<u64>>> + Send {
        let mut places = places.into_iter().filter(|range| !range.is_empty()).peekable();
        std::iter::from_fn(move || {
            let end = self.entries().block_end(places.peek()?.start);
            let mut block = places.peeking_take_while(|range| range.end <= end).collect_vec();
            if let Some(range) = places.peek_mut().filter(|range| range.start < end) {
                block.push(range.start..end);
                range.start = end;
            }
            Some(block)
        })
    }

    /// The entries at some places, with each block as a segment. Positions share a search, which is
    /// a new one unless one is given.
    fn segments_of<'a>(
        &'a self,
        places: Vec<Range<u64>>,
        search: Option<Arc<SharedSearch>>,
        request: &'a Request<'a>,
    ) -> (Segments<'a>, u64) {
        let names: Arc<[_]> = self.mentioned_names(request).into();
        let measures: Arc<[_]> = self.context().given.iter().filter_map(|it| it.measure).collect();
        let rows = places.iter().map(|range| range.end - range.start).sum();
        let searches = self.context.ruleset.is_some() && !self.entries().has_values();
        let search = search.or_else(|| searches.then(|| SharedSearch::new(self.is_short()).into()));
        let segments = self.blocks(places).enumerate().map(move |(index, places)| {
            let names = Arc::clone(&names);
            let measures = Arc::clone(&measures);
            let search = search.clone();
            Segment::new(usize::MAX, move || {
                let entries =
                    self.entries().entries(places[0].start..places[places.len() - 1].end)?;
                let chosen = places.iter().cloned().flatten();
                let segment = ListSegment {
                    list: self,
                    request,
                    names,
                    measures,
                    chosen: chosen.map(|place| (place - entries.first) as usize).collect(),
                    entries,
                    search,
                    // The other blocks of a long list keep the threads busy by themselves.
                    threads: if index == 0 { request.engine.threads() } else { 1 },
                };
                Ok(OpenSegment::new(segment.chosen.len(), move |_, progress, visit| {
                    visit(&mut ListBlock::new(&segment, progress)?)
                }))
            })
        });
        (Box::new(segments), rows)
    }

    /// For each variable of a query's context, its name if the request mentions it.
    fn mentioned_names(&self, request: &Request<'_>) -> Vec<Option<String>> {
        let is_mentioned = |name: &String| {
            request.expressions().any(|it| words(it.text()).any(|word| word == name))
        };
        let variables = self.context().variables.into_iter();
        let names = variables.map(|(name, _)| Some(name).filter(is_mentioned));
        // Variables are counted from the last, so those before the first that is used need no place.
        names.skip_while(Option::is_none).collect()
    }

    /// The parts of an entry that is `let name = game`. Only text that a person has typed can be one.
    fn definition<'t>(&self, text: &'t str) -> Option<Definition<'t>> {
        definition(text).filter(|_| self.source.is_none() && !self.has_own_rules())
    }

    /// Whether its entries are texts that a program has given to its positions, and so may be anything.
    fn has_own_rules(&self) -> bool {
        self.context.ruleset.as_ref().is_some_and(|it| it.description().origin == Origin::Program)
    }

    /// Adds an entry. One with a `problem` is kept so that a query can name it.
    fn push(&mut self, line: Option<u64>, text: &str, problem: &str, labels: &[Cow<'_, str>]) {
        let definition = self.definition(text).filter(|_| problem.is_empty());
        let game = definition.as_ref().map_or(text, |definition| definition.value);
        self.context.admit_games_of(game, |name| self.names.has(name));
        match definition {
            Some(definition) => self.names.add(definition.name, text, self.spool.len()),
            None => self.rows += 1,
        }
        self.spool.push(line, [text, problem].into_iter().chain(labels.iter().map(Cow::as_ref)));
    }
}

impl Context {
    /// The same context, in which each input is a position.
    pub(crate) fn reading_positions(self, rules: AnyRules) -> Result<Self> {
        let representation = match (self.representation, rules.description().is_loopy) {
            (Representation::Forms(_) | Representation::ImpartialForms(_), _) => {
                refuse!("a ruleset's positions are valued for two players, and not as forms")
            }
            (Representation::Misere(_), true) => {
                refuse!("{rules} is loopy, and misère play is only for games that end")
            }
            (misere @ Representation::Misere(_), false) => misere,
            (Representation::Values | Representation::Loopy, true) => Representation::Loopy,
            (Representation::Values | Representation::Loopy, false) => Representation::Values,
        };
        Ok(Self { ruleset: Some(rules), representation, ..self })
    }
}

impl RowSource for GameList {
    fn context(&self) -> Context {
        let labels = self.labels.iter();
        let context = labels.fold(self.context_before_labels(), |context, it| it.given_in(context));
        self.names.offer_to(context).with_measures()
    }

    fn description(&self) -> Description {
        let computed = match self.context.ruleset {
            Some(_) => usual_position_columns(&self.context),
            None => usual_columns(&self.context).into(),
        };
        let known_rows = self.keep.is_none().then_some(self.rows);
        let labels = self.labels.iter().filter(|label| label.is_shown).map(|it| it.name.clone());
        let play = self.context.representation.misere_clause();
        if !self.scope.is_empty() {
            let scope = format!("Exhaustive over {}{play}", self.scope);
            let usual_columns = labels.chain([computed]).join(",");
            return Description { scope, usual_columns, known_rows, ..Description::default() };
        } else if self.file.is_empty() {
            let usual_columns = if self.is_described { computed } else { "game".into() };
            return Description { usual_columns, known_rows, ..Description::default() };
        }
        Description {
            scope: format!("The {} listed in {}{play}", counted(self.rows, "game"), self.file),
            usual_columns: ["line".into()].into_iter().chain(labels).chain([computed]).join(","),
            ordered_by: &["line"],
            known_rows,
            ..Description::default()
        }
    }

    fn expected_rows(&self) -> Result<u64> {
        Ok(self.rows)
    }

    fn memory(&self, _: &Request<'_>) -> Result<u64> {
        Ok(self.entries().block_bytes() + self.names.heap_bytes)
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        Ok(self.segments_of(std::iter::once(0..self.entries().len()).collect(), None, request))
    }

    fn as_list(&self) -> Option<&GameList> {
        Some(self)
    }
}
