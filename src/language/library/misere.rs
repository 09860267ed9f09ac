//! The language in misère play: its columns and functions, and how typed games become trees.
//!
//! No term of a misère expression has the type of a normal-play game, so nothing that computes
//! with one can be reached. Numbers are still numbers, as in `birthday + 1`. But where one is used
//! as a game, the sums in it are sums of trees: `1 - 1` is not 0.

use itertools::Itertools;

use super::columns;
use super::columns::{Column, Origin};
use super::signature::{Function, function};
use crate::games::facts::Representation;
use crate::games::limit::with_stack;
use crate::games::misere::{Game, Kernel, Universe};
use crate::games::{Rational, Relation};
use crate::language::check::checker::{Checked, Checker};
use crate::language::check::expression::Operation;
use crate::language::syntax::impartial::FROM_OPTIONS;
use crate::language::syntax::tree::{Binary, Id, Node};
use crate::language::{
    Context, Expression, Fault, Machine, Scalar, Settings, SyntaxError, Type, Value,
};

const M: Type = Type::Misere;
const N: Type = Type::Number;

/// These replace the columns of normal play. Those that describe any tree, such as `birthday`, stay.
pub(crate) static COLUMNS: &[Column] = &[
    columns::computed("form", M, Type::MisereForm, |machine, game| {
        match machine.misere.universe() {
            universe if universe.has_canonical_forms() => Ok(game.clone()),
            universe => Err(Fault::new(format_args!(
                "{universe} games are compared here, but have no canonical form"
            ))),
        }
    })
    .about("The canonical form, written with braces and 0 alone"),
    Column {
        name: "outcome",
        result: Type::Outcome,
        origin: Origin::MisereOutcome,
        about: "Who wins, when a player who cannot move wins",
    },
    columns::computed("left_options", M, Type::MisereGames, |m, g| columns::options(m, g, 0..1))
        .about("Left's options, as a list"),
    columns::computed("right_options", M, Type::MisereGames, |m, g| columns::options(m, g, 1..2))
        .about("Right's options"),
    columns::computed("dicotic", M, Type::Bool, |machine, game| {
        Ok(machine.misere.is_in(game.misere()?, Universe::Dicotic).into())
    })
    .about("Whether in each follower both players can move or neither can"),
    columns::computed("genus", M, Type::Text, |machine, game| {
        Ok(machine.misere.genus(game.misere()?)?.map(|genus| genus.to_string()).as_deref().into())
    })
    .about("The genus, such as 0^120, or none unless the game is impartial"),
];

/// The functions and operators of misère games.
pub(crate) static FUNCTIONS: &[Function] = &[
    function("compare", &[M, M], Type::Relation, |m, a| Ok(Value::Relation(relation(m, a)?))),
    function("confused", &[M, M], Type::Bool, |m, a| {
        Ok((relation(m, a)? == Relation::Confused).into())
    }),
    function("count", &[Type::MisereGames], Type::Integer, |_, a| Ok((a[0].items() as u64).into())),
    function("times", &[N, M], M, copies),
    function("·", &[N, M], M, copies),
    function("+", &[M, M], M, |m, a| Ok(m.misere.add(a[0].misere()?, a[1].misere()?)?.into())),
    function("-", &[M], M, |m, a| Ok(m.misere.conjugate(a[0].misere()?)?.into())),
    function("+-", &[Type::MisereGames], M, |m, a| {
        let left = games(a[0].list()?)?;
        let right: Vec<_> = left.iter().map(|&game| m.misere.conjugate(game)).try_collect()?;
        Ok(m.misere.game(&left, &right)?.into())
    }),
    function(FROM_OPTIONS, &[Type::MisereGames], M, |m, a| {
        let options = games(a[0].list()?)?;
        Ok(m.misere.game(&options, &options)?.into())
    }),
    function("^*", &[N, N, N], M, |m, a| {
        let ups = a[1].integer()?;
        let nimber = a[2].integer()?.unsigned_abs();
        let value = m.kernel.number_up_star(a[0].dyadic()?, ups, nimber)?;
        Ok(m.misere.tree_of(value)?.into())
    }),
];

pub(crate) fn games(values: &[Value]) -> Result<Vec<Game>, Fault> {
    values.iter().map(Value::misere).collect()
}

fn relation(machine: &mut Machine<'_>, games: &[Value]) -> Result<Relation, Fault> {
    Ok(machine.misere.compare(games[0].misere()?, games[1].misere()?)?)
}

fn copies(machine: &mut Machine<'_>, arguments: &[Value]) -> Result<Value, Fault> {
    let count = arguments[0].integer()?;
    let mut game = arguments[1].misere()?;
    let kernel = &mut machine.misere;
    if count < 0 {
        game = kernel.conjugate(game)?;
    }
    let count = count.unsigned_abs();
    let mut sum = kernel.game(&[], &[])?;
    for bit in (0..u64::BITS - count.leading_zeros()).rev() {
        sum = kernel.add(sum, sum)?;
        if count >> bit & 1 == 1 {
            sum = kernel.add(sum, game)?;
        }
    }
    Ok(sum.into())
}

