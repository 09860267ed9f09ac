//! Resolving names: variables, columns, constants, and the signature that a call means.

use itertools::Itertools;

use super::checker::{Checked, Checker};
use super::expression::{Operation, Quantifier};
use crate::games::Outcome;
use crate::games::facts::Representation;
use crate::language::eval::machine::RELATIONS;
use crate::language::library::arithmetic::OPERATORS;
use crate::language::library::columns::{COLUMNS, Column, OPTIONS_OF, Origin};
use crate::language::library::functions::FUNCTIONS;
use crate::language::library::misere;
use crate::language::library::signature::Function;
use crate::language::syntax::tokens::is_month;
use crate::language::syntax::tree::{Binary, Id, Node};
use crate::language::{Counting, Reads, Scalar, SyntaxError, Type, Value};

const LOOPY: [&str; 8] = ["pass", "on", "off", "dud", "over", "under", "upon", "downon"];
/// Names that people try, and what to write instead.
const GUESSES: [(&str, &str); 7] = [
    ("m", "the game worth x moves to a player is lead(player, x)"),
    ("left right first second next previous", "the outcomes are L, R, N and P"),
    ("all_small allsmall", "did you mean `dicotic`?"),
    ("len length size", "did you mean `count`?"),
    ("nim", "a nimber is written *3"),
    (
        "avg average sum argmin argmax",
        "the aggregates are count, min, max, distinct, sum, avg, argmin and argmax, and each is a whole column of a query",
    ),
    ("thermograph", "write left_wall(g) and right_wall(g), or use `gamecensus show`"),
];
/// The name of each loop, and what it gives.
pub(crate) const QUANTIFIERS: [(&str, Quantifier, &str); 5] = [
    ("any", Quantifier::Any, "Whether a condition holds for some member"),
    ("all", Quantifier::All, "Whether it holds for every member"),
    ("count", Quantifier::Count, "For how many it holds"),
    ("min", Quantifier::Min, "The least value of a number, or none for an empty list"),
    ("max", Quantifier::Max, "The greatest"),
];

impl<'a> Checker<'a> {
    pub(crate) fn need_two_players(&self, name: &str, node: Id) -> Result<(), SyntaxError> {
        match self.context.players() {
            2 if self.is_misere() => Err(self.only_in_normal_play(name, node)),
            2 => Ok(()),
            players => Err(self
                .error_at(node, format!("`{name}` applies only to two-player games, and these have {players} players"))
                .help("the columns for any number of players are id, game, form, birthday, loser_set, losers, value, quasi_value and number_game")),
        }
    }

    pub(crate) fn name(&mut self, name: &str, node: Id) -> Checked {
        let declared = self.context.variables.iter().map(|(name, of_type)| (&**name, *of_type));
        let mut variables = declared.chain(self.bound.iter().copied()).rev().enumerate();
        if let Some((depth, (_, of_type))) = variables.find(|(_, variable)| variable.0 == name) {
            return Ok(self.push_reading(
                Operation::Variable(depth),
                of_type,
                Reads::VARIABLE,
                node,
            ));
        }
        if let Some(term) = self.given(name, true, node) {
            return Ok(term);
        }
        if let Some(&outcome) =
            Outcome::ALL.iter().find(|outcome| outcome.letter().eq_ignore_ascii_case(name))
        {
            return Ok(self.constant(Value::Outcome(outcome), Type::Outcome, node));
        }
        if let Some(term) = self.given(name, false, node) {
            return Ok(term);
        }
        let lower = name.to_ascii_lowercase();
        if let Some(&(_, relation)) = RELATIONS.iter().find(|relation| relation.0 == lower) {
            return Ok(self.constant(Value::Relation(relation), Type::Relation, node));
        }
        let (value, result) = match (&*lower, self.column_named(&lower, node)?) {
            ("true" | "false", _) => ((lower == "true").into(), Type::Bool),
            ("none" | "null", _) => (Value::None, Type::Nothing),
            ("inf" | "infinity", _) => (Value::Number(Scalar::Infinity), Type::Number),
            ("id", _) if self.context.has_id => {
                return Ok(self.push_reading(Operation::Id, Type::Integer, Reads::ID, node));
            }
            ("id", _) => {
                return Err(self.error_at(
                    node,
                    "`id` is a row's place in a database, so only a query on a job or on a complete database has it",
                ));
            }
            (_, Some(column)) if self.context.has_game => return self.column(column, node),
            (_, Some(_)) => {
                return Err(self
                    .error_at(node, format!("there is no game here for `{name}` to describe"))
                    .help(format!("write {lower}(GAME), or use --select")));
            }
            _ if LOOPY.contains(&&*lower) => {
                return Err(self.error_at(node, "loopy games are not supported"));
            }
            _ => return Err(self.unknown("column or name", name, node)),
        };
        Ok(self.constant(value, result, node))
    }

