//! How deep a frame's stack is at each bytecode, worked out from the bytecodes alone.

use std::{cell::RefCell, collections::BTreeMap};

use sparcwalk_isa::Addr;

use super::{SoftwareFrame, SoftwareVm, Stuck};
use crate::code_map::{Bytecode, Role};

/// The depth in a longer method is not checked.
const LONGEST_METHOD: u64 = 1 << 16;

/// The depths of every method are kept, so their memory counts against the reading of the heap.
const LINKS_PER_BYTECODE: u64 = 4;

/// By method; `None` for one whose bytecodes cannot be followed.
pub(super) type DepthCache = RefCell<BTreeMap<Addr, Option<Depths>>>;

/// Operands on the stack, by offset from the first bytecode.
#[derive(Default)]
pub(super) struct Depths {
    before: BTreeMap<usize, i64>,
    /// What else is right there, for a frame that has not finished the bytecode before.
    unfinished: BTreeMap<usize, i64>,
}

/// Whether a method that begins with a primitive goes on to store its error code.
fn uses_primitive_error_code(code: &[u8], set: &[Bytecode]) -> bool {
    let next = Bytecode::first_of(code, set).and_then(|call| code.get(call.length.into()..));
    next.and_then(|next| Bytecode::first_of(next, set)).is_some_and(|it| it.role == Role::LongStore)
}

impl Depths {
    fn of(code: &[u8], set: &[Bytecode], has_primitive: bool) -> Option<Depths> {
        let mut depths = Depths::default();
        let mut paths = vec![(0, i64::from(has_primitive && uses_primitive_error_code(code, set)))];
        while let Some((at, depth)) = paths.pop() {
            if depths.before.contains_key(&at) {
                continue;
            }
            depths.before.insert(at, depth);
            let rest = code.get(at..)?;
            let bytecode = Bytecode::first_of(rest, set)?;
            let next = at + usize::from(bytecode.length);
            let popped = bytecode.pops.map_or(Some(0), |count| count.of(rest))?;
            let after = depth + i64::from(bytecode.pushes) - popped;
            let target = || next.checked_add_signed(bytecode.distance?.of(rest)?.try_into().ok()?);
            match bytecode.role {
                Role::Plain | Role::LongStore => paths.push((next, after)),
                Role::Jump => paths.push((target()?, after)),
                Role::Branch => paths.extend([(target()?, after), (next, after)]),
                Role::Block => paths.extend([(target()?, after), (next, 0)]),
                // A non-local return is mapped past itself, perhaps past the end of its block.
                Role::Return => drop(depths.unfinished.insert(next, depth)),
            }
            if bytecode.spare_slot {
                depths.unfinished.insert(next, after + 1);
            }
        }
        Some(depths)
    }

    fn admits(&self, at: usize, depth: i64) -> bool {
        [&self.before, &self.unfinished].iter().any(|depths| depths.get(&at) == Some(&depth))
    }
}

