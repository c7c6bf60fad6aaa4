//! Decides what to do with each bytecode that can be reached.

use std::sync::Arc;

use sparcwalk_classes::{Code, Instruction, Invoke, Point, Signature};
use sparcwalk_isa::Abi;

use crate::{
    Jvm, Result, Tier,
    emit::argument_words,
    link::{Callee, ClassId, Dispatch, Method, MethodId, Resolved},
    memory::ReadMemory,
};

// These keep every offset in a frame, and every branch, within an instruction's reach.
const MOST_SLOTS: usize = 200;
const MOST_ARGUMENT_WORDS: usize = 30;
const LONGEST_METHOD: usize = 8000;
const MOST_HANDLERS: usize = 200;

const LONGEST_INLINED: usize = 80;
const MOST_INLINED_BYTES: usize = 1000;
/// What inlining may add to a frame, so that a recursion goes about as deep in every tier.
const MOST_INLINED_SLOTS: usize = 32;
const DEEPEST_INLINING: usize = 5;
/// A branch must have gone one way this often before the other is assumed never to be taken.
const FEWEST_SAMPLES: u32 = 2;

/// Something that compiled code counts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Speculation {
    /// No branch or exception leads to this bci.
    Unreached(MethodId, u32),
    /// Every class that `named` stands for has `target` at this index of its vtable.
    SoleTarget { named: ClassId, index: u32, target: MethodId },
}

pub struct Plan {
    /// The first is the method itself.
    pub scopes: Vec<Scope>,
    pub loop_head: Option<u32>,
    pub speculations: Vec<Speculation>,
    /// The most words that a call passes.
    pub argument_words: usize,
    inlined_bytes: usize,
}

/// A bytecode of one scope, by their places in the lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub scope: usize,
    pub point: usize,
}

/// Its slots are its locals, an object and a header for each lock, then its stack. They begin at
/// its arguments on the caller's stack, as an interpreted frame's do.
pub struct Scope {
    pub method: Arc<Method>,
    pub code: Arc<Code>,
    pub caller: Option<Site>,
    pub first_local: usize,
    pub first_lock: usize,
    pub first_stack: usize,
    /// For each point; `None` if it is not reached.
    pub treatments: Vec<Option<Treatment>>,
    /// For each handler.
    pub catches: Vec<Option<Catch>>,
}

/// What the compiler does with a bytecode.
#[derive(Clone, Copy)]
pub enum Treatment {
    Run(Resolved),
    /// The call's scope.
    Inline(usize),
    /// Leave it to the interpreter. This is the speculation that has then failed.
    Trap(Option<usize>),
}

#[derive(Clone, Copy)]
pub enum Catch {
    Any,
    Class(ClassId),
    /// Its class cannot be loaded, so it has no objects.
    Nothing,
    /// The handler is assumed never to be needed.
    Rethrow(usize),
}

/// Whether compiled code can call a method of this type.
pub fn can_call(signature: &Signature, abi: Abi) -> bool {
    argument_words(&signature.parameters, abi).len() <= MOST_ARGUMENT_WORDS
}

impl Scope {
    fn new(method: &Arc<Method>, caller: Option<Site>, first_local: usize) -> Result<Scope> {
        let code = method.code()?.clone();
        let locks = code.points.iter().map(|point| usize::from(point.locks)).max().unwrap_or(0);
        let first_lock = first_local + usize::from(code.max_locals);
        Ok(Scope {
            method: method.clone(),
            caller,
            first_local,
            first_lock,
            first_stack: first_lock
                + 2 * (locks + usize::from(method.info().access.is_synchronized())),
            treatments: vec![None; code.points.len()],
            catches: vec![None; code.handlers.len()],
            code,
        })
    }

    /// The points that are reached, by their places in the list.
    pub fn reached(&self) -> impl Iterator<Item = (usize, Treatment)> {
        self.treatments.iter().enumerate().filter_map(|(nth, it)| Some((nth, (*it)?)))
    }

    pub fn end(&self) -> usize {
        self.first_stack + usize::from(self.code.max_stack)
    }

