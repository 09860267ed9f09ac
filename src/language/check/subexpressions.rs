//! Taking a checked expression apart, so that a query can evaluate each subexpression as
//! seldom as possible.
//!
//! A loop over a row's options sees each option only through its *probes*: the largest terms in the
//! loop's body that read nothing but its variable. In `any(x in options: temperature(x) > mean)`
//! that is `temperature(x)`. Options whose probes agree can stand for one another, so such a loop
//! reads [`Reads::OPTIONS`] and not the whole game.

use std::ops::Range;

use super::checker::Checker;
use super::expression::{Operation, Quantifier};
use crate::games::facts::Representation;
use crate::games::{Game, Kernel, Limit, Relation};
use crate::language::eval::machine::RELATIONS;
use crate::language::syntax::tree::{Comparator, Id};
use crate::language::{Expression, Reads, Type, Value};

/// One term of an expression, with all that is under it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Subexpression(pub(in crate::language) Id);

/// What an expression counts among a row's options. Each variant tells more than those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Counting {
    /// It asks at most whether there is an option of some kind.
    Nothing,
    Options,
    OptionsOfEachKind,
}

/// A subexpression that only compares two of a row's games, which needs no evaluator.
pub(crate) struct Comparison {
    /// Each is the place of a given column, or else the row's own game.
    pub operands: [Option<usize>; 2],
    test: Test,
}

#[derive(Clone, Copy)]
enum Test {
    Holds(Comparator),
    Confused,
    Relation,
}

impl Comparison {
    /// Every value that it can have.
    pub(crate) fn answers(&self) -> Vec<Value> {
        match self.test {
            Test::Relation => RELATIONS.iter().map(|&(_, it)| Value::Relation(it)).collect(),
            Test::Holds(_) | Test::Confused => vec![false.into(), true.into()],
        }
    }

    /// The place of its value among [`Self::answers`].
    #[inline]
    pub(crate) fn answer(&self, kernel: &mut Kernel<'_>, g: Game, h: Game) -> Result<u32, Limit> {
        Ok(u32::from(match self.test {
            Test::Holds(Comparator::Equal) => g == h,
            Test::Holds(Comparator::Unequal) => g != h,
            Test::Holds(Comparator::AtMost) => kernel.le(g, h)?,
            Test::Holds(Comparator::AtLeast) => kernel.le(h, g)?,
            Test::Holds(Comparator::Less) => g != h && kernel.le(g, h)?,
            Test::Holds(Comparator::Greater) => g != h && kernel.le(h, g)?,
            Test::Confused => kernel.compare(g, h)? == Relation::Confused,
            Test::Relation => return Ok(kernel.compare(g, h)? as u32),
        }))
    }
}

impl Expression {
    pub(crate) fn whole(&self) -> Subexpression {
        Subexpression(self.root)
    }

    pub(crate) fn counting(&self) -> Counting {
        self.counting
    }

    pub(crate) fn reads_in(&self, subexpression: Subexpression) -> Reads {
        self.terms[subexpression.0].reads
    }

    /// The conditions that `and` joins, in order. It holds exactly when they all do.
    pub(crate) fn conjuncts(&self) -> Vec<Subexpression> {
        let mut conjuncts = Vec::new();
        let mut open = vec![self.root];
        while let Some(id) = open.pop() {
            match self.terms[id].operation {
                Operation::And(first, second) => open.extend([second, first]),
                _ => conjuncts.push(Subexpression(id)),
            }
        }
        conjuncts
    }