impl Kernel<'_> {
    /// Reads a game, or any expression whose value is one. A name such as `1` or `*2` stands for
    /// the tree that it has in normal play, and `-g` is the conjugate.
    pub fn parse(&mut self, text: &str) -> Result<Game, SyntaxError> {
        let context = Context::new(Representation::Misere(self.universe()));
        let expression = Expression::of_type(text, &context, M)?;
        let mut machine = Machine::new(self.store, &context, Settings::default());
        std::mem::swap(self, &mut machine.misere);
        let value = expression.constant(&mut machine);
        std::mem::swap(self, &mut machine.misere);
        value?.misere().map_err(|fault| expression.blame(fault))
    }
}

impl Checker<'_> {
    pub(crate) fn is_misere(&self) -> bool {
        self.context.representation.universe().is_some()
    }

    /// Whether games that are equal may have different trees, and so different handles.
    pub(crate) fn lacks_canonical_forms(&self) -> bool {
        self.context.representation.universe().is_some_and(|known| !known.has_canonical_forms())
    }

    /// Refuses to look for a game in a list by its handle, where that could miss an equal one.
    pub(crate) fn check_list_of(&self, list: Type, node: Id) -> Result<(), SyntaxError> {
        if list != Type::MisereGames || !self.lacks_canonical_forms() {
            return Ok(());
        }
        Err(self
            .error_at(node, "these games have no canonical form, so they are compared one by one")
            .help("write it like any(x in left_options: x = 0)"))
    }

    /// The error for something that misère games do not have.
    pub(crate) fn only_in_normal_play(&self, name: &str, node: Id) -> SyntaxError {
        let message = format!(
            "`{name}` belongs to normal play: it rests on laws such as G - G = 0, which fail in misère play"
        );
        let shared = columns::COLUMNS.iter().filter(|column| column.argument() == Type::Position);
        let names = shared.chain(COLUMNS).map(|column| column.name);
        self.error_at(node, message).help(format!("the misère columns are {}", names.format(", ")))
    }

    /// A name such as `*2` or `1/2^*`, as the tree of its normal-play canonical form.
    pub(crate) fn misere_name(&mut self, node: Id) -> Checked {
        let mut parts = [const { Rational::ZERO }; 3];
        let mut rest = Some(node);
        while let Some(next) = rest.take() {
            let piece = match self.syntax.nodes[next].0 {
                Node::Binary(Binary::Beside, first, last) => {
                    rest = Some(first);
                    last
                }
                _ => next,
            };
            let (place, value) = match &self.syntax.nodes[piece].0 {
                Node::Number(number) => (0, number),
                Node::UpStar(ups, nimber) if *nimber == Rational::ZERO => (1, ups),
                Node::UpStar(_, nimber) => (2, nimber),
                _ => return Err(self.no_name(node)),
            };
            if std::mem::replace(&mut parts[place], value.clone()) != Rational::ZERO {
                return Err(self.no_name(node));
            }
        }
        let parts = parts.map(|part| self.constant(part.into(), N, node));
        self.operator("^*", parts.into(), node)
    }

    fn no_name(&self, node: Id) -> SyntaxError {
        self.error_at(node, "in misère play a name stands for one tree, and this names none")
            .help("for a sum, write a + between the games")
    }

    /// `g - h`, which is `g` plus the conjugate of `h`.
    pub(crate) fn misere_difference(&mut self, [g, h]: [Id; 2], node: Id) -> Checked {
        let parts = vec![g, self.conjugate_term(h, node)?];
        self.operator("+", parts, node)
    }

    /// The conjugate of a plain number is read as a name, since the number itself may lie outside
    /// the universe.
    fn conjugate_term(&mut self, term: Id, node: Id) -> Checked {
        if let Operation::Constant(Value::Number(Scalar::Finite(number))) =
            &self.out.terms[term].operation
        {
            let negative = self.constant((-number).into(), N, node);
            return self.convert(negative, M);
        }
        let parts = vec![self.convert(term, M)?];
        self.operator("-", parts, node)
    }

    /// A sum, a difference or a multiple of numbers, done again on their trees. `None` for any
    /// other term.
    pub(crate) fn arithmetic_of_trees(&mut self, term: Id) -> Option<Checked> {
        let Operation::Call(function, parts) = &self.out.terms[term].operation else { return None };
        let name = function.name;
        let parts = parts.clone();
        let span = &self.out.terms[term].span;
        let node = self.syntax.nodes.iter().rposition(|node| node.1 == *span)?;
        let redo = |checker: &mut Self| match (name, &parts[..]) {
            ("-", &[only]) => checker.conjugate_term(only, node),
            ("-", &[g, h]) => checker.misere_difference([g, h], node),
            _ => {
                let parts = vec![parts[0], checker.convert(parts[1], M)?];
                checker.operator(name, parts, node)
            }
        };
        ["+", "-", "·", "times"].contains(&name).then(|| with_stack(|| redo(self)))
    }
}
