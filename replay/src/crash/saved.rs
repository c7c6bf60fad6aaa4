//! All that was saved of a crash, whatever the kind of its file.

use sparcwalk_crashes::{Crash, Name, Producer, Thread};
use sparcwalk_executable::Module;
use sparcwalk_isa::Addr;
use sparcwalk_session::Run;
use sparcwalk_simulator::AnyRegister;
use sparcwalk_walker::Target;

use super::{fault, memory::CrashMemory};

pub(super) struct Saved {
    pub crash: Crash,
    pub memory: CrashMemory,
    pub auxiliary_vector: Option<Vec<u8>>,
}

impl Saved {
    pub fn of_log(mut crash: Crash) -> Saved {
        let mut memory = CrashMemory::unbounded(crash.arch);
        for part in std::mem::take(&mut crash.memory) {
            memory.add(part.address, part.bytes);
        }
        if fault::is_fetch(&crash) {
            // Whatever returned to that pc is no code either.
            let pc = crash.threads[0].pc.0;
            memory.unknown_code.remove(pc.saturating_sub(8)..pc.saturating_add(4).max(1));
        }
        Saved { crash, memory, auxiliary_vector: None }
    }

    /// Of the registers it has only the pcs, since a capture's threads need no rebuilding.
    pub fn of_capture(run: &Run<'_>) -> Saved {
        let (thread, saved) = (run.machine.thread(), &run.machine.hardware.memory);
        let functions = run.symbols().symbols().iter().filter_map(|it| {
            let function =
                run.symbols().function_at(it.address).filter(|f| f.start == it.address)?;
            Some(Name { name: it.name.clone(), code: function.start..function.end })
        });
        let npc = thread.knows(AnyRegister::Npc).then(|| thread.npc());
        let crash = Crash {
            threads: vec![Thread { pc: thread.pc(), npc, ..Thread::default() }],
            names: functions.collect(),
            ..Crash::new(Producer::Capture, thread.arch())
        };
        let mut memory = CrashMemory::unbounded(crash.arch);
        saved.mapped_ranges().for_each(|range| memory.add(Addr(range.start), saved.peek(&range)));
        Saved { crash, memory, auxiliary_vector: None }
    }

    /// Takes the code and the constants of `modules` for those of the crash.
    pub fn admit(&mut self, modules: &[Module]) {
        let is_one_image = match self.crash.producer {
            Producer::Rtems | Producer::Zephyr | Producer::QemuUser => true,
            // A kernel has modules and processes, and a runtime makes code.
            _ => false,
        };
        for Module { image, .. } in modules {
            if is_one_image && image.elf.as_ref().is_none_or(|elf| elf.interpreter.is_none()) {
                self.memory.unknown_code.clear();
            }
            self.memory.add_image(image);
        }
    }
}
