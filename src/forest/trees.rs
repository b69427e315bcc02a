//! The shape of fitted trees.

use crate::Result;
use crate::error::ensure;

/// Splits, votes and the votes' entries are each numbered below this.
pub(super) const MOST_ITEMS: usize = 1 << 31;

/// Leads to a split or, with its top bit set, to the vote of a leaf. So a leaf takes no room of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Link(u32);

impl Link {
    fn to_split(split: usize) -> Self {
        Self(split as u32)
    }

    fn to_vote(vote: usize) -> Self {
        Self((MOST_ITEMS | vote) as u32)
    }

    pub(super) fn is_leaf(self) -> bool {
        self.0 as usize >= MOST_ITEMS
    }

    /// The number of the split or the vote.
    pub(super) fn index(self) -> usize {
        self.0 as usize % MOST_ITEMS
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Split {
    pub feature: u32,
    pub threshold: f32,
    /// Where values at or below the threshold go, and where those above it go.
    pub children: [Link; 2],
}

/// A node in a listing of trees, where each split is followed by its left subtree and then its right one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Node {
    Split { feature: usize, threshold: f32 },
    Leaf { vote: usize },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trees {
    pub roots: Vec<Link>,
    pub splits: Vec<Split>,
}

impl Trees {
    pub(super) fn reserve(&mut self, splits: usize) {
        self.splits.reserve_exact(splits);
    }

    /// Adds the trees of `other`, whose leaves get the votes that `renumber` makes of theirs.
    pub(super) fn append(&mut self, other: &Self, renumber: impl Fn(usize) -> usize) -> Result<()> {
        let first_split = self.splits.len();
        ensure!(first_split + other.splits.len() < MOST_ITEMS, "the forest is too large; grow fewer trees");
        let moved = |link: Link| {
            if link.is_leaf() {
                Link::to_vote(renumber(link.index()))
            } else {
                Link::to_split(first_split + link.index())
            }
        };
        self.reserve(other.splits.len());
        self.roots.extend(other.roots.iter().copied().map(moved));
        self.splits
            .extend(other.splits.iter().map(|&split| Split { children: split.children.map(moved), ..split }));
        Ok(())
    }

    /// The listing that a [`Builder`] makes these trees from.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        let mut pending: Vec<Link> = self.roots.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let link = pending.pop()?;
            if link.is_leaf() {
                return Some(Node::Leaf { vote: link.index() });
            }
            let Split { feature, threshold, children: [left, right] } = self.splits[link.index()];
            pending.push(right);
            pending.push(left);
            Some(Node::Split { feature: feature as usize, threshold })
        })
    }
}

/// A child that is not yet known.
struct Vacancy {
    split: usize,
    side: usize,
}

/// Makes trees from a listing. Links only ever lead to later splits, so no listing can make a loop.
#[derive(Default)]
pub(super) struct Builder {
    trees: Trees,
    /// The next node fills the last of these. If there is none, it starts a tree.
    vacancies: Vec<Vacancy>,
}

impl Builder {
    pub(super) fn push(&mut self, node: Node) {
        let split = self.trees.splits.len();
        let link = match node {
            Node::Split { .. } => Link::to_split(split),
            Node::Leaf { vote } => Link::to_vote(vote),
        };
        match self.vacancies.pop() {
            Some(vacancy) => self.trees.splits[vacancy.split].children[vacancy.side] = link,
            None => self.trees.roots.push(link),
        }
        if let Node::Split { feature, threshold } = node {
            self.trees.splits.push(Split {
                feature: feature as u32,
                threshold,
                children: Default::default(),
            });
            self.vacancies.push(Vacancy { split, side: 1 });
            self.vacancies.push(Vacancy { split, side: 0 });
        }
    }

    pub(super) fn splits(&self) -> usize {
        self.trees.splits.len()
    }

    /// Gives back the room that was kept for more nodes.
    pub(super) fn shrink(&mut self) {
        self.trees.splits.shrink_to_fit();
        self.vacancies.shrink_to_fit();
    }

    /// The trees, or `None` if the last one lacks some nodes.
    pub(super) fn finish(self) -> Option<Trees> {
        self.vacancies.is_empty().then_some(self.trees)
    }
}
