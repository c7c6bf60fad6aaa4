//! The runtime's state, and its place beside the machine.

use std::{collections::BTreeMap, sync::Arc};

use sparcwalk_classes::ClassPath;
use sparcwalk_dumps::ManagedStats;
use sparcwalk_executable::Module;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Answer, Cause, Console, Environment, Hardware, Trap};
use sparcwalk_walker::{
    StackWalker,
    code_map::{Added, CodeMap, CodeMapFile, Setting},
};

use crate::{
    Findings, Options, RuntimeRule, Store,
    code::CodeCache,
    effort::Effort,
    emit::Assembler,
    guest::Guest,
    heap::{Heap, Work},
    layout::trap,
    link::{ClassId, Classes, Initialization},
    memory::{ReadMemory, Region},
    raise::Raise,
    stubs::{Generated, Stubs},
    threads::Threads,
};

/// All that the runtime knows outside guest memory. [`sparcwalk_simulator::Machine::environment`] gives it.
#[derive(Clone)]
pub struct Vm {
    pub(crate) options: Options,
    pub(crate) class_path: Arc<ClassPath>,
    /// The arguments of `main`.
    pub(crate) arguments: Arc<[String]>,
    /// It walks its own stacks as anyone else would: with the code map, and nothing more.
    pub(crate) walker: StackWalker,
    pub(crate) code_version: u64,
    /// The code that it starts from.
    pub(crate) boot_module: Module,
    pub(crate) stubs: Arc<Stubs>,
    pub(crate) instructions: Region,
    pub(crate) bytecodes: Region,
    pub(crate) metadata: Region,
    pub(crate) classes: Arc<Classes>,
    /// For each class.
    pub(crate) initialization: Vec<Initialization>,
    /// What each class that has failed to initialize threw, and in which thread.
    pub(crate) failed_initializers: BTreeMap<ClassId, Arc<str>>,
    pub(crate) code: CodeCache,
    pub(crate) heap: Heap,
    pub(crate) threads: Threads,
    pub(crate) effort: Effort,
    pub(crate) failure: Option<Raise>,
}

/// The runtime at work on its guest.
pub(crate) struct Jvm<'a> {
    pub vm: &'a mut Vm,
    pub guest: Guest<'a>,
}

impl Vm {
    /// Describes all the code that it has made, and every method that has run.
    pub fn code_map(&self) -> &Arc<CodeMap> {
        self.walker.code_map()
    }

    /// Counts since the program began.
    pub fn stats(&self) -> ManagedStats {
        let (compilations, deopts) = (self.code.compilations, self.code.deopts);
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
        self.failure.clone().map(Raise::into_message)
    }
}

impl Jvm<'_> {
    pub fn edit_code_map<R>(&mut self, edit: impl FnOnce(&mut CodeMap, Setting<'_>) -> R) -> R {
        self.vm.code_version += 1;
        self.vm.walker.edit_code_map(self.guest.abi(), edit)
    }

    /// The entries are checked as those of a user's file are.
    pub fn register(&mut self, file: CodeMapFile) -> Result<Added, Raise> {
        let added = self.edit_code_map(|map, setting| map.add(file, setting));
        added.map_err(|error| Raise::Fatal(format!("its own code map is refused: {error}")))
    }

    /// An assembler for the code that is installed next.
    pub fn assembler(&self) -> Assembler {
        Assembler::new(self.guest.abi(), self.vm.instructions.next())
    }

    /// Puts code in the code cache and in the code map.
    pub fn install(&mut self, Generated { assembler, blob }: Generated) -> Result<Addr, Raise> {
        let failed = |cause| Raise::Fatal(format!("`{}` cannot be assembled: {cause}", blob.name));
        let bytes = assembler.finish().map_err(failed)?;
        let start = self.vm.instructions.take(bytes.len() as u64)?;
        self.guest.write(start, &bytes);
        blob.deopt_handler.iter().for_each(|handler| self.guest.add_deopt_handler(handler.get()));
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
            Raise::Deadlock => Cause::Deadlock,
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
        match &self.failure {
            Some(Raise::BadRoot(cause)) => {
                return vec![(RuntimeRule::RootNotObject, format!("In this collection, {cause}."))];
            }
            Some(_) => return Findings::new(),
            None => {}
        }
        let mut jvm = Jvm { vm: self, guest: Guest { hardware } };
        let mut findings = Findings::from_iter(store.and_then(|store| jvm.audit_store(store)));
        let audited =
            jvm.audit_collection(&mut findings).and_then(|()| jvm.audit_depths(&mut findings));
        if let Err(raise) = audited {
            findings.push((
                RuntimeRule::RootNotObject,
                format!("The heap cannot be checked: {}.", raise.into_message()),
            ));
        }
        findings
    }
}
