//! One signature of a function or an operator, and the code behind it.

use crate::language::{Fault, Machine, Type, Value};

pub(crate) struct Function {
    pub name: &'static str,
    pub parameters: &'static [Type],
    pub result: Type,
    /// Gets arguments of the parameters' types. None of them is `none`.
    pub call: Call,
    /// For the help: the names of the parameters, and the result. One signature of a name has it.
    pub about: Option<(&'static str, &'static str)>,
}

type Call = fn(&mut Machine<'_>, &[Value]) -> Result<Value, Fault>;

pub(super) const fn function(
    name: &'static str,
    parameters: &'static [Type],
    result: Type,
    call: Call,
) -> Function {
    Function { name, parameters, result, call, about: None }
}

impl Function {
    pub(super) const fn about(self, parameters: &'static str, result: &'static str) -> Self {
        Self { about: Some((parameters, result)), ..self }
    }
}
