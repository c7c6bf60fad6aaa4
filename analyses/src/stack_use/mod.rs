//! How much of each stack a run uses, and how much the code allows.

mod annotations;
mod bound;
mod budget;
mod code;
mod error;
mod meter;
mod report;
mod rerun;
mod svg;

use std::{cmp::Reverse, collections::BTreeMap};

pub use annotations::{ANNOTATIONS_FORMAT, Annotations, Targets};
use annotations::{Facts, Names};
use bound::{Bounds, Code};
pub use budget::{Budget, BudgetFormError};
pub use error::{StackUseError, UnknownName};
use meter::{Measured, Meter, Owner};
pub use report::{FunctionFrame, Gap, STACK_FORMAT, StackReport, TaskUse, Unbounded};
use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;
use sparcwalk_session::Run;
use sparcwalk_simulator::{Console, FrameRole};
use sparcwalk_walker::{SymbolKind, SymbolTable, Target, demangled};

/// A run whose stacks have been measured.
pub struct StackUse<'a> {
    start: Run<'a>,
    /// The run, where it ended.
    pub run: Run<'a>,
    meter: Meter,
}

impl<'a> StackUse<'a> {
    /// Runs `start` to its end. Use is counted from where it stands.
    pub fn measure(start: Run<'a>, console: &mut dyn Console) -> StackUse<'a> {
        let (mut run, mut meter) = (start.clone(), Meter::default());
        run.finish(&mut meter, console);
        rerun::find_sizes(&start, &mut meter.measured);
        StackUse { start, run, meter }
    }

    /// The measurements, with frames and bounds. An error is a fault in `annotations`.
    pub fn report(&self, annotations: &Annotations) -> Result<StackReport, StackUseError> {
        let (symbols, thread) = (&**self.run.symbols(), self.run.machine.thread());
        let (names, task_names) = (Names::of(symbols), self.task_names());
        let facts = annotations.facts(&names)?;
        let mut task_facts = BTreeMap::new();
        for (task, calls) in &annotations.tasks {
            if !task_names.contains(task) {
                let cause = UnknownName::among("task", task, task_names.iter());
                return Err(StackUseError::Annotation("tasks".to_owned(), cause));
            }
            let mut own = facts.clone();
            own.calls.extend(names.targets(&format!("tasks.{task}"), calls)?);
            task_facts.insert(task, own);
        }
        let named = symbols.symbols().iter().filter(|it| it.kind != SymbolKind::Data);
        let named = named.filter_map(|it| Some(symbols.function_at(it.address)?.start));
        let roots = self.meter.measured.iter().flat_map(|stack| &stack.roots).map(|root| root.0);
        let targets = task_facts.values().chain([&facts]).flat_map(|it| it.calls.values());
        let entries = named.chain(roots).chain(targets.flatten().copied());
        let code = Code::read(entries.collect(), &thread, symbols);
        let bounds = code.bounds(&facts);

        let is_bare = self.run.machine.hardware.cpu.supervisor.is_guest;
        let least = if is_bare { 0 } else { sparcwalk_linux::signal_frame_size(thread.arch()) };
        let stated = annotations.interrupt.map(u64::from);
        let interrupt = Some(self.meter.interruption.max(stated.unwrap_or(least)));
        let interrupt = interrupt.filter(|bytes| *bytes > 0 || stated.is_some());
        let tasks = self.meter.measured.iter().zip(task_names).map(|(stack, name)| {
            let own = task_facts.get(&name).map(|facts: &Facts| code.bounds(facts));
            let mut task = measured_use(stack, name, interrupt, symbols);
            self.bound(&mut task, stack, (&code, own.as_ref().unwrap_or(&bounds)), stated);
            task
        });
        Ok(StackReport {
            format: STACK_FORMAT,
            tasks: tasks.collect(),
            functions: function_frames(&code, &bounds, symbols),
            interrupt,
            end: self.run.ending().map(ToString::to_string),
        })
    }

    fn bound(
        &self,
        task: &mut TaskUse,
        stack: &Measured,
        (code, bounds): (&Code<'_>, &Bounds),
        interrupt: Option<u64>,
    ) {
        let unplaced = |cause| Unbounded { cause, place: None };
        if stack.serves_handlers || stack.roots.is_empty() {
            return task.unbounded.push(unplaced(Gap::NoEntry));
        }
        let gaps = bounds.gaps_from(stack.roots.iter().map(|root| code.index_of(root.0)));
        task.unbounded.extend(gaps.into_iter().map(|(cause, at)| Unbounded {
            cause,
            place: Some(self.run.symbols().name_or_address(at)),
        }));
        if interrupt.is_none() && self.meter.interruption > 0 {
            task.unbounded.push(unplaced(Gap::Interrupts));
        }
        let from_roots = stack.roots.iter().map(|(pc, sp)| {
            let above = stack.top.0.checked_sub(sp.0)?.checked_add(interrupt.unwrap_or(0))?;
            bounds.bytes[code.index_of(*pc)]?.checked_add(above)
        });
        let bound = from_roots.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
        let allows_handlers = self.meter.interruption <= interrupt.unwrap_or(0);
        match bound {
            _ if !task.unbounded.is_empty() => {}
            Some(bound) if bound >= task.used && allows_handlers => task.bound = Some(bound),
            Some(_) => task.unbounded.push(unplaced(Gap::Exceeded)),
            None => task.unbounded.push(unplaced(Gap::NoEntry)),
        }
    }

    /// A start for annotations: the targets that indirect calls had, which a second run finds.
    pub fn seen_targets(&self) -> Annotations {
        let (symbols, names) = (self.run.symbols(), self.task_names());
        let last_step = self.run.stats().instructions;
        let mut seen: BTreeMap<String, BTreeMap<usize, Vec<String>>> = BTreeMap::new();
        for (stack, site, target) in
            rerun::indirect_calls(&self.start, last_step, &self.meter.measured)
        {
            let targets = seen.entry(function_name(site, symbols)).or_default();
            targets.entry(stack).or_default().push(function_name(target, symbols));
        }
        let mut annotations = Annotations::default();
        annotations.format = ANNOTATIONS_FORMAT;
        for (caller, by_stack) in seen {
            let all = annotations.calls.entry(caller.clone()).or_default();
            all.extend(by_stack.values().flatten().cloned());
            for (stack, targets) in by_stack {
                let targets = targets.into_iter().collect();
                if targets != *all {
                    let task = annotations.tasks.entry(names[stack].clone()).or_default();
                    task.insert(caller.clone(), targets);
                }
            }
        }
        annotations.interrupt = self.meter.interruption.try_into().ok().filter(|it| *it > 0);
        annotations
    }

    /// A name for each stack that depends on no address.
    fn task_names(&self) -> Vec<String> {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        let names = self.meter.measured.iter().map(|stack| {
            let name = match (&stack.owner, stack.roots.first()) {
                (Owner::Named(name, _), _) => name.trim().to_owned(),
                (Owner::Thread(1), _) => "main".to_owned(),
                (Owner::Thread(number), _) => format!("thread-{number}"),
                (Owner::Handler(_), _) => "handlers".to_owned(),
                (Owner::Fiber(_), root) => (root.map(|it| function_name(it.0, self.run.symbols())))
                    .filter(|name| !name.starts_with("0x"))
                    .unwrap_or_else(|| "fiber".to_owned()),
            };
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 { name } else { format!("{name}#{count}") }
        });
        names.collect()
    }
}

fn measured_use(
    stack: &Measured,
    name: String,
    interrupt: Option<u64>,
    symbols: &SymbolTable,
) -> TaskUse {
    let depth = |sp: Addr| stack.top.0.saturating_sub(sp.0);
    let (used, own) = (depth(stack.lowest), depth(stack.lowest_own));
    let (mut path, mut shares, mut sp) = (Vec::new(), Vec::new(), stack.lowest);
    let first_sp = stack.roots.first().map(|root| root.1).filter(|it| stack.holds(*it, 0));
    let mut names: FxHashMap<Addr, String> = FxHashMap::default();
    for (index, frame) in stack.frames.iter().enumerate().rev() {
        // A frame reaches up to its caller's sp, unless that is on another stack.
        let caller = index.checked_sub(1).map(|older| stack.frames[older].sp);
        let caller = caller.filter(|it| (sp..=stack.top).contains(it));
        let end = caller.or(first_sp.filter(|_| index == 0)).unwrap_or(stack.top).max(sp);
        path.push(match frame.role {
            FrameRole::Signal => "(signal frame)".to_owned(),
            _ => names.entry(frame.pc).or_insert_with(|| function_name(frame.pc, symbols)).clone(),
        });
        shares.push(end.0 - std::mem::replace(&mut sp, end).0);
        if caller.is_none() {
            break;
        }
    }
    TaskUse {
        name,
        used,
        own,
        size: stack.range.as_ref().map(|range| range.end.0 - range.start.0),
        headroom: stack.range.as_ref().map(|range| stack.lowest.since(range.start)),
        interrupted: interrupt.filter(|_| !stack.serves_handlers).map(|it| used.max(own + it)),
        bound: None,
        unbounded: Vec::new(),
        budget: None,
        path,
        shares,
    }
}

fn function_frames(code: &Code<'_>, bounds: &Bounds, symbols: &SymbolTable) -> Vec<FunctionFrame> {
    let whole = code.entries.iter().zip(&bounds.bytes).filter(|((entry, _), _)| {
        symbols.function_at(*entry).is_some() && code.owner(*entry) == *entry
    });
    let frames = whole.map(|((entry, summary), bound)| FunctionFrame {
        function: function_name(*entry, symbols),
        frame: summary.frame,
        dynamic: summary.dynamic.is_some(),
        bound: *bound,
    });
    let mut frames: Vec<_> = frames.collect();
    frames.sort_by(|a, b| (Reverse(a.frame), &a.function).cmp(&(Reverse(b.frame), &b.function)));
    frames
}

/// The function that holds `pc`, or else an address.
fn function_name(pc: Addr, symbols: &SymbolTable) -> String {
    match symbols.function_at(pc).map(|part| symbols.whole_of(part)) {
        Some(function) => function.name.as_deref().map_or(function.start.to_string(), demangled),
        None => pc.to_string(),
    }
}
