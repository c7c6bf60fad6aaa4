//! The files of `/proc/self`.

use sparcwalk::isa::Arch;

use crate::project::Project;

#[test]
fn they_agree_with_what_the_process_knows_of_itself() {
    // In a static 64-bit program glibc loses its `__libc_stack_end`, under QEMU too.
    for (arch, flags) in [(Arch::V8Plus, &["-static"][..]), (Arch::V9, &[])] {
        let project = Project::new();
        project.build("proc_self.c", arch, flags);
        project.sparcwalk("run program --sysroot /usr/sparc64-linux-gnu").assert(0, &["agreed"]);
    }
}
