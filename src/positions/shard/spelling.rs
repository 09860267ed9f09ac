//! The bytes of a value, which name its options by their ids. Every integer is a LEB128 varint.
//!
//! ```text
//! a number plus ups plus a nimber:  0, the number as a dyadic, the ups zigzag coded, the nimber
//! any other value:                  Left's count, Right's count, then their ids, each side ascending
//! ```
//!
//! A value of the second kind has an option on each side, and its options have smaller ids than it.

use smallvec::SmallVec;

use crate::games::classes::{Bytes, Reader, put, put_dyadic};
use crate::games::normal::Games;
use crate::games::{Dyadic, Game, Kernel, Limit, Player, Store};

/// Spells a value, given the ids of its options.
#[inline]
pub(super) fn spell(game: Game, store: &Store, id: impl Fn(Game) -> u32) -> Result<Bytes, Limit> {
    let mut bytes = Bytes::new();
    if let Some(compact) = store.as_compact(game) {
        put(&mut bytes, 0);
        put_dyadic(&mut bytes, compact.number);
        put(&mut bytes, (((compact.ups << 1) ^ (compact.ups >> 63)) as u64).into());
        put(&mut bytes, compact.nimber.into());
        return Ok(bytes);
    }
    let sides = [store.options(game, Player::Left)?, store.options(game, Player::Right)?];
    sides.iter().for_each(|side| put(&mut bytes, side.len() as u128));
    for side in sides {
        let mut ids: SmallVec<[u32; 16]> = side.map(&id).collect();
        ids.sort_unstable();
        ids.into_iter().for_each(|id| put(&mut bytes, id.into()));
    }
    Ok(bytes)
}

/// A value as it has been read.
pub(super) enum Spelling {
    Compact { number: Dyadic, ups: i64, nimber: u64 },
    Options([SmallVec<[u32; 8]>; 2]),
}

impl Spelling {
    /// Reads the value with this id. `None` if the bytes are malformed.
    pub(super) fn read(reader: &mut Reader<'_>, id: u32) -> Option<Self> {
        let lefts = reader.number()?;
        if lefts == 0 {
            let number = reader.dyadic()?;
            let zigzag = u64::try_from(reader.number()?).ok()?;
            let ups = (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
            return Some(Self::Compact { number, ups, nimber: reader.number()?.try_into().ok()? });
        }
        let rights = reader.number()?;
        let mut option = || u32::try_from(reader.number()?).ok().filter(|&option| option < id);
        let [left, right] =
            [lefts, rights].map(|count| (0..count).map(|_| option()).collect::<Option<_>>());
        Some(Self::Options([left?, right?]))
    }

    pub(super) fn options(&self) -> impl Iterator<Item = u32> {
        let sides = if let Self::Options(sides) = self { &sides[..] } else { &[] };
        sides.iter().flatten().copied()
    }

    /// The value, given those of its options.
    pub(super) fn game(
        &self,
        kernel: &mut Kernel<'_>,
        option: impl Fn(u32) -> Game,
    ) -> Result<Game, Limit> {
        match self {
            &Self::Compact { number, ups, nimber } => kernel.number_up_star(number, ups, nimber),
            Self::Options(sides) => {
                let games =
                    |side: &SmallVec<_>| side.iter().copied().map(&option).collect::<Games>();
                kernel.adopt(sides.each_ref().map(games))
            }
        }
    }
}

/// The values with these spellings, whose ids follow on from those of `earlier`. `None` if the
/// bytes are malformed.
pub(super) fn read_all(
    spellings: &[u8],
    earlier: &[Game],
    store: &Store,
) -> Result<Option<Vec<Game>>, Limit> {
    let mut reader = Reader(spellings.iter());
    let mut kernel = Kernel::new(store);
    let mut games = Vec::new();
    while reader.0.len() > 0 {
        let id = (earlier.len() + games.len()) as u32;
        let Some(spelling) = Spelling::read(&mut reader, id) else { return Ok(None) };
        let option = |id: u32| {
            *earlier.get(id as usize).unwrap_or_else(|| &games[id as usize - earlier.len()])
        };
        games.push(spelling.game(&mut kernel, option)?);
        kernel.poll(1)?;
    }
    Ok(Some(games))
}
