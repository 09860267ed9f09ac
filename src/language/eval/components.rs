//! Reading a typed sum as a tuple of forms, with nothing simplified.
//!
//! Signs, sums, braces and `+-` are taken as they stand. Anything else is a name or a function,
//! which has only a value, and stands for the canonical form of that value.

use crate::games::Limit;
use crate::games::limit::{CountsSteps, with_stack};
use crate::games::multiplayer::Form;
use crate::games::strategy::Category;
use crate::language::check::checker::Checker;
use crate::language::library::strategies::canonical_form;
use crate::language::syntax::parse;
use crate::language::syntax::tree::{Binary, Id, Node, Syntax};
use crate::language::{Context, Machine, Settings, SyntaxError, Type};

impl Category<'_> {
    /// Reads the components of a sum, such as `{0,1|} + * - {3||2|1}`, exactly as they are typed.
    /// A name such as `^` or `1/2` stands for its canonical form. A sum inside braces is refused.
    pub fn parse(&mut self, text: &str) -> Result<Vec<Form>, SyntaxError> {
        let context = Context::values();
        let source = text.into();
        let (syntax, root) = parse(&source, context.representation)?;
        let machine = Machine::new(self.kernel.store, &context, Settings::default());
        let mut reader = Reader { syntax: &syntax, context: &context, machine };
        let mut components = Vec::new();
        // All the trees of one text are built in one operation, which ends with the reader.
        reader.machine.kernel.step_counter.enter();
        reader.machine.forms.step_counter().enter();
        reader.sum(root, false, &mut components)?;
        Ok(components)
    }
}

struct Reader<'a, 's> {
    syntax: &'a Syntax<'a>,
    context: &'a Context,
    machine: Machine<'s>,
}

impl Reader<'_, '_> {
    fn sum(&mut self, id: Id, negated: bool, found: &mut Vec<Form>) -> Result<(), SyntaxError> {
        with_stack(|| match *self.syntax.node(id) {
            Node::Binary(Binary::Beside, ..) if self.is_sum(id) => {
                let pieces = self.syntax.pieces(id);
                pieces.into_iter().try_for_each(|piece| self.sum(piece, negated, found))
            }
            Node::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) => {
                self.sum(left, negated, found)?;
                self.sum(right, negated != (operator == Binary::Subtract), found)
            }
            Node::Negate(inner) => self.sum(inner, !negated, found),
            _ => {
                let form = self.form(id)?;
                found.push(if negated { self.negative(form, id)? } else { form });
                Ok(())
            }
        })
    }

    /// `1*` is one name, but `{1|0}*` is a sum.
    fn is_sum(&self, id: Id) -> bool {
        let first = self.syntax.pieces(id)[0];
        match *self.syntax.node(first) {
            Node::Binary(Binary::Add | Binary::Subtract, ..) => true,
            Node::Braces(_) | Node::Switch(_) | Node::Negate(_) => first != id,
            _ => false,
        }
    }

    fn form(&mut self, id: Id) -> Result<Form, SyntaxError> {
        if self.is_sum(id) {
            let message = "a sum cannot be an option here, as a form has no components to move in";
            let help = "write the option out in braces, or write canonical(...) for the canonical form of its value";
            return Err(self.syntax.error(self.syntax.span(id), message).help(help));
        }
        let sides = match *self.syntax.node(id) {
            Node::Braces(ref lists) => [self.forms(&lists[0])?, self.forms(&lists[1])?],
            Node::Switch(inner) => {
                let left = match self.syntax.node(inner) {
                    Node::List(options) => self.forms(options)?,
                    _ => self.forms(&[inner])?,
                };
                let right = left.iter().map(|&form| self.negative(form, id));
                let right = right.collect::<Result<_, _>>()?;
                [left, right]
            }
            Node::Negate(inner) => {
                let form = with_stack(|| self.form(inner))?;
                return self.negative(form, id);
            }
            _ => return self.named(id),
        };
        let form = self.machine.forms.with_options(|player| sides[player].iter().copied());
        form.map_err(|limit| self.blame(limit, id))
    }

    fn forms(&mut self, ids: &[Id]) -> Result<Vec<Form>, SyntaxError> {
        with_stack(|| ids.iter().map(|&id| self.form(id)).collect())
    }

    fn negative(&mut self, form: Form, id: Id) -> Result<Form, SyntaxError> {
        self.machine.forms.inverse(form).map_err(|limit| self.blame(limit, id))
    }

    fn named(&mut self, id: Id) -> Result<Form, SyntaxError> {
        let expression = Checker::new(self.syntax, self.context).finish(id, Some(Type::Game))?;
        let value = expression.constant(&mut self.machine)?;
        let form = value.game().and_then(|game| canonical_form(&mut self.machine, game));
        form.map_err(|fault| expression.blame(fault))
    }

    fn blame(&self, limit: Limit, id: Id) -> SyntaxError {
        SyntaxError::of_fault(self.syntax.source, self.syntax.span(id), &limit.into())
    }
}
