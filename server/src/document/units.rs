//! Consecutive stretches of text, one for each unit, and which of them an edit has touched.

use std::ops::Range;

use super::per_unit::PerUnit;
use super::unit::{Body, Unit};
use crate::base::text::{Span, WORTH_THREADS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Parsed,
    Broken,
    Edited,
}

impl State {
    fn of(unit: &Unit) -> State {
        if matches!(unit.body, Body::Broken(_)) { State::Broken } else { State::Parsed }
    }
}

/// A unit that has just been read.
pub struct Read<T> {
    pub start: u32,
    pub unit: Unit,
    pub inspection: Option<T>,
}

impl<T> Read<T> {
    pub fn uninspected(start: u32, unit: Unit) -> Read<T> {
        Read { start, unit, inspection: None }
    }
}

/// Offsets and states are kept apart from the units, so that a keystroke sweeps through little memory.
#[derive(Clone, Debug)]
pub struct Units {
    starts: Vec<u32>,
    states: Vec<State>,
    units: Vec<Unit>,
    end: u32,
}

impl Units {
    pub fn new<T>(mut read: Vec<Read<T>>, end: u32, cache: &mut PerUnit<T>) -> Units {
        *cache = cache.emptied();
        cache.replace(0..0, read.iter_mut().map(|read| read.inspection.take()));
        let (starts, states) = read.iter().map(|read| (read.start, State::of(&read.unit))).unzip();
        // Collecting reuses the allocation, where `replace` would hold two copies.
        Units { starts, states, units: read.into_iter().map(|read| read.unit).collect(), end }
    }

    pub fn count(&self) -> usize {
        self.units.len()
    }

    pub fn unit(&self, index: usize) -> &Unit {
        &self.units[index]
    }

    pub fn unit_mut(&mut self, index: usize) -> &mut Unit {
        &mut self.units[index]
    }

    /// Each unit with the offset that its spans count from.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, &Unit)> + ExactSizeIterator + Clone {
        self.starts.iter().copied().zip(&self.units)
    }

    pub fn span(&self, units: Range<usize>) -> Span {
        Span::new(self.starts[units.start], self.starts.get(units.end).copied().unwrap_or(self.end))
    }

    pub fn span_of(&self, index: usize) -> Span {
        self.span(index..index + 1)
    }

    pub fn extent(&self) -> Span {
        self.span(0..self.count())
    }

    pub fn index_at(&self, offset: u32) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    pub fn broken(&self) -> impl Iterator<Item = usize> {
        self.states.iter().enumerate().filter(|(_, state)| **state == State::Broken).map(|(index, _)| index)
    }

    /// Records that `old`, which lies in `units`, became `new_len` bytes.
    pub fn mark_edited(&mut self, units: Range<usize>, old: Span, new_len: u32) {
        self.states[units.clone()].fill(State::Edited);
        self.starts[units.start + 1..units.end].fill(old.start);
        self.shift_from(units.end, old, new_len);
    }

    pub fn shift_from(&mut self, index: usize, old: Span, new_len: u32) {
        let growth = new_len.wrapping_sub(old.len());
        self.starts[index..].iter_mut().for_each(|start| *start = start.wrapping_add(growth));
        self.end = self.end.wrapping_add(growth);
    }

    /// The runs of units to read again. A broken neighbour is taken in, since the edit may have mended it.
    pub fn edited_runs(&self) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut at = 0;
        while let Some(found) = self.states[at..].iter().position(|&state| state != State::Parsed) {
            let start = at + found;
            at = start + self.states[start..].iter().take_while(|&&state| state != State::Parsed).count();
            if self.states[start..at].contains(&State::Edited) {
                runs.push(start..at);
            }
        }
        runs
    }

    pub fn replace<T>(&mut self, run: Range<usize>, mut read: Vec<Read<T>>, cache: &mut PerUnit<T>) {
        cache.replace(run.clone(), read.iter_mut().map(|read| read.inspection.take()));
        self.starts.splice(run.clone(), read.iter().map(|read| read.start));
        self.states.splice(run.clone(), read.iter().map(|read| State::of(&read.unit)));
        self.units.splice(run, read.into_iter().map(|read| read.unit));
    }
}

/// Reads the unit in each span, on every core once there is enough text to pay for the threads.
pub fn read_all<T: Send>(spans: &[Span], read: impl Fn(Span) -> (Unit, Option<T>) + Sync) -> Vec<Read<T>> {
    use rayon::prelude::*;

    let read = |&span: &Span| {
        let (unit, inspection) = read(span);
        Read { start: span.start, unit, inspection }
    };
    match spans {
        [first, .., last] if last.end - first.start > WORTH_THREADS => spans.par_iter().map(read).collect(),
        _ => spans.iter().map(read).collect(),
    }
}
