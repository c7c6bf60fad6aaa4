//! `poll` and `select`. Only a pipe of the guest's own is ever not ready.

use std::time::Duration;

use sparcwalk_isa::Addr;

use super::{Files, Object, OpenFile, transfer::PIPE_CAPACITY};
use crate::{
    MAX_DESCRIPTORS, Process, SystemCall,
    call::{Awaited, Call, CallResult, Errno},
    meter::ITEM_WORK,
    time::Clock,
};

const POLLIN: u64 = 0x1;
const POLLPRI: u64 = 0x2;
const POLLOUT: u64 = 0x4;
const POLLERR: u64 = 0x8;
const POLLHUP: u64 = 0x10;
const POLLNVAL: u64 = 0x20;
/// What counts for each of the three sets of `select`.
const SELECTED: [u64; 3] = [POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI];

/// How many descriptors are ready, and the fields that say which: each with its address and size.
type ReadyFields = (u64, Vec<(Addr, usize, u64)>);

impl Files {
    fn readiness(&mut self, number: i32) -> Result<u64, Errno> {
        let file = self.get(number)?;
        let (reads, writes) = (file.is_readable(), file.is_writable());
        let when = |holds: bool, event: u64| if holds { event } else { 0 };
        let Object::Pipe(pipe) = file.object else {
            return Ok(when(reads, POLLIN) | when(writes, POLLOUT));
        };
        let held = self.pipes[&pipe].len();
        Ok(when(reads && held > 0, POLLIN)
            | when(writes && held < PIPE_CAPACITY, POLLOUT)
            | when(!self.pipe_ends(pipe).any(OpenFile::is_writable), POLLHUP)
            | when(!self.pipe_ends(pipe).any(OpenFile::is_readable), POLLERR))
    }

    fn poll(&mut self, call: &Call) -> Result<ReadyFields, Errno> {
        if !(0..=MAX_DESCRIPTORS).contains(&call.int(1)) {
            return Err(Errno::Invalid);
        }
        let (mut ready, mut fields) = (0, Vec::new());
        for entry in (0..call.int(1) as u64).map(|index| call.pointer(0).plus(8 * index)) {
            let [number, events] = call.read_fields(entry, 4)?;
            let wanted = events >> 16 | POLLERR | POLLHUP;
            let found = match number as i32 {
                ..0 => 0,
                number => self.readiness(number).map_or(POLLNVAL, |events| events & wanted),
            };
            ready += u64::from(found != 0);
            fields.push((entry.plus(6), 2, found));
        }
        Ok((ready, fields))
    }

    fn select(&mut self, call: &Call) -> Result<ReadyFields, Errno> {
        let count =
            usize::try_from(call.int(0).min(MAX_DESCRIPTORS)).map_err(|_| Errno::Invalid)?;
        let (word, mut ready, mut fields) = (call.word(), 0, Vec::new());
        for (argument, events) in (1..).zip(SELECTED) {
            let Some(set) = call.optional_pointer(argument) else { continue };
            for first in (0..count).step_by(8 * word) {
                let place = set.plus(first as u64 / 8);
                let ([asked], mut found) = (call.read_fields(place, word)?, 0u64);
                for bit in (0..(count - first).min(8 * word)).filter(|bit| asked >> bit & 1 != 0) {
                    found |= u64::from(self.readiness((first + bit) as i32)? & events != 0) << bit;
                }
                ready += u64::from(found.count_ones());
                fields.push((place, word, found));
            }
        }
        Ok((ready, fields))
    }
}

impl Process {
    /// Any form of `poll` or `select`.
    pub(crate) fn await_files(&mut self, name: SystemCall, call: &mut Call) -> CallResult {
        use SystemCall::*;
        let earlier_deadline = self.threads.running_mut().poll_deadline.take();
        let (timeout, mask) = match name {
            Poll => (u64::try_from(call.int(2)).ok().map(Duration::from_millis), None),
            Ppoll | PpollTime64 => (call.optional_timespec(2)?, call.optional_pointer(3)),
            Select | NewSelect => {
                (call.optional_pointer(4).map(|at| call.timeval(at)).transpose()?, None)
            }
            _ => {
                let pair = call.optional_pointer(5).map(|at| call.read_fields(at, call.word()));
                let mask = pair.transpose()?.map(|[mask]| Addr(mask)).filter(|mask| mask.0 != 0);
                (call.optional_timespec(4)?, mask)
            }
        };
        let deadline = earlier_deadline.or(timeout.map(|length| call.after(length)));
        let is_poll = matches!(name, Poll | Ppoll | PpollTime64);
        let (ready, fields) =
            if is_poll { self.files.poll(call)? } else { self.files.select(call)? };
        // The ends of each pipe are searched for.
        let count = call.int(is_poll.into()).clamp(0, MAX_DESCRIPTORS) as u64;
        call.work += count * (ITEM_WORK + 8 * self.files.table_size() as u64);
        if ready == 0 && deadline.is_none_or(|deadline| deadline > call.now.on(Clock::Elapsed)) {
            if let Some(mask) = mask {
                self.threads.running_mut().signals.block_while_waiting(call.read_set(mask)?);
            }
            return call.wait(Awaited::Readiness, deadline);
        }
        for (place, size, value) in fields {
            call.write_fields(place, size, &[value])?;
        }
        Ok(ready)
    }
}
