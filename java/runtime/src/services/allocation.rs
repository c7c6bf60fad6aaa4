//! What generated code cannot allocate by itself.

use sparcwalk_isa::Addr;

use crate::{Jvm, Reply, Result, layout::TRANSFER, link::ClassId, memory::ReadMemory, throw};

/// As in HotSpot.
const LONGEST_ARRAY: i32 = i32::MAX - 2;

impl Jvm<'_> {
    pub fn allocate_instance(&mut self, class: ClassId) -> Result<Reply> {
        if !self.vm.classes[class].is_concrete() {
            return throw("InstantiationError", self.vm.classes[class].java_name());
        }
        self.make_room(self.size_of_new(class, 0))?;
        self.new_object(class, 0).map(Reply::Pointer)
    }

    /// The lengths that `multianewarray` has left in the transfer area, outermost first.
    pub(super) fn lengths(&self, count: i32) -> Vec<i32> {
        (0..count.into())
            .rev()
            .map(|nth: i64| self.guest.int(TRANSFER.start.offset(4 * nth)))
            .collect()
    }

    /// Room is made for them all at once, so none moves while Rust holds it.
    pub fn allocate_arrays(&mut self, class: ClassId, lengths: &[i32]) -> Result<Reply> {
        if let Some(negative) = lengths.iter().find(|length| **length < 0) {
            return throw("NegativeArraySizeException", negative.to_string());
        }
        if lengths.iter().take_while(|length| **length > 0).any(|length| *length > LONGEST_ARRAY) {
            return throw("OutOfMemoryError", "Requested array size exceeds VM limit");
        }
        let classes =
            std::iter::successors(Some(class), |class| self.vm.classes[*class].component());
        let levels: Vec<(ClassId, u32)> =
            classes.zip(lengths.iter().map(|it| *it as u32)).collect();
        let bytes = levels.iter().rev().fold(0, |inner: u64, (class, length)| {
            inner.saturating_mul((*length).into()).saturating_add(self.size_of_new(*class, *length))
        });
        self.make_room(bytes)?;
        self.vm.effort.add_bytes(bytes);
        self.build_arrays(&levels).map(Reply::Pointer)
    }

    fn build_arrays(&mut self, levels: &[(ClassId, u32)]) -> Result<Addr> {
        let Some(((class, length), inner)) = levels.split_first() else { return Ok(Addr(0)) };
        let array = self.new_object(*class, *length)?;
        for index in 0..if inner.is_empty() { 0 } else { u64::from(*length) } {
            let element = self.build_arrays(inner)?;
            self.set_element(array, index, element);
        }
        Ok(array)
    }
}
