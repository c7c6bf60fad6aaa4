//! `view`'s ranges and refusals, `dump --format svg` and `run --trace`.

use std::fs;

use sparcwalk::isa::Arch;

use crate::project::{Project, repository};

fn recursion() -> Project {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "recurse.s");
    project
}

#[test]
fn a_range_is_kept_to_or_refused() {
    let project = recursion();
    let view = |options: &str| project.sparcwalk(&format!("view recurse.s -o a.html {options}"));
    view("--from nowhere").assert(2, &["recurse.s", "nowhere"]);
    view("--from recurse#11").assert(2, &["never reached `recurse#11`"]);
    view("--from bottom --to recurse#2").assert(2, &["step 12, before the page begins"]);
    view("--steps 100001").assert(2, &["100000"]);
    assert!(!project.path("a.html").exists());

    // A round of `recurse` is 7 instructions, and the first begins at step 5.
    view("--from recurse#2 --to recurse").assert(0, &["steps 12 to 19", "the run goes on"]);
    view("--from main --to recurse#4").assert(0, &["steps 2 to 26"]);
    view("--to recurse#10 --steps 9").assert(0, &["steps 0 to 9", "--from step:60 "]);
    view("--from bottom --to main").assert(2, &["never reached `main`", "to 101"]);
    view("--max-steps 5").assert(0, &["steps 0 to 5"]);
    assert_eq!(view("--format json").json()["last_step"], 101);
    project.sparcwalk("view recurse.s -o ./recurse.s").assert(2, &["overwrite"]);
}

#[test]
fn source_is_read_only_under_granted_folders() {
    let project = Project::new();
    project.build("fib.c", Arch::V9, &["-g", "-static"]);
    let view = "view program --steps 5 -o a.html";
    project.sparcwalk(view).assert(0, &["in main", "The source of fib.c is not at hand"]);
    let ran = project.sparcwalk(&format!("{view} --allow {}", repository().display()));
    assert!(!ran.assert(0, &[]).stderr.contains("fib.c"));
}

#[test]
fn a_page_of_ten_thousand_steps_is_small() {
    let project = Project::new();
    let source = "
_start: call f
         inc %o0
        ba,a _start
f:      save %sp, -96, %sp
        smul %i0, 4093, %l0
        st %l0, [%fp-4]
        ret
         restore %l0, 1, %o0
";
    project.write("loop.s", source).sparcwalk("view loop.s -o a.html").assert(0, &["0 to 10000"]);
    assert!(fs::metadata(project.path("a.html")).unwrap().len() < 2_000_000);
}

#[test]
fn a_page_is_the_same_from_any_folder() {
    let pages = [recursion(), recursion()].map(|project| {
        let view = format!("view {} -o a.html", project.path("recurse.s").display());
        project.sparcwalk(&view).assert(0, &[]);
        project.read("a.html")
    });
    assert!(pages[0] == pages[1]);
}

#[test]
fn a_drawing_shows_the_ring_and_the_frames() {
    let project = recursion();
    let ran = project.sparcwalk("dump recurse.s --windows 4 --at recurse+4#2 --format svg");
    let svg = ran.assert(0, &[]).stdout.replace('\u{a0}', " ");
    let drawing = roxmltree::Document::parse(&svg).unwrap();
    let classes = drawing.descendants().filter_map(|node| node.attribute("class"));
    let windows: Vec<_> = classes.filter_map(|class| class.strip_prefix("window ")).collect();
    assert_eq!(windows, ["invalid", "current", "live", "live"]);
    assert!(
        svg.contains("#2 main: native, in window 3") && svg.contains("#3 _start: native, spilled")
    );
    assert_eq!(svg.matches("(stale)").count(), 3);

    project.write("<&.s", "_start: nop\n");
    let ran = project.sparcwalk("dump <&.s --at <&.s:1 --format svg");
    let drawing = roxmltree::Document::parse(&ran.stdout).unwrap();
    assert!(
        drawing.descendants().filter_map(|node| node.text()).any(|it| it.starts_with("<&.s:1"))
    );
}

/// Each comment is what the architecture manual says of its instruction.
const TOLD: &str = "
_start: mov 5, %o0              ! Set %o0 to 5.
        call f                  ! Called f, with the call's address in %o7
         sub %o0, 7, %o1        ! In the delay slot, set %o1 to -2: %o0 (5) minus 7; now at f.
f:      save %sp, -96, %sp      ! Entered window 2, with a frame of 96 bytes
        st %i1, [%fp-4]         ! Stored %i1 (-2) at %fp-4 (
        ldub [%fp-1], %l0       ! Loaded 254 into %l0 from %fp-1 (
        ld [%fp-4], %f0         ! into %f0
        fitod %f0, %f2          ! Set %f2 to -2.0.
        cmp %i0, %l0            ! Compared %i0 (5) with %l0 (254); flags N C are set.
        bg,a f                  ! Did not take the branch to f, and annulled the delay slot.
         unimp
        bl g                    ! Took the branch to g
         sll %i0, 2, %l1        ! In the delay slot, set %l1 to 20: %i0 (5) shifted left by 2
g:      save %sp, -96, %sp      ! no window was free, so window 0 was first spilled
        restore                 ! Left window 1 for window 2.
        restore %l1, 1, %o0     ! and set %o0 to 21; window 0 was not live, so it was first filled
        te 5                    ! Did not trap
        mov 1, %g1              ! Set %g1 to 1.
        ta 0x10                 ! Exited with status 21.
";

#[test]
fn a_trace_says_what_each_instruction_did() {
    let project = Project::new();
    let ran = project.write("told.s", TOLD).sparcwalk("run told.s --windows 3 --trace");
    let expected: Vec<&str> = TOLD.lines().filter_map(|it| Some(it.split_once("! ")?.1)).collect();
    let ran = ran.assert(21, &[]);
    assert_eq!((ran.stdout.as_str(), ran.stderr.lines().count()), ("", expected.len()));
    for (step, (line, sentence)) in ran.stderr.lines().zip(expected).enumerate() {
        assert!(line.trim().starts_with(&format!("{step} w")) && line.contains(sentence), "{line}");
    }
}
