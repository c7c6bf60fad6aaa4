//! Gives a session's walker its code maps, and carries out the edits that `frames` works out.

use std::path::Path;

use sparcwalk_frames::{
    Abi, Location, Target,
    code_map::{CodeMapError, CodeMapFile, HOOK_DESCRIPTOR},
    managed::{Edit, Unpacked, UnpackedFrame},
    software::SoftwareVm,
};
use sparcwalk_simulator::PlantedFrame;

use crate::{Error, Session, files::read_text};

impl Session<'_> {
    pub(crate) fn abi(&self) -> Abi {
        Abi::of(self.machine.thread().arch())
    }

    /// Reads a code map file and adds its entries.
    pub fn load_code_map(&mut self, path: &Path) -> Result<(), Error> {
        let file = CodeMapFile::parse(&read_text(path)?).map_err(|it| Error::in_json(path, it))?;
        self.add_code_map(file).map_err(|error| Error::in_file(path, error))
    }

    /// Adds all of a code map's entries, or none if one is at fault.
    pub fn add_code_map(&mut self, file: CodeMapFile) -> Result<(), CodeMapError> {
        self.walker.edit_code_map(self.abi(), |map, setting| map.add(file, setting).map(drop))?;
        self.announce_code();
        Ok(())
    }

    /// Reads the running thread's software stack, if a code map gives it one.
    pub fn with_software_vm<R>(&self, read: impl FnOnce(&SoftwareVm<'_>) -> R) -> Option<R> {
        let thread = self.machine.thread();
        SoftwareVm::new(&thread, self.walker.code_map(), self.walker.rules()).map(|vm| read(&vm))
    }

    fn announce_code(&mut self) {
        let handlers = self.walker.code_map().blobs().flat_map(|blob| &blob.deopt_handler);
        self.machine.set_deopt_handlers(handlers.map(|handler| handler.get()));
        self.relocate_stops();
    }

    /// Takes in what the guest registers, as it reaches the hook.
    pub(crate) fn answer_hook(&mut self) -> Result<(), String> {
        let (descriptor, abi) = (self.symbols().address_of(HOOK_DESCRIPTOR)?, self.abi());
        let thread = self.machine.thread();
        let answer = self
            .walker
            .edit_code_map(abi, |map, setting| map.answer_hook(&thread, descriptor, setting));
        self.announce_code();
        answer.map_err(|error| error.to_string())
    }

    /// Changes the running thread, as `deoptimize`, `patch_pc`, `unpack` and their kin ask.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<(), String> {
        for edit in edits {
            match *edit {
                Edit::FlushWindows => {
                    self.machine.flush_windows().map_err(|fault| fault.to_string())?
                }
                Edit::Jump(pc) => self.jump(pc),
                Edit::Write { location, size, value } => {
                    self.write(location, size, value)?;
                    self.machine.adopt_write(location, size);
                }
            }
        }
        Ok(())
    }

    /// Replaces the youngest frame with those that `unpack` has laid out, in the true stack too.
    pub fn unpack(&mut self, unpacked: &Unpacked) -> Result<(), String> {
        self.apply(&unpacked.edits)?;
        if let Some((_, waiting)) = unpacked.frames.split_last() {
            let plant = |frame: &UnpackedFrame| PlantedFrame {
                pc: frame.pc.offset(-8),
                sp: frame.sp,
                unextended_sp: frame.unextended_sp,
            };
            self.machine.adopt_frames(&waiting.iter().map(plant).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn write(&mut self, location: Location, size: u64, value: u64) -> Result<(), String> {
        match location {
            Location::Cpu(reg) => self.machine.set_register(reg, value),
            Location::Window(window, reg) => self.machine.set_window_register(window, reg, value),
            Location::Float(reg) => return Err(format!("{reg} cannot be written")),
            Location::SaveArea(address) | Location::Memory(address) => {
                if !self
                    .machine
                    .write_memory(address, &value.to_be_bytes()[8 - size.min(8) as usize..])
                {
                    return Err(format!("nothing is mapped at {address}"));
                }
            }
        }
        Ok(())
    }
}
