//! Names the parts and the words of a frame.

use sparcwalk_isa::Reg;

use super::{Hex, Region, Slot};
use crate::{Abi, Addr, Frame, FrameKind, Home, Target};

pub(super) const SAVE_AREA: &str = "save area";
const STRUCT_POINTER: &str = "struct pointer";
const ARGUMENT_HOMES: &str = "argument homes";

/// Slots are listed for at most this many bytes of one frame.
const MOST_LISTED_BYTES: u64 = 16 << 20;

pub(super) fn regions(frame: &Frame, abi: Abi) -> Vec<Region> {
    let mut starts = vec![(SAVE_AREA, 0)];
    if frame.kind == FrameKind::Leaf {
        starts.push(("locals", abi.save_area_size()));
    } else {
        starts.extend(abi.struct_pointer_offset().map(|offset| (STRUCT_POINTER, offset)));
        starts.push((ARGUMENT_HOMES, abi.argument_homes_offset()));
        starts.push(("locals and stack arguments", abi.fixed_area_size()));
    }
    let size = frame.size.unwrap_or(abi.save_area_size());
    let ends = starts.iter().skip(1).map(|(_, start)| size.min(*start)).chain([size]);
    (starts.iter().zip(ends))
        .filter(|((_, start), end)| start < end)
        .map(|(&(name, offset), end)| Region { name: name.into(), offset, size: end - offset })
        .collect()
}

/// A stack address as the frame's code would write it, less the bias.
pub(super) fn place(frame: &Frame, abi: Abi, address: Addr) -> String {
    let above_sp = address.since(frame.sp);
    match frame.caller_sp.filter(|_| frame.kind != FrameKind::Leaf) {
        Some(fp) if above_sp >= abi.fixed_area_size() as i64 => {
            format!("%fp{:+}", address.since(fp))
        }
        _ => format!("%sp{above_sp:+}"),
    }
}

/// A variable's name and the memory that it takes.
pub(super) struct Occupant {
    pub name: String,
    pub address: Addr,
    pub size: u64,
}

pub(super) fn slots(frame: &Frame, occupants: &[Occupant], target: &dyn Target) -> Vec<Slot> {
    let abi = Abi::of(target.arch());
    let mut slots: Vec<Slot> = Vec::new();
    for region in regions(frame, abi) {
        for index in 0..region.size.min(MOST_LISTED_BYTES) / abi.word() {
            let address = frame.sp.plus(region.offset + index * abi.word());
            let Some(value) = target.read_word(address).map(Hex) else { continue };
            let overlaps = |occupant: &&Occupant| {
                (1 - abi.word() as i64..occupant.size as i64)
                    .contains(&address.since(occupant.address))
            };
            let names: Vec<&str> = occupants.iter().filter(overlaps).map(|o| &*o.name).collect();
            let name = match &*region.name {
                SAVE_AREA => format!("saved {}", Reg::new(16 + index as u8)),
                _ if !names.is_empty() => names.join(", "),
                ARGUMENT_HOMES => format!("home of argument {}", index + 1),
                STRUCT_POINTER => STRUCT_POINTER.to_owned(),
                _ => String::new(),
            };
            match slots.last_mut() {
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