    fn fits(&self, slots: usize) -> bool {
        self.end() <= slots
            && self.code.bytes.len() <= LONGEST_METHOD
            && self.code.handlers.len() <= MOST_HANDLERS
    }

    /// The verifier has checked every target.
    pub fn point_of(&self, bci: u32) -> usize {
        self.code.index_of(bci).unwrap_or_default()
    }

    /// The handlers that an exception at `bci` may reach, in order.
    pub fn handlers_at(&self, bci: u32) -> Vec<usize> {
        let handlers = &self.code.handlers;
        let mut covering: Vec<usize> =
            (0..handlers.len()).filter(|it| handlers[*it].covers.contains(&bci)).collect();
        let last = covering.iter().position(|nth| handlers[*nth].catches.is_none());
        covering.truncate(last.map_or(usize::MAX, |last| last + 1));
        covering
    }
}

impl Plan {
    pub fn point(&self, site: Site) -> &Point {
        &self.scopes[site.scope].code.points[site.point]
    }

    pub fn slots(&self) -> usize {
        self.scopes.iter().map(Scope::end).max().unwrap_or(0)
    }

    /// A site, and the calls that it is inlined in.
    pub fn chain(&self, site: Site) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(site), |site| self.scopes[site.scope].caller)
    }

    fn speculation(&mut self, speculation: Speculation) -> usize {
        self.speculations.push(speculation);
        self.speculations.len() - 1
    }
}

