//! Turns a walk into a dump.

use sparcwalk_isa::{Abi, Hex, Reg, RegisterGroup};
use sparcwalk_walker::{
    End, FrameKind, FramePc, Home, Lack, Location, Rule, StackWalker, SymbolTable, Target,
    Violation, demangled, managed::Runtime, printable, software::SoftwareVm,
};

use crate::{
    Extent, FrameDump, FrameValues, InlinedScope, PassedDump, RegisterSet, SoftwareDump,
    SourceInfo, SourceLine, StackDump, VariablePlace, ViolationDump, WindowDump,
    layout::{self, Occupant},
    managed::ManagedReader,
    variables::FrameReader,
};

/// How much of each frame a dump holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Layout, registers and variables.
    #[default]
    Compact,
    /// Those, and every word of the frame.
    Slots,
}

/// Walks one thread and describes each of its frames.
pub fn capture_stack(
    walker: &mut StackWalker,
    target: &impl Target,
    thread: u32,
    source: Option<&dyn SourceInfo>,
    detail: Detail,
) -> StackDump {
    capture_part(walker, target, thread, source, detail, Extent::WHOLE)
}

/// As [`capture_stack`], at a cost that `extent` bounds.
pub fn capture_part(
    walker: &mut StackWalker,
    target: &impl Target,
    thread: u32,
    source: Option<&dyn SourceInfo>,
    detail: Detail,
    mut extent: Extent,
) -> StackDump {
    let symbols = walker.symbols().clone();
    let (mut frames, mut violations) = (Vec::new(), Vec::new());
    let mut report = |violation: Violation, frame: usize| {
        let found = ViolationDump { rule: violation.rule, frame, message: violation.to_string() };
        // A bad sp and the fp that the frame made from it are one fault.
        if violations
            .last()
            .is_none_or(|last: &ViolationDump| (last.rule, last.frame) != (found.rule, frame))
        {
            violations.push(found);
        }
    };
    let runtime = walker.runtime(target);
    let (mut walk, mut is_cut) = (walker.walk(target), false);
    let mut executing = Vec::new();
    while let Some(frame) = walk.next() {
        if extent.is_full(frames.len()) {
            is_cut = true;
            break;
        }
        frame.flaw.into_iter().for_each(|flaw| report(flaw, frames.len()));
        let reader = FrameReader { frame: &frame, registers: walk.registers(), target };
        let (dump, broken) = describe(&reader, &runtime, &symbols, source, detail, extent);
        if let Some(rule) = broken {
            report(Violation { rule, address: frame.sp }, frames.len());
        }
        if let (FramePc::Live { pc, npc }, FrameKind::Native | FrameKind::Leaf, None) =
            (frame.pc, frame.kind, frame.managed)
        {
            executing.push((frames.len(), pc, npc));
        }
        extent.spend(dump.weight());
        frames.push(dump);
    }
    frames.shrink_to_fit();
    let end = (!is_cut).then(|| walk.finish());
    if let Some(End::Broken(violation)) = end {
        report(violation, frames.len().saturating_sub(1));
    }
    for (index, pc, npc) in executing {
        frames[index].full_size = walker.full_size(target, pc, npc);
    }
    let vm = SoftwareVm::new(target, walker.code_map(), walker.rules());
    StackDump {
        software: vm
            .filter(|vm| extent.unsettled || vm.is_settled())
            .map(|vm| SoftwareDump::of(&vm, &symbols, extent)),
        thread,
        end: end.map_or("cut", End::name).to_owned(),
        end_message: end.map_or("the older frames are left out".to_owned(), |end| end.to_string()),
        frames,
        violations,
        ..StackDump::default()
    }
}

/// Reads variables that lie in no frame, such as globals.
pub fn capture_variables(
    walker: &mut StackWalker,
    target: &impl Target,
    variables: &[crate::Variable],
) -> Vec<crate::VariableDump> {
    let mut walk = walker.walk(target);
    let Some(frame) = walk.next() else { return Vec::new() };
    let reader = FrameReader { frame: &frame, registers: walk.registers(), target };
    variables.iter().map(|variable| reader.variable(variable)).collect()
}

