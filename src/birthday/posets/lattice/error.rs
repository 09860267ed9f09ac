//! The ways in which the input can be wrong.

/// Why a sample, an estimate or a bound could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LatticeError {
    #[error("the relation is not a partial order: it breaks down at element {element}")]
    NotAPartialOrder { element: usize },
    #[error("the base is not a lattice, so it is not the set of all games born by some day")]
    NotALattice,
    #[error("negation must reverse the order and undo itself, but fails to at element {element}")]
    NotANegation { element: usize },
    #[error("expected a positive, finite number of seconds, found {found}")]
    BadTimeLimit { found: f64 },
    #[error("the bound needs at least {needed} bytes of memory, but was allowed {allowed}")]
    TooLittleMemory { needed: u64, allowed: u64 },
}
