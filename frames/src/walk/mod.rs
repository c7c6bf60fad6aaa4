//! The walk from the youngest frame to the oldest.

mod bounds;
mod frame;

use std::sync::Arc;

use bounds::Bounds;
pub use frame::{End, Frame, FrameKind, FramePc, Violation};
use sparcwalk_isa::Reg;

use crate::{
    Abi, Addr, BiasedSp, Home, Location, RegisterMap, Rule, Rules, SymbolTable, Target, WindowId,
    analysis::{Analysis, Ancestry, Facts, Link, Recipe, Site},
};

/// Walks the stacks of one program, and remembers what it learns of its code.
pub struct StackWalker {
    symbols: Arc<SymbolTable>,
    rules: Rules,
    analysis: Analysis,
}

impl StackWalker {
    /// A walker for the program that `symbols` describes.
    pub fn new(symbols: Arc<SymbolTable>) -> StackWalker {
        StackWalker { symbols, rules: Rules::default(), analysis: Analysis::default() }
    }

    /// Chooses the rules that walks apply.
    pub fn set_rules(&mut self, rules: Rules) {
        self.rules = rules;
    }

    /// The rules that walks apply.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The program's symbols.
    pub fn symbols(&self) -> &Arc<SymbolTable> {
        &self.symbols
    }

    /// The frames of `target`, youngest first.
    pub fn walk<'a, T: Target>(&'a mut self, target: &'a T) -> Walk<'a, T> {
        self.analysis.keep_only_version(target.code_version());
        let abi = Abi::of(target.arch());
        let current = Home::Live(target.live_window(0).unwrap_or(WindowId(0)));
        Walk {
            bounds: Bounds { abi, rules: self.rules, stack: target.stack() },
            walker: self,
            target,
            registers: RegisterMap::new(abi, current),
            depth: 0,
            spent_links: 0,
            onward: None,
            lap: Lap::default(),
        }
    }
}

/// A walk under way. It yields every frame that can be trusted, then has an [`End`].
pub struct Walk<'a, T> {
    walker: &'a mut StackWalker,
    target: &'a T,
    bounds: Bounds,
    registers: RegisterMap,
    /// How many windows lie between the processor's and the frame's.
    depth: usize,
    /// A bit for each register of this window that has given a return address already.
    spent_links: u32,
    /// The way on from the frame last yielded; `None` before the first.
    onward: Option<Result<Onward, End>>,
    lap: Lap,
}

/// Brent's cycle detection, so that a walk ends whichever rules are in force.
#[derive(Default)]
struct Lap {
    mark: Option<(Addr, Addr)>,
    frames: u64,
}

impl Lap {
    #[inline]
    fn repeats(&mut self, place: (Addr, Addr)) -> bool {
        let repeats = self.mark == Some(place);
        self.frames += 1;
        if self.frames.is_power_of_two() {
            self.mark = Some(place);
        }
        repeats
    }
}

/// What is known of a frame's caller before the register map moves there.
#[derive(Clone, Copy)]
struct Onward {
    callee_pc: Addr,
    recipe: Recipe,
    caller_sp: Addr,
    returns_struct: bool,
}

impl<T: Target> Iterator for Walk<'_, T> {
    type Item = Frame;

    #[inline]
    fn next(&mut self) -> Option<Frame> {
        let next = match self.onward {
            None => Ok(self.youngest()),
            Some(onward) => onward.and_then(|onward| self.caller(&onward)),
        };
        next.inspect_err(|end| self.onward = Some(Err(*end))).ok()
    }
}

