//! Limits on how much of a stack a run may use.

use std::{fmt, str::FromStr};

use sparcwalk_walker::parse_number;

use super::{StackReport, StackUseError, TaskUse, UnknownName};

/// `[NAME=]BYTES` or `[NAME=]PERCENT%`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Budget {
    task: Option<String>,
    amount: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Amount {
    Bytes(u64),
    Percent(u8),
}

/// Text is no [`Budget`].
#[derive(Debug, thiserror::Error)]
#[error("give bytes or a share up to 100%, as in 4096, TM=2048 or 80%")]
pub struct BudgetFormError;

impl FromStr for Budget {
    type Err = BudgetFormError;

    fn from_str(text: &str) -> Result<Budget, Self::Err> {
        let (task, amount) = match text.rsplit_once('=') {
            Some((task, amount)) => (Some(task.trim().to_owned()), amount.trim()),
            None => (None, text.trim()),
        };
        let amount = match amount.strip_suffix('%') {
            Some(share) => share.parse().ok().filter(|it| *it <= 100).map(Amount::Percent),
            None => parse_number(amount).map(Amount::Bytes),
        };
        Ok(Budget { task, amount: amount.ok_or(BudgetFormError)? })
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.task.iter().try_for_each(|task| write!(f, "{task}="))?;
        match self.amount {
            Amount::Bytes(bytes) => write!(f, "{bytes}"),
            Amount::Percent(share) => write!(f, "{share}%"),
        }
    }
}

impl Budget {
    /// Whether it names no task.
    pub fn is_for_all(&self) -> bool {
        self.task.is_none()
    }

    /// `None` for a share of a size that is unknown.
    fn bytes_for(&self, task: &TaskUse) -> Option<u64> {
        match self.amount {
            Amount::Bytes(bytes) => Some(bytes),
            Amount::Percent(share) => {
                Some((u128::from(task.size?) * u128::from(share) / 100) as u64)
            }
        }
    }
}

impl StackReport {
    /// Gives each task the least of the budgets that name it, or else of those that name none.
    ///
    /// A share passes over a stack whose size is unknown, and fails if that leaves it none.
    pub fn apply(&mut self, budgets: &[Budget]) -> Result<(), StackUseError> {
        for budget in budgets {
            let concerns = |task: &&TaskUse| budget.task.as_ref().is_none_or(|it| *it == task.name);
            let mut tasks = self.tasks.iter().filter(concerns).peekable();
            if let (Some(name), None) = (&budget.task, tasks.peek()) {
                let names = self.tasks.iter().map(|task| &task.name);
                let cause = UnknownName::among("task", name, names);
                return Err(StackUseError::BudgetTask(budget.to_string(), cause));
            }
            if matches!(budget.amount, Amount::Percent(_))
                && tasks.all(|task| budget.bytes_for(task).is_none())
            {
                return Err(StackUseError::BudgetShare(budget.to_string()));
            }
        }
        for task in &mut self.tasks {
            let name = Some(&task.name);
            let name = name.filter(|_| budgets.iter().any(|it| it.task.as_ref() == name));
            let own = budgets.iter().filter(|budget| budget.task.as_ref() == name);
            task.budget = own.filter_map(|budget| budget.bytes_for(task)).min();
        }
        Ok(())
    }
}
