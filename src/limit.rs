//! The limits within which every answer is exact. Past one, a computation stops and names it.

/// A limit that a computation would have had to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// Numbers, counts of ups and nimbers stay below 2^62.
    #[error("a number is too large: the limit is 2^62")]
    Magnitude,
    /// Denominators go up to 2^64.
    #[error("a denominator is too large: the limit is 2^64")]
    Denominator,
    /// A computation follows lines of play of up to 50,000 moves.
    #[error("the game is too deep: the limit is 50,000 moves in one line of play")]
    Depth,
    /// A position that must be expanded has up to 2^20 options.
    #[error("a position has too many options to expand: the limit is 1,048,576")]
    Options,
    /// One operation takes up to 2^27 steps, which is a few seconds.
    #[error("the computation is too long: the limit is 134,217,728 steps for one operation")]
    Steps,
    /// A list of followers has up to 2^20 members.
    #[error("the game has too many followers to list: the limit is 1,048,576")]
    Followers,
    /// A printed game has up to 2^24 bytes.
    #[error("the game is too long to print: the limit is 16,777,216 characters")]
    Length,
    /// A store holds about 8 GiB.
    #[error("the store of games is full: the limit is 8 GiB")]
    Store,
    /// Cooling by -1 or less depends on the form of a game, so it has no meaning for a value.
    #[error("cooling is defined only for temperatures above -1")]
    Cooling,
}

pub(crate) const MAX_DEPTH: u32 = 50_000;
pub(crate) const MAX_OPTIONS: u64 = 1 << 20;
pub(crate) const MAX_FOLLOWERS: usize = 1 << 20;
pub(crate) const MAX_LENGTH: usize = 1 << 24;
const MAX_STEPS: u64 = 1 << 27;

/// Runs `f` with room on the stack, so that deep games never overflow it on any thread.
#[inline]
pub(crate) fn with_stack<T>(f: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, f)
}

/// The depth and the steps that the operation in progress has used.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    depth: u32,
    steps: u64,
}

impl Budget {
    /// Whether no operation is in progress.
    pub(crate) fn is_idle(&self) -> bool {
        self.depth == 0
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    /// Charges the operation in progress. A step is about the cost of one look-up.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Limit> {
        self.steps += steps as u64;
        if self.steps > MAX_STEPS && self.depth > 0 {
            return Err(Limit::Steps);
        }
        Ok(())
    }
}

/// Something that recurses through games within a [`Budget`].
pub(crate) trait Budgeted: Sized {
    fn budget(&mut self) -> &mut Budget;

    /// Runs `f` so that all its operations share one budget of steps.
    fn within_one_budget<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        let budget = self.budget();
        if budget.depth == 0 {
            budget.steps = 0;
        }
        budget.depth += 1;
        let result = f(self);
        self.budget().depth -= 1;
        result
    }

    /// Runs `f` one move deeper. The outermost call is an operation, and starts a new budget.
    #[inline]
    fn descend<T, E: From<Limit>>(
        &mut self,
        f: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let budget = self.budget();
        if budget.depth == 0 {
            budget.steps = 0;
        } else if budget.depth >= MAX_DEPTH {
            return Err(Limit::Depth.into());
        }
        budget.spend(1)?;
        budget.depth += 1;
        // Sixteen frames fit easily in the margin that `with_stack` keeps.
        let result = if budget.depth % 16 == 4 { with_stack(|| f(self)) } else { f(self) };
        self.budget().depth -= 1;
        result
    }
}

impl Budgeted for Budget {
    fn budget(&mut self) -> &mut Budget {
        self
    }
}
