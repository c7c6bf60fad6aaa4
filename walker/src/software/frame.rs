//! The frames of one page.

use sparcwalk_isa::Addr;

use super::{Page, SoftwareVm, Stuck};
use crate::{
    Location, Rule,
    code_map::{BitField, FrameLayout, KindTest},
};

/// One frame on a stack page.
#[derive(Clone, Debug)]
pub struct SoftwareFrame<'a> {
    /// Its kind.
    pub(crate) layout: &'a FrameLayout,
    /// The number of its page.
    pub page: usize,
    /// Its fp.
    pub fp: Addr,
    /// Its last word, leaving out its callee's arguments.
    pub sp: Addr,
    /// Its method.
    pub method: Addr,
    /// The header of its machine code: that of its block, if it runs one.
    pub(crate) code: Option<Addr>,
    /// Where it goes on, with a return trampoline seen through.
    pub ip: Addr,
    /// Where that ip is kept; `None` while it is the processor's pc.
    pub(crate) ip_home: Option<Location>,
    /// How many arguments it has.
    pub(crate) arguments: u16,
    /// Whether its context slot holds a context.
    pub(crate) has_context: bool,
    /// Whether it runs a block.
    pub is_block: bool,
}

impl<'a> SoftwareVm<'a> {
    /// The frames of a page, youngest first, and why they end if not at its base frame.
    pub(crate) fn frames(&self, page: &Page) -> (Vec<SoftwareFrame<'a>>, Option<Stuck>) {
        let mut frames = Vec::new();
        let stuck = self.read_frames(page, &mut frames).err();
        (frames, stuck)
    }

    fn read_frames(&self, page: &Page, frames: &mut Vec<SoftwareFrame<'a>>) -> Result<(), Stuck> {
        let (words, stack) = (self.words, self.stack);
        let (mut fp, mut sp) = (page.fp, page.sp);
        let mut ip_slot = (!page.is_active).then_some(sp);
        sp = words.at(sp, ip_slot.is_some());
        while fp != Addr(0) {
            let in_page = page.range.start <= sp && sp <= fp && fp < page.range.end;
            self.rules.require(Rule::PageChain, in_page && fp.is_aligned(words.size()))?;
            let frame = self.frame(page, fp, sp, ip_slot)?;
            let has_room = sp <= words.at(fp, i64::from(frame.layout.first_temp) + 1)
                && self.top_of(&frame) <= page.range.end;
            self.rules.require(Rule::PageChain, has_room)?;
            // The stacked receiver is also the caller's: the result takes its place.
            sp = self.stacked_receiver(&frame);
            ip_slot = Some(words.at(fp, stack.caller_ip));
            frames.push(frame);
            let caller = words.get(fp, stack.caller_fp)?;
            if caller != Addr(0) && caller <= fp {
                self.rules.require(Rule::PageChain, false)?;
                return Err(Stuck::Loop);
            }
            fp = caller;
        }
        Ok(())
    }

    /// The slot above a frame's first argument.
    pub fn stacked_receiver(&self, frame: &SoftwareFrame<'_>) -> Addr {
        self.words.at(frame.fp, i64::from(self.stack.last_argument) + i64::from(frame.arguments))
    }

    fn top_of(&self, frame: &SoftwareFrame<'_>) -> Addr {
        self.words.at(self.stacked_receiver(frame), frame.layout.receiver.is_some())
    }

    /// How many of the top frame's operands a send has counted as its arguments.
    pub(super) fn arguments_being_sent(&self, frame: &SoftwareFrame<'_>) -> u16 {
        if self.words.operand(&self.stack.fp) != Ok(frame.fp) {
            return 0;
        }
        let target = self.words.target;
        let here = self.stack.settled.iter().find(|settled| settled.pc.get() == target.pc());
        let count = here.and_then(|here| here.arguments.as_ref()?.read(target));
        count.map_or(0, |count| count.0 as u16)
    }

