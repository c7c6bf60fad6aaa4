//! All that is tracked from one instruction to the next: masks of registers, and a shadow of memory.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Addr, Reg};

/// A bit for each integer register of the current window, then one for each of `%f0` to `%f31`.
pub type Mask = u64;

pub const FIRST_FLOAT: usize = 32;
pub const FLOATS: Mask = !0 << FIRST_FLOAT;
pub const ARGUMENT_OUTS: Mask = 0x3f << 8;
/// The registers that may hold an argument, and those that may hold a result.
pub const ARGUMENTS: Mask = ARGUMENT_OUTS | FLOATS;
pub const RESULTS: Mask = 0xf << 8 | 0xff << FIRST_FLOAT;
const OUTS: Mask = 0xff << 8;
const LOCALS_AND_INS: Mask = 0xffff << 16;

/// Past this many windows or frames, the older half is forgotten and counts as set.
pub const DEPTH_KEPT: usize = 4096;
/// Past this many words of memory that hold copies of unset bits, all count as set.
const COPIES_KEPT: usize = 4096;
const PAGE_WORDS: usize = 512;

pub const fn bit(reg: Reg) -> Mask {
    1 << reg.number()
}

/// The number of each register of a mask.
pub fn numbers(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let number = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        number
    })
}

/// Eight bits for each bit of `bytes`.
pub fn bits_of_bytes(bytes: u8) -> u64 {
    numbers(bytes.into()).fold(0, |bits, byte| bits | 0xff << (8 * byte))
}

/// The bits of a value that nobody set.
#[derive(Clone, Copy, Default)]
pub struct Value {
    pub bits: u64,
    /// The first instruction that read them; `None` if none has yet.
    pub origin: Option<u32>,
}

/// What the running function has done to the registers.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// It or a callee has written them.
    pub written: Mask,
    /// It or a callee read them before that.
    pub taken: Mask,
    /// It wrote them itself, and no call has used them up.
    pub own: Mask,
    /// It has written them since its last branch or call, and not read them again.
    pub unread: Mask,
}

#[derive(Clone)]
pub struct Registers {
    /// They have bits that nobody set. Only an instruction that reads one needs a closer look.
    pub unset: Mask,
    /// Those of `unset` that `values` describes. The rest are wholly unset, and have not been read.
    pub described: Mask,
    pub history: History,
    values: [Value; 64],
    /// The masks and the values of the locals and ins of the older windows.
    older: Vec<[u16; 6]>,
    older_values: Vec<Value>,
}

impl Default for Registers {
    fn default() -> Registers {
        let (history, values) = (History::default(), [Value::default(); 64]);
        Registers {
            unset: 0,
            described: 0,
            history,
            values,
            older: Vec::new(),
            older_values: Vec::new(),
        }
    }
}

impl Registers {
    /// Takes in an instruction whose results are set.
    #[inline]
    pub fn follow(&mut self, reads: Mask, writes: Mask) {
        let history = &mut self.history;
        history.taken |= reads & !history.written;
        history.written |= writes;
        history.own |= writes;
        history.unread = history.unread & !reads | writes;
        self.mark_set(writes);
    }

    #[inline]
    pub fn mark_set(&mut self, mask: Mask) {
        self.unset &= !mask;
        self.described &= !mask;
    }

    /// Makes them wholly unset.
    #[inline]
    pub fn mark_unset(&mut self, mask: Mask) {
        self.unset |= mask;
        self.described &= !mask;
    }

    pub fn get(&self, number: usize) -> Value {
        match (self.unset >> number & 1, self.described >> number & 1) {
            (0, _) => Value::default(),
            (_, 0) => Value { bits: !0, origin: None },
            _ => self.values[number],
        }
    }

    pub fn put(&mut self, number: usize, value: Value) {
        self.mark_set(1 << number);
        if value.bits != 0 && number != 0 {
            self.unset |= 1 << number;
            self.described |= 1 << number;
            self.values[number] = value;
        }
    }

    #[inline(always)]
    fn masks(&self) -> [Mask; 6] {
        let History { written, taken, own, unread } = self.history;
        [self.unset, self.described, written, taken, own, unread]
    }

    #[inline(always)]
    fn change_masks(&mut self, change: impl Fn(usize) -> Mask) {
        (self.unset, self.described) = (change(0), change(1));
        self.history =
            History { written: change(2), taken: change(3), own: change(4), unread: change(5) };
    }

