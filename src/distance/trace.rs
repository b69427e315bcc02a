//! The way into each cell of a band, from which the cheapest path is read backwards.

use super::Window;
use super::arithmetic::Scalar;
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
    /// The rule's weight of each warp.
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
        let warps = 0..=self.reach.below.max(self.reach.above);
        self.weights = warps.map(|warp| rule.weight(warp as f64, longer, scale).min(f64::MAX)).collect();
    }

    /// A rule cannot say which neighbour it took, so it is shown each one alone.
    fn add_ways<R: Rule>(&mut self, rule: R, i: usize, first: usize, last: usize) {
        let x = self.x[i - 1];
        let x_gap = gap_at(rule, &self.x, i);
        let closed = f64::INFINITY;
        self.row_starts.push(self.ways.len());
        self.ways.extend((first..last + 1).map(|j| {
            let y = self.y[j - 1];
            let y_gap = self.y_gaps[j - 1];
            let weight = self.weights[i.abs_diff(j)];
            // Followers cost the same from each neighbour.
            let cost = |diagonal, up, left| {
                rule.cell(Scalar, Cell { x, y, x_gap, y_gap, weight, followers: 0.0, diagonal, up, left })
                    .cost
            };
            let by_diagonal = cost(self.previous[j - 1].carry, closed, closed);
            let by_up = cost(closed, self.previous[j].cost, closed);
            let by_left = cost(closed, closed, self.current[j - 1].cost);
            let aside = if by_up <= by_left { Way::Up } else { Way::Left };
            if by_diagonal <= by_up.min(by_left) { Way::Diagonal } else { aside }
        }));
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
