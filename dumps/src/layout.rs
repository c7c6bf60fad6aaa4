//! Names the parts and the words of a frame.

use std::cmp::Reverse;

use sparcwalk_isa::{Abi, Addr, Hex, Reg};
use sparcwalk_walker::{Frame, FrameKind, Home, Target, managed::InterpretedFrame};

use crate::{Region, Slot};

pub(crate) const SAVE_AREA: &str = "save area";
const STRUCT_POINTER: &str = "struct pointer";
const ARGUMENT_HOMES: &str = "argument homes";

pub(crate) fn regions(frame: &Frame, abi: Abi) -> Vec<Region> {
    match (frame.kind, frame.shares_window) {
        (FrameKind::Signal, true) => {
            divide(frame, abi, vec![(SAVE_AREA, 0), ("saved context", abi.save_area_size())])
        }
        (FrameKind::Signal, false) if frame.size.is_none() => Vec::new(),
        (_, true) => divide(frame, abi, vec![(SAVE_AREA, 0), ("locals", abi.save_area_size())]),
        (_, false) => divide(frame, abi, calling_area(frame, abi, "locals and stack arguments")),
    }
}

pub(crate) fn interpreted_regions(
    frame: &Frame,
    parts: &InterpretedFrame<'_>,
    abi: Abi,
) -> Vec<Region> {
    let offset = |address: Addr| address.0.saturating_sub(frame.sp.0);
    let mut starts = calling_area(frame, abi, "free expression stack");
    starts.push(("expression stack", offset(parts.tos_at(0))));
    starts.push(("monitors", offset(parts.monitors)));
    starts.push(("oop_temp and scratch words", offset(parts.oop_temp())));
    divide(frame, abi, starts)
}

/// Where each part of the ABI's area starts, then what a callee added, then the `rest`.
fn calling_area(frame: &Frame, abi: Abi, rest: &'static str) -> Vec<(&'static str, u64)> {
    let mut starts = vec![(SAVE_AREA, 0)];
    starts.extend(abi.struct_pointer_offset().map(|offset| (STRUCT_POINTER, offset)));
    starts.push((ARGUMENT_HOMES, abi.argument_homes_offset()));
    starts.push(("added for the callee's locals", abi.fixed_area_size()));
    let extension = frame.unextended_sp.0.saturating_sub(frame.sp.0);
    starts.push((rest, abi.fixed_area_size().saturating_add(extension)));
    starts
}

/// Each part runs to the start of the next, and the last to the end of the frame.
fn divide(frame: &Frame, abi: Abi, starts: Vec<(&'static str, u64)>) -> Vec<Region> {
    let mut end = frame.size.unwrap_or(abi.save_area_size());
    let mut regions = Vec::new();
    for (name, offset) in starts.into_iter().rev() {
        if offset < end {
            regions.insert(0, Region { name: name.into(), offset, size: end - offset });
            end = offset;
        }
    }
    regions
}

/// A stack address as the frame's code would write it, less the bias.
pub(crate) fn place(frame: &Frame, abi: Abi, address: Addr) -> String {
    let above_sp = address.since(frame.sp);
    match frame.caller_sp.filter(|_| !frame.shares_window) {
        Some(fp) if above_sp >= abi.fixed_area_size() as i64 => {
            format!("%fp{:+}", address.since(fp))
        }
        _ => format!("%sp{above_sp:+}"),
    }
}

/// A variable's name and the memory that it takes.
pub(crate) struct Occupant {
    pub name: String,
    pub address: Addr,
    pub size: u64,
}

/// Finds the occupants of words that are visited by rising address.
struct Occupancy<'a> {
    occupants: &'a [Occupant],
    word: u64,
    /// Those not reached yet, the lowest last.
    ahead: Vec<usize>,
    present: Vec<usize>,
}

impl<'a> Occupancy<'a> {
    /// More variables than this in one word go unnamed.
    const MOST_NAMED: usize = 32;

    fn new(occupants: &'a [Occupant], abi: Abi) -> Self {
        let mut ahead: Vec<usize> = (0..occupants.len()).collect();
        ahead.sort_by_key(|index| Reverse((occupants[*index].address, *index)));
        Occupancy { occupants, word: abi.word(), ahead, present: Vec::new() }
    }

    fn names_at(&mut self, address: Addr) -> Vec<&'a str> {
        let (all, end) = (self.occupants, address.0.saturating_add(self.word));
        let reaches = |index: &usize| {
            let Occupant { address: start, size, .. } = all[*index];
            start.0.saturating_add(size) > address.0
        };
        self.present.retain(reaches);
        while let Some(index) = self.ahead.pop_if(|index| all[*index].address.0 < end) {
            if reaches(&index) && self.present.len() < Self::MOST_NAMED {
                self.present.push(index);
            }
        }
        self.present.sort_unstable();
        self.present.iter().map(|index| &*all[*index].name).collect()
    }
}

pub(crate) fn slots(
    frame: &Frame,
    regions: &[Region],
    occupants: &[Occupant],
    target: &dyn Target,
    region_bytes: u64,
) -> Vec<Slot> {
    let abi = Abi::of(target.arch());
    let mut slots: Vec<Slot> = Vec::new();
    let mut occupancy = Occupancy::new(occupants, abi);
    for region in regions {
        let words = region.size / abi.word();
        let at_each_end = words.min(region_bytes / abi.word() / 2);
        for index in (0..at_each_end).chain(at_each_end.max(words - at_each_end)..words) {
            let address = frame.sp.plus(region.offset + index * abi.word());
            let Some(value) = target.read_word(address).map(Hex) else { continue };
            let names = occupancy.names_at(address);
            let name = match &*region.name {
                SAVE_AREA => format!("saved {}", Reg::new(16 + index as u8)),
                _ if !names.is_empty() => names.join(", "),
                ARGUMENT_HOMES => format!("home of argument {}", index + 1),
                STRUCT_POINTER => STRUCT_POINTER.to_owned(),
                _ => String::new(),
            };
            let adjoins = |last: &&mut Slot| {
                Addr::from(last.address).plus(last.count * abi.word()) == address
            };
            match slots.last_mut().filter(adjoins) {
                Some(last) if last.name == name && last.value == value => last.count += 1,
                _ => slots.push(Slot {
                    place: place(frame, abi, address),
                    address: address.into(),
                    name,
                    value,
                    stale: region.name == SAVE_AREA && frame.window != Home::Spilled(frame.sp),
                    count: 1,
                }),
            }
        }
    }
    slots
}