    #[inline(always)]
    pub fn save(&mut self) {
        let (masks, described) = (self.masks(), self.described);
        let kept = masks.map(|mask| (mask >> 16) as u16);
        self.change_masks(|it| masks[it] & !(OUTS | LOCALS_AND_INS) | (masks[it] & OUTS) << 16);
        self.unset |= ARGUMENT_OUTS;
        if described != 0 || self.older.len() == DEPTH_KEPT {
            self.save_values(described);
        }
        self.older.push(kept);
    }

    #[cold]
    fn save_values(&mut self, described: Mask) {
        if self.older.len() == DEPTH_KEPT {
            let counts = self.older.drain(..DEPTH_KEPT / 2).map(|it| it[1].count_ones());
            self.older_values.drain(..counts.sum::<u32>() as usize);
        }
        self.older_values.extend(numbers(described & LOCALS_AND_INS).map(|it| self.values[it]));
        numbers(described & OUTS).for_each(|out| self.values[out + 16] = self.values[out]);
    }

    #[inline(always)]
    pub fn restore(&mut self) {
        let (masks, older) = (self.masks(), self.older.pop().unwrap_or_default());
        self.change_masks(|it| {
            let mask = masks[it];
            mask & !(OUTS | LOCALS_AND_INS) | mask >> 16 & OUTS | Mask::from(older[it]) << 16
        });
        if self.described != 0 {
            self.restore_values();
        }
    }

    #[cold]
    fn restore_values(&mut self) {
        numbers(self.described & OUTS).for_each(|out| self.values[out] = self.values[out + 16]);
        let kept = self.described & LOCALS_AND_INS;
        let first = self.older_values.len() - kept.count_ones() as usize;
        for (number, value) in numbers(kept).zip(self.older_values.drain(first..)) {
            self.values[number] = value;
        }
    }

    /// From here on everything counts as set.
    pub fn forget(&mut self) {
        (self.unset, self.described, self.history) = Default::default();
        self.older.clear();
        self.older_values.clear();
    }
}

/// The state of eight bytes. The highest bit of each mask stands for the first.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cell {
    /// They are as a new frame found them.
    pub fresh: u8,
    /// They hold copies of unset bits.
    pub copied: u8,
}

#[derive(Clone, Default)]
pub struct Shadow {
    /// Memory with no page here is set.
    pages: FxHashMap<u64, Box<[Cell; PAGE_WORDS]>>,
    /// The bits of each word that has `copied` bytes, and the origin of each half, by its address.
    copies: FxHashMap<u64, (u64, [Option<u32>; 2])>,
    /// The pages that [`Shadow::take_new_pages`] has yet to give.
    new_pages: Vec<u64>,
}

/// An access within one word: the word, the mask of its bytes, and how many bits follow them.
#[inline]
fn within_word(address: Addr, size: u64) -> (u64, u8, u32) {
    let after = 8u64.saturating_sub(address.0 % 8 + size) as u32;
    (address.0 & !7, (((1u32 << size.min(8)) - 1) << after) as u8, 8 * after)
}

#[inline]
fn page_and_index(word: u64) -> (u64, usize) {
    (word / 8 / PAGE_WORDS as u64, (word / 8) as usize % PAGE_WORDS)
}

impl Shadow {
    /// The state of up to 8 aligned bytes.
    #[inline]
    pub fn cell(&self, address: Addr, size: u64) -> Cell {
        let (word, bytes, _) = within_word(address, size);
        let (page, index) = page_and_index(word);
        let cell = self.pages.get(&page).map_or(Cell::default(), |page| page[index]);
        Cell { fresh: cell.fresh & bytes, copied: cell.copied & bytes }
    }

    /// Its fresh bits, and its copies of unset bits.
    pub fn load(&self, address: Addr, size: u64) -> (u64, Value) {
        let (cell, (word, _, after)) = (self.cell(address, size), within_word(address, size));
        let (bits, [high, low]) = self.copies.get(&word).copied().unwrap_or_default();
        let bits = bits & bits_of_bytes(cell.copied);
        let origin = if bits >> 32 != 0 { high } else { low };
        (bits_of_bytes(cell.fresh) >> after, Value { bits: bits >> after, origin })
    }

    /// Takes in a store of up to 8 aligned bytes that are set.
    #[inline(always)]
    pub fn store_set(&mut self, address: Addr, size: u64) {
        let (word, bytes, _) = within_word(address, size);
        let (page, index) = page_and_index(word);
        if let Some(page) = self.pages.get_mut(&page) {
            page[index].fresh &= !bytes;
            page[index].copied &= !bytes;
        }
    }

