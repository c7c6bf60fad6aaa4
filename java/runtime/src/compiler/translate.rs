//! Translates a scope, one bytecode after another.

use sparcwalk_classes::{Arithmetic, Instruction, Point, ValueKind};
use sparcwalk_walker::code_map::Begins;

use super::{
    Translator,
    operands::{Operand, Value},
    plan::{Site, Treatment},
    states::Moment,
};
use crate::{
    emit::{Registers, divides},
    link::Resolved,
    services::Service,
};

impl<'a> Translator<'a> {
    pub(super) fn scope_body(&mut self, index: usize) {
        let scope = &self.plan.scopes[index];
        let backward = |point: &'a Point| {
            point.instruction.targets().into_iter().filter(|it| *it <= point.bci)
        };
        let loop_heads: Vec<u32> = scope.code.points.iter().flat_map(backward).collect();
        self.stack.clear();
        for (point, treatment) in scope.reached() {
            self.site = Site { scope: index, point };
            let bci = self.point().bci;
            if let Some(label) = self.targets.get(&self.site).copied() {
                self.settle();
                self.bind_past_stops(label);
                self.assume_settled();
                self.note_position(None, Moment::Running);
            }
            if let Treatment::Trap(speculation) = treatment {
                self.settle();
                self.uncommon_trap(Moment::Before, speculation);
                self.stack.clear();
                continue;
            }
            if loop_heads.contains(&bci) {
                self.poll(Service::Poll, Moment::Before);
            }
            if scope.code.lines.binary_search_by_key(&bci, |(start, _)| *start).is_ok() {
                self.settle();
                self.note_position(Some(Begins::Line), Moment::Before);
            }
            match treatment {
                Treatment::Run(resolved) => self.instruction(resolved),
                Treatment::Inline(callee) => self.inline(callee),
                Treatment::Trap(_) => {}
            }
            if !self.point().instruction.falls_through() {
                self.stack.clear();
            }
        }
    }

    fn instruction(&mut self, resolved: Resolved) {
        use Instruction as I;
        let first_local = self.scope().first_local;
        let slot = |local: &u16| first_local + usize::from(*local);
        match (&self.point().instruction, resolved) {
            (I::Push(kind, bits), _) => self.push(*kind, Value::Constant(*bits)),
            (I::Load(kind, local), _) => self.push(*kind, Value::Slot(slot(local))),
            (I::Store(kind, local), _) => {
                let value = self.pop();
                self.settle_uses_of(slot(local), *kind);
                self.copy(value, self.homes.of(slot(local), *kind));
            }
            (I::Increment(local, by), _) => self.increment(slot(local), (*by).into()),
            (I::Shuffle(shuffle), _) => self.shuffle(*shuffle),
            (I::Arithmetic(operation, kind), _) => self.arithmetic(*operation, *kind),
            (I::Negate(kind), _) => {
                let value = self.pop_and_read(0);
                self.produce(*kind, |asm, to| asm.negate(*kind, value, to));
            }
            (I::Convert(kind, target), _) => {
                let value = self.pop_and_read(0);
                self.produce(target.kind(), |asm, to| asm.convert(*kind, value, *target, to));
            }
            (I::Compare(kind, unordered), _) => {
                let (b, a) = (self.pop_and_read(1), self.pop_and_read(0));
                self.produce(ValueKind::Int, |asm, to| {
                    asm.three_way_compare(*kind, [a, b], *unordered, to.reg())
                });
            }
            (I::IfZero(comparison, kind, target), _) => {
                self.conditional(*comparison, Operand::constant(*kind, 0), *target)
            }
            (I::If(comparison, _, target), _) => {
                let second = self.pop();
                self.conditional(*comparison, second, *target);
            }
            (I::Goto(target), _) => {
                self.settle();
                self.asm.goto(self.target(*target));
            }
            (I::Switch { cases, default }, _) => self.switch(cases, *default),
            (I::Return(kind), _) => self.return_from_scope(*kind),
            (I::Throw, _) => self.throw(),
            (I::MonitorEnter, _) => self.monitor_enter(),
            (I::MonitorExit, _) => {
                self.pop();
                self.unlock(self.locks_held(self.site, Moment::Before) - 1);
            }
            (I::ArrayLoad(stored), _) => self.array_load(*stored),
            (I::ArrayStore(stored), _) => self.array_store(*stored),
            (I::ArrayLength, _) => self.array_length(),
            (_, Resolved::Number(kind, bits)) => self.push(kind, Value::Constant(bits)),
            (_, Resolved::Handle(cell)) => self.load_handle(cell),
            (instruction, Resolved::Class(class)) => self.with_class(instruction, class),
            (instruction, Resolved::Field(field)) => self.field(instruction, field),
            (_, Resolved::Method(callee)) => self.call(callee),
            (_, Resolved::Nothing) => {}
        }
    }

    pub(super) fn pop_and_read(&mut self, nth: u8) -> Registers {
        let operand = self.pop();
        self.read(operand, nth)
    }

    fn increment(&mut self, slot: usize, by: i64) {
        const INT: ValueKind = ValueKind::Int;
        self.settle_uses_of(slot, INT);
        let value = self.read_slot(slot, INT, 0);
        let by = self.read_small(Operand::constant(INT, by), 1);
        self.asm.add(value, by, value);
        self.asm.copy_value(INT, value, self.homes.of(slot, INT));
    }

    fn arithmetic(&mut self, operation: Arithmetic, kind: ValueKind) {
        let (second, first) = (self.pop(), self.pop());
        if kind == ValueKind::Int && !divides(operation, kind) {
            let (a, b) = (self.read(first, 0).reg(), self.read_small(second, 1));
            return self.produce(kind, |asm, to| asm.int_arithmetic(operation, a, b, to.reg()));
        }
        let (a, b) = (self.read(first, 0), self.read(second, 1));
        if divides(operation, kind)
            && !matches!(second.value, Value::Constant(divisor) if divisor != 0)
        {
            let zero = self.throws(Service::DivisionByZero, Vec::new());
            self.asm.branch_if_zero(kind, b, zero);
        }
        self.produce(kind, |asm, to| asm.arithmetic(operation, kind, [a, b], to));
    }
}
