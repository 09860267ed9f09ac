//! The one expression language of `eval`, of queries, and of a job's `keep`.
//!
//! Text is parsed into a tree in [`syntax`], checked into a typed [`Expression`], and
//! evaluated by a [`Machine`] against a [`Row`]. A row may know only part of itself, such as its
//! class or the range of its shard. Evaluation then says whether that part decides the answer.

mod cell;
mod check;
mod error;
mod eval;
mod library;
mod syntax;
mod value;

pub(crate) use cell::{Cell, Cells, Kind, Rank, Scalar};
pub(crate) use check::expression::{Aggregate, Context, Expression, Item, Pitfall, Reads};
pub(crate) use check::given::Given;
pub(crate) use check::subexpressions::{Counting, Subexpression};
pub use error::SyntaxError;
pub(crate) use error::{Fault, NoValue};
pub(crate) use eval::assemble::assemble;
pub(crate) use eval::detached::{Detached, Held, Position};
pub(crate) use eval::evaluator::{Evaluator, Input, Row, braces};
pub(crate) use eval::machine::{Machine, Settings};
pub(crate) use library::help::{help, vocabulary};
pub(crate) use syntax::line::{Definition, definition, words};
pub(crate) use value::{Type, Value};

use crate::games::multiplayer::{Form, Forms};
use crate::games::{Game, Kernel};

impl Kernel<'_> {
    /// Reads a game in any notation, or any expression whose value is a game.
    ///
    /// ```
    /// use gamecensus::{Kernel, Notation, Store};
    /// let store = Store::new();
    /// let mut kernel = Kernel::new(&store);
    /// let game = kernel.parse("cool({1|0}, 1/2)")?;
    /// assert_eq!(kernel.name(game, Notation::Ascii)?, "1/2*");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse(&mut self, text: &str) -> Result<Game, SyntaxError> {
        let context = Context::values();
        let expression = Expression::of_type(text, &context, Type::Game)?;
        let mut machine = Machine::new(self.store, &context, Settings::default());
        std::mem::swap(self, &mut machine.kernel);
        let value = expression.constant(&mut machine);
        std::mem::swap(self, &mut machine.kernel);
        value?.game().map_err(|fault| expression.blame(fault))
    }
}

impl Forms<'_> {
    /// Reads a form as it is typed, such as `{0,{|0|}||}`, or any expression whose value is a form.
    pub fn parse(&mut self, text: &str) -> Result<Form, SyntaxError> {
        let context = Context::forms(self.players());
        let expression = Expression::of_type(text, &context, Type::Form)?;
        let value =
            expression.constant(&mut Machine::new(self.store, &context, Settings::default()))?;
        value.form().map_err(|fault| expression.blame(fault))
    }
}
