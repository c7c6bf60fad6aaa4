//! `fcntl` and `ioctl`. Nothing is a terminal, so only the requests that any descriptor takes are
//! known.

use super::{Files, Object, transfer::read_console};
use crate::{
    call::{CHUNK, Call, CallResult, Errno},
    open_flags::*,
};

const F_DUPFD: i32 = 0;
const F_GETFD: i32 = 1;
const F_SETFD: i32 = 2;
const F_GETFL: i32 = 3;
const F_SETFL: i32 = 4;
/// `F_SETLK` and `F_SETLKW` in both sizes. No other process could hold a lock.
const SET_LOCK: [i32; 4] = [8, 9, 13, 14];
const GET_LOCK: [i32; 2] = [7, 12];
const F_UNLCK: u64 = 3;
const F_DUPFD_CLOEXEC: i32 = 1030;

// From the kernel's `asm/ioctls.h`.
const FIOCLEX: u32 = 0x2000_6601;
const FIONCLEX: u32 = 0x2000_6602;
const FIONBIO: u32 = 0x8004_667e;
const FIONREAD: u32 = 0x4004_667f;

impl Files {
    pub(super) fn control(&mut self, call: &mut Call) -> CallResult {
        let (number, argument) = (call.int(0), call.int(2));
        let descriptor = self.descriptors.get_mut(&number).ok_or(Errno::BadDescriptor)?;
        match call.int(1) {
            F_DUPFD => return self.duplicate(number, argument, 0),
            F_DUPFD_CLOEXEC => return self.duplicate(number, argument, O_CLOEXEC),
            F_GETFD => return Ok(descriptor.closes_on_exec.into()),
            F_GETFL => return Ok(self.get(number)?.flags as u64),
            F_SETFD => descriptor.closes_on_exec = argument & 1 != 0,
            F_SETFL => {
                let file = self.get(number)?;
                file.flags = file.flags & O_ACCMODE | argument & (O_APPEND | O_NONBLOCK);
            }
            command if GET_LOCK.contains(&command) => {
                return call.write_fields(call.pointer(2), 2, &[F_UNLCK]);
            }
            command if SET_LOCK.contains(&command) => {}
            _ => return Err(Errno::Invalid),
        }
        Ok(0)
    }

    pub(super) fn control_device(&mut self, call: &mut Call) -> CallResult {
        let (number, request) = (call.int(0), call.int(1) as u32);
        let descriptor = self.descriptors.get_mut(&number).ok_or(Errno::BadDescriptor)?;
        match request {
            FIOCLEX | FIONCLEX => descriptor.closes_on_exec = request == FIOCLEX,
            FIONBIO => {
                let ([is_on], file) = (call.read_fields(call.pointer(2), 4)?, self.get(number)?);
                file.flags = file.flags & !O_NONBLOCK | if is_on != 0 { O_NONBLOCK } else { 0 };
            }
            FIONREAD => {
                let count = self.unread(number, call)?;
                call.write_fields(call.pointer(2), 4, &[count])?;
            }
            _ => return Err(Errno::NotTerminal),
        }
        Ok(0)
    }

    /// Past the end of a file the count is negative, as in Linux.
    fn unread(&mut self, number: i32, call: &mut Call) -> CallResult {
        let file = self.get(number)?;
        let offset = file.offset;
        Ok(match file.object {
            Object::File(file) => self.names.volume.size(file)?.wrapping_sub(offset),
            Object::Pipe(pipe) => self.pipes[&pipe].len() as u64,
            Object::Output(_) | Object::Generated(_) => 0,
            // It waits for input, as a read does, so that the answer does not depend on timing.
            Object::Input => {
                if self.input.is_empty() {
                    self.input.extend(read_console(call, CHUNK as usize)?);
                    call.work += CHUNK / 8;
                }
                self.input.len() as u64
            }
            Object::Random => return Err(Errno::Invalid),
            Object::Null | Object::Zero | Object::Folder(..) => return Err(Errno::NotTerminal),
        })
    }
}
