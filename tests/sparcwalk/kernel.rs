//! The kernel of `scenarios/kernel`, built by GNU's tools, against QEMU.

use sparcwalk::isa::Arch;
use sparcwalk_oracles::{compile, qemu_board, stdout_of};

use crate::project::{Project, Ran, repository};

#[test]
fn the_kernel_prints_what_it_prints_under_qemu() {
    let folder = repository().join("scenarios/kernel");
    let path = |name| folder.join(name).to_str().unwrap().to_owned();
    for (main, status, last_line) in [("tasks.s", 0, "preempted\n"), ("crash.s", 138, "trap\n")] {
        let link = "-Wl,-N,-Ttext=0x40000000,--build-id=none";
        let (include, scheduler) = (format!("-Wa,-I{}", path("")), path("scheduler.s"));
        let flags = [
            "-mcpu=leon3",
            "-fno-pie",
            "-static",
            "-nostdlib",
            link,
            &include,
            &scheduler,
            &path(main),
        ];
        let kernel = compile(&folder.join("traps.s"), Arch::V8, &flags);
        for windows in [3, 8, 32] {
            let expected =
                stdout_of(qemu_board(windows).args(["-icount", "5", "-kernel"]).arg(&kernel.path));
            assert!(expected.ends_with(last_line), "{expected}");
            let mut command =
                Project::new().command(["run", "--env", "bare", "--windows", &windows.to_string()]);
            let ran = Ran::of(command.current_dir(&folder).arg(&kernel.path)).assert(status, &[]);
            assert_eq!(ran.stdout, expected);
        }
    }
}