/// Also gives the rule that a managed frame breaks.
fn describe(
    reader: &FrameReader<'_>,
    runtime: &Runtime<'_>,
    symbols: &SymbolTable,
    source: Option<&dyn SourceInfo>,
    detail: Detail,
    extent: Extent,
) -> (FrameDump, Option<Rule>) {
    let abi = Abi::of(reader.target.arch());
    let (frame, pc) = (reader.frame, reader.frame.pc.address());
    let function =
        symbols.function_at(frame.code_address()).filter(|function| function.name.is_some());
    let mut dump = FrameDump {
        function: runtime.name(frame, symbols),
        kind: frame.kind,
        pc: pc.into(),
        offset: function.and_then(|function| pc.0.checked_sub(function.start.0)),
        resume: match frame.pc {
            FramePc::Call { resume, .. } => Some(resume.into()),
            FramePc::Live { .. } => None,
        },
        sp: frame.sp.into(),
        size: frame.size,
        full_size: None,
        source: None,
        window: match frame.window {
            Home::Live(window) => WindowDump::Live { number: window.0 },
            Home::Spilled(at) if reader.target.lacks_window_at(at) => WindowDump::Missing,
            Home::Spilled(at) => WindowDump::Spilled { at: at.into() },
        },
        shares_window: frame.shares_window,
        managed: None,
        layout: layout::regions(frame, abi),
        registers: registers(reader),
        inlined: Vec::new(),
        variables: Vec::new(),
        places: Vec::new(),
        note: None,
        slots: Vec::new(),
    };
    let mut occupants = source.map_or(Vec::new(), |source| add_source(&mut dump, reader, source));
    if let (FramePc::Live { .. }, Some(_), None) = (frame.pc, frame.caller_sp, frame.size)
        && reader.target.lacks(Lack::Code(pc))
    {
        let link = reader.register(Reg::O7).map(|link| abi.address(link));
        let call =
            link.map_or("%o7".to_owned(), |at| format!("{} (%o7)", symbols.name_or_address(at)));
        dump.note = Some(format!(
            "without its code, this may be a leaf routine in the window of a caller at {call}"
        ));
    }
    let registers = reader.registers;
    let broken = ManagedReader { runtime, frame, registers, abi, occupants: &mut occupants }
        .describe(&mut dump);
    if detail == Detail::Slots {
        dump.slots =
            layout::slots(frame, &dump.layout, &occupants, reader.target, extent.region_bytes);
    }
    (dump, broken)
}

/// Adds lines, inlined functions and variables, and gives the variables that are in memory.
fn add_source(
    dump: &mut FrameDump,
    reader: &FrameReader<'_>,
    source: &dyn SourceInfo,
) -> Vec<Occupant> {
    let file_and_line = |line: SourceLine| format!("{}:{}", printable(&line.file), line.line);
    // During a call, locations are those that hold at the last byte of its delay slot.
    let moment = match reader.frame.pc {
        FramePc::Live { pc, .. } => pc,
        FramePc::Call { site, .. } => site.plus(7),
    };
    let mut occupants = Vec::new();
    dump.source = source.line(reader.frame.pc.address()).map(file_and_line);
    let shown =
        |it: PassedDump| PassedDump { name: printable(&it.name), place: printable(&it.place) };
    dump.places = source.places(reader.frame.pc.address()).into_iter().map(shown).collect();
    let mut scopes = source.scopes(moment, reader).into_iter().peekable();
    while let Some(scope) = scopes.next() {
        for variable in &scope.variables {
            if let (VariablePlace::Memory(address), Some(size)) = (&variable.place, variable.size) {
                let name = printable(&variable.name);
                occupants.push(Occupant { name, address: *address, size });
            }
        }
        let variables = scope.variables.iter().map(|variable| reader.variable(variable)).collect();
        if scopes.peek().is_some() {
            let source = std::mem::replace(&mut dump.source, scope.inlined_at.map(file_and_line));
            dump.inlined.push(InlinedScope {
                function: demangled(&scope.function),
                bci: None,
                source,
                variables,
            });
        } else {
            dump.variables = variables;
            dump.note = scope.note.as_deref().map(printable);
        }
    }
    occupants
}

fn registers(reader: &FrameReader<'_>) -> Vec<RegisterSet> {
    let (arch, frame) = (reader.target.arch(), reader.frame);
    let calling = matches!(frame.pc, FramePc::Call { .. });
    let mut sets: Vec<(Location, RegisterSet)> = Vec::new();
    for reg in Reg::all() {
        let Some(location) = reader.registers.locate(reg) else { continue };
        let Some(value) = location.read(reader.target) else { continue };
        let (home, value) = match location {
            // A caller's outs are shown once, as its callee's.
            _ if calling && reg.group() == RegisterGroup::Out => continue,
            Location::Cpu(_) => (Location::Cpu(Reg::G0), value),
            // On V8+ a spill keeps 32 bits, so the rest would vary with the number of windows.
            Location::Window(window, _) => {
                (Location::Window(window, Reg::G0), arch.truncate(value))
            }
            Location::SaveArea(slot) => {
                let offset = (reg.number() as i64 % 16) * arch.word_size() as i64;
                (Location::SaveArea(slot.offset(-offset)), value)
            }
            Location::Float(_) | Location::Memory(_) => (location, value),
        };
        let index = sets.iter().position(|(known, _)| *known == home).unwrap_or_else(|| {
            let name = match home {
                Location::Cpu(_) | Location::Float(_) => "processor".to_owned(),
                Location::Window(window, _) => window.to_string(),
                Location::SaveArea(_) => "save area".to_owned(),
                Location::Memory(address) => format!("slot {address}"),
            };
            sets.push((home, RegisterSet { home: name, values: Vec::new() }));
            sets.len() - 1
        });
        sets[index].1.values.push((reg, Hex(value)));
    }
    // Collecting would keep the spare room of `sets`, in each of up to a million frames.
    sets.drain(..).map(|(_, set)| set).collect()
}
