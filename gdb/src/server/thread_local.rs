//! Answers `qGetTLSAddr`, which gdbstub does not know.

use gdbstub::common::Tid;
use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_program::ThreadStorage;
use sparcwalk_walker::Target;

use super::{motion::thread_of, stub::Stub};

pub(super) const REQUEST: &str = "qGetTLSAddr:";

impl Stub<'_, '_> {
    /// The reply to the request's `THREAD,OFFSET,LINK_MAP`.
    pub(super) fn answer_thread_local(&self, arguments: &str) -> String {
        self.thread_local(arguments).map_or("E01".to_owned(), |address| format!("{:x}", address.0))
    }

    fn thread_local(&self, arguments: &str) -> Option<Addr> {
        // A thread may come after its process, as in `p1.2`.
        let number = |field: &str| u64::from_str_radix(field.rsplit('.').next()?, 16).ok();
        let numbers: Vec<u64> = arguments.split(',').map(number).collect::<Option<_>>()?;
        let [thread, offset, link_map] = numbers[..] else { return None };
        let machine = self.timeline.machine();
        let thread = thread_of(machine, self.thread_behind(Tid::new(thread.try_into().ok()?)?))?;
        let abi = Abi::of(thread.arch());
        // A link map begins with its file's bias. A static program has none.
        let bias = match link_map {
            0 => machine.modules().first().map_or(0, |program| program.bias),
            _ => thread.read_word(abi.address(link_map))?,
        };
        let module = machine.modules().iter().find(|it| abi.address(it.bias) == abi.address(bias));
        let storage = match module.and_then(|module| module.file.as_deref()) {
            Some(library) => ThreadStorage::parse(library),
            None => self.timeline.run.program().thread_storage(),
        };
        let block =
            storage?.block(bias, thread.register(Reg::global(7)), |at| thread.read_word(at));
        Some(block?.plus(offset))
    }
}