impl<T: Target> Walk<'_, T> {
    /// Where the registers of the frame last yielded live.
    pub fn registers(&self) -> &RegisterMap {
        &self.registers
    }

    /// Walks on to the end, and says why it is the end.
    pub fn finish(mut self) -> End {
        loop {
            if let Some(Err(end)) = self.onward {
                return end;
            }
            self.next();
        }
    }

    fn youngest(&mut self) -> Frame {
        let (pc, npc) = (self.target.pc(), self.target.npc());
        let sp = BiasedSp(self.target.register(Reg::SP)).address(self.bounds.abi);
        let facts = self.facts(Site::Live { pc, npc });
        self.visit(FramePc::Live { pc, npc }, sp, None, facts.as_ref())
    }

    #[inline]
    fn facts(&mut self, site: Site) -> Option<Facts> {
        self.walker.analysis.facts(site, self.target, &self.walker.symbols)
    }

    /// Describes the frame that the register map now stands at, and finds the way on.
    #[inline]
    fn visit(
        &mut self,
        pc: FramePc,
        sp: Addr,
        link: Option<Location>,
        facts: Option<&Facts>,
    ) -> Frame {
        let onward = self.way_on(pc.address(), sp, facts);
        let recipe = facts.and_then(|facts| facts.recipe.as_ref());
        let is_root = matches!(onward, Err(End::Root));
        let shares_window = recipe.is_some_and(|recipe| recipe.windows == 0);
        let caller_sp = match &onward {
            Ok(onward) => Some(onward.caller_sp),
            Err(_) => recipe.filter(|_| is_root).and_then(|recipe| self.caller_sp(recipe, sp).ok()),
        };
        // Entry code owns the save area that it was started with.
        let inherited = if is_root && shares_window { self.bounds.abi.save_area_size() } else { 0 };
        let size = caller_sp.and_then(|caller_sp| self.bounds.size(sp, caller_sp.plus(inherited)));
        let roomy =
            shares_window || size.is_none_or(|size| size >= self.bounds.abi.save_area_size());
        let sound = self.bounds.check_own_sp(sp, self.target);
        self.onward = Some(onward);
        Frame {
            pc,
            sp,
            caller_sp,
            size,
            kind: if shares_window && !is_root { FrameKind::Leaf } else { FrameKind::Native },
            window: self.registers.window(),
            link,
            flaw: sound.and(self.bounds.require(Rule::FrameTooSmall, sp, roomy)).err(),
        }
    }

    #[inline]
    fn way_on(&self, pc: Addr, sp: Addr, facts: Option<&Facts>) -> Result<Onward, End> {
        self.bounds.require(Rule::PcOutsideCode, pc, facts.is_some())?;
        let facts = facts.ok_or(End::Undecided(pc))?;
        if self.is_outermost(facts) {
            return Err(End::Root);
        }
        let recipe = facts.recipe.ok_or(End::Undecided(pc))?;
        let caller_sp = self.caller_sp(&recipe, sp)?;
        self.bounds.check_caller_sp(sp, caller_sp, recipe.windows > 0)?;
        let as_coded = recipe.fixed_size.is_none_or(|size| caller_sp.since(sp) == i64::from(size));
        self.bounds.require(Rule::FpChain, caller_sp, as_coded)?;
        Ok(Onward { callee_pc: pc, recipe, caller_sp, returns_struct: facts.returns_struct })
    }

    #[inline]
    fn is_outermost(&self, facts: &Facts) -> bool {
        match (facts.ancestry, facts.recipe.and_then(|recipe| recipe.link)) {
            (Ancestry::Called, _) => false,
            (Ancestry::PerhapsOutermost, Some(Link::Register(reg, _))) => {
                self.read(self.locate(reg)) == Ok(0)
            }
            (Ancestry::PerhapsOutermost, link) => {
                link.is_none() && self.read(self.locate(Reg::FP)) == Ok(0)
            }
            (Ancestry::Outermost, _) => true,
        }
    }

    /// A recipe names a global only where the code counts on its callee to keep it.
    #[inline]
    fn locate(&self, reg: Reg) -> Location {
        self.registers.locate(reg).unwrap_or(Location::Cpu(reg))
    }

    #[inline]
    fn read(&self, location: Location) -> Result<u64, End> {
        location.read(self.target).ok_or(End::Unreadable(location.address().unwrap_or_default()))
    }

    #[inline]
    fn read_sp(&self, location: Location) -> Result<Addr, End> {
        Ok(BiasedSp(self.read(location)?).address(self.bounds.abi))
    }

    #[inline]
    fn home(&self, depth: usize, sp: Addr) -> Home {
        self.target.live_window(depth).map_or(Home::Spilled(sp), Home::Live)
    }

    #[inline]
    fn caller_sp(&self, recipe: &Recipe, sp: Addr) -> Result<Addr, End> {
        let (reg, offset) = recipe.caller_sp;
        let mut base = if reg == Reg::SP { sp } else { self.read_sp(self.locate(reg))? };
        for extra in 1..usize::from(recipe.windows) {
            base =
                self.read_sp(self.home(self.depth + extra, base).locate(reg, self.bounds.abi))?;
        }
        Ok(self.bounds.abi.address(base.offset(offset.into()).0))
    }

    #[inline]
    fn shift_window(&mut self) -> Result<(), End> {
        let sp = self.read_sp(self.locate(Reg::FP))?;
        self.depth += 1;
        self.spent_links = 0;
        self.registers.shift_window(self.home(self.depth, sp));
        Ok(())
    }

    #[inline]
    fn caller(&mut self, onward: &Onward) -> Result<Frame, End> {
        let Onward { callee_pc: pc, ref recipe, caller_sp: sp, returns_struct } = *onward;
        let abi = self.bounds.abi;
        for _ in 1..recipe.windows {
            self.shift_window()?;
        }
        let slot =
            |offset: i32| abi.address(BiasedSp::of(sp, abi).0.wrapping_add_signed(offset.into()));
        let (link, offset) = match recipe.link.ok_or(End::LinkLost(pc))? {
            Link::Register(reg, _) if self.spent_links >> reg.number() & 1 != 0 => {
                return Err(End::LinkLost(pc));
            }
            Link::Register(reg, offset) => {
                self.spent_links |= 1 << reg.number();
                (self.locate(reg), offset)
            }
            Link::Slot(offset) => (Location::Memory(slot(offset)), 0),
        };
        let site = abi.address(self.read(link)?.wrapping_add_signed(-i64::from(offset)));
        let caller = self.facts(Site::Call(site));
        self.bounds.require(Rule::PcOutsideCode, site, caller.is_some())?;
        self.bounds.require(Rule::LinkNotACall, site, caller.is_none_or(|facts| facts.is_call))?;
        if self.lap.repeats((site, sp)) {
            return Err(End::Loop);
        }

        self.registers.leave_frame();
        if recipe.windows > 0 {
            self.shift_window()?;
        }
        if !recipe.stored.is_empty() {
            for (reg, offset) in recipe.stored.iter() {
                self.spent_links &= !(1 << reg.number());
                self.registers.set_stored(reg, slot(offset));
            }
        }
        // A zero word after a call is usually padding, not the size of a struct.
        let size_word = caller.and_then(|caller| caller.struct_size);
        let past_struct = size_word.is_some_and(|size| size != 0 || returns_struct);
        let resume = site.plus(if past_struct { 12 } else { 8 });
        Ok(self.visit(FramePc::Call { site, resume }, sp, Some(link), caller.as_ref()))
    }
}

impl From<Violation> for End {
    fn from(violation: Violation) -> End {
        End::Broken(violation)
    }
}
