//! The text form of a dump. It carries ANSI styles, which the caller strips unless on a terminal.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};
use sparcwalk_isa::Hex;
use sparcwalk_walker::printable;

use crate::{
    Dump, FrameDump, ManagedDump, ManagedStats, RegisterSet, StackDump, Stats, StopDump,
    VariableDump, ViolationDump, WindowDump,
};

pub(crate) const TITLE: Style = Style::new().bold();
pub(crate) const FUNCTION: Style = AnsiColor::Cyan.on_default().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
const LIVE: Style = AnsiColor::Green.on_default();
const SPILLED: Style = AnsiColor::Yellow.on_default();
pub(crate) const WRONG: Style = AnsiColor::Red.on_default().bold();

pub(crate) fn size_in_words(size: Option<u64>) -> String {
    size.map_or("size unknown".to_owned(), |size| format!("{size} bytes"))
}

impl Display for Dump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for stop in &self.stops {
            writeln!(f, "{stop}")?;
        }
        // Nothing was executed, and a crash seldom says how many windows there are.
        if let Some(crash) = self.stops.first().and_then(|stop| stop.crash.as_ref()) {
            return writeln!(f, "{FAINT}{}, from {}{FAINT:#}", self.arch, printable(&crash.source));
        }
        let Stats { instructions, spills, fills, max_depth, managed } = self.stats;
        write!(f, "{FAINT}{}, {} windows: {instructions} instructions, ", self.arch, self.windows)?;
        write!(f, "{spills} spills, {fills} fills, depth up to {max_depth}")?;
        if let Some(ManagedStats { compilations, deopts, collections }) = managed {
            write!(f, "; {compilations} compilations, {deopts} deopts, {collections} collections")?;
        }
        writeln!(f, "{FAINT:#}")
    }
}

impl StopDump {
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(crash) = &self.crash {
            writeln!(f, "{WRONG}{}{WRONG:#}", printable(&crash.fault))?;
            return crash.notes.iter().try_for_each(|note| writeln!(f, "{}", printable(note)));
        }
        write!(f, "{TITLE}Stop {}{TITLE:#}, step {}", printable(&self.at), self.step)?;
        if !self.other_threads.is_empty() || self.stack.name.is_some() {
            write!(f, ", thread {}", self.stack.title())?;
        }
        match &self.instruction {
            Some(instruction) => writeln!(f, ", before `{instruction}`")?,
            None => writeln!(f)?,
        }
        self.fault.iter().try_for_each(|fault| writeln!(f, "{WRONG}Fault:{WRONG:#} {fault}"))
    }
}

impl Display for StopDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_heading(f)?;
        self.stack.fmt(f)?;
        if let Some(crash) = self.crash.as_ref().filter(|it| !it.backtrace.is_empty()) {
            writeln!(f, "\n{TITLE}The report's own backtrace{TITLE:#}, unchecked:")?;
            crash.backtrace.iter().try_for_each(|line| writeln!(f, "   {}", printable(line)))?;
        }
        for stack in &self.other_threads {
            let state = if stack.suspended { ", suspended" } else { "" };
            write!(f, "\n{TITLE}Thread {}{TITLE:#}{state}\n{stack}", stack.title())?;
        }
        if let Some(why) = &self.missing_tasks {
            writeln!(f, "\n{WRONG}Tasks may be missing:{WRONG:#} {}", printable(why))?;
        }
        if !self.heap.is_empty() {
            writeln!(f, "\n{TITLE}Heap{TITLE:#}")?;
        }
        self.heap.iter().try_for_each(|generation| writeln!(f, "   {generation}"))
    }
}

impl StackDump {
    /// Its number, and its name if it has one.
    pub fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("{} \"{}\"", self.thread, printable(name)),
            None => self.thread.to_string(),
        }
    }
}

/// Each frame with its number, and below it the rules that it breaks.
pub(crate) fn write_frames(
    f: &mut Formatter<'_>,
    frames: &[impl Display],
    violations: &[ViolationDump],
) -> fmt::Result {
    let mut violations = violations.iter().peekable();
    for (index, frame) in frames.iter().enumerate() {
        write!(f, "\n#{index} {frame}")?;
        while let Some(violation) = violations.next_if(|violation| violation.frame == index) {
            writeln!(f, "   {WRONG}{}:{WRONG:#} {}", violation.rule, violation.message)?;
        }
    }
    Ok(())
}

impl Display for StackDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.status.iter().try_for_each(|status| writeln!(f, "{status}"))?;
        write_frames(f, &self.frames, &self.violations)?;
        match self.end.as_str() {
            "root" => writeln!(f, "\nThe stack is whole."),
            "dormant" => writeln!(f, "\nIt has not been started."),
            end => {
                writeln!(f, "\n{WRONG}The walk ends early ({end}):{WRONG:#} {}", self.end_message)
            }
        }?;
        self.software.iter().try_for_each(|software| software.fmt(f))
    }
}

