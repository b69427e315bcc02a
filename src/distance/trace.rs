//! The way into each cell of a band, from which the cheapest path is read backwards.

use super::Window;
use super::arithmetic::{Arithmetic, Scalar};
use super::rule::{Cell, Outcome, Rule};
use super::window::Reach;

const UNREACHED: Outcome<f64> = Outcome { cost: f64::INFINITY, carry: f64::INFINITY };

/// The neighbour that a cell is cheapest to enter from.
#[derive(Clone, Copy)]
enum Way {
    Diagonal,
    Up,
    Left,
}

/// Takes the rows of one pair's table in turn, and keeps a byte for each cell of the band.
pub(super) struct Trace {
    x: Vec<f64>,
    y: Vec<f64>,
    reach: Reach,
    /// The gap of column j, at j - 1.
    y_gaps: Vec<f64>,
    /// The rule's weight on each diagonal, from the lowest.
    weights: Vec<f64>,
    /// The last two rows, by column.
    previous: Vec<Outcome<f64>>,
    current: Vec<Outcome<f64>>,
    /// The cells of rows 1 and on, less column 0.
    ways: Vec<Way>,
    /// Where each of those rows starts in `ways`.
    row_starts: Vec<usize>,
}

impl Trace {
    pub(super) fn new(x: Vec<f64>, y: Vec<f64>, window: Window) -> Self {
        Self {
            reach: window.reach(x.len(), y.len()),
            y_gaps: Vec::new(),
            weights: Vec::new(),
            previous: vec![UNREACHED; y.len() + 1],
            current: vec![UNREACHED; y.len() + 1],
            ways: Vec::with_capacity(window.cells(x.len(), y.len()) as usize),
            row_starts: Vec::with_capacity(x.len()),
            x,
            y,
        }
    }

    /// Takes row `i`, whose cells `kept` gives by column. The rows come in order, from row 0.
    #[inline(always)]
    pub(super) fn take_row<R: Rule>(&mut self, rule: R, i: usize, kept: impl Fn(usize) -> Outcome<f64>) {
        std::mem::swap(&mut self.previous, &mut self.current);
        let first = i.saturating_sub(self.reach.below);
        let last = self.y.len().min(i + self.reach.above);
        if first > 0 {
            self.current[first - 1] = UNREACHED;
        }
        for (cell, j) in self.current[first..=last].iter_mut().zip(first..) {
            *cell = kept(j);
        }
        if i == 0 {
            self.prepare(rule);
        } else {
            self.add_ways(rule, i, first.max(1), last);
        }
    }

    fn prepare<R: Rule>(&mut self, rule: R) {
        self.y_gaps = (1..=self.y.len()).map(|j| gap_at(rule, &self.y, j)).collect();
        let longer = self.x.len().max(self.y.len()) as f64;
        let scale = rule.weight_scale(self.x.len(), self.y.len());
        let warps = (1..=self.reach.below).rev().chain(0..=self.reach.above);
        self.weights = warps.map(|warp| rule.weight(warp as f64, longer, scale).min(f64::MAX)).collect();
    }

    /// A rule cannot say which neighbour it took, so it is shown each one alone.
    #[inline(always)]
    fn add_ways<R: Rule>(&mut self, rule: R, i: usize, first: usize, last: usize) {
        let x = self.x[i - 1];
        let x_gap = gap_at(rule, &self.x, i);
        let start = self.ways.len();
        let count = last + 1 - first;
        self.row_starts.push(start);
        self.ways.resize(start + count, Way::Diagonal);

        // Slices of exactly `count` columns need no bounds checks, so the loop is vectorised.
        let ways = &mut self.ways[start..][..count];
        let ys = &self.y[first - 1..][..count];
        let y_gaps = &self.y_gaps[first - 1..][..count];
        let weights = &self.weights[first + self.reach.below - i..][..count];
        let diagonals = &self.previous[first - 1..][..count];
        let ups = &self.previous[first..][..count];
        let lefts = &self.current[first - 1..][..count];
        for column in 0..count {
            // Followers cost the same from each neighbour.
            let closed = Cell {
                x,
                y: ys[column],
                x_gap,
                y_gap: y_gaps[column],
                weight: weights[column],
                followers: 0.0,
                diagonal: f64::INFINITY,
                up: f64::INFINITY,
                left: f64::INFINITY,
            };
            let by_diagonal = rule.cell(Scalar, Cell { diagonal: diagonals[column].carry, ..closed }).cost;
            let by_up = rule.cell(Scalar, Cell { up: ups[column].cost, ..closed }).cost;
            let by_left = rule.cell(Scalar, Cell { left: lefts[column].cost, ..closed }).cost;
            let aside = if by_up <= by_left { Way::Up } else { Way::Left };
            ways[column] = if by_diagonal <= Scalar.min(by_up, by_left) { Way::Diagonal } else { aside };
        }
    }

    /// The cheapest path, with points counted from 0. Points that ERP skips at the start pair with the first.
    pub(super) fn path(&self) -> Vec<[usize; 2]> {
        let mut i = self.x.len();
        let mut j = self.y.len();
        let mut path = Vec::new();
        while i > 0 || j > 0 {
            path.push([i.saturating_sub(1), j.saturating_sub(1)]);
            match self.way(i, j) {
                Way::Diagonal => (i, j) = (i - 1, j - 1),
                Way::Up => i -= 1,
                Way::Left => j -= 1,
            }
        }
        path.dedup();
        path.reverse();
        path
    }

    fn way(&self, i: usize, j: usize) -> Way {
        if i == 0 {
            return Way::Left;
        }
        if j == 0 {
            return Way::Up;
        }
        let first = i.saturating_sub(self.reach.below).max(1);
        self.ways[self.row_starts[i - 1] + j - first]
    }
}

/// The gap at point `number` of `series`, counted from 1.
fn gap_at(rule: impl Rule, series: &[f64], number: usize) -> f64 {
    let before = if number > 1 { series[number - 2] } else { 0.0 };
    rule.gap(Scalar, before, series[number - 1])
}
