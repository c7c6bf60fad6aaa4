//! The entries of a StackMapTable (JVMS 4.7.4), with their five forms made one.

use cafebabe::attributes::{StackMapEntry, VerificationType};

pub type Declared = VerificationType<'static>;

/// How a frame differs from the one before it.
#[derive(Default)]
pub struct MapEntry {
    pub offset_delta: u16,
    /// It keeps none of the earlier locals.
    pub is_full: bool,
    /// How many of the earlier locals it drops from the end.
    pub dropped: u16,
    pub added: Vec<Declared>,
    pub stack: Vec<Declared>,
}

impl From<StackMapEntry<'_>> for MapEntry {
    fn from(entry: StackMapEntry) -> Self {
        use StackMapEntry::*;
        let is_full = matches!(entry, FullFrame { .. });
        let (offset_delta, dropped, added, stack) = match entry {
            Same { offset_delta } => (offset_delta, 0, vec![], vec![]),
            SameLocals1StackItem { offset_delta, stack } => (offset_delta, 0, vec![], vec![stack]),
            Chop { offset_delta, chop_count } => (offset_delta, chop_count, vec![], vec![]),
            Append { offset_delta, locals } => (offset_delta, 0, locals, vec![]),
            FullFrame { offset_delta, locals, stack } => (offset_delta, 0, locals, stack),
        };
        let [added, stack] = [added, stack].map(|types| types.into_iter().map(owned).collect());
        MapEntry { offset_delta, is_full, dropped, added, stack }
    }
}

fn owned(declared: VerificationType) -> Declared {
    use VerificationType::*;
    match declared {
        Top => Top,
        Integer => Integer,
        Float => Float,
        Long => Long,
        Double => Double,
        Null => Null,
        UninitializedThis => UninitializedThis,
        Uninitialized { code_offset } => Uninitialized { code_offset },
        Object { class_name } => Object { class_name: class_name.into_owned().into() },
    }
}
