//! Making the rows of a work unit from classes of sides.
//!
//! Heads of one class have the same rows but for the head itself, so each class is worked out
//! once in a unit and then copied. The cost is by the row written, not by the tuple tried.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::base::SideList;
use super::model::{Class, Cursor, Model, Panel, States, advance_all};
use super::units::Heads;
use crate::bits;
use crate::database::{Builder, Rows};
use crate::error::{Result, refuse};
use crate::expr::{Evaluator, Machine};
use crate::multiplayer::MAX_PLAYERS;
use crate::progress::{bytes, grouped};

type Head = SmallVec<[Class; MAX_PLAYERS - 1]>;

/// The last player's sides that are in any row, in order, and indexed by class.
pub(super) struct LastSides {
    sides: SideList,
    tones: Vec<u32>,
    /// Each class, and where its sides are in `by_class`. Without a `keep`, tones are not told apart.
    groups: Vec<(Class, Range<usize>)>,
    by_class: Vec<u32>,
    /// The gates, and where each one's groups are.
    panel: Panel,
    gates: Vec<Range<usize>>,
    tone_count: usize,
}

impl LastSides {
    pub(super) fn check_size(sides: u64, members: usize, memory: u64) -> Result<u64> {
        let size = sides.saturating_mul(12 + 4 * members as u64);
        if size > memory.max(1 << 26) || sides.saturating_mul(members as u64) > u32::MAX.into() {
            refuse!(
                "the last player has {} sets of options, which need {}, more than --memory (only the last player's are held, so put the larger limit first)",
                grouped(sides),
                bytes(size)
            );
        }
        Ok(size)
    }

    pub(super) fn new(model: &Model, live: &[(Class, u64)], keeps: bool) -> Self {
        let mut groups: Vec<(Class, Range<usize>)> = Vec::new();
        let mut group_of = FxHashMap::default();
        for &(class, count) in live {
            let key = Class { tone: if keeps { class.tone } else { 0 }, ..class };
            let end = groups.last().map_or(0, |group| group.1.end);
            match groups.last_mut() {
                Some(group) if group.0 == key => group.1.end += count as usize,
                _ => groups.push((key, end..end + count as usize)),
            }
            group_of.insert(class, groups.len() - 1);
        }
        let mut next = groups.iter().map(|group| group.1.start).collect_vec();
        let mut by_class = vec![0; groups.last().map_or(0, |group| group.1.end)];
        let (mut sides, mut tones) = (SideList::default(), Vec::with_capacity(by_class.len()));
        let mut cursor = Cursor::at(&model.seats[model.seats.len() - 1], &[]);
        while sides.len() < by_class.len() {
            if let Some(&group) = group_of.get(&cursor.class()) {
                by_class[next[group]] = sides.len() as u32;
                next[group] += 1;
                sides.push(cursor.side());
                tones.push(cursor.class().tone);
            }
            cursor.advance();
        }
        let tone_count = tones.iter().max().map_or(0, |&tone| tone as usize + 1);
        let mut gates: Vec<Range<usize>> = Vec::new();
        for run in groups.chunk_by(|a, b| a.0.gate == b.0.gate) {
            let start = gates.last().map_or(0, |gate| gate.end);
            gates.push(start..start + run.len());
        }
        let panel = model.panel(gates.iter().map(|gate| groups[gate.start].0.gate));
        Self { sides, tones, groups, by_class, panel, gates, tone_count }
    }

    pub(super) fn len(&self) -> usize {
        self.sides.len()
    }
}

/// What is known of the rows with one tone in each place: one of these, or else a class's code.
const UNSEEN: u32 = u32::MAX;
const DROPPED: u32 = u32::MAX - 1;
const KEPT: u32 = u32::MAX - 2;

/// A job's `keep`, and a machine to evaluate it.
pub(super) struct Keep<'e, 's>(pub Evaluator<'e>, pub Machine<'s>);

struct Generator<'a, 'e, 's> {
    model: &'a Model,
    last: &'a LastSides,
    heads: &'a Heads,
    keep: Option<Keep<'e, 's>>,
    /// Whether the classes have left the `keep` undecided for any row.
    undecided: bool,
    builder: Builder,
    /// For each last side, one more than its code in the shard, or 0 if it has none yet.
    codes: Vec<u32>,
    marks: Vec<u64>,
    admitted: FxHashMap<States, Rc<[u32]>>,
    /// For the tones of a head, the state of each last tone.
    classes: FxHashMap<States, Vec<u32>>,
    /// The code of the class with each likeness.
    alike: FxHashMap<u32, u32>,
}