impl Display for FrameDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_heading(f)?;
        self.managed.iter().try_for_each(|managed| managed.write_state(f, self.sp))?;
        self.write_layout(f)?;
        self.registers.iter().try_for_each(|set| set.fmt(f))?;
        for scope in &self.inlined {
            write!(f, "   inlined {FUNCTION}{}{FUNCTION:#}", scope.function)?;
            scope.bci.iter().try_for_each(|bci| write!(f, ", bci {bci}"))?;
            scope.source.iter().try_for_each(|source| write!(f, " at {source}"))?;
            writeln!(f)?;
            scope.variables.iter().try_for_each(|variable| writeln!(f, "     {variable}"))?;
        }
        self.variables.iter().try_for_each(|variable| writeln!(f, "   {variable}"))?;
        if !self.places.is_empty() {
            let places: Vec<_> =
                self.places.iter().map(|it| format!("{}: {}", it.name, it.place)).collect();
            writeln!(f, "   {FAINT}by the ABI, {}{FAINT:#}", places.join("; "))?;
        }
        self.note.iter().try_for_each(|note| writeln!(f, "   {FAINT}{note}{FAINT:#}"))?;
        let mut roots = self.managed.iter().flat_map(|managed| managed.roots.iter().flatten());
        roots.try_for_each(|root| {
            write!(f, "   root {} = {}", root.place, root.value)?;
            root.generation.iter().try_for_each(|generation| write!(f, " in {generation}"))?;
            writeln!(f, "  {FAINT}({}){FAINT:#}", root.home)
        })
    }
}

impl ManagedDump {
    fn write_state(&self, f: &mut Formatter<'_>, sp: Hex) -> fmt::Result {
        write!(f, "   in {}", self.blob)?;
        self.bci.iter().try_for_each(|bci| write!(f, ", bci {bci}"))?;
        f.write_str(if self.native { ", a native method" } else { "" })?;
        f.write_str(if self.complete { "" } else { ", frame not complete" })?;
        if self.unextended_sp != sp {
            write!(f, "; unextended sp {}", self.unextended_sp)?;
        }
        if let (Some(handler), Some(original)) = (self.deopt_handler, self.original_pc) {
            write!(
                f,
                "; {SPILLED}deoptimized{SPILLED:#}: handler {handler}, original pc {original}"
            )?;
        }
        writeln!(f)
    }
}

impl FrameDump {
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{FUNCTION}{}{FUNCTION:#}", self.function.as_deref().unwrap_or("??"))?;
        if let Some(offset @ 1..) = self.offset {
            write!(f, "+{offset:#x}")?;
        }
        if let Some(source) = &self.source {
            write!(f, " at {source}")?;
        }
        writeln!(f, "  ({}, {})", self.kind, size_in_words(self.size))?;
        match self.resume {
            Some(resume) => write!(f, "   call at {}, resumes at {resume}", self.pc)?,
            None => write!(f, "   pc {}", self.pc)?,
        }
        if self.resume == Some(Hex(self.pc.0.wrapping_add(12))) {
            write!(f, " (past a struct's size word)")?;
        }
        write!(f, "; sp {}; ", self.sp)?;
        match (self.window, self.shares_window) {
            (WindowDump::Live { number }, false) => {
                writeln!(f, "{LIVE}window {number} is live{LIVE:#}")
            }
            (WindowDump::Live { number }, true) => {
                writeln!(f, "{LIVE}shares window {number}{LIVE:#}")
            }
            (WindowDump::Missing, _) => writeln!(f, "window was not captured"),
            (WindowDump::Spilled { at }, _) if at == self.sp => {
                writeln!(f, "{SPILLED}window is spilled{SPILLED:#}")
            }
            (WindowDump::Spilled { at }, _) => {
                writeln!(f, "{SPILLED}window is spilled at {at}{SPILLED:#}")
            }
        }
    }

    /// Draws the frame from the sp up, so that addresses rise down the page through all frames.
    fn write_layout(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut slots = self.slots.iter().peekable();
        for (index, region) in self.layout.iter().enumerate() {
            let edge = if index == 0 { '┌' } else { '├' };
            write!(f, "   {edge} %sp+{:<5} {}, {} bytes", region.offset, region.name, region.size)?;
            if self.is_stale(region) {
                write!(f, " {FAINT}(stale){FAINT:#}")?;
            }
            writeln!(f)?;
            let end = region.offset.saturating_add(region.size);
            while let Some(slot) =
                slots.next_if(|slot| slot.address.0.wrapping_sub(self.sp.0) < end)
            {
                let style = if slot.stale { FAINT } else { Style::new() };
                let run =
                    if slot.count > 1 { format!(" ({} words)", slot.count) } else { String::new() };
                let line = format!("{:<10} {:>18}  {}{run}", slot.place, slot.value, slot.name);
                writeln!(f, "   │   {style}{}{style:#}", line.trim_end())?;
            }
        }
        match self.size {
            Some(size @ 1..) => writeln!(f, "   └ %sp+{size:<5} end"),
            _ => Ok(()),
        }
    }
}

impl Display for RegisterSet {
    /// One line for each run of registers of a group, in hex with no prefix.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for run in self.values.chunk_by(|a, b| a.0.group() == b.0.group()) {
            let names = match run {
                [(first, _), .., (last, _)] => format!("{first}-{last}"),
                _ => run[0].0.to_string(),
            };
            write!(f, "   {names} {FAINT}{:<9}{FAINT:#}", self.home)?;
            run.iter().try_for_each(|(_, value)| write!(f, " {:x}", value.0))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Display for VariableDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{TITLE}{}{TITLE:#}: {}", self.name, self.type_name)?;
        if let Some(value) = &self.value {
            write!(f, " = {value}")?;
        }
        let whereabouts = match (self.found.as_ref().or(self.place.as_ref()), &self.home) {
            _ if self.unknown.is_some() => self.whereabouts(),
            (Some(place), Some(home)) if home.starts_with(place) => home.clone(),
            (Some(place), Some(home)) => format!("{place}, {home}"),
            (Some(place), None) if self.value.is_some() => place.clone(),
            (Some(place), None) => format!("was in {place}"),
            (None, _) => self.whereabouts(),
        };
        write!(f, "  {FAINT}({whereabouts}){FAINT:#}")
    }
}