    fn layout_at(&self, fp: Addr) -> Result<&'a FrameLayout, Stuck> {
        for layout in &self.stack.kinds {
            let holds = match &layout.when {
                Some(KindTest::PointsInto { word, zone }) => {
                    let zone = self.words.operand(&zone.start)?..self.words.operand(&zone.end)?;
                    zone.contains(&self.words.get(fp, *word)?)
                }
                Some(KindTest::Equals { field, value }) => {
                    field.of(self.words.get(fp, field.word)?.0) == *value
                }
                None => true,
            };
            if holds {
                return Ok(layout);
            }
        }
        Err(Stuck::Undescribed("the kind of the next frame"))
    }

    fn frame(
        &self,
        page: &Page,
        fp: Addr,
        sp: Addr,
        ip_slot: Option<Addr>,
    ) -> Result<SoftwareFrame<'a>, Stuck> {
        let (words, layout) = (self.words, self.layout_at(fp)?);
        let field = |field: Option<BitField>| {
            field.map(|field| words.get(fp, field.word).map(|word| field.of(word.0))).transpose()
        };
        let flags = layout.fields().filter(|field| field.word == layout.method);
        let flag_bits = flags.fold(0, |bits, field| bits | field.holding(u64::MAX));
        let (ip, ip_home) = match ip_slot {
            Some(slot) => (words.get(slot, 0)?, Some(Location::Memory(slot))),
            None => (words.operand(&self.stack.ip)?, self.stack.ip.location()),
        };
        let mut frame = SoftwareFrame {
            layout,
            page: page.number,
            fp,
            sp,
            method: Addr(words.get(fp, layout.method)?.0 & !flag_bits),
            code: None,
            ip,
            ip_home,
            arguments: field(layout.arguments)?.unwrap_or(0) as u16,
            has_context: layout.context.is_some() && field(layout.has_context)? != Some(0),
            is_block: field(layout.is_block)?.unwrap_or(0) != 0,
        };
        let is_parked = self.stack.return_trampolines.iter().any(|it| it.get() == ip);
        if let Some(saved) = layout.saved_ip.filter(|_| is_parked) {
            frame.ip = words.get(fp, saved)?;
            frame.ip_home = Some(Location::Memory(words.at(fp, saved)));
        }
        if let Some(format) = self.stack.machine_code.as_ref().filter(|_| layout.machine_code) {
            let (code, home) = (frame.method, words.get(frame.method, format.home)?);
            (frame.code, frame.method) = (Some(code), words.get(home, format.method)?);
            if layout.arguments.is_none() {
                frame.arguments = words.get(code, format.arguments)?.0 as u16;
            }
            let pc = words.target.pc();
            if ip_slot.is_none() && (home..words.get(home, format.end)?).contains(&pc) {
                (frame.ip, frame.ip_home) = (pc, None);
            }
        }
        Ok(frame)
    }

    /// The bytecode at which a frame goes on, counted in bytes from the start of its method's body.
    pub fn bytecode_pc(&self, frame: &SoftwareFrame<'_>) -> Result<u64, Stuck> {
        let (Some(code), Some(format)) = (frame.code, &self.stack.machine_code) else {
            return self.objects()?.pc_of_ip(frame.method, frame.ip);
        };
        let words = self.words;
        let home = words.get(code, format.home)?;
        if !(code..=words.get(home, format.end)?).contains(&frame.ip) {
            return Err(Rule::IpOutsideMethod.into());
        }
        let map = words.at(home, format.map);
        let (mut low, mut high) = (0, i64::from(words.get(home, format.map_length)?.0 as u32));
        while low < high {
            let middle = (low + high) / 2;
            let (pc, machine_pc) = (words.get(map, 2 * middle)?, words.get(map, 2 * middle + 1)?);
            match machine_pc.cmp(&frame.ip) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                // A block's frame cannot stand in the part of its home that comes before it.
                _ if pc < words.get(code, format.start_pc)? => break,
                _ => return Ok(pc.0),
            }
        }
        Err(Rule::PcUnmapped.into())
    }

    /// Whether the VM is at a point where its stack is meant to be whole.
    pub fn is_settled(&self) -> bool {
        let (settled, pc) = (&self.stack.settled, self.words.target.pc());
        let in_machine_code = |top: SoftwareFrame<'_>| {
            top.ip_home.is_none() && top.code.is_some() && self.bytecode_pc(&top).is_ok()
        };
        settled.is_empty()
            || settled.iter().any(|settled| settled.pc.get() == pc)
            || self.top_frame().is_ok_and(in_machine_code)
    }

    /// The youngest frame of the active page.
    pub(crate) fn top_frame(&self) -> Result<SoftwareFrame<'a>, Stuck> {
        let pages = self.pages()?;
        let page = pages.iter().find(|page| page.is_active).ok_or(Rule::PageChain)?;
        let (frames, stuck) = self.frames(page);
        frames.into_iter().next().ok_or(stuck.unwrap_or(Rule::PageChain.into()))
    }
}