/// The rows of a unit, and whether the `keep` must still be tried on each of them.
pub(super) fn generate(
    model: &Model,
    last: &LastSides,
    heads: &Heads,
    keep: Option<Keep<'_, '_>>,
) -> Result<(Rows, bool)> {
    let mut generator = Generator {
        model,
        last,
        heads,
        keep,
        undecided: false,
        builder: Builder::new(model.seats.len()),
        codes: vec![0; last.len()],
        marks: vec![0; bits::words(last.len())],
        admitted: FxHashMap::default(),
        classes: FxHashMap::default(),
        alike: FxHashMap::default(),
    };
    let mut cursors = model.cursors(&heads.first);
    let mut tails = FxHashMap::<Head, Range<u32>>::default();
    // The first player's side never comes back, but the others' do.
    let mut known = vec![FxHashMap::<crate::database::Side, u32>::default(); cursors.len()];
    let (mut head, mut stale) = (vec![0; cursors.len()], 0);
    for _ in 0..heads.count {
        let classes: Head = cursors.iter().map(Cursor::class).collect();
        let tail = match tails.get(&classes) {
            Some(tail) => tail.clone(),
            None => {
                let tail = generator.tail(&classes)?;
                tails.entry(classes).or_insert(tail).clone()
            }
        };
        if !tail.is_empty() {
            for (player, cursor) in cursors.iter().enumerate().skip(stale) {
                let mut new = || generator.builder.new_side(player, cursor.side());
                head[player] = if player == 0 {
                    new()
                } else {
                    *known[player].entry(cursor.side().into()).or_insert_with(new)
                };
            }
            stale = cursors.len();
            generator.builder.push_run(&head, tail);
        }
        stale = stale.min(advance_all(&mut cursors).unwrap_or(0));
    }
    Ok((generator.builder.finish(), generator.undecided))
}

impl Generator<'_, '_, '_> {
    /// Lists the last sides and the classes of the rows that follow a head.
    fn tail(&mut self, head: &[Class]) -> Result<Range<u32>> {
        let mut tones: States = head.iter().map(|class| class.tone).collect();
        let mut classes =
            self.classes.remove(&tones).unwrap_or_else(|| vec![UNSEEN; self.last.tone_count]);
        let (sides, start) = (self.sides_after(head, &mut classes)?, self.builder.tail_end());
        tones.push(0);
        for &side in &*sides {
            let tone = self.last.tones[side as usize];
            let class = &mut classes[tone as usize];
            if *class >= KEPT {
                tones[head.len()] = tone;
                *class = self.class(&tones)?;
            }
            let code = &mut self.codes[side as usize];
            if *code == 0 {
                *code = self.builder.new_side(head.len(), self.last.sides.get(side as usize)) + 1;
            }
            self.builder.push_tail(code.wrapping_sub(1), *class);
        }
        tones.pop();
        self.classes.insert(tones, classes);
        Ok(start..self.builder.tail_end())
    }

    /// The code of the class that rows with these tones have.
    fn class(&mut self, tones: &[u32]) -> Result<u32> {
        let likeness = self.model.judge.likeness(tones);
        if let Some(&code) = likeness.and_then(|likeness| self.alike.get(&likeness)) {
            return Ok(code);
        }
        let code = self.builder.class(&self.model.facts(tones)?);
        self.alike.extend(likeness.map(|likeness| (likeness, code)));
        Ok(code)
    }

    /// The last sides that make a row with a head, ascending.
    fn sides_after(&mut self, head: &[Class], classes: &mut [u32]) -> Result<Rc<[u32]>> {
        let gates: States = head.iter().map(|class| class.gate).collect();
        if let Some(known) = self.admitted.get(&gates) {
            return Ok(Rc::clone(known));
        }
        let mut tones: States = head.iter().map(|class| class.tone).chain([0]).collect();
        let (last, mut groups, mut count) = (self.last, Vec::new(), 0);
        self.model
            .for_each_admitted(&gates, &last.panel, |gate| groups.extend(last.gates[gate].clone()));
        for (class, sides) in groups.into_iter().map(|group| &last.groups[group]) {
            if let Some(Keep(keep, machine)) = &mut self.keep {
                let state = &mut classes[class.tone as usize];
                if *state == UNSEEN {
                    tones[head.len()] = class.tone;
                    let decision = keep.decides(machine, &mut &self.model.facts(&tones)?);
                    self.undecided |= decision.is_none();
                    *state = if decision == Some(false) { DROPPED } else { KEPT };
                }
                if *state == DROPPED {
                    continue;
                }
            }
            count += sides.len();
            last.by_class[sides.clone()]
                .iter()
                .for_each(|&side| bits::put(&mut self.marks, side as usize));
        }
        let wanted = self.heads.part_of(count);
        let (mut sides, mut place) = (Vec::with_capacity(wanted.len()), 0_usize);
        if count > 0 {
            bits::for_each(&self.marks, |side| {
                if wanted.contains(&place) {
                    sides.push(side as u32);
                }
                place = place.wrapping_add(1);
            });
            self.marks.fill(0);
        }
        let sides: Rc<[u32]> = sides.into();
        if self.keep.is_none() {
            self.admitted.insert(gates, Rc::clone(&sides));
        }
        Ok(sides)
    }
}
