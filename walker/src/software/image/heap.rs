//! The objects of an image.

use std::ops::Range;

use sparcwalk_isa::Abi;

use super::{ByteOrder, Damage, ImageHeader, require};
use crate::{code_map::ObjectMemory, software::objects::Format};

/// Objects in big-endian order, with the places of their words and pointers.
pub(super) struct Heap<'a> {
    pub memory: &'a ObjectMemory,
    pub abi: Abi,
    pub bytes: Vec<u8>,
    /// Of each object, the part that is words. The rest is bytes, which have no order.
    objects: Vec<Range<u32>>,
    pointers: Vec<u32>,
}

impl<'a> Heap<'a> {
    pub fn parse(
        bytes: Vec<u8>,
        order: ByteOrder,
        memory: &'a ObjectMemory,
        abi: Abi,
        header: &ImageHeader,
    ) -> Result<Heap<'a>, Damage> {
        let mut heap = Heap { memory, abi, bytes, objects: Vec::new(), pointers: Vec::new() };
        let mut at = 0;
        while at < heap.bytes.len() {
            at = heap.add_object(at, header.old_base.wrapping_add(at as u64), order)?;
        }
        heap.bytes = heap.in_order(order);
        let is_object = |pointer: u64| {
            let offset = pointer.wrapping_sub(header.old_base);
            heap.objects.binary_search_by_key(&offset, |object| object.start as u64).is_ok()
        };
        for at in &heap.pointers {
            let (place, pointer) =
                (header.old_base.wrapping_add(*at as u64), heap.word(*at as usize));
            require(is_object(pointer), Damage::Pointer { place, pointer })?;
        }
        require(is_object(header.special_objects), Damage::SpecialObjects)?;
        Ok(heap)
    }

    fn word_size(&self) -> usize {
        self.abi.word() as usize
    }

    fn word(&self, at: usize) -> u64 {
        ByteOrder::Big.read(&self.bytes[at..at + self.word_size()])
    }

    /// Gives where the next object starts.
    fn add_object(
        &mut self,
        start: usize,
        address: u64,
        order: ByteOrder,
    ) -> Result<usize, Damage> {
        let too_long = Damage::ObjectTooLong(address);
        let (memory, size) = (self.memory, self.word_size());
        let place = |word: i16| start.saturating_add_signed(isize::from(word) * size as isize);
        let read =
            |at: usize| self.bytes.get(at..at + size).map(|it| order.read(it)).ok_or(too_long);
        let format = Format::of(memory.format.of(read(place(memory.format.word))?), memory);
        let length = memory.bytes.of(read(place(memory.bytes.word))?);
        let body = place(memory.header_words.into());
        let end = (length.checked_next_multiple_of(size as u64))
            .and_then(|length| length.checked_add(body as u64))
            .filter(|end| *end <= self.bytes.len() as u64)
            .ok_or(too_long)? as usize;
        let (mut link, mut slots) = (place(memory.class), body..end);
        let words_end = match format.ok_or(Damage::ObjectFormat(address))? {
            Format::Pointers => end,
            Format::Bytes => body,
            Format::Method => {
                let header = read(body)?;
                let literals_end = memory.start_pc(header, size as u64);
                let is_sound = header & memory.tag_mask() != 0 && literals_end <= length;
                require(is_sound, Damage::MethodHeader(address))?;
                body + literals_end as usize
            }
            Format::Forwarder => {
                (link, slots) = (place(memory.forward_to), body..body);
                require((start..end).contains(&link), Damage::Forwarder(address))?;
                end
            }
        };
        let is_pointer = |at: &usize| read(*at).is_ok_and(|value| value & memory.tag_mask() == 0);
        let slots = (slots.start..slots.end.min(words_end)).step_by(size);
        self.pointers.extend(slots.chain([link]).filter(is_pointer).map(|at| at as u32));
        self.objects.push(start as u32..words_end as u32);
        Ok(end)
    }

    /// Swapping is its own inverse, so this also makes little-endian bytes big-endian.
    pub fn in_order(&self, order: ByteOrder) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for words in self.objects.iter().filter(|_| order == ByteOrder::Little) {
            bytes[words.start as usize..words.end as usize]
                .chunks_mut(self.word_size())
                .for_each(<[u8]>::reverse);
        }
        bytes
    }

    pub fn moved_by(&self, distance: u64) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for at in self.pointers.iter().map(|at| *at as usize) {
            let moved = self.word(at).wrapping_add(distance);
            ByteOrder::Big.write(moved, &mut bytes[at..at + self.word_size()]);
        }
        bytes
    }
}
