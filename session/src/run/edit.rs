//! Changes a run from outside: its code maps, its pc, and the edits that the walker works out.

use std::path::Path;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{InterruptError, PlantedFrame};
use sparcwalk_walker::{
    Location, Target,
    code_map::{Added, CodeMapError, CodeMapFile, HOOK_DESCRIPTOR},
    managed::{Edit, Unpacked, UnpackedFrame},
    software::SoftwareVm,
};

use crate::{EditError, Error, RegistrationError, Run, arrivals::may_move, files::read_text};

impl Run<'_> {
    /// Moves execution to `pc`, which is an arrival though it takes no step.
    pub fn jump(&mut self, pc: Addr) {
        self.machine.set_pc(pc, pc.plus(4));
        self.counted_step = None;
    }

    /// Requests an interrupt of a bare-metal program.
    pub fn interrupt(&mut self, level: u8) -> Result<(), InterruptError> {
        let pc = self.machine.thread().pc();
        self.machine.interrupt(level)?;
        // Entering the trap table is an arrival, though it takes no step.
        self.counted_step = self.counted_step.filter(|_| self.machine.thread().pc() == pc);
        Ok(())
    }

    /// Gives the walker the runtime's code map as it is now; `false` if there is no runtime.
    pub(super) fn follow_runtime(&mut self) -> bool {
        let map = self.vm().map(|vm| vm.code_map().clone());
        map.map(|map| self.walker.set_code_map(map)).is_some()
    }

    /// Reads a code map file and adds its entries.
    pub(super) fn load_code_map(&mut self, path: &Path) -> Result<(), Error> {
        let file = CodeMapFile::parse(&read_text(path)?).map_err(|it| Error::in_json(path, it))?;
        self.add_code_map(file).map_err(|error| Error::in_file(path, error))
    }

    /// Adds all of a code map's entries, or none if one is at fault.
    pub fn add_code_map(&mut self, file: CodeMapFile) -> Result<(), CodeMapError> {
        let added = self.walker.edit_code_map(self.abi(), |map, setting| map.add(file, setting))?;
        self.announce_code(&Added::default(), &added);
        Ok(())
    }

    /// Reads the running thread's software stack, if a code map gives it one.
    pub fn with_software_vm<R>(&self, read: impl FnOnce(&SoftwareVm<'_>) -> R) -> Option<R> {
        let thread = self.machine.thread();
        SoftwareVm::new(&thread, self.walker.code_map(), self.walker.rules()).map(|vm| read(&vm))
    }

    fn announce_code(&mut self, gone: &Added, new: &Added) {
        self.machine.hardware.change_deopt_handlers(&gone.deopt_handlers, &new.deopt_handlers);
        let map = self.walker.code_map();
        if self.watch.awaited_places().any(|it| may_move(it, gone, map) || may_move(it, new, map)) {
            self.relocate_stops();
        }
    }

    /// Takes in what the guest registers, as it reaches the hook.
    pub(super) fn answer_hook(&mut self) -> Result<(), RegistrationError> {
        let (descriptor, abi) = (self.symbols().address_of(HOOK_DESCRIPTOR)?, self.abi());
        let thread = self.machine.thread();
        let answer = self
            .walker
            .edit_code_map(abi, |map, setting| map.answer_hook(&thread, descriptor, setting));
        // An entry that is refused has still taken out what it was to replace.
        let [gone, new] = answer.inspect_err(|_| self.relocate_stops()).map_err(Box::new)?;
        self.announce_code(&gone, &new);
        Ok(())
    }

    /// Changes the running thread, as `deoptimize`, `patch_pc`, `unpack` and their kin ask.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<(), EditError> {
        for edit in edits {
            match *edit {
                Edit::FlushWindows => self.machine.flush_windows()?,
                Edit::Jump(pc) => self.jump(pc),
                Edit::Write { location, size, value } => {
                    self.write(location, size, value)?;
                    self.machine.hardware.adopt_write(location, size);
                }
            }
        }
        Ok(())
    }

    /// Replaces the youngest frame with those that `unpack` has laid out, in the true stack too.
    pub fn unpack(&mut self, unpacked: &Unpacked) -> Result<(), EditError> {
        self.apply(&unpacked.edits)?;
        if let Some((_, waiting)) = unpacked.frames.split_last() {
            let plant = |frame: &UnpackedFrame| PlantedFrame {
                pc: frame.pc.offset(-8),
                sp: frame.sp,
                unextended_sp: frame.unextended_sp,
            };
            self.machine.hardware.adopt_frames(&waiting.iter().map(plant).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn write(&mut self, location: Location, size: u64, value: u64) -> Result<(), EditError> {
        match location {
            Location::Cpu(reg) => self.machine.set_register(reg, value),
            Location::Window(window, reg) => self.machine.set_window_register(window, reg, value),
            Location::Float(reg) => return Err(EditError::Float(reg)),
            Location::SaveArea(address) | Location::Memory(address) => {
                if !self
                    .machine
                    .write_memory(address, &value.to_be_bytes()[8 - size.min(8) as usize..])
                {
                    return Err(EditError::Unmapped(address));
                }
            }
        }
        Ok(())
    }
}