impl SoftwareVm<'_> {
    /// How many of the words below a frame's fixed slots are temporaries.
    pub(crate) fn temps(&self, frame: &SoftwareFrame<'_>) -> Result<u64, Stuck> {
        let objects = self.objects()?;
        let temps = objects.memory.methods.temps.of(objects.method_header(frame.method)?);
        Ok(if frame.is_block { 0 } else { temps })
    }

    /// Whether a frame at `pc` has as many operands as its bytecodes leave; `true` if they do not say.
    pub(super) fn has_right_depth(
        &self,
        frame: &SoftwareFrame<'_>,
        pc: u64,
    ) -> Result<bool, Stuck> {
        let objects = self.objects()?;
        let (format, pcs) = (&objects.memory.methods, objects.pcs(frame.method)?);
        let has_primitive = format.has_primitive.of(objects.method_header(frame.method)?) != 0;
        let start = objects.body(frame.method)?.start.plus(pcs.start);
        let mut cache = self.depths.borrow_mut();
        let depths = cache.entry(frame.method).or_insert_with(|| {
            let length = pcs.end.checked_sub(pcs.start).filter(|it| *it <= LONGEST_METHOD)?;
            objects.spend(length * LINKS_PER_BYTECODE).ok()?;
            let mut code = vec![0; length as usize];
            self.words.target.read(start, &mut code).then_some(())?;
            Depths::of(&code, &format.bytecodes, has_primitive)
        });
        let first_temp = self.words.at(frame.fp, frame.layout.first_temp);
        let sp = self.words.at(frame.sp, self.arguments_being_sent(frame));
        let operands =
            (self.words.between(sp, first_temp) + 1).wrapping_sub(self.temps(frame)? as i64);
        let at = pc.wrapping_sub(pcs.start) as usize;
        Ok(depths.as_ref().is_none_or(|depths| depths.admits(at, operands)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PUSH: u8 = 1;
    const SEND: u8 = 2;
    const BLOCK: u8 = 3;
    const RETURN: u8 = 4;
    const PRIMITIVE: u8 = 5;
    const STORE: u8 = 6;
    const LONG_STORE: u8 = 7;
    const TRAP: u8 = 8;

    fn depths(code: &[u8]) -> Option<Depths> {
        let set = r#"[
            {"name": "push", "opcode": 1, "length": 1, "pushes": 1},
            {"name": "send", "opcode": 2, "length": 2, "pops": {"byte": 1, "bytes": 1}},
            {"name": "block", "opcode": 3, "length": 2, "pushes": 1, "role": "block",
             "distance": {"byte": 1, "bytes": 1}},
            {"name": "return", "opcode": 4, "length": 1, "role": "return"},
            {"name": "primitive", "opcode": 5, "length": 3},
            {"name": "store", "opcode": 6, "length": 1, "pushes": -1},
            {"name": "long store", "opcode": 7, "length": 2, "pushes": -1, "role": "long_store"},
            {"name": "trap", "opcode": 8, "length": 1, "spare_slot": true}
        ]"#;
        Depths::of(code, &serde_json::from_str::<Vec<_>>(set).unwrap(), code[0] == PRIMITIVE)
    }

    fn admitted(code: &[u8], at: usize) -> Vec<i64> {
        (-2..9).filter(|depth| depths(code).unwrap().admits(at, *depth)).collect()
    }

    #[test]
    fn a_send_leaves_its_result_in_place_of_the_receiver_and_arguments() {
        let code = [PUSH, PUSH, PUSH, SEND, 2, RETURN];
        assert_eq!(
            [admitted(&code, 3), admitted(&code, 4), admitted(&code, 5)],
            [vec![3], vec![], vec![1]]
        );
    }

    #[test]
    fn a_return_at_the_end_of_a_block_keeps_the_depth_of_its_last_bytecode() {
        let code = [PUSH, PUSH, BLOCK, 2, PUSH, RETURN, RETURN];
        assert_eq!([admitted(&code, 4), admitted(&code, 6)], [vec![0], vec![1, 3]]);
    }

    #[test]
    fn only_the_long_store_after_a_primitive_takes_an_error_code() {
        assert_eq!(admitted(&[PRIMITIVE, 0, 0, LONG_STORE, 0, PUSH, RETURN], 3), [1]);
        assert_eq!(admitted(&[PRIMITIVE, 0, 0, STORE, PUSH, RETURN], 3), [0]);
        assert_eq!(admitted(&[LONG_STORE, 0, LONG_STORE, 0, RETURN], 0), [0]);
    }

    #[test]
    fn a_trap_allows_one_more_slot() {
        assert_eq!(admitted(&[PUSH, TRAP, RETURN], 2), [1, 2]);
    }

    #[test]
    fn bytecodes_that_cannot_be_followed_give_no_depths() {
        assert!(depths(&[PUSH, 99]).is_none() && depths(&[PUSH, SEND]).is_none());
    }
}
