//! What goes wrong in an expression, and how it is shown: with a caret under the cause.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Remedy;
use crate::games::{Limit, misere, multiplayer, strategy};
use crate::rules::SolveError;

/// An expression that cannot be read or evaluated. It prints with a caret under the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SyntaxError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    help: Option<String>,
    remedy: Option<Remedy>,
    source: Arc<str>,
    span: Range<usize>,
    place: Option<(String, usize)>,
    limit: Option<Limit>,
    /// How a program's own rules have failed, if that is the cause.
    search: Option<SolveError>,
}

impl SyntaxError {
    pub(crate) fn new(source: &Arc<str>, span: Range<usize>, message: impl Into<String>) -> Self {
        let source = Arc::clone(source);
        let message = message.into();
        Self(Box::new(Details {
            message,
            help: None,
            remedy: None,
            source,
            span,
            place: None,
            limit: None,
            search: None,
        }))
    }

    /// A fault, at the part of the text that caused it.
    pub(crate) fn of_fault(source: &Arc<str>, span: Range<usize>, fault: &Fault) -> Self {
        let mut error = Self::new(source, span, fault.to_string());
        match fault {
            Fault::Limit(limit) => error.0.limit = Some(*limit),
            Fault::Search(cause) => error.0.search = Some(cause.clone()),
            Fault::Unknown | Fault::Message(_) => {}
        }
        error
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds a line to whatever help it has.
    pub(crate) fn more_help(mut self, line: &str) -> Self {
        let earlier = self.0.help.take().map_or(String::new(), |help| help + "\n");
        self.help(earlier + line)
    }

    /// Adds advice that names an option.
    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
        self
    }

    pub(crate) fn search_error(&self) -> Option<&SolveError> {
        self.0.search.as_ref()
    }

    pub(crate) fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// Says which line of which file the text came from.
    pub(crate) fn at(mut self, file: impl ToString, line: usize) -> Self {
        self.0.place = Some((file.to_string(), line));
        self
    }

    /// Its place, its cause and its help, with no caret.
    pub(crate) fn in_one_line(&self) -> String {
        let Details { message, help, place, .. } = &*self.0;
        let place = place.as_ref().map(|(file, line)| format!("{file}, line {line}: "));
        let help = help.as_ref().map(|help| format!("; {help}"));
        [place, Some(message.clone()), help].into_iter().flatten().collect()
    }

    /// Whether this is the text that the caret points into.
    pub(crate) fn is_about(&self, text: &str) -> bool {
        *self.0.source == *text
    }

    /// An upper bound on the memory that it takes in a `Vec`, with that list's spare capacity.
    pub(crate) fn heap_bytes(&self) -> u64 {
        let Details { message, help, source, place, .. } = &*self.0;
        let file = place.as_ref().map_or(0, |(file, _)| file.capacity());
        let help = help.as_ref().map_or(0, String::capacity);
        (320 + message.capacity() + help + source.len() + file) as u64
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The limit that stopped the evaluation, if that is the cause.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// The bytes of the text that the caret points to.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, help, source, span, place, .. } = &*self.0;
        // Only the neighbourhood of the caret is shown, however long the line.
        let start = source.floor_char_boundary(span.start.saturating_sub(60));
        let end = source.ceil_char_boundary(span.start + 70);
        let lead = if start > 0 { "..." } else { "" };
        let trail = if end < source.len() { "..." } else { "" };
        let shown = format!("{lead}{}{trail}", &source[start..end]);
        let shift = |at: usize| at.min(end) - start + lead.len();
        let mut snippet = Snippet::source(&shown)
            .annotation(AnnotationKind::Primary.span(shift(span.start)..shift(span.end)));
        let mut title = message.clone();
        if let Some((file, line)) = place {
            snippet = snippet.line_start(*line);
            title = format!("{file}, line {line}: {message}");
        }
        let mut group = Level::ERROR.no_name().primary_title(title).element(snippet);
        if let Some(help) = help {
            group = group.element(Level::HELP.message(help));
        }
        f.write_str(&Renderer::plain().term_width(200).render(&[group]))
    }
}

/// Why a function has no answer. The evaluator adds where.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// The row does not know enough about itself.
    #[error("this needs a game to describe")]
    Unknown,
    #[error("{0}")]
    Message(String),
    #[error(transparent)]
    Limit(#[from] Limit),
    /// A program's own rules have failed, or have a cycle.
    #[error(transparent)]
    Search(SolveError),
}

impl Fault {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self::Message(message.to_string())
    }
}

impl From<multiplayer::Error> for Fault {
    fn from(error: multiplayer::Error) -> Self {
        match error {
            multiplayer::Error::Limit(limit) => Self::Limit(limit),
            other => Self::new(other),
        }
    }
}

impl From<misere::Error> for Fault {
    fn from(error: misere::Error) -> Self {
        match error {
            misere::Error::Limit(limit) => Self::Limit(limit),
            other => Self::new(other),
        }
    }
}

impl From<strategy::Error> for Fault {
    fn from(error: strategy::Error) -> Self {
        match error {
            strategy::Error::Limit(limit) => Self::Limit(limit),
            other => Self::new(other),
        }
    }
}

/// Why an evaluation ended without a value.
#[derive(Debug, derive_more::From)]
pub(crate) enum NoValue {
    /// The row does not know enough about itself.
    Unknown,
    /// A function failed. The evaluator turns this into an `Error` at the term that called it.
    #[from(Limit)]
    Fault(Fault),
    Error(SyntaxError),
}

impl From<Fault> for NoValue {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unknown => Self::Unknown,
            other => Self::Fault(other),
        }
    }
}
