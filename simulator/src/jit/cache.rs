//! Keeps compiled code, links its pieces, and drops those whose guest code has changed.

use std::{collections::BTreeMap, ops::Range};

use sparcwalk_isa::Addr;

use super::Shape;
use super::context::{Context, FloatConstants, JUMP_TABLE, LINKS};
use super::emit::{self, Routines};
use super::host_memory::{CodeBuffer, ContextBox};
use super::region::{End, Region};
use super::space::{Space, extent};
use super::tables::{Entry, Tables};
use crate::memory::page_start;

/// When this much code has been made, or any table is full, the cache starts afresh.
const CODE_BYTES: usize = 32 << 20;
const MOST_ENTRIES: usize = 1 << 19;
/// More than any one region needs.
const SPARE_LINKS: usize = 2048;

#[derive(Default)]
struct Compiled {
    spans: Vec<Range<u64>>,
    /// Its ways in, each with its code.
    entries: Vec<(Addr, usize)>,
}

pub(super) struct Cache {
    pub shape: Shape,
    pub context: ContextBox,
    pub tables: Tables,
    /// `None` until the first region needs them.
    pub routines: Option<Routines>,
    pub code: CodeBuffer,
    regions: Vec<Compiled>,
    /// The regions that were made from each page.
    by_page: BTreeMap<u64, Vec<usize>>,
}

impl Cache {
    pub fn new(shape: Shape, space: Option<&Space>) -> Option<Cache> {
        Some(Cache {
            shape,
            context: ContextBox::new(space.map(|it| it.mapping.clone()))?,
            tables: Tables::default(),
            routines: None,
            code: CodeBuffer::new(CODE_BYTES)?,
            regions: Vec::new(),
            by_page: BTreeMap::new(),
        })
    }

    pub fn clear(&mut self, shape: Shape) {
        for (address, _) in self.regions.drain(..).flat_map(|region| region.entries) {
            self.context.forget_jump(address);
        }
        self.context.forget_jump(Addr(0));
        self.context.tlb.clear();
        (self.context.has_fpops, self.context.float_constants) = (false, FloatConstants::BOTH);
        self.context.stray_bits = std::array::from_fn(|log| !(extent(shape.arch) - (1 << log)));
        self.code.clear();
        self.by_page.clear();
        (self.shape, self.tables, self.routines) = (shape, Tables::default(), None);
    }

    #[inline]
    pub fn entry(&mut self, address: Addr) -> &mut Entry {
        if self.tables.entries.len() >= MOST_ENTRIES {
            self.clear(self.shape);
        }
        self.tables.entries.entry(address).or_default()
    }

    pub fn compile(&mut self, region: &Region) {
        let first = &region.blocks[0];
        if first.body.is_empty() && matches!(first.end, End::Interpret | End::Trap(_)) {
            self.entry(first.start).back_off();
        } else if self.tables.links + SPARE_LINKS > LINKS || self.install(region).is_none() {
            self.clear(self.shape);
        }
    }

    fn install(&mut self, region: &Region) -> Option<()> {
        if self.routines.is_none() {
            let (routines, code) = Routines::assemble(self.shape, self.code.end());
            self.code.append(&code)?;
            self.routines = Some(routines);
        }
        let routines = self.routines.as_ref()?;
        let output = emit::region(region, self.shape, routines, &mut self.tables, self.code.end());
        self.code.append(&output.code)?;
        self.context.has_fpops |= output.has_fpops;
        for address in output.linked {
            self.relink(address);
        }
        for (address, code) in output.entries.iter().copied() {
            self.tables.entries.entry(address).or_default().code = Some(code);
            self.relink(address);
        }
        for span in &region.spans {
            for page in [span.start, span.end - 1].map(page_start) {
                let users = self.by_page.entry(page).or_default();
                if users.last() != Some(&self.regions.len()) {
                    users.push(self.regions.len());
                }
            }
        }
        self.regions.push(Compiled { spans: region.spans.clone(), entries: output.entries });
        Some(())
    }

    /// Makes every jump to an address lead to the code that it has now.
    fn relink(&mut self, address: Addr) {
        self.context.forget_jump(address);
        if let Some(Entry { code, link: Some(link), .. }) = self.tables.entries.get(&address) {
            self.context.links[link.index] = code.unwrap_or(link.exit);
        }
    }

    /// Drops every region that was made from any of these bytes.
    pub fn forget_code(&mut self, range: &Range<u64>) {
        let mut dropped = Vec::new();
        for (_, users) in self.by_page.range_mut(page_start(range.start)..range.end) {
            users.retain(|index| {
                let region = &mut self.regions[*index];
                if region.spans.iter().any(|it| it.start < range.end && range.start < it.end) {
                    dropped.extend(std::mem::take(region).entries);
                }
                !region.spans.is_empty()
            });
        }
        for (address, code) in dropped {
            let entry = self.tables.entries.entry(address).or_default();
            if entry.code.take_if(|current| *current == code).is_some() {
                entry.back_off();
                self.relink(address);
            }
        }
    }
}

impl Context {
    pub fn jump_entry(&mut self, address: Addr) -> &mut [u64; 2] {
        &mut self.jump_table[(address.0 / 4) as usize % JUMP_TABLE]
    }

    /// An entry of zeros would match address 0, and no jump goes to an odd one.
    fn forget_jump(&mut self, address: Addr) {
        let entry = self.jump_entry(address);
        if entry[0] == address.0 {
            *entry = [1, 0];
        }
    }
}
