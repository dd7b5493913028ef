//! What a caller works out from each unit's tree, kept in step with the units.

use std::ops::Range;

use super::unit::Body;
use crate::model::options::Options;
use crate::model::{Head, Message};
use crate::syntax::json::Node;

/// A tree that has just been read, with its summary.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The text around a list.
    Outer(Node<'a>, &'a Head),
    /// An item of `messages`.
    ListedMessage(Node<'a>, &'a Message),
    Record(Node<'a>, &'a Body),
}

/// It runs while the tree is alive, on the thread that parsed it. Most units should yield `None`.
pub type Inspect<T> = fn(Subject, &Options) -> Option<T>;

#[derive(Clone)]
pub struct PerUnit<T> {
    pub(super) inspect: Inspect<T>,
    pub(super) outer: Option<T>,
    /// By the unit's index, in order.
    units: Vec<(usize, T)>,
}

impl<T> PerUnit<T> {
    pub fn new(inspect: Inspect<T>) -> PerUnit<T> {
        PerUnit { inspect, outer: None, units: Vec::new() }
    }

    pub fn emptied(&self) -> PerUnit<T> {
        PerUnit::new(self.inspect)
    }

    pub fn outer(&self) -> Option<&T> {
        self.outer.as_ref()
    }

    pub fn units(&self) -> impl Iterator<Item = (usize, &T)> {
        self.units.iter().map(|(index, value)| (*index, value))
    }

    /// Records that the units in `run` gave way to as many as there are `values`.
    pub(super) fn replace(&mut self, run: Range<usize>, values: impl ExactSizeIterator<Item = Option<T>>) {
        let [first, end] =
            [run.start, run.end].map(|at| self.units.partition_point(|(index, _)| *index < at));
        for (index, _) in &mut self.units[end..] {
            *index = *index - run.len() + values.len();
        }
        self.units
            .splice(first..end, (run.start..).zip(values).filter_map(|(index, value)| Some((index, value?))));
    }
}

impl PerUnit<()> {
    pub fn nothing() -> PerUnit<()> {
        PerUnit::new(|_, _| None)
    }
}
