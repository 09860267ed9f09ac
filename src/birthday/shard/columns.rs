//! The archive of a shard: plain integer columns, each as narrow as its values allow.

use std::ops::Range;

use num_traits::AsPrimitive;
use rkyv::rend::{u16_le, u32_le};
use rkyv::{Archive, Serialize};

#[derive(Archive, Serialize)]
pub(super) struct Body {
    /// For each player, the options of each row.
    pub sides: Vec<Coded>,
    /// The class of each row, whose dictionary holds bytes.
    pub classes: Coded,
    /// The blocks of losers that classes of forms refer to.
    pub blocks: Lists,
    /// For each player, the repeat and the phase of a `Cycle` that stands for the codes of their
    /// sides, or two zeros if those are listed.
    pub cycles: Codes,
}

/// A dictionary of lists in order of first use, and for each row its place in the dictionary.
#[derive(Archive, Serialize)]
pub(super) struct Coded {
    pub dictionary: Lists,
    pub codes: Codes,
}

/// Lists laid end to end.
#[derive(Archive, Serialize)]
pub(super) struct Lists {
    pub ends: Codes,
    pub items: Codes,
}

#[derive(Archive, Serialize)]
pub(super) enum Codes {
    Bytes(Vec<u8>),
    Halves(Vec<u16>),
    Words(Vec<u32>),
}

/// Runs the same code on a column of any width.
macro_rules! each_width {
    ($kind:ident, $codes:expr, $items:ident => $body:expr) => {
        match $codes {
            $kind::Bytes($items) => $body,
            $kind::Halves($items) => $body,
            $kind::Words($items) => $body,
        }
    };
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn extend_narrowed<T: Copy + 'static, C: AsPrimitive<T>>(items: &mut Vec<T>, codes: &[C]) {
    items.extend(codes.iter().map(|code| code.as_()));
}

impl Codes {
    /// An empty column with room for `len` codes up to `largest`.
    pub(super) fn new(largest: usize, len: usize) -> Self {
        match largest {
            ..=0xff => Self::Bytes(Vec::with_capacity(len)),
            0x100..=0xffff => Self::Halves(Vec::with_capacity(len)),
            _ => Self::Words(Vec::with_capacity(len)),
        }
    }

    pub(super) fn of(codes: &[u32]) -> Self {
        let mut column =
            Self::new(codes.iter().max().map_or(0, |&largest| largest as usize), codes.len());
        column.extend(codes);
        column
    }

    pub(super) fn extend(&mut self, codes: &[u32]) {
        each_width!(Self, self, items => extend_narrowed(items, codes));
    }

    pub(super) fn repeat(&mut self, code: u32, times: usize) {
        each_width!(Self, self, items => items.resize(items.len() + times, code.as_()));
    }
}

#[cfg(target_endian = "big")]
compile_error!("columns are hashed as they lie in memory, which must be little-endian");

/// A hash of the length and the bytes of each column, whatever the layout of the file.
fn digest<'a>(columns: impl Iterator<Item = (usize, &'a [u8])>) -> String {
    let mut hasher = blake3::Hasher::new();
    for (len, bytes) in columns {
        hasher.update(&(len as u64).to_le_bytes());
        hasher.update(&(bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
    }
    hasher.finalize().to_string()
}

/// Every column of a body or of its archive, in the order that the digest takes them.
macro_rules! all_columns {
    ($body:expr) => {
        ($body.sides.iter().chain([&$body.classes]))
            .flat_map(|coded| [&coded.dictionary.ends, &coded.dictionary.items, &coded.codes])
            .chain([&$body.blocks.ends, &$body.blocks.items, &$body.cycles])
    };
}

impl Body {
    pub(super) fn digest(&self) -> String {
        digest(all_columns!(self).map(|column| {
            each_width!(Codes, column, items => (items.len(), bytemuck::cast_slice(items)))
        }))
    }
}

impl ArchivedBody {
    /// `archive` is the bytes that it lies in.
    pub(super) fn digest(&self, archive: &[u8]) -> String {
        let origin = archive.as_ptr().addr();
        digest(all_columns!(self).map(ArchivedCodes::slice).map(|column| {
            let Range { start, end } = column.addresses();
            (column.len(), &archive[start - origin..end - origin])
        }))
    }
}

impl ArchivedCodes {
    #[inline]
    pub(super) fn slice(&self) -> CodeSlice<'_> {
        match self {
            Self::Bytes(items) => CodeSlice::Bytes(items),
            Self::Halves(items) => CodeSlice::Halves(items),
            Self::Words(items) => CodeSlice::Words(items),
        }
    }
}

/// Part of a column, read in place.
#[derive(Clone, Copy)]
pub(crate) enum CodeSlice<'a> {
    Bytes(&'a [u8]),
    Halves(&'a [u16_le]),
    Words(&'a [u32_le]),
}

/// An archived unsigned integer of some width.
trait Archived: Copy {
    fn widen(self) -> u32;
}

macro_rules! archived {
    ($($archived:ty => $native:ty),*) => {$(
        impl Archived for $archived {
            #[inline]
            fn widen(self) -> u32 {
                <$native>::from(self).into()
            }
        }
    )*};
}
archived!(u8 => u8, u16_le => u16, u32_le => u32);

fn widened<T: Archived>(items: &[T]) -> Vec<u32> {
    items.iter().copied().map(T::widen).collect()
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn largest<T: Archived>(items: &[T]) -> u32 {
    items.iter().copied().map(T::widen).fold(0, u32::max)
}

/// Neighbouring rows often share a code, so four counters take turns and none waits on another.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn tally<T: Archived>(items: &[T], counts: &mut [[u32; 4]]) {
    let (fours, rest) = items.as_chunks::<4>();
    for four in fours.iter().map(|four| &four[..]).chain([rest]) {
        for (lane, item) in four.iter().enumerate() {
            let count = &mut counts[item.widen() as usize][lane];
            *count = count.wrapping_add(1);
        }
    }
}

impl CodeSlice<'_> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        each_width!(Self, self, items => items.len())
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> u32 {
        each_width!(Self, self, items => items[index].widen())
    }

    pub(crate) fn to_vec(self) -> Vec<u32> {
        each_width!(Self, self, items => widened(items))
    }

    /// Whether every code names an entry of a dictionary of this length.
    pub(super) fn is_within(self, entries: usize) -> bool {
        self.len() == 0 || (each_width!(Self, self, items => largest(items)) as usize) < entries
    }

    /// How often each code below `codes` occurs. A shard has fewer than 2^32 rows.
    pub(crate) fn histogram(self, codes: usize) -> Vec<u64> {
        let mut counts = vec![[0; 4]; codes];
        each_width!(Self, self, items => tally(items, &mut counts));
        counts.iter().map(|lanes| lanes.iter().copied().map(u64::from).sum()).collect()
    }

    #[inline]
    pub(super) fn part(self, range: Range<usize>) -> Option<Self> {
        Some(match self {
            Self::Bytes(items) => Self::Bytes(items.get(range)?),
            Self::Halves(items) => Self::Halves(items.get(range)?),
            Self::Words(items) => Self::Words(items.get(range)?),
        })
    }

    /// Where the part lies in memory.
    #[inline]
    pub(super) fn addresses(self) -> Range<usize> {
        each_width!(Self, self, items => addresses(items))
    }
}

#[inline]
pub(super) fn addresses<T>(items: &[T]) -> Range<usize> {
    items.as_ptr_range().start.addr()..items.as_ptr_range().end.addr()
}
