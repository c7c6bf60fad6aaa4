//! Whole stacks, which run from page to page and through contexts.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use sparcwalk_isa::Addr;

use super::{Page, ProcessState, SoftwareFrame, SoftwareVm, Stuck};
use crate::Rule;

/// The most contexts that all stacks together pass through.
const MOST_CONTEXTS: usize = 1 << 22;

/// A frame that has left the pages, and is only an object.
#[derive(Clone, Debug)]
pub struct ContextFrame {
    /// The object.
    pub address: Addr,
    /// Its method.
    pub method: Addr,
    /// Its receiver.
    pub receiver: Addr,
    /// Its bytecode pc.
    pub pc: Option<u64>,
    /// Whether it runs a block.
    pub is_block: bool,
}

/// One call that has yet to return.
#[derive(Clone, Debug)]
pub enum Activation<'a> {
    /// On a page.
    Frame(SoftwareFrame<'a>),
    /// In the heap.
    Context(ContextFrame),
}

/// The calls of one process.
#[derive(Clone, Debug)]
pub struct ProcessStack<'a> {
    /// The process, if the code map describes processes.
    pub process: Option<Addr>,
    /// What it is doing.
    pub state: ProcessState,
    /// Its calls, youngest first.
    pub activations: Vec<Activation<'a>>,
    /// Why they end, if not with the oldest.
    pub stuck: Option<Stuck>,
}

/// Every stack of a VM.
#[derive(Clone, Debug, Default)]
pub struct Stacks<'a> {
    /// The active one, the runnable by falling priority, the blocked, and then detached pages.
    pub stacks: Vec<ProcessStack<'a>>,
    /// Why there may be others.
    pub shortfall: Option<Shortfall>,
}

/// Why a VM may have more stacks than were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// The page table cannot be read.
    Pages(Stuck),
    /// The search for processes could not go on.
    Processes(Stuck),
    /// The scheduler has none, so blocked ones cannot be told from other objects.
    NoProcess,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shortfall::Pages(stuck) => write!(f, "no pages: {stuck}"),
            Shortfall::Processes(stuck) => {
                write!(f, "the search for processes ends early: {stuck}")
            }
            Shortfall::NoProcess => {
                f.write_str("there is no process to learn the class of processes from")
            }
        }
    }
}

/// Where a stack goes on.
enum Sender {
    Page(usize),
    Context(Addr),
    Root,
}

/// What no later stack may pass through again.
struct Visited {
    pages: Vec<Page>,
    /// The first page in use with each top frame.
    by_fp: BTreeMap<Addr, usize>,
    taken: Vec<bool>,
    contexts: BTreeSet<Addr>,
}

impl<'a> SoftwareVm<'a> {
    /// Walks every stack. Whatever the memory holds, it gives what can be read.
    pub fn all_stacks(&self) -> Stacks<'a> {
        let pages = match self.pages() {
            Ok(pages) => pages,
            Err(stuck) => {
                return Stacks { stacks: Vec::new(), shortfall: Some(Shortfall::Pages(stuck)) };
            }
        };
        let active = pages.iter().position(|page| page.is_active && page.is_used());
        let by_fp =
            pages.iter().rev().filter(|it| it.is_used()).map(|it| (it.fp, it.number)).collect();
        let mut visited =
            Visited { taken: vec![false; pages.len()], pages, by_fp, contexts: BTreeSet::new() };
        let (mut all, mut processes) = (Stacks::default(), Vec::new());
        let scheduler =
            self.objects.as_ref().and_then(|it| Some((it, it.memory.processes.as_ref()?)));
        if let Some((objects, format)) = scheduler {
            all.shortfall = match objects.find_processes(format, &mut processes) {
                Err(stuck) => Some(Shortfall::Processes(stuck)),
                Ok(()) => processes.is_empty().then_some(Shortfall::NoProcess),
            };
            for (process, state) in processes {
                let sender = match active.filter(|_| state == ProcessState::Active) {
                    Some(page) => Ok(Sender::Page(page)),
                    None => objects.slot(process, format.context).map(Sender::Context),
                };
                all.stacks.push(self.stack_from(sender, Some(process), state, &mut visited));
            }
        }
        for page in active.into_iter().chain(0..visited.pages.len()) {
            if visited.pages[page].is_used() && !visited.taken[page] {
                let is_active = Some(page) == active;
                let state = if is_active { ProcessState::Active } else { ProcessState::Detached };
                all.stacks.push(self.stack_from(Ok(Sender::Page(page)), None, state, &mut visited));
            }
        }
        all
    }

    fn stack_from(
        &self,
        mut sender: Result<Sender, Stuck>,
        process: Option<Addr>,
        state: ProcessState,
        visited: &mut Visited,
    ) -> ProcessStack<'a> {
        let mut activations = Vec::new();
        loop {
            sender = match sender {
                Ok(Sender::Page(page)) => self.cross_page(page, visited, &mut activations),
                Ok(Sender::Context(context)) => {
                    self.cross_context(context, visited, &mut activations)
                }
                end => return ProcessStack { process, state, activations, stuck: end.err() },
            };
        }
    }

    fn cross_page(
        &self,
        page: usize,
        visited: &mut Visited,
        activations: &mut Vec<Activation<'a>>,
    ) -> Result<Sender, Stuck> {
        if std::mem::replace(&mut visited.taken[page], true) {
            return Err(Stuck::Loop);
        }
        let page = &visited.pages[page];
        let (frames, stuck) = self.frames(page);
        activations.extend(frames.into_iter().map(Activation::Frame));
        stuck.map_or(Ok(()), Err)?;
        let objects = self.objects.as_ref().filter(|it| it.memory.contexts.is_some());
        match objects.zip(self.stack.pages.caller_context) {
            Some((objects, slot)) => objects.slot(page.range.end, slot).map(Sender::Context),
            None => Ok(Sender::Root),
        }
    }

    fn cross_context(
        &self,
        address: Addr,
        visited: &mut Visited,
        activations: &mut Vec<Activation<'a>>,
    ) -> Result<Sender, Stuck> {
        let objects = self.objects()?;
        let format = objects.memory.contexts.as_ref().ok_or(Stuck::Undescribed("contexts"))?;
        if objects.is_nil(address) {
            return Ok(Sender::Root);
        }
        if !objects.is_context(address) {
            // With no links left to follow, nothing looks like a context.
            objects.spend(1)?;
            let is_in_heap = objects.heap.contains(&address);
            self.rules.require(Rule::ObjectOutsideHeap, is_in_heap)?;
            self.rules.require(Rule::PageChain, !is_in_heap)?;
            return Err(Stuck::Undescribed("what the stack goes on to"));
        }
        if !visited.contexts.insert(address) {
            return Err(Stuck::Loop);
        }
        if visited.contexts.len() > MOST_CONTEXTS {
            return Err(Stuck::TooMany("contexts"));
        }
        let sender = objects.slot(address, format.sender)?;
        if objects.is_immediate(sender) {
            let fp = Addr(sender.0 & !objects.memory.tag_mask());
            return visited.by_fp.get(&fp).copied().map(Sender::Page).ok_or(Rule::PageChain.into());
        }
        let is_block = format.is_block.map(|field| objects.field(address, field)).transpose()?;
        activations.push(Activation::Context(ContextFrame {
            address,
            method: objects.slot(address, format.method)?,
            receiver: objects.slot(address, format.receiver)?,
            pc: objects.integer(objects.slot(address, format.pc)?).map(|pc| pc as u64),
            is_block: is_block.unwrap_or(0) != 0,
        }));
        Ok(Sender::Context(sender))
    }
}
