//! `ioctl`. Nothing is a terminal, so only the requests that any descriptor takes are known.

use super::{Descriptor, Files, O_NONBLOCK, Object};
use crate::call::{CHUNK, Call, CallResult, Errno};

// From the kernel's `asm/ioctls.h`.
const FIOCLEX: u32 = 0x2000_6601;
const FIONCLEX: u32 = 0x2000_6602;
const FIONBIO: u32 = 0x8004_667e;
const FIONREAD: u32 = 0x4004_667f;

impl Files {
    pub(super) fn control_device(&mut self, call: &mut Call) -> CallResult {
        let (number, request) = (call.int(0), call.int(1) as u32);
        let descriptor = self.descriptor(number)?;
        match request {
            FIOCLEX | FIONCLEX => {
                let closes_on_exec = request == FIOCLEX;
                self.descriptors.insert(number, Descriptor { closes_on_exec, ..descriptor });
            }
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
                    let mut bytes = vec![0; CHUNK as usize];
                    let count = call.console.read(&mut bytes)?;
                    call.work += CHUNK / 8;
                    self.input.extend(&bytes[..count]);
                }
                self.input.len() as u64
            }
            Object::Random => return Err(Errno::Invalid),
            Object::Null | Object::Zero | Object::Folder(..) => return Err(Errno::NotTerminal),
        })
    }
}
