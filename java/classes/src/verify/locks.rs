//! Proves that the number of locks held at a bytecode is the same on every path to it.

use crate::budget::Budget;
use crate::error::{Cause, Checked, ensure};
use crate::{Handler, Instruction, Point};

/// Fills in [`Point::locks`]. The branch targets have been checked.
pub fn count_locks(points: &mut [Point], handlers: &[Handler], budget: &mut Budget) -> Checked {
    use Instruction::{MonitorEnter, MonitorExit};
    if !points.iter().any(|point| matches!(point.instruction, MonitorEnter | MonitorExit)) {
        return Ok(());
    }
    let mut reached = vec![false; points.len()];
    reached[0] = true;
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        budget.spend(handlers.len())?;
        let bci = points[index].bci;
        let next = points.get(index + 1).map(|next| next.bci);
        let edges = edges(&points[index], next, handlers).map_err(|cause| cause.at(bci))?;
        for (target, locks) in edges {
            budget.spend(16)?;
            let index = points.partition_point(|point| point.bci < target);
            if !std::mem::replace(&mut reached[index], true) {
                points[index].locks = locks;
                pending.push(index);
            }
            let other = points[index].locks;
            ensure!(other == locks, Cause::LocksDiffer(other, locks).at(target));
        }
    }
    Ok(())
}

/// Where control may go from a point, and with how many locks.
fn edges(point: &Point, next: Option<u32>, handlers: &[Handler]) -> Checked<Vec<(u32, u16)>> {
    let Point { bci, instruction, locks, .. } = point;
    let after = match instruction {
        Instruction::MonitorEnter => locks + 1,
        Instruction::MonitorExit => locks.checked_sub(1).ok_or(Cause::NoLockHeld)?,
        Instruction::Return(_) if *locks > 0 => return Err(Cause::ReturnsLocked),
        _ => *locks,
    };
    let next = next.filter(|_| instruction.falls_through());
    let targets = instruction.targets().into_iter().chain(next);
    let mut edges: Vec<_> = targets.map(|target| (target, after)).collect();
    for handler in handlers.iter().filter(|handler| handler.covers.contains(bci)) {
        edges.push((handler.bci, *locks));
        if handler.catches.is_none() {
            return Ok(edges);
        }
    }
    let may_throw = !matches!(instruction, Instruction::Load(..) | Instruction::MonitorExit);
    ensure!(*locks == 0 || !may_throw, Cause::ThrowsLocked);
    Ok(edges)
}
