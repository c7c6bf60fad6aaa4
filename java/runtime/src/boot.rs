//! Makes a machine that is about to run a Java program.

use std::sync::Arc;

use sparcwalk_classes::{ClassPath, Type};
use sparcwalk_executable::{Module, ModuleKind, Permissions, Segment};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_simulator::{
    Config, Cpu, Hardware, Machine, Memory, PAGE_SIZE, Thread, TrueStack, page_start,
};
use sparcwalk_walker::{Stack, StackWalker};

use crate::{
    Failure, Jvm, Raise, Result, Vm,
    effort::Effort,
    guest::{DATA, Guest},
    heap::Heap,
    interpreter::{self, DISPATCH_TABLE_BYTES},
    layout::{BYTECODES, CODE, HEAP_TABLES, METADATA, PROFILE, TRANSFER, global},
    memory::Region,
    options::{DEFAULT_HEAP, LARGEST_HEAP, Options},
    services::Service,
    stubs::{self, BootImage, Stubs},
    threads::Threads,
};

/// Why a Java program cannot be started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct BootError(Raise);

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
        return Err(BootError(Failure::HeapSize(heap).into()));
    }
    let BootImage { image, vm_service } = BootImage::new(arch).map_err(BootError)?;
    let (walker, entry) = (StackWalker::new(Arc::new(image.symbol_table())), image.entry);
    let truth = config.track_truth.then(|| TrueStack::new(&image.symbols));
    // The runtime gives each thread its stack.
    let thread = Thread { id: 1, stack: Stack { range: Addr(0)..Addr(0), origin: None }, truth };
    let mut hardware = Hardware::new(Cpu::new(arch, config.windows, entry), thread, Memory::new());
    let (kind, name, image) = (ModuleKind::Program, "program".to_owned(), Arc::new(image));
    let start = |mut guest: Guest<'_>| -> Result<Vm> {
        for Segment { address, bytes, size, permissions } in &image.segments {
            let pages = page_start(address.0)..(address.0 + size).next_multiple_of(PAGE_SIZE);
            guest.map(Addr(pages.start)..Addr(pages.end), *permissions)?;
            guest.hardware.memory.patch(*address, bytes);
        }
        guest.map(CODE, Permissions { execute: true, ..DATA })?;
        for range in [BYTECODES, METADATA, PROFILE, HEAP_TABLES, TRANSFER] {
            guest.map(range, DATA)?;
        }
        let mut metadata = Region::new("classes", global::END..METADATA.end);
        let heap = Heap::new(u64::from(heap) << 20, &mut metadata, &mut guest)?;
        guest.map(heap.extent(), DATA)?;
        let arguments = config.arguments.iter().map(|it| String::from_utf8_lossy(it).into());
        let mut vm = Vm {
            options,
            class_path,
            arguments: arguments.collect(),
            walker,
            code_version: 0,
            boot_module: Module { kind, name, file: None, bias: 0, image },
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
        Ok(vm)
    };
    let vm = start(Guest { hardware: &mut hardware }).map_err(BootError)?;
    Ok(Machine::new(hardware, vm))
}

impl Jvm<'_> {
    fn start(&mut self) -> Result {
        self.generate_shared_code()?;
        self.register(self.vm.heap.describe(&self.guest))?;
        self.open_nursery(true);
        self.add_thread(0)?;
        for (operand, element) in (4..).zip(Type::PRIMITIVES) {
            let class = self.primitive_array_class(element)?;
            let slot = global::ARRAY_CLASSES.plus(4 * operand);
            self.guest.set_short_pointer(slot, self.vm.classes[class].address);
        }
        let main = self.vm.class_path.clone();
        self.load_class(main.main_class())?;
        self.make_main_thread()
    }

    fn generate_shared_code(&mut self) -> Result {
        let mut shared = Stubs::clone(&self.vm.stubs);
        self.install(stubs::call_stub(self.assembler()))?;
        for service in Service::ALL {
            let stub = stubs::service_stub(self.assembler(), *service, shared.vm_service);
            shared.services.push(self.install(stub)?);
        }
        let table = self.vm.metadata.take(DISPATCH_TABLE_BYTES)?;
        let mistake = self.vm.options.mistake;
        let (code, templates) =
            interpreter::generate(self.assembler(), &mut shared, table, mistake);
        for (index, template) in (0..).zip(templates) {
            self.guest.set_short_pointer(table.plus(4 * index), template);
        }
        self.install(code)?;
        shared.deopt_blob = self.install(stubs::deopt_blob(self.assembler(), shared.unpacker))?;
        self.vm.stubs = Arc::new(shared);
        Ok(())
    }
}