    /// The column with this name, or why games here have none although others do.
    fn column_named(&self, name: &str, node: Id) -> Result<Option<&'static Column>, SyntaxError> {
        let [normal, misere] =
            [COLUMNS, misere::COLUMNS].map(|all| all.iter().find(|column| column.name == name));
        match (self.is_misere(), normal, misere) {
            (false, None, Some(_)) => Err(self.error_at(
                node,
                format!("`{name}` belongs to misère play, and play here is normal"),
            )),
            (true, Some(column), None) if column.argument() != Type::Position => {
                Err(self.only_in_normal_play(name, node))
            }
            (false, ..) => Ok(normal),
            (true, ..) => Ok(misere.or(normal)),
        }
    }

    /// The signatures among these that apply here, after those of misère play if that is the play.
    fn applicable(
        &self,
        name: &str,
        known: impl Iterator<Item = &'static Function>,
        node: Id,
    ) -> Result<Vec<&'static Function>, SyntaxError> {
        let known = known.filter(|function| function.name == name).collect_vec();
        if !self.is_misere() || known.is_empty() {
            return Ok(known);
        }
        let is_about_numbers = |function: &&Function| {
            function.parameters.iter().chain([&function.result]).all(|of_type| of_type.is_number())
        };
        let own = misere::FUNCTIONS.iter().filter(|function| function.name == name);
        let applicable = own.chain(known.into_iter().filter(is_about_numbers)).collect_vec();
        if applicable.is_empty() {
            let typed = &self.syntax.source[self.syntax.span(node)];
            let is_word = name.starts_with(char::is_alphabetic);
            return Err(self.only_in_normal_play(if is_word { name } else { typed }, node));
        }
        Ok(applicable)
    }

    fn unknown(&self, what: &str, name: &str, node: Id) -> SyntaxError {
        let span = self.syntax.span(node);
        let place =
            self.syntax.source[span.clone()].to_ascii_lowercase().find(&name.to_ascii_lowercase());
        let span =
            place.map_or(span.clone(), |place| span.start + place..span.start + place + name.len());
        let error = self.syntax.error(span, format!("there is no {what} `{name}`"));
        if is_month(name) {
            return error.help("this looks like a date, which is what a spreadsheet makes of 1/2 unless its column is formatted as text");
        }
        if let Some((_, meant)) = GUESSES
            .iter()
            .find(|guess| guess.0.split(' ').any(|guess| guess.eq_ignore_ascii_case(name)))
        {
            return error.help(*meant);
        }
        let given = || self.context.given.iter().map(|given| &*given.name);
        let columns = || given().chain(COLUMNS.iter().map(|column| -> &str { column.name }));
        let known = columns()
            .chain(FUNCTIONS.iter().map(|function| function.name))
            .chain(["any", "all", "id"]);
        let similarity = |known: &str| strsim::jaro_winkler(known, &name.to_ascii_lowercase());
        match known.max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
            Some(nearest) if nearest.eq_ignore_ascii_case(name) => {
                error.help(format!("it is a function: write {nearest}(...)"))
            }
            Some(nearest) if similarity(nearest) > 0.78 => {
                error.help(format!("did you mean `{nearest}`?"))
            }
            _ if self.context.has_game => {
                error.help(format!("the columns are {}", columns().format(", ")))
            }
            _ => error,
        }
    }

    fn result_for(result: Type, position: Type) -> Type {
        match result {
            Type::Position => position,
            Type::Positions => position.list().unwrap_or(Type::Games),
            other => other,
        }
    }

    fn column(&mut self, column: &'static Column, node: Id) -> Checked {
        if column.argument() == Type::Game {
            self.need_two_players(column.name, node)?;
        }
        let reads = match column.origin {
            Origin::Value(_) | Origin::Basic(_) | Origin::Birthday | Origin::MisereOutcome => {
                Reads::FACTS
            }
            Origin::Verdict(_) => match self.context.representation {
                Representation::Values | Representation::Misere(_) => Reads::GAME,
                Representation::Forms(_) | Representation::ImpartialForms(_) => Reads::FACTS,
            },
            Origin::Winners(_) => match self.context.representation {
                Representation::Values | Representation::Forms(_) | Representation::Misere(_) => {
                    Reads::GAME
                }
                Representation::ImpartialForms(_) => Reads::FACTS,
            },
            Origin::Computed(..) => Reads::GAME,
        };
        let result = Self::result_for(column.result, self.context.position());
        Ok(self.push_reading(Operation::Column(column), result, reads, node))
    }

    pub(crate) fn is_column(&self, term: Id, name: &str) -> bool {
        matches!(self.out.terms[term].operation, Operation::Column(column) if column.name == name)
    }

    pub(crate) fn call(&mut self, name: &str, arguments: &[Id], node: Id) -> Checked {
        if let Some(&(_, quantifier, _)) =
            QUANTIFIERS.iter().find(|quantifier| quantifier.0 == name)
        {
            if let &[binder, body] = arguments
                && let Node::Binary(Binary::In, variable, list) = self.syntax.nodes[binder].0
            {
                return self.quantify(quantifier, variable, list, body, node);
            } else if matches!(quantifier, Quantifier::Any | Quantifier::All) {
                let help =
                    format!("write it like {name}(x in options: temperature(x) > temperature)");
                return Err(self
                    .error_at(node, format!("`{name}` needs a variable, a list and a condition"))
                    .help(help));
            }
        }
        if let Some(term) = self.given_call(name, arguments, node) {
            return Ok(term);
        }
        let column = self.column_named(name, node)?;
        if let (Some(column), &[argument]) = (column, arguments) {
            if column.argument() == Type::Game {
                self.need_two_players(name, node)?;
            }
            let game = match column.argument() {
                Type::Game => {
                    self.check(argument).and_then(|game| self.convert(game, Type::Position))?
                }
                tree => self.check_as(argument, tree)?,
            };
            if self.is_column(game, "game") {
                return self.column(column, node);
            }
            let result = Self::result_for(column.result, self.type_of(game));
            return Ok(self.push(Operation::ColumnOf(column, game), result, &[game], node));
        }
        let signatures = self.applicable(name, FUNCTIONS.iter().chain([&OPTIONS_OF]), node)?;
        let mut parts: Vec<Id> = match signatures[..] {
            [] if column.is_some() => {
                return Err(self.error_at(node, format!("`{name}` takes one game")));
            }
            [] => return Err(self.unknown("function", name, node)),
            [only] if only.parameters == [Type::Vector] && arguments.len() > 1 => {
                let coordinates = self.check_all(arguments)?;
                vec![self.list(coordinates, node)?]
            }
            _ => {
                let is_tree = |place: usize| {
                    signatures.iter().all(|function| {
                        matches!(function.parameters.get(place), Some(Type::Form | Type::Position))
                    })
                };
                let takes_text = |place: usize| {
                    signatures
                        .iter()
                        .any(|function| function.parameters.get(place) == Some(&Type::Text))
                };
                let check = |(place, &argument)| {
                    if takes_text(place) && self.syntax.quoted.contains_key(&argument) {
                        self.check_as(argument, Type::Text)
                    } else if is_tree(place) {
                        self.check_as(argument, Type::Position)
                    } else {
                        self.check(argument)
                    }
                };
                arguments.iter().enumerate().map(check).try_collect()?
            }
        };
        if let ("count", [list]) = (name, &mut parts[..]) {
            *list = self.as_stored_options(*list, Counting::Options, node).unwrap_or(*list);
        }
        let term = self
            .call_with_zero(name, &parts, node)
            .unwrap_or_else(|| self.apply(name, signatures.into_iter(), parts, node))?;
        if let Operation::Call(Function { name: "compare" | "confused", .. }, parts) =
            &self.out.terms[term].operation
        {
            self.note_comparison(term, [parts[0], parts[1]]);
        }
        Ok(term)
    }

    pub(crate) fn operator(&mut self, symbol: &str, parts: Vec<Id>, node: Id) -> Checked {
        let signatures = self.applicable(symbol, OPERATORS.iter(), node)?;
        self.apply(symbol, signatures.into_iter(), parts, node)
    }

    /// Calls the signature that needs the least conversion.
    fn apply(
        &mut self,
        name: &str,
        signatures: impl Iterator<Item = &'static Function> + Clone,
        mut parts: Vec<Id>,
        node: Id,
    ) -> Checked {
        let cost = |function: &Function| -> Option<u8> {
            let pairs = parts.iter().zip(function.parameters);
            pairs.map(|(&part, &to)| self.conversion_cost(self.type_of(part), to)).sum()
        };
        let mut fitting =
            signatures.clone().filter(|function| function.parameters.len() == parts.len());
        let best = fitting
            .clone()
            .filter_map(|function| Some((cost(function)?, function)))
            .min_by_key(|pair| pair.0);
        let Some(function) = best
            .map(|pair| pair.1)
            .or_else(|| fitting.find(|function| function.parameters[0] != Type::Integer))
        else {
            let usage = signatures
                .map(|function| function.parameters.iter().join(", "))
                .unique()
                .join("; or ");
            return Err(self.error_at(node, format!("`{name}` takes {usage}")));
        };
        if function.result == Type::Game || function.parameters.contains(&Type::Game) {
            let typed = &self.syntax.source[self.syntax.span(node)];
            self.need_two_players(if name.starts_with('^') { typed } else { name }, node)?;
        }
        for (part, &to) in parts.iter_mut().zip(function.parameters) {
            *part = self.convert(*part, to)?;
        }
        let result = Self::result_for(function.result, self.type_of(parts[0]));
        Ok(self.push(Operation::Call(function, parts.clone()), result, &parts, node))
    }

    fn quantify(
        &mut self,
        quantifier: Quantifier,
        variable: Id,
        list: Id,
        body: Id,
        node: Id,
    ) -> Checked {
        let Node::Name(name) = &self.syntax.nodes[variable].0 else {
            return Err(self.error_at(variable, "expected a name for the variable, such as x"));
        };
        let items = self.check(list)?;
        let Some(member) = self.type_of(items).member() else {
            return Err(self
                .error_at(list, format!("expected a list, but this is {}", self.type_of(items))));
        };
        let (wanted, result) = match quantifier {
            Quantifier::Any | Quantifier::All => (Type::Bool, Type::Bool),
            Quantifier::Count => (Type::Bool, Type::Integer),
            Quantifier::Min | Quantifier::Max => (Type::Number, Type::Number),
        };
        self.bound.push((name, member));
        let body = self.check_as(body, wanted)?;
        self.bound.pop();
        Ok(self.push_loop(quantifier, [items, body], result, node))
    }
}
