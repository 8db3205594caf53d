//! A batch of items of different sizes, sorted into groups of one shape.

use std::collections::HashMap;

use crate::view::Axis;

/// Where one item lies in an operand's vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placed {
    pub(crate) offset: usize,
    pub(crate) axes: [Axis; 2],
}

/// One item of a [`Group`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    /// Its index in the batch.
    pub(super) item: usize,
    pub(super) offsets: [usize; 3],
}

#[derive(Debug)]
pub(super) struct Group {
    /// The rows and columns of each operand.
    pub(super) shape: [[Axis; 2]; 3],
    pub(super) members: Vec<Member>,
}

/// The first three operands of every item.
#[derive(Debug)]
pub struct Mix {
    /// The largest first, so that small items fill the gaps at the end of a run.
    pub(super) groups: Vec<Group>,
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
