//! What a glance at a position shows: who seems to lead, and perhaps who surely wins.

use derive_more::Add;

#[derive(Clone, Copy)]
pub(crate) struct Appraisal {
    /// About how many quarters of a move Left is ahead. It only orders moves.
    pub lead: i32,
    /// For Left and for Right. Wrong ones give wrong answers.
    pub reserves: Option<[Reserve; 2]>,
}

/// Bounds on the moves that a player can make in a position, however play goes. Those of a sum add.
#[derive(Clone, Copy, Default, Add)]
pub(crate) struct Reserve {
    /// So many moves can all be made, and the opponent can prevent none.
    pub safe: i32,
    /// So can this many more, but each of the opponent's moves may prevent one. Each that is made takes
    /// 1 from the opponent's room.
    pub contested: i32,
    /// So many of those take 2.
    pub blocking: i32,
    /// So many of those take 4, and also leave another safe move.
    pub sheltering: i32,
    pub most: i32,
    /// A second bound on all the player's moves, each of which takes 2 from it.
    pub room: i32,
}

impl Reserve {
    /// How many more moves its player surely has than the other. The player takes the best contested
    /// moves first, and so gets every second one of each kind.
    #[inline]
    pub fn margin(self, other: Self, moves_first: bool) -> i32 {
        let [contested, blocking, sheltering] = [self.contested, self.blocking, self.sheltering]
            .map(|it| (it + i32::from(moves_first)) / 2);
        let others_room = other.room - contested - blocking - 2 * sheltering;
        self.safe + contested + sheltering - other.most.min(others_room / 2)
    }
}

impl Appraisal {
    pub(super) fn of_nothing() -> Self {
        Self { lead: 0, reserves: Some(Default::default()) }
    }

    #[inline]
    pub(super) fn negated_if(self, is_negated: bool) -> Self {
        let Self { lead, reserves } = self;
        let negative = Self { lead: -lead, reserves: reserves.map(|[left, right]| [right, left]) };
        if is_negated { negative } else { self }
    }

    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        let both = self.reserves.zip(other.reserves);
        let reserves = both.map(|(one, other)| [one[0] + other[0], one[1] + other[1]]);
        Self { lead: self.lead + other.lead, reserves }
    }
}
