//! Having nests load from the arguments and store to them, with no copy in between.

use std::collections::HashSet;

use super::{Home, Instruction, Loops, Stage};
use crate::ir::graph::Port;

impl Loops {
    /// Drops each `Read` and `Write` whose port and buffer pass the test, and has the nests use the port itself.
    ///
    /// An output's old value must be read before its new one is stored. So that is still copied, and first of all,
    /// unless the whole chain is one nest with no loops. Its loads then go to the front of that.
    pub(crate) fn use_ports_directly(&mut self, is_wanted: impl Fn(Port, usize) -> bool) {
        let written =
            |stage: &Stage| if let Stage::Write(port, _) = stage { Some(*port) } else { None };
        let outputs = HashSet::<Port>::from_iter(self.stages.iter().filter_map(written));
        let (is_straight, mut direct_outputs) = (self.is_straight(), HashSet::new());
        self.stages.retain(|stage| {
            let &(Stage::Read(port, buffer) | Stage::Write(port, buffer)) = stage else {
                return true;
            };
            let is_old = matches!(stage, Stage::Read(..)) && outputs.contains(&port);
            let is_direct = is_wanted(port, buffer) && (is_straight || !is_old);
            if is_direct {
                self.buffers[buffer].home = Home::Port(port);
                direct_outputs.extend(outputs.get(&port).copied());
            }
            !is_direct
        });

        self.stages.sort_by_key(
            |stage| !matches!(stage, Stage::Read(port, _) if direct_outputs.contains(port)),
        );
        let is_output = |buffer: usize| matches!(&self.buffers[buffer].home, Home::Port(port) if outputs.contains(port));
        for stage in &mut self.stages {
            if let Stage::Run(nest) = stage {
                nest.body.sort_by_key(
                    |x| !matches!(x, Instruction::Load(_, address) if is_output(address.buffer)),
                );
            }
        }
    }

    fn is_straight(&self) -> bool {
        let is_plain = |x: &Instruction| !matches!(x, Instruction::Sums { .. });
        let is_straight = |stage: &Stage| match stage {
            Stage::Run(nest) => nest.loops.is_empty() && nest.body.iter().all(is_plain),
            stage => !matches!(stage, Stage::Call { .. }),
        };
        self.nests().count() == 1 && self.stages.iter().all(is_straight)
    }
}
