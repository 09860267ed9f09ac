//! The bytes of the [`Facts`] that a class of rows shares. Every integer is a LEB128 varint.
//!
//! ```text
//! class:    birthday, flags, [wall, wall], [loser set, block for each player, [dyadic for each]],
//!           [Propp's outcome, Li's outcome]
//! flags:    1 has a value, 2 nimber, 4 dicotic, 8 has a verdict, 16 quasi value, 32 number game,
//!           and the outcome (L, N, P, R) times 64; from version 2, 256 misère and 512 has winners
//! wall:     count of corners, then a dyadic t and a dyadic value for each
//! dyadic:   exponent of the denominator, then the numerator, zigzag coded
//! ```

use super::facts::{Facts, ValueFacts};
use super::multiplayer::{Block, Losers, PlayerSet, Vector, Verdict, Winners};
use super::{Dyadic, Outcome, Thermograph, Wall};

pub(crate) type Bytes = smallvec::SmallVec<[u8; 32]>;

const VALUE: u128 = 1;
const NIMBER: u128 = 2;
const DICOTIC: u128 = 4;
const VERDICT: u128 = 8;
const QUASI: u128 = 16;
const NUMBER_GAME: u128 = 32;
const OUTCOME: u128 = 64;
const MISERE: u128 = 256;
const WINNERS: u128 = 512;

pub(crate) fn put(bytes: &mut Bytes, mut number: u128) {
    while number >= 0x80 {
        bytes.push(number as u8 & 0x7f | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(crate) fn put_dyadic(bytes: &mut Bytes, dyadic: Dyadic) {
    let numerator = dyadic.numerator();
    put(bytes, dyadic.exponent().into());
    put(bytes, ((numerator << 1) ^ (numerator >> 127)) as u128);
}

fn flags(facts: &Facts) -> u128 {
    let flag = |set: bool, flag: u128| u128::from(set) * flag;
    let mut flags = flag(facts.winners.is_some(), WINNERS);
    if let Some(value) = &facts.value {
        flags |= VALUE | flag(value.nimber, NIMBER) | flag(value.dicotic, DICOTIC);
        flags |= value.outcome as u128 * OUTCOME;
    }
    if let Some(verdict) = &facts.verdict {
        flags |= VERDICT | flag(verdict.quasi_value.is_some(), QUASI);
        flags |= flag(verdict.number_game, NUMBER_GAME);
    }
    if let Some(outcome) = facts.misere_outcome {
        flags |= MISERE | (outcome as u128 * OUTCOME);
    }
    flags
}

/// Appends a class. `block_code` gives each block of losers its place in the shard's dictionary.
pub(crate) fn encode(
    facts: &Facts,
    bytes: &mut Bytes,
    mut block_code: impl FnMut(&Block) -> usize,
) {
    put(bytes, facts.birthday.into());
    put(bytes, flags(facts));
    if let Some(value) = &facts.value {
        for wall in &value.thermograph.0 {
            put(bytes, wall.corners().len() as u128);
            for &(t, value) in wall.corners() {
                put_dyadic(bytes, t);
                put_dyadic(bytes, value);
            }
        }
    }
    if let Some(verdict) = &facts.verdict {
        put(bytes, verdict.loser_set.unwrap_or_default().0.into());
        verdict.losers.0.iter().for_each(|block| put(bytes, block_code(block) as u128));
        if let Some(value) = &verdict.quasi_value {
            value.0.iter().for_each(|&lead| put_dyadic(bytes, lead));
        }
    }
    if let Some(winners) = facts.winners {
        put(bytes, winners.propp.into());
        put(bytes, winners.li.into());
    }
}

pub(crate) struct Reader<'a>(pub std::slice::Iter<'a, u8>);

impl Reader<'_> {
    #[inline(always)]
    pub(crate) fn number(&mut self) -> Option<u128> {
        match *self.0.next()? {
            byte @ ..0x80 => Some(byte.into()),
            byte => self.long_number(byte),
        }
    }

    fn long_number(&mut self, first: u8) -> Option<u128> {
        let mut number = u128::from(first & 0x7f);
        for shift in (7..128).step_by(7) {
            let byte = *self.0.next()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    #[inline(always)]
    pub(crate) fn dyadic(&mut self) -> Option<Dyadic> {
        let exponent = self.number()?;
        let zigzag = self.number()?;
        Dyadic::new((zigzag >> 1) as i128 ^ -((zigzag & 1) as i128), exponent.try_into().ok()?).ok()
    }

    fn wall(&mut self) -> Option<Wall> {
        let corners = Some(self.number()?).filter(|&corners| corners > 0)?;
        let mut wall = Wall(Default::default());
        for _ in 0..corners {
            wall.0.push((self.dyadic()?, self.dyadic()?));
        }
        Some(wall)
    }
}

pub(crate) fn decode(bytes: &[u8], players: usize, blocks: &[Block]) -> Option<Facts> {
    let mut reader = Reader(bytes.iter());
    let birthday = reader.number()?.try_into().ok()?;
    let flags = reader.number()?;
    let outcome = Outcome::ALL[(flags / OUTCOME % 4) as usize];
    let mut facts = Facts::born_on(birthday);
    facts.misere_outcome = (flags & MISERE != 0).then_some(outcome);
    if flags & VALUE != 0 {
        facts.value = Some(ValueFacts {
            outcome,
            nimber: flags & NIMBER != 0,
            dicotic: flags & DICOTIC != 0,
            thermograph: Thermograph([reader.wall()?, reader.wall()?]),
        });
    }
    if flags & VERDICT != 0 {
        let loser_set = Some(PlayerSet(reader.number()?.try_into().ok()?)).filter(|set| set.0 != 0);
        let losers = (0..players).map(|_| blocks.get(reader.number()? as usize).cloned());
        let losers = Losers(losers.collect::<Option<_>>()?);
        let quasi_value = match flags & QUASI {
            0 => None,
            _ => Some(Vector((0..players).map(|_| reader.dyadic()).collect::<Option<_>>()?)),
        };
        facts.verdict =
            Some(Verdict { loser_set, losers, quasi_value, number_game: flags & NUMBER_GAME != 0 });
    }
    if flags & WINNERS != 0 {
        let mut winner = || Some(reader.number().filter(|&n| n <= players as u128)? as u8);
        facts.winners = Some(Winners { players: players as u8, propp: winner()?, li: winner()? });
    }
    Some(facts)
}
