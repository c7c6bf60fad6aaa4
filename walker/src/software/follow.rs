//! The scan of the stack zone that must follow a lazy become.

use std::collections::BTreeSet;

use sparcwalk_isa::Addr;

use super::{Objects, SoftwareFrame, SoftwareVm, Stuck};
use crate::{Location, Rule, managed::Edit};

struct Scan<'v, 'a> {
    vm: &'v SoftwareVm<'a>,
    objects: &'v Objects<'a>,
    methods_done: BTreeSet<Addr>,
    edits: Vec<Edit>,
}

impl SoftwareVm<'_> {
    /// Follows the forwarders that the VM reads with no barrier: receivers, contexts, methods and
    /// their literals. Each ip moves with its method. Arguments, temps and operands are left.
    pub fn follow_forwarders(&self) -> Result<Vec<Edit>, Stuck> {
        let objects = self.objects()?;
        let mut scan = Scan { vm: self, objects, methods_done: BTreeSet::new(), edits: Vec::new() };
        for operand in self.stack.method.iter().chain(&self.stack.new_method) {
            if let Some(location) = operand.location() {
                scan.follow(location, self.words.operand(operand)?)?;
            }
        }
        let pages = &self.stack.pages;
        for page in self.pages()?.iter().filter(|page| page.is_used()) {
            let (frames, stuck) = self.frames(page);
            stuck.map_or(Ok(()), Err)?;
            frames.iter().try_for_each(|frame| scan.frame(frame))?;
            for slot in [pages.caller_context, pages.base_context].into_iter().flatten() {
                scan.slot(self.words.at(page.range.end, slot))?;
            }
        }
        Ok(scan.edits)
    }
}

impl Scan<'_, '_> {
    fn follow(&mut self, location: Location, old: Addr) -> Result<(), Stuck> {
        let new = self.objects.follow(old)?;
        self.edits.extend((new != old).then(|| self.vm.words.write(location, new)));
        Ok(())
    }

    fn slot(&mut self, address: Addr) -> Result<(), Stuck> {
        self.follow(Location::Memory(address), self.vm.words.get(address, 0)?)
    }

    fn frame(&mut self, frame: &SoftwareFrame<'_>) -> Result<(), Stuck> {
        let (words, layout, objects) = (self.vm.words, frame.layout, self.objects);
        if let Some(receiver) = layout.receiver {
            self.slot(words.at(frame.fp, receiver))?;
            self.slot(self.vm.stacked_receiver(frame))?;
        }
        if let Some(context) = layout.context.filter(|_| frame.has_context) {
            self.slot(words.at(frame.fp, context))?;
        }
        let method = objects.follow(frame.method)?;
        if method != frame.method && frame.code.is_some() {
            self.vm.rules.require(Rule::MethodForwarded, false)?;
        } else if method != frame.method {
            self.rebase(frame, method.since(frame.method))?;
        }
        if self.methods_done.insert(method) {
            objects.literals(method)?.try_for_each(|literal| self.slot(literal))?;
        }
        Ok(())
    }

    /// Moves everything of an interpreted frame that points into its method.
    fn rebase(&mut self, frame: &SoftwareFrame<'_>, distance: i64) -> Result<(), Stuck> {
        let words = self.vm.words;
        let mut places = vec![words.at(frame.fp, frame.layout.method)];
        if let Some(saved) = frame.layout.saved_ip.map(|slot| words.at(frame.fp, slot)) {
            let is_the_ip = frame.ip_home == Some(Location::Memory(saved));
            places.extend((!is_the_ip && words.get(saved, 0)? != Addr(0)).then_some(saved));
        }
        for place in places {
            let moved = words.get(place, 0)?.offset(distance);
            self.edits.push(words.write(Location::Memory(place), moved));
        }
        self.edits.extend(frame.ip_home.map(|home| words.write(home, frame.ip.offset(distance))));
        Ok(())
    }
}
