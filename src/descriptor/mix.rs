//! A batch of items of different sizes, sorted into groups of one shape.

use std::collections::HashMap;

use crate::view::{Axis, Placed};

/// One item of a [`Group`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    /// Its index in the batch.
    pub(crate) item: usize,
    pub(crate) offsets: [usize; 3],
}

#[derive(Debug)]
pub(crate) struct Group {
    /// The rows and columns of each operand.
    pub(crate) shape: [[Axis; 2]; 3],
    pub(crate) members: Vec<Member>,
}

/// The first three operands of every item.
#[derive(Debug)]
pub struct Mix {
    /// The largest first, so that small items fill the gaps at the end of a run.
    pub(crate) groups: Vec<Group>,
}

impl Mix {
    pub(crate) fn new(items: impl Iterator<Item = [Placed; 3]>) -> Self {
        let (mut groups, mut known) = (Vec::new(), HashMap::new());
        for (item, operands) in items.enumerate() {
            let shape = operands.map(|x| x.axes);
            let group = *known.entry(shape).or_insert_with(|| {
                groups.push(Group { shape, members: Vec::new() });
                groups.len() - 1
            });
            groups[group].members.push(Member { item, offsets: operands.map(|x| x.offset) });
        }
        groups
            .sort_by_key(|group| std::cmp::Reverse(group.shape[0][0].len * group.shape[0][1].len));
        Self { groups }
    }
}
