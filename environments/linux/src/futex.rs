//! Futexes, on which the C library builds its mutexes, condition variables and joins.

use sparcwalk_isa::Addr;

use crate::{
    call::{Awaited, Call, CallResult, Errno},
    threads::Threads,
    time::Clock,
};

const COMMAND: i32 = 0x7f;
const ON_CALENDAR_CLOCK: i32 = 0x100;
const WAIT: i32 = 0;
const WAKE: i32 = 1;
const REQUEUE: i32 = 3;
const COMPARE_AND_REQUEUE: i32 = 4;
const WAIT_BITSET: i32 = 9;
const WAKE_BITSET: i32 = 10;

const HAS_WAITERS: u64 = 0x8000_0000;
const OWNER_DIED: u64 = 0x4000_0000;
/// As in the kernel, so that a list with a cycle ends.
const ROBUST_LIST_LIMIT: usize = 2048;

impl Threads {
    pub fn futex(&mut self, call: &mut Call) -> CallResult {
        let (address, command, count) = (call.pointer(0), call.int(1) & COMMAND, call.int(2));
        let has_bits = matches!(command, WAIT_BITSET | WAKE_BITSET);
        let bits = if has_bits { call.int(5) as u32 } else { u32::MAX };
        if !address.is_aligned(4) || bits == 0 {
            return Err(Errno::Invalid);
        }
        let expect = |value: i32| {
            let [found] = call.read_fields(address, 4)?;
            if found as i32 == value { Ok(()) } else { Err(Errno::TryAgain) }
        };
        match command {
            WAIT | WAIT_BITSET => {
                let deadline = call.optional_timespec(3)?.map(|time| match command {
                    WAIT => call.after(time),
                    _ if call.int(1) & ON_CALENDAR_CLOCK != 0 => call.when(Clock::Calendar, time),
                    _ => time,
                });
                expect(call.int(2))?;
                call.wait(Awaited::Futex { address, bits, turn: call.now.instructions }, deadline)
            }
            WAKE | WAKE_BITSET => Ok(self.release(address, bits, count.max(1), None)),
            REQUEUE | COMPARE_AND_REQUEUE => {
                if command == COMPARE_AND_REQUEUE {
                    expect(call.int(5))?;
                }
                let woken = self.release(address, bits, count, None);
                Ok(woken + self.release(address, bits, call.int(3), Some(call.pointer(4))))
            }
            _ => Err(Errno::NotImplemented),
        }
    }

    /// Wakes up to `count` waiters, or moves them to another futex. Gives their number.
    fn release(&mut self, futex: Addr, wanted: u32, count: i32, other: Option<Addr>) -> u64 {
        let waits = self.all_mut().filter_map(|task| task.wait.as_mut());
        let mut waiters: Vec<_> = waits
            .filter(|wait| !wait.is_over)
            .filter_map(|wait| match &mut wait.awaited {
                Awaited::Futex { address, bits, turn }
                    if *address == futex && *bits & wanted != 0 =>
                {
                    Some((*turn, address, &mut wait.is_over))
                }
                _ => None,
            })
            .collect();
        waiters.sort_by_key(|(turn, ..)| *turn);
        waiters.truncate(count.max(0) as usize);
        for (_, address, is_over) in &mut waiters {
            **address = other.unwrap_or(futex);
            **is_over = other.is_none();
        }
        waiters.len() as u64
    }

    /// Tells the threads that wait for the running one, or for its robust mutexes, that it ends.
    pub fn announce_exit(&mut self, call: &mut Call) {
        if let Some(head) = self.running().robust_list {
            // The kernel too gives up at a list that it cannot read.
            self.abandon_mutexes(head, call).ok();
        }
        if let Some(futex) = self.running().exit_futex
            && call.write_fields(futex, 4, &[0]).is_ok()
        {
            self.release(futex, u32::MAX, 1, None);
        }
    }

    fn abandon_mutexes(&mut self, head: Addr, call: &mut Call) -> Result<(), Errno> {
        let [mut entry, offset] = call.read_fields(head, call.word())?;
        for _ in 0..ROBUST_LIST_LIMIT {
            // The low bit of a link is a flag.
            let place = Addr(entry & !1);
            if place == head {
                break;
            }
            [entry] = call.read_fields(place, call.word())?;
            let futex = call.hardware.cpu.address(place.plus(offset).0);
            let [state] = call.read_fields(futex, 4)?;
            if state & !(HAS_WAITERS | OWNER_DIED) == self.running_tid() {
                call.write_fields(futex, 4, &[state & HAS_WAITERS | OWNER_DIED])?;
                self.release(futex, u32::MAX, 1, None);
            }
        }
        Ok(())
    }
}