impl Jvm<'_> {
    pub(super) fn plan(
        &mut self,
        method: &Arc<Method>,
        loop_head: Option<u32>,
    ) -> Result<Option<Plan>> {
        loop {
            let (classes, root) = (self.vm.classes.all().len(), Scope::new(method, None, 0)?);
            let first = root.point_of(loop_head.unwrap_or(0));
            if !root.fits(MOST_SLOTS) || !root.code.points[first].stack.is_empty() {
                return Ok(None);
            }
            let mut plan = Plan {
                scopes: vec![root],
                loop_head,
                speculations: Vec::new(),
                argument_words: 0,
                inlined_bytes: 0,
            };
            self.plan_scope(&mut plan, Site { scope: 0, point: first })?;
            // A class that was loaded on the way may have broken a speculation made before it.
            if self.vm.classes.all().len() == classes {
                return Ok(Some(plan).filter(|plan| plan.argument_words <= MOST_ARGUMENT_WORDS));
            }
        }
    }

    fn plan_scope(&mut self, plan: &mut Plan, first: Site) -> Result {
        let scope = first.scope;
        let (method, code) = (plan.scopes[scope].method.clone(), plan.scopes[scope].code.clone());
        let (mut pending, mut cold) = (vec![code.points[first.point].bci], Vec::new());
        while let Some(bci) = pending.pop() {
            let site = Site { scope, point: plan.scopes[scope].point_of(bci) };
            if plan.scopes[scope].treatments[site.point].is_some() {
                continue;
            }
            let treatment = self.plan_bytecode(plan, site)?;
            plan.scopes[scope].treatments[site.point] = Some(treatment);
            if matches!(treatment, Treatment::Trap(_)) {
                continue;
            }
            let instruction = &code.points[site.point].instruction;
            let next = code.points.get(site.point + 1).filter(|_| instruction.falls_through());
            let is_conditional =
                matches!(instruction, Instruction::If(..) | Instruction::IfZero(..));
            // A conditional's target comes first, then the next instruction, as the counts do.
            for (edge, target) in
                (0..).zip(instruction.targets().into_iter().chain(next.map(|it| it.bci)))
            {
                let count = |edge: u32| method.count_at(bci + edge, &self.guest);
                let is_cold = is_conditional
                    && count(edge) == 0
                    && count(1 - edge) >= FEWEST_SAMPLES
                    && !self.vm.code.is_refuted(Speculation::Unreached(method.id, target));
                if is_cold { cold.push(target) } else { pending.push(target) }
            }
            pending.extend(self.plan_handlers(plan, site));
        }
        for bci in cold {
            let point = plan.scopes[scope].point_of(bci);
            if plan.scopes[scope].treatments[point].is_none() {
                let speculation = plan.speculation(Speculation::Unreached(method.id, bci));
                plan.scopes[scope].treatments[point] = Some(Treatment::Trap(Some(speculation)));
            }
        }
        Ok(())
    }

    /// Gives the bcis of the handlers that are now to be compiled: those that have been needed.
    fn plan_handlers(&mut self, plan: &mut Plan, site: Site) -> Vec<u32> {
        let scope = &plan.scopes[site.scope];
        let (method, code, mut reached) = (scope.method.id, scope.code.clone(), Vec::new());
        for nth in scope.handlers_at(plan.point(site).bci) {
            if plan.scopes[site.scope].catches[nth].is_some() {
                continue;
            }
            let (handler, speculation) =
                (&code.handlers[nth], Speculation::Unreached(method, code.handlers[nth].bci));
            let catch = match &handler.catches {
                _ if !self.vm.code.is_refuted(speculation) => {
                    Catch::Rethrow(plan.speculation(speculation))
                }
                Some(name) => self.load_class(name).map_or(Catch::Nothing, Catch::Class),
                None => Catch::Any,
            };
            reached.extend(matches!(catch, Catch::Any | Catch::Class(_)).then_some(handler.bci));
            plan.scopes[site.scope].catches[nth] = Some(catch);
        }
        reached
    }

    fn plan_bytecode(&mut self, plan: &mut Plan, site: Site) -> Result<Treatment> {
        let method = plan.scopes[site.scope].method.clone();
        let mut callee = match self.resolve(&method, &plan.point(site).instruction) {
            Ok(Resolved::Method(callee)) => callee,
            Ok(resolved) => return Ok(Treatment::Run(resolved)),
            Err(_) => return Ok(Treatment::Trap(None)),
        };
        // Until its class is in use, it is too early to count on a method.
        if let Dispatch::Virtual(index) = callee.dispatch
            && let Some(target) = self.vm.classes.sole_target(callee.named, index)
            && self.vm.is_initialized(self.vm.classes[target].class)
        {
            plan.speculation(Speculation::SoleTarget { named: callee.named, index, target });
            callee = Callee { method: target, dispatch: Dispatch::Direct, ..callee };
        }
        let target = self.vm.classes[callee.method].clone();
        if callee.dispatch == Dispatch::Direct && self.is_worth_inlining(plan, site, &target) {
            let depth = plan.point(site).stack.len() - target.info().signature.slots();
            let scope =
                Scope::new(&target, Some(site), plan.scopes[site.scope].first_stack + depth)?;
            if scope.fits(MOST_SLOTS.min(plan.scopes[0].end() + MOST_INLINED_SLOTS)) {
                self.prepare(&target)?;
                plan.inlined_bytes += scope.code.bytes.len();
                plan.scopes.push(scope);
                let scope = plan.scopes.len() - 1;
                return self
                    .plan_scope(plan, Site { scope, point: 0 })
                    .map(|()| Treatment::Inline(scope));
            }
        }
        let words = argument_words(&target.info().signature.parameters, self.guest.abi()).len();
        plan.argument_words = plan.argument_words.max(words);
        Ok(Treatment::Run(Resolved::Method(callee)))
    }

    fn is_worth_inlining(&self, plan: &Plan, site: Site, target: &Method) -> bool {
        let (caller, point) = (&plan.scopes[site.scope].method, plan.point(site));
        let size = target.info().code.as_ref().map_or(usize::MAX, |code| code.bytes.len());
        let is_static = matches!(point.instruction, Instruction::Invoke(Invoke::Static, _));
        let is_cold =
            self.vm.options.tier == Tier::Mixed && caller.count_at(point.bci, &self.guest) == 0;
        size <= LONGEST_INLINED
            && plan.inlined_bytes + size <= MOST_INLINED_BYTES
            && plan.chain(site).count() <= DEEPEST_INLINING
            && plan.chain(site).all(|outer| plan.scopes[outer.scope].method.id != target.id)
            && (!is_static || self.vm.is_initialized(target.class))
            && !is_cold
    }
}
