//! What GDB may ask of a stopped program.

use std::{convert::Infallible, sync::Arc};

use gdbstub::{
    common::Tid,
    target::{
        Target, TargetError, TargetResult,
        ext::{
            auxv::AuxvOps,
            base::{
                BaseOps,
                multithread::{MultiThreadBase, MultiThreadResumeOps},
            },
            breakpoints::{
                Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint,
                HwWatchpointOps, SwBreakpoint, SwBreakpointOps, WatchKind,
            },
            host_io::HostIoOps,
            monitor_cmd::MonitorCmdOps,
            target_description_xml_override::{
                TargetDescriptionXmlOverride, TargetDescriptionXmlOverrideOps,
            },
            thread_extra_info::ThreadExtraInfoOps,
        },
    },
};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_session::{
    Ending,
    tasks::{SuspendedTask, Task, Tasks, Waiting},
};
use sparcwalk_simulator::ThreadView;
use sparcwalk_walker::Target as _;

use super::{
    auxv::auxiliary_vector,
    edit::Edit,
    memory,
    motion::{ResumeState, Stops, thread_of},
    registers::Packet,
    timeline::Timeline,
    watchpoints::{LENGTH_LIMIT, Watchpoint},
};

/// All three architectures: the register packet takes its layout from the thread.
pub(super) enum Sparc {}

impl gdbstub::arch::Arch for Sparc {
    type Usize = u64;
    type Registers = Packet;
    type BreakpointKind = usize;
    type RegId = ();
}

pub(super) struct Stub<'a, 'p> {
    pub timeline: Timeline<'a, 'p>,
    pub stops: Stops,
    pub resume: ResumeState,
    /// As they stood when GDB was last told of a stop.
    pub tasks: Tasks,
    /// How the program ended, once GDB has been told that it has.
    pub ending: Option<Ending>,
    pub auxiliary_vector: Option<Vec<u8>>,
    /// The libraries that GDB has opened, by descriptor.
    pub files: Vec<Arc<[u8]>>,
    /// An address is here once for each breakpoint, as it may have one of either kind.
    breakpoints: Vec<Addr>,
}

impl<'a, 'p> Stub<'a, 'p> {
    pub fn new(timeline: Timeline<'a, 'p>) -> Stub<'a, 'p> {
        Stub {
            auxiliary_vector: auxiliary_vector(timeline.run),
            tasks: timeline.run.tasks(),
            timeline,
            stops: Stops::default(),
            resume: ResumeState::default(),
            ending: None,
            files: Vec::new(),
            breakpoints: Vec::new(),
        }
    }

    fn thread(&self, tid: Tid) -> TargetResult<ThreadView<'_>, Self> {
        thread_of(self.timeline.machine(), self.thread_behind(tid)).ok_or(TargetError::NonFatal)
    }

    fn apply(&mut self, edits: Option<Vec<Edit>>) -> TargetResult<(), Self> {
        let has_ended = self.timeline.machine().has_ended() || self.timeline.run.crash().is_some();
        let edits = edits.filter(|edits| edits.is_empty() || !has_ended);
        edits.ok_or(())?.into_iter().for_each(|edit| self.timeline.edit(edit));
        Ok(())
    }
}

/// Copies the part of `whole` that GDB asks for, and gives its length.
pub(super) fn copy_part(whole: &[u8], offset: u64, length: usize, buf: &mut [u8]) -> usize {
    let rest = usize::try_from(offset).ok().and_then(|at| whole.get(at..)).unwrap_or_default();
    let length = length.min(rest.len()).min(buf.len());
    buf[..length].copy_from_slice(&rest[..length]);
    length
}

/// Removes one item that equals `item`; `false` if there is none.
fn remove_one<T: PartialEq>(items: &mut Vec<T>, item: T) -> bool {
    items.iter().position(|other| *other == item).map(|index| items.remove(index)).is_some()
}

impl Target for Stub<'_, '_> {
    type Arch = Sparc;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, Sparc, Infallible> {
        BaseOps::MultiThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_auxv(&mut self) -> Option<AuxvOps<'_, Self>> {
        self.auxiliary_vector.is_some().then_some(self)
    }

