//! Why an exact count could not be made. No count is ever approximate.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum ExactError {
    #[error("the order of elimination breaks the rule that {rule}")]
    BadOrder { rule: &'static str },
    #[error("a step of the order of elimination is too large; divide it")]
    StepTooLarge,
    #[error("a count does not fit in 127 bits")]
    Overflow,
    #[error("the system refused {bytes} bytes of memory")]
    NoMemory { bytes: usize },
    #[error("the count was stopped")]
    Cancelled,
}
