//! Numbers that depend on a family's parameters, in the one expression language.

use crate::games::{Rational, Store};
use crate::language::{
    Context, Expression, Fault, Machine, Scalar, Settings, SyntaxError, Type, Value, words,
};

pub(super) struct Formula(Expression);

/// The same text with `*` after each number that stands directly before a parameter, as in `2n+1`.
fn with_products(text: &str, names: &[String]) -> String {
    let mut spelled = String::new();
    let mut copied = 0;
    for word in words(text).filter(|word| names.iter().any(|name| name == word)) {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        if text[..start].ends_with(|last: char| last.is_ascii_digit()) {
            spelled.extend([&text[copied..start], "*"]);
            copied = start;
        }
    }
    spelled + &text[copied..]
}

fn context_of(names: &[String]) -> Context {
    let variables = names.iter().map(|name| (name.clone(), Type::Integer)).collect();
    Context { variables, ..Context::values() }
}

impl Formula {
    /// Reads a number, which may mention the parameters with these names.
    pub fn new(text: &str, names: &[String]) -> Result<Self, SyntaxError> {
        Expression::of_type(&with_products(text, names), &context_of(names), Type::Number).map(Self)
    }

    pub fn mentions(&self, name: &str) -> bool {
        words(self.0.text()).any(|word| word.eq_ignore_ascii_case(name))
    }

    /// As [`Self::new`], for a text that may be something else, such as the two lists in `subtraction(a|b)`.
    pub fn if_number(text: &str, names: &[String]) -> Result<Self, SyntaxError> {
        let text = with_products(text, names);
        let mut items = Expression::list(&text, &context_of(names))?;
        match items.pop().filter(|item| items.is_empty() && item.aggregate.is_none()) {
            Some(item) if item.expression.result().is_number() => Ok(Self(item.expression)),
            _ => Err(SyntaxError::new(&text.as_str().into(), 0..text.len(), "expected a number")),
        }
    }
}

/// What formulas are evaluated with.
pub(super) struct Formulas<'s>(Machine<'s>);

impl<'s> Formulas<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self(Machine::new(store, &Context::values(), Settings::default()))
    }

    /// `values` has one for each name that the formula was read with.
    pub fn number(&mut self, formula: &Formula, values: &[i64]) -> Result<Rational, SyntaxError> {
        self.0.variables.clear();
        self.0.variables.extend(values.iter().map(|&value| Value::from(Rational::from(value))));
        match formula.0.constant(&mut self.0)? {
            Value::Number(Scalar::Finite(number)) => Ok(number),
            _ => Err(formula
                .0
                .blame(Fault::new(format_args!("`{}` has no finite value", formula.0.text())))),
        }
    }

    pub fn integer(&mut self, formula: &Formula, values: &[i64]) -> Result<i64, SyntaxError> {
        let number = self.number(formula, values)?;
        number.to_i64().ok_or_else(|| {
            let problem = format!(
                "`{}` is {number}, and must be a whole number of up to 63 bits",
                formula.0.text()
            );
            formula.0.blame(Fault::new(problem)).help("floor(x) rounds down")
        })
    }
}