    /// The subexpression as a plain comparison of two games, if it is one.
    pub(crate) fn as_comparison(&self, subexpression: Subexpression) -> Option<Comparison> {
        let (test, [g, h]) = match &self.terms[subexpression.0].operation {
            &Operation::Compare(comparator, g, h) => (Test::Holds(comparator), [g, h]),
            Operation::Call(function, arguments) => match (function.name, &arguments[..]) {
                ("confused", &[g, h]) => (Test::Confused, [g, h]),
                ("compare", &[g, h]) => (Test::Relation, [g, h]),
                _ => return None,
            },
            _ => return None,
        };
        let operand = |id: Id| match self.terms[id].operation {
            _ if self.terms[id].result != Type::Game => None,
            Operation::Given(place) => Some(Some(place)),
            Operation::Column(column) if column.name == "game" => Some(None),
            _ => None,
        };
        Some(Comparison { operands: [operand(g)?, operand(h)?], test })
    }

    /// The probes of a loop's body, or `None` if an inner loop reads both the variable and the row.
    fn probes_of(&self, body: Id) -> Option<Vec<Id>> {
        let mut probes = Vec::new();
        let mut open = vec![body];
        while let Some(id) = open.pop() {
            let term = &self.terms[id];
            match term.operation {
                _ if !term.reads.has(Reads::VARIABLE) => {}
                _ if term.reads == Reads::VARIABLE => probes.push(id),
                Operation::Quantify(..) => return None,
                ref operation => operation.for_each_operand(|operand| open.push(operand)),
            }
        }
        Some(probes)
    }
}

impl Checker<'_> {
    /// The players whose options a term lists, if those are the sides that a row stores.
    fn stored_sides(&self, list: Id) -> Option<Range<usize>> {
        let players = self.context.players();
        // For a form, `left_options` are those of its canonical form, which no row stores.
        let is_value = self.context.representation == Representation::Values || self.is_misere();
        let is_stored = is_value || self.context.representation == Representation::Forms(players);
        let player = match &self.out.terms[list].operation {
            _ if !is_stored => return None,
            _ if self.is_column(list, "options") => return Some(0..players),
            _ if is_value && self.is_column(list, "left_options") => 0,
            _ if is_value && self.is_column(list, "right_options") => 1,
            Operation::Call(function, arguments)
                if function.name == "options" && self.is_column(arguments[0], "game") =>
            {
                self.constant_of(arguments[1])?.player(players).ok()?
            }
            _ => return None,
        };
        Some(player..player + 1)
    }

    /// A term that reads this list from the row's stored sides, if it can be read so. A list that
    /// is counted must be one player's, as an option that two players share counts only once.
    pub(super) fn stored_options(&mut self, list: Id, counting: Counting, node: Id) -> Option<Id> {
        let is_counted = counting > Counting::Nothing;
        let players =
            self.stored_sides(list).filter(|players| !is_counted || players.len() == 1)?;
        self.out.counting = self.out.counting.max(counting);
        let of_type = self.type_of(list);
        Some(self.push_reading(Operation::Options(players, list), of_type, Reads::OPTIONS, node))
    }

    /// The term for a loop.
    pub(super) fn push_loop(&mut self, quantifier: Quantifier, list: Id, body: Id, node: Id) -> Id {
        let reads = self.out.terms[body].reads;
        let is_outermost = self.bound.is_empty() && self.context.variables.is_empty();
        let (result, counting) = match quantifier {
            Quantifier::Any | Quantifier::All => (Type::Bool, Counting::Nothing),
            Quantifier::Count => (Type::Integer, Counting::OptionsOfEachKind),
            Quantifier::Min | Quantifier::Max => (Type::Number, Counting::Nothing),
        };
        if is_outermost
            && reads.within(Reads::SIDES | Reads::VARIABLE)
            && let Some(probes) = self.out.probes_of(body)
            && let Some(list) = self.stored_options(list, counting, node)
        {
            self.out.probes.extend(probes);
            let reads = reads.without(Reads::VARIABLE) | Reads::OPTIONS;
            let operation = Operation::Quantify(quantifier, list, body);
            return self.push_reading(operation, result, reads, node);
        }
        self.push(Operation::Quantify(quantifier, list, body), result, node)
    }
}