    fn support_host_io(&mut self) -> Option<HostIoOps<'_, Self>> {
        Some(self)
    }

    fn support_target_description_xml_override(
        &mut self,
    ) -> Option<TargetDescriptionXmlOverrideOps<'_, Self>> {
        Some(self)
    }
}

impl TargetDescriptionXmlOverride for Stub<'_, '_> {
    fn target_description_xml(
        &self,
        _annex: &[u8],
        offset: u64,
        length: usize,
        buf: &mut [u8],
    ) -> TargetResult<usize, Self> {
        let name = match self.timeline.machine().thread().arch() {
            Arch::V8 => "sparc",
            Arch::V8Plus => "sparc:v8plus",
            Arch::V9 => "sparc:v9",
        };
        let xml = format!("<target version=\"1.0\"><architecture>{name}</architecture></target>");
        Ok(copy_part(xml.as_bytes(), offset, length, buf))
    }
}

impl MultiThreadBase for Stub<'_, '_> {
    fn read_registers(&mut self, packet: &mut Packet, tid: Tid) -> TargetResult<(), Self> {
        let thread = self.thread(tid)?;
        *packet = match self.suspended_task(tid) {
            Some(Task { waiting: Waiting::At(context), .. }) => {
                Packet::of_suspended(&SuspendedTask { context, thread: &thread }, thread)
            }
            Some(_) => return Err(TargetError::NonFatal),
            None => Packet::of(thread),
        };
        Ok(())
    }

    fn write_registers(&mut self, packet: &Packet, tid: Tid) -> TargetResult<(), Self> {
        if self.suspended_task(tid).is_some() {
            return Err(TargetError::NonFatal);
        }
        self.apply(packet.edits(self.thread(tid)?, self.timeline.machine()))
    }

    fn read_addrs(&mut self, start: u64, bytes: &mut [u8], _: Tid) -> TargetResult<usize, Self> {
        // GDB takes a short answer, and asks for the rest.
        let mut length = bytes.len();
        while !memory::read(self.timeline.machine(), Addr(start), &mut bytes[..length]) {
            length = Some(length / 2).filter(|half| *half > 0).ok_or(())?;
        }
        Ok(length)
    }

    fn write_addrs(&mut self, start: u64, bytes: &[u8], _: Tid) -> TargetResult<(), Self> {
        self.apply(memory::write(self.timeline.machine(), Addr(start), bytes))
    }

    fn list_active_threads(&mut self, list: &mut dyn FnMut(Tid)) -> Result<(), Infallible> {
        self.tids().for_each(list);
        Ok(())
    }

    fn support_thread_extra_info(&mut self) -> Option<ThreadExtraInfoOps<'_, Self>> {
        Some(self)
    }

    fn support_resume(&mut self) -> Option<MultiThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl Breakpoints for Stub<'_, '_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Stub<'_, '_> {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.breakpoints.push(Addr(address));
        self.stops.breakpoints.insert(Addr(address));
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        let was_there = remove_one(&mut self.breakpoints, Addr(address));
        if !self.breakpoints.contains(&Addr(address)) {
            self.stops.breakpoints.remove(Addr(address));
        }
        Ok(was_there)
    }
}

/// Neither kind is written to memory, so they are the same.
impl HwBreakpoint for Stub<'_, '_> {
    fn add_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for Stub<'_, '_> {
    fn add_hw_watchpoint(
        &mut self,
        start: u64,
        length: u64,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        let fits = length <= LENGTH_LIMIT;
        let watchpoint = Watchpoint { start: Addr(start), length, kind };
        self.stops.watchpoints.extend(fits.then_some(watchpoint));
        Ok(fits)
    }

    fn remove_hw_watchpoint(
        &mut self,
        start: u64,
        length: u64,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        Ok(remove_one(&mut self.stops.watchpoints, Watchpoint { start: Addr(start), length, kind }))
    }
}
