//! Makes a machine that is about to run a Java program.

use std::{ops::Range, sync::Arc};

use sparcwalk_classes::{ClassPath, Type};
use sparcwalk_frames::{Addr, StackWalker};
use sparcwalk_isa::Arch;
use sparcwalk_program::Permissions;
use sparcwalk_simulator::{Config, Guest, Host, LoadError, Machine};

use crate::effort::Effort;
use crate::heap::Heap;
use crate::interpreter::{self, DISPATCH_TABLE_BYTES};
use crate::layout::{BYTECODES, CODE, HEAP_TABLES, METADATA, PROFILE, TRANSFER, global};
use crate::memory::{Region, WriteMemory};
use crate::options::{DEFAULT_HEAP, LARGEST_HEAP, Options};
use crate::raise::Raise;
use crate::services::Service;
use crate::stubs::{self, BootImage, Stubs};
use crate::threads::Threads;
use crate::vm::{Jvm, Vm};

pub(crate) const DATA: Permissions = Permissions { read: true, write: true, execute: false };

/// The element types of `newarray`, from its operand 4 up.
const ARRAY_TYPES: [Type; 8] = [
    Type::Boolean,
    Type::Char,
    Type::Float,
    Type::Double,
    Type::Byte,
    Type::Short,
    Type::Int,
    Type::Long,
];

/// Why a Java program cannot be started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BootError(String);

impl From<LoadError> for BootError {
    fn from(error: LoadError) -> BootError {
        BootError(error.to_string())
    }
}

/// A machine whose first thread is about to run the class path's main class.
///
/// The caller keeps to `max_steps`. The runtime fails if its own work is out of proportion to that.
pub fn boot(
    class_path: Arc<ClassPath>,
    arch: Arch,
    config: &Config,
    options: Options,
    max_steps: Option<u64>,
) -> Result<Machine, BootError> {
    let heap = options.heap.unwrap_or(DEFAULT_HEAP);
    if !(1..=LARGEST_HEAP).contains(&heap) {
        return Err(BootError(format!("a heap has 1 to {LARGEST_HEAP} MiB, not {heap}")));
    }
    let BootImage { image, vm_service } = BootImage::new(arch).map_err(BootError)?;
    let (walker, entry) = (StackWalker::new(Arc::new(image.symbol_table())), image.entry);
    let start = |mut guest: Guest<'_>| -> Result<Box<dyn Host>, Raise> {
        map(&mut guest, CODE, Permissions { execute: true, ..DATA })?;
        for range in [BYTECODES, METADATA, PROFILE, HEAP_TABLES, TRANSFER] {
            map(&mut guest, range, DATA)?;
        }
        let mut metadata = Region::new("classes", global::END..METADATA.end);
        let heap = Heap::new(u64::from(heap) << 20, &mut metadata, &mut guest)?;
        map(&mut guest, heap.extent(), DATA)?;
        let mut vm = Vm {
            options,
            class_path,
            arguments: config
                .arguments
                .iter()
                .map(|it| String::from_utf8_lossy(it).into())
                .collect(),
            walker,
            code_version: 0,
            stubs: Arc::new(Stubs { vm_service, ..Stubs::default() }),
            instructions: Region::new("compiled code and stubs", CODE),
            bytecodes: Region::new("bytecodes", BYTECODES),
            metadata,
            classes: Arc::default(),
            initialization: Vec::new(),
            failed_initializers: Default::default(),
            code: Default::default(),
            heap,
            threads: Threads::new(config.seed, entry),
            effort: Effort::new(max_steps),
            failure: None,
        };
        Jvm { vm: &mut vm, guest }.start()?;
        Ok(Box::new(vm))
    };
    Machine::hosted(image, config, |guest| {
        start(guest).map_err(|raise| BootError(raise.into_message()))
    })
}

fn map(guest: &mut Guest<'_>, range: Range<Addr>, permissions: Permissions) -> Result<(), Raise> {
    let is_mapped = guest.map(range, permissions);
    is_mapped.then_some(()).ok_or_else(|| Raise::Fatal(LoadError::TooLarge.to_string()))
}

impl Jvm<'_> {
    fn start(&mut self) -> Result<(), Raise> {
        self.generate_shared_code()?;
        self.register(self.vm.heap.describe(&self.guest))?;
        self.open_nursery(true);
        self.add_thread(0)?;
        for (operand, element) in (4..).zip(ARRAY_TYPES) {
            let class = self.primitive_array_class(element)?;
            let slot = global::ARRAY_CLASSES.plus(4 * operand);
            self.guest.set_short_pointer(slot, self.vm.classes[class].address);
        }
        let main = self.vm.class_path.clone();
        self.load_class(main.main_class())?;
        self.make_main_thread()
    }

    fn generate_shared_code(&mut self) -> Result<(), Raise> {
        let mut shared = Stubs::clone(&self.vm.stubs);
        self.install(stubs::call_stub(self.assembler()))?;
        for service in Service::ALL {
            let stub = stubs::service_stub(self.assembler(), *service, shared.vm_service);
            shared.services.push(self.install(stub)?);
        }
        let table = self.vm.metadata.take(DISPATCH_TABLE_BYTES)?;
        let generated =
            interpreter::generate(self.assembler(), &shared, table, self.vm.options.mistake);
        for (index, template) in (0..).zip(generated.dispatch_table) {
            self.guest.set_short_pointer(table.plus(4 * index), template);
        }
        self.install(generated.code)?;
        shared.interpreter = generated.entry;
        shared.reexecute_past_stop = generated.reexecute_past_stop;
        shared.deopt_blob =
            self.install(stubs::deopt_blob(self.assembler(), generated.unpacker))?;
        self.vm.stubs = Arc::new(shared);
        Ok(())
    }
}