    fn cell_mut(&mut self, word: u64) -> &mut Cell {
        let (page, index) = page_and_index(word);
        &mut self.pages.entry(page).or_insert_with(|| {
            self.new_pages.push(page);
            Box::new([Cell::default(); PAGE_WORDS])
        })[index]
    }

    /// The memory that has been given a shadow since the last call.
    pub fn take_new_pages(&mut self) -> impl Iterator<Item = Range<Addr>> {
        let size = 8 * PAGE_WORDS as u64;
        self.new_pages.drain(..).map(move |page| Addr(page * size)..Addr(page * size + (size - 1)))
    }

    /// Makes a save area set, and the bytes from its end, `start`, up to `end` fresh.
    #[inline(always)]
    pub fn renew_frame(&mut self, sp: Addr, start: Addr, end: Addr) {
        let ((page, first), words) = (page_and_index(sp.0), (end.0 - sp.0) as usize / 8);
        if (sp.0 | end.0).is_multiple_of(8)
            && let Some(cells) = self.pages.get_mut(&page)
            && let Some(cells) = cells.get_mut(first..first + words)
        {
            // The save area has 8 words or 16, so eight at a time go no further than into it.
            let (saved, mut left) = ((start.0 - sp.0) as usize / 8, words);
            while left > saved {
                cells[left - 8..left].copy_from_slice(&[Cell { fresh: !0, copied: 0 }; 8]);
                left -= 8;
            }
            cells[..8].fill(Cell::default());
            cells[saved - 8..saved].fill(Cell::default());
        } else {
            self.fill(start..end, true);
            self.fill(sp..start, false);
        }
    }

    /// Takes in a store of `value`, after [`Shadow::store_set`].
    pub fn store_copy(&mut self, address: Addr, size: u64, value: Value) {
        let (word, bytes, after) = within_word(address, size);
        let bits = value.bits << after & bits_of_bytes(bytes);
        if bits == 0 {
            return;
        }
        if self.copies.len() == COPIES_KEPT {
            self.forget_copies();
        }
        let cell = self.cell_mut(word);
        let kept = bits_of_bytes(cell.copied);
        cell.copied |= bytes;
        let (all, [high, low]) = self.copies.entry(word).or_default();
        *all = *all & kept | bits;
        for (origin, half) in [(high, bits >> 32), (low, bits & 0xffff_ffff)] {
            if half != 0 {
                *origin = value.origin;
            }
        }
    }

    /// Makes some bytes of a word fresh.
    pub fn refresh(&mut self, address: Addr, size: u64, which: u8) {
        let (word, bytes, after) = within_word(address, size);
        let (bytes, cell) = (bytes & which << (after / 8), self.cell_mut(word));
        *cell = Cell { fresh: cell.fresh | bytes, copied: cell.copied & !bytes };
    }

    /// Makes all the bytes of a range fresh, or all set.
    pub fn fill(&mut self, range: Range<Addr>, is_fresh: bool) {
        let mut at = range.start.0;
        while at < range.end.0 {
            let ((page, index), left) = (page_and_index(at), range.end.0 - at);
            if !at.is_multiple_of(8) || left < 8 {
                let size = left.min(8 - at % 8);
                match is_fresh {
                    true => self.refresh(Addr(at), size, !0),
                    false => self.store_set(Addr(at), size),
                }
                at += size;
                continue;
            }
            let words = (left / 8).min((PAGE_WORDS - index) as u64);
            let cell = Cell { fresh: if is_fresh { !0 } else { 0 }, copied: 0 };
            match self.pages.get_mut(&page) {
                Some(page) => page[index..index + words as usize].fill(cell),
                None if is_fresh => {
                    self.cell_mut(at);
                    continue;
                }
                None => {}
            }
            at += 8 * words;
        }
    }

    /// Takes the words that hold these bytes for copies no longer.
    #[inline]
    pub fn drop_copies(&mut self, start: Addr, size: u64) {
        if !self.copies.is_empty() {
            for word in (start.0 & !7..start.0.saturating_add(size)).step_by(8) {
                self.copies.remove(&word);
            }
        }
    }

    /// For when memory may have been written unseen.
    pub fn forget_copies(&mut self) {
        self.copies.clear();
    }
}
