//! The auxiliary vector, from which GDB learns where a position-independent program lies.

use sparcwalk_isa::Abi;
use sparcwalk_replay::stopped::words_in_memory;
use sparcwalk_session::Run;
use sparcwalk_simulator::ThreadView;
use sparcwalk_walker::Target;

const AT_NULL: u64 = 0;
const AT_ENTRY: u64 = 9;

pub(super) fn auxiliary_vector(run: &Run<'_>) -> Option<Vec<u8>> {
    let (thread, program) = (run.machine.thread(), run.program());
    let words = match thread.gaps() {
        Some(gaps) if gaps.auxiliary_vector.is_some() => return gaps.auxiliary_vector.clone(),
        // A log has none, but its program has been moved to where the log shows that it lay.
        Some(_) if program.movable_file().is_some() => {
            vec![AT_ENTRY, program.image.entry.0, AT_NULL, 0]
        }
        _ => on_first_stack(thread)?,
    };
    Some(words_in_memory(&words, run.abi()))
}

/// What the kernel left above a new process's arguments and environment. A board has none.
fn on_first_stack(thread: ThreadView) -> Option<Vec<u64>> {
    let abi = Abi::of(thread.arch());
    let origin = thread.stack().origin.filter(|_| thread.trap_table().is_none())?;
    let after_count = origin.plus(abi.save_area_size() + abi.word());
    let mut words = (0..).map_while(|index| thread.read_word(after_count.plus(index * abi.word())));
    for _list in ["argv", "envp"] {
        words.find(|word| *word == 0)?;
    }
    let mut vector = Vec::new();
    while !matches!(vector[..], [.., AT_NULL, _]) {
        vector.extend([words.next()?, words.next()?]);
    }
    Some(vector)
}
