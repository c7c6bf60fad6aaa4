//! The runtime's place beside the machine, and what others may ask of it.

use std::sync::Arc;

use sparcwalk_dumps::ManagedStats;
use sparcwalk_executable::Module;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Answer, Cause, Console, Environment, Hardware, Trap};
use sparcwalk_walker::code_map::{Added, CodeMap, CodeMapFile, Setting};

use crate::{
    Failure, Findings, Jvm, Raise, Result, RuntimeRule, Store, Vm, emit::Assembler, guest::Guest,
    heap::Work, layout::trap, memory::ReadMemory, stubs::Generated,
};

impl Vm {
    /// Describes all the code that it has made, and every method that has run.
    pub fn code_map(&self) -> &Arc<CodeMap> {
        self.walker.code_map()
    }

    /// Counts since the program began.
    pub fn stats(&self) -> ManagedStats {
        let (compilations, deopts) = (self.code.nmethods.len() as u64, self.code.deopts);
        ManagedStats { compilations, deopts, collections: self.heap.work.collections }
    }

    /// What the collector has done.
    pub fn collector_work(&self) -> Work {
        self.heap.work
    }

    /// Whether the class path has a method that is called `Class.method`, loaded or not.
    pub fn has_method(&self, name: &str) -> bool {
        let title = name.split_once('(').map_or(name, |(title, _)| title);
        let Some((class, method)) = title.rsplit_once('.') else { return false };
        let class = self.class_path.load(&class.replace('.', "/")).ok().flatten();
        class.is_some_and(|class| class.methods.iter().any(|it| it.name == method))
    }

    /// Why it ended the run with [`Cause::HostFailed`].
    pub fn failure(&self) -> Option<String> {
        self.failure.as_ref().map(Raise::to_string)
    }
}

impl Jvm<'_> {
    pub fn edit_code_map<R>(&mut self, edit: impl FnOnce(&mut CodeMap, Setting<'_>) -> R) -> R {
        self.vm.code_version += 1;
        self.vm.walker.edit_code_map(self.guest.abi(), edit)
    }

    /// The entries are checked as those of a user's file are.
    pub fn register(&mut self, file: CodeMapFile) -> Result<Added> {
        let added = self.edit_code_map(|map, setting| map.add(file, setting));
        added.map_err(|error| Failure::CodeMap(error).into())
    }

    /// An assembler for the code that is installed next.
    pub fn assembler(&self) -> Assembler {
        Assembler::new(self.guest.abi(), self.vm.instructions.next())
    }

    /// Puts code in the code cache and in the code map.
    pub fn install(&mut self, Generated { assembler, blob }: Generated) -> Result<Addr> {
        let bytes = assembler.finish(&blob.name)?;
        let start = self.vm.instructions.take(bytes.len() as u64)?;
        self.guest.write(start, &bytes);
        if let (Some(handler), Some(truth)) =
            (&blob.deopt_handler, &mut self.guest.hardware.thread.truth)
        {
            truth.add_deopt_handler(handler.get());
        }
        let mut file = CodeMapFile::default();
        file.blobs.push(blob);
        self.register(file).map(|_| start)
    }
}

impl Environment for Vm {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        let Some(number) = hardware.serve_trap(trap)? else { return Ok(Answer::Retry) };
        let mut jvm = Jvm { vm: self, guest: Guest { hardware } };
        let answer = match number {
            trap::SERVICE => jvm.serve(console),
            trap::ARITHMETIC => jvm.slow_arithmetic().map(|()| Answer::Done),
            _ => return Err(Cause::UnknownTrap(number)),
        };
        if matches!(answer, Ok(Answer::Done)) {
            hardware.cpu.advance();
        }
        answer.map_err(|raise| match raise {
            Raise::Fatal(failure) if *failure == Failure::Deadlock => Cause::Deadlock,
            raise => {
                self.failure = Some(raise);
                Cause::HostFailed
            }
        })
    }

    fn wake(&mut self, hardware: &mut Hardware, _: &mut dyn Console) -> Result<(), Cause> {
        Jvm { vm: self, guest: Guest { hardware } }.end_turn();
        Ok(())
    }

    fn modules(&self) -> (&[Module], u64) {
        (std::slice::from_ref(&self.boot_module), self.code_version)
    }
}

impl Vm {
    /// The rules of the heap and of managed frames that are broken before the instruction at the
    /// pc, which makes `store`. Ask once more if that instruction faults.
    pub fn audit(&mut self, hardware: &mut Hardware, store: Option<Store>) -> Findings {
        let finding = |message| (RuntimeRule::RootNotObject, message);
        match &self.failure {
            Some(Raise::Fatal(cause)) if matches!(**cause, Failure::Root(_)) => {
                return vec![finding(format!("In this collection, {cause}."))];
            }
            Some(_) => return Findings::new(),
            None => {}
        }
        let mut jvm = Jvm { vm: self, guest: Guest { hardware } };
        let mut findings = Findings::from_iter(store.and_then(|store| jvm.audit_store(store)));
        let audited =
            jvm.audit_collection(&mut findings).and_then(|()| jvm.audit_depths(&mut findings));
        findings
            .extend(audited.err().map(|it| finding(format!("The heap cannot be checked: {it}."))));
        findings
    }
}
