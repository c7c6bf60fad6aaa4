//! One small program for each of the walker's heuristics that no larger test needs.
//!
//! Most stop where they load from address 0. Their source says how many frames there are then.

use std::fs;

use serde_json::{Value, json};
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{binutil, sample, stdout_of};

use crate::project::{Project, each};

/// Builds assembly, in which `;` also ends a line, as `program`.
fn built(source: &str, flags: &[&str]) -> Project {
    let project = Project::new();
    project.write("program.s", format!("{source}\n"));
    let mut gcc = binutil("gcc");
    gcc.args(["-m32", "-mcpu=leon3", "-mno-v8plus", "-fno-pie", "-static", "-nostdlib"])
        .args(flags);
    stdout_of(gcc.arg(project.path("program.s")).arg("-o").arg(project.path("program")));
    project
}

fn after(prelude: &str, source: &str) -> String {
    fs::read_to_string(sample(prelude)).unwrap() + source
}

/// `_start` calls `main`, which calls `first` through `%g2`.
fn named(source: &str) -> Project {
    built(&after("heuristics/caller.s", source), &[])
}

fn stripped(source: &str) -> Project {
    built(&after("heuristics/caller.s", source), &["-s"])
}

/// `main` takes a trap, whose handler is `source`.
fn handler(source: &str, flags: &[&str]) -> Project {
    let link = "-Wl,-N,-Ttext=0x40000000,--build-id=none";
    built(&after("heuristics/board.s", source), &[&[link], flags].concat())
}

fn stop(project: &Project, options: &str) -> Value {
    project.sparcwalk(&format!("dump --format json {options}")).json()["stops"][0].take()
}

#[track_caller]
fn assert_walk(project: &Project, options: &str, frames: usize, end: &str) {
    let stop = stop(project, &format!("program {options}"));
    let pcs = each(&stop["frames"], "pc");
    assert_eq!((pcs.len(), &stop["end"]), (frames, &json!(end)), "{pcs:?}");
}

#[track_caller]
fn assert_exact(project: &Project, options: &str) {
    let sweep = format!("sweep program {options}");
    project.sparcwalk(&sweep).assert(0, &["0 refused, 0 wrong, 0 in transit"]);
}

#[test]
fn a_delay_slot_may_begin_the_next_function() {
    let source = "
        .type first, #function
        first: jmp %g2 + 12
        .type next, #function
        next: sethi 1, %g1; unimp
        .type target, #function
        target: retl; nop";
    assert_exact(&named(source), "");
}

#[test]
fn a_return_address_in_the_middle_of_code_ends_no_context() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; set 1f - 8, %o7; ba leaf; nop; inc %o0; inc %o0
        1: call leaf; nop; unimp
        .type leaf, #function
        leaf: ld [%g0], %g0; retl; nop";
    assert_walk(&named(source), "--at fault", 1, "link-not-a-call");
}

#[test]
fn stripped_code_is_followed_past_traps_that_return() {
    let source = "
        first: cmp %g0, 0; tne 5; ta 3; mov 20, %g1; ta 0x10; mov 20, %o1; mov %o1, %g1
            ta 0x10; bcs 1f; nop
        1: retl; nop";
    assert_exact(&stripped(source), "");
}

#[test]
fn named_code_is_followed_past_any_trap() {
    let source = "
        first: mov 20, %o2; mov %o2, %g1; ta 0x10; mov %o2, %g1; ta 0x10; retl; nop";
    assert_exact(&named(source), "");
}

#[test]
fn an_early_exit_may_follow_a_call_that_never_returns() {
    let source = "
        .type first, #function
        first: tst %g2; bne 1f; nop; save %sp, -96, %sp; call main; nop
        1: ld [%g0], %g0; jmp %o1; nop";
    assert_walk(&named(source), "--at fault", 3, "root");
}

#[test]
fn a_frame_keeps_its_fixed_size_whatever_its_tail_callee_does() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; call vandal; nop; ba grows; restore
        .type grows, #function
        grows: save %sp, -96, %sp; sub %sp, %i0, %sp; ret; restore
        .type vandal, #function
        vandal: add %fp, 8, %fp; ld [%g0], %g0; retl; nop";
    assert_walk(&named(source), "--at fault", 2, "fp-chain");
}

#[test]
fn a_landing_pad_has_the_frame_of_the_calls() {
    let source = "
        .type first, #function
        first: tst %g2; bne 1f; nop; jmp %o1; nop
        1: save %sp, -96, %sp; call throw; nop; ret; restore
        .Lpad: ld [%g0], %g0; call main; nop; unimp
        .type throw, #function
        throw: jmp %g2 + .Lpad - first; nop";
    assert_walk(&named(source), "--at fault", 3, "root");
}

#[test]
fn a_case_is_traced_before_the_code_that_it_branches_to() {
    let source = "
        .type first, #function
        first: jmp %g2 + .Lcase - first; nop
        1: ld [%g0], %g0; ba,a 1b
        .Lcase: save %sp, -96, %sp; ba,a 1b";
    assert_walk(&named(source), "--at fault", 3, "root");
}

#[test]
fn a_stripped_case_has_the_window_of_its_switch() {
    let source = "
            call first; nop; unimp
        first: tst %g2; bne 1f; nop; jmp %o1; nop
        1: inc %o0; save %sp, -96, %sp; jmp %g2 + .Lcase - first; nop
        .Lcase: ld [%g0], %l0; unimp";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn a_copy_of_the_return_address_comes_before_o7() {
    let source = "
        .type first, #function
        first: st %i7, [%sp + 68]; mov %o7, %i7; tst %g2; bne away; nop
        .Lreceiver: ld [%g0], %g0; unimp
        .type away, #function
        away: clr %o7; jmp %g2 + .Lreceiver - first; nop";
    assert_walk(&named(source), "--at fault", 3, "root");
}

#[test]
fn a_leaf_keeps_its_return_address_across_the_pc_thunk() {
    let source = "
        .type first, #function
        first: mov %o7, %g1; call thunk; nop; mov %g1, %o7; retl; nop
        .type thunk, #function
        thunk: retl; nop";
    assert_exact(&named(source), "");
}

#[test]
fn stripped_code_may_return_by_a_copy_of_o7() {
    let source = "
        first: mov %o7, %g1; clr %o7; ld [%g0], %g0; mov %g1, %o7; retl; nop";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn stripped_code_may_leave_by_a_tail_call_through_a_pointer() {
    let source = "
        first: mov %o0, %g1; save %sp, -96, %sp; ld [%g0], %g0; jmp %g1; restore";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn a_stripped_flat_function_is_no_leaf() {
    let source = "
            call first; nop; unimp
        first: st %i7, [%sp + 68]; mov %o7, %i7; ld [%g0], %g0; mov %i7, %o7; retl
            ld [%sp + 68], %i7";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn stripped_code_keeps_its_window_while_it_spins() {
    let source = "
        first: save %sp, -96, %sp; call 2f; nop
        1: ld [%g0], %g0; ba,a 1b
        2: retl; nop";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn a_branch_past_the_save_is_undecided() {
    let source = "
            call first; nop; unimp
        .type first, #function
        first: tst %g2; bne 1f; nop; inc %o0; inc %o1; inc %o2; inc %o3; save %sp, -96, %sp
        1: ld [%g0], %g0; restore; retl; nop";
    assert_walk(&named(source), "--at fault", 1, "undecided");
}

#[test]
fn a_register_gives_one_return_address_only() {
    let source = "
        .type first, #function
        first: mov %o7, %g1; call second; nop; jmp %g1 + 8; nop
        .type second, #function
        second: mov %o7, %g1; clr %o7; ld [%g0], %g0; jmp %g1 + 8; nop";
    assert_walk(&named(source), "--at fault", 2, "link-lost");
}

#[test]
fn a_null_link_above_a_real_caller_is_no_root() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; call vandal; nop; unimp
        .type vandal, #function
        vandal: clr %i7; ld [%g0], %g0; retl; nop";
    assert_walk(&named(source), "--at fault", 2, "pc-outside-code");
}

#[test]
fn a_task_that_a_return_leads_into_is_a_root() {
    let source = "
        first: set top - 96, %sp; set task - 8, %o7; jmp %g2 + task - first; nop; unimp; unimp
        .type task, #function
        task: ld [%g0], %g0; unimp
        .bss; .align 8; .skip 512
        top:";
    assert_walk(&named(source), "--at fault", 1, "root");
}

#[test]
fn a_task_that_calls_with_no_window_is_a_root() {
    let source = "
        first: set top - 96, %sp; jmp %g2 + task - first; nop
        .type task, #function
        task: call leaf; nop; unimp
        .type leaf, #function
        leaf: ld [%g0], %g0; retl; nop
        .bss; .align 8; .skip 512
        top:";
    assert_walk(&named(source), "--at fault", 2, "root");
}

#[test]
fn a_null_call_is_walked_beside_a_switch() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; clr %o0; call %o0; nop; jmp %l0; nop";
    assert_walk(&named(source), "--at fault", 4, "root");
}

#[test]
fn a_null_call_is_walked_though_its_delay_slot_replaces_the_pointer() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; clr %o0; call %o0; mov 4, %o0; jmp %l0; nop";
    assert_walk(&named(source), "--at fault", 4, "root");
}

#[test]
fn a_tail_call_through_a_null_pointer_is_walked() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; call tail; nop
        .type tail, #function
        tail: jmp %g0; nop";
    assert_walk(&named(source), "--at fault", 4, "root");
}

#[test]
fn a_null_tail_call_is_walked_after_a_call_through_a_pointer() {
    let source = "
        .type first, #function
        first: jmp %g0; nop";
    assert_walk(&named(source), "--at fault", 3, "root");
}

#[test]
fn a_wild_jump_ends_the_walk() {
    let source = "
        .type first, #function
        first: save %sp, -96, %sp; set leaf, %g1; call %g1; nop; jmp %g0; nop
        .type leaf, #function
        leaf: retl; nop";
    assert_walk(&named(source), "--at fault", 1, "pc-outside-code");
}

#[test]
fn a_call_into_executable_data_is_walked() {
    let source = "
        first: .word 0";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn reset_code_that_the_entry_jumps_to_is_the_root() {
    let source = "
        .global _start
        _start: ba reset; mov 8, %fp
        .type reset, #function
        reset: call leaf; nop; unimp
        .type leaf, #function
        leaf: ld [%g0], %g0; retl; nop";
    assert_walk(&built(source, &[]), "--at fault", 2, "root");
}

#[test]
fn a_handler_may_lie_where_the_trap_table_would_go_on() {
    let source = "
            mov %l1, %l5; mov %l2, %l6; clr %l1; clr %l2; call service; nop; jmp %l6; rett %l6 + 4
        service: retl; nop";
    assert_exact(&handler(source, &[]), "--env bare");
}

#[test]
fn a_handler_may_step_past_the_trap_before_it_calls() {
    let source = "
            mov %l2, %l1; add %l2, 4, %l2; call service; nop; jmp %l1; rett %l2
        service: retl; nop";
    assert_exact(&handler(source, &[]), "--env bare");
}

#[test]
fn an_entry_that_halts_does_not_run_on() {
    let source = "
            jmp %l2; rett %l2 + 4";
    assert_exact(&handler(source, &[]), "--env bare");
}

#[test]
fn a_handler_may_call_a_leaf_while_it_visits_a_window() {
    let source = "
            mov %wim, %l3; mov %g0, %wim; nop; nop; nop; restore
        visiting: mov %o7, %g5; call service; nop; mov %g5, %o7
            save; mov %l3, %wim; nop; nop; nop; jmp %l2; rett %l2 + 4
        service: retl; nop";
    assert_walk(&handler(source, &[]), "--env bare --at visiting", 3, "root");
}

#[test]
fn a_handler_may_abandon_the_windows() {
    // It reads every window, and then lets a recursion overwrite them.
    let source = "
            rd %psr, %l0; ba,a entered; nop; nop
            ba,a next_handler; .skip 0x800
        entered: mov %g0, %wim; nop; nop; nop
            .rept 8; restore; .endr
            and %l0, 31, %l3; mov 1, %l4; sll %l4, %l3, %l4; mov %l4, %wim
            wr %l0, 0x20, %psr; nop; nop; nop
            set 0x40200000, %sp
        calling: call report; mov 6, %o0
            unimp
        next_handler: jmp %l2; rett %l2 + 4
            .type report, #function
        report: save %sp, -96, %sp
            subcc %i0, 1, %o0; be deepest; nop
            call report; nop
        deepest: wr %g0, 0xf80, %psr; ta 0
            .size report, . - report";
    let project = handler(source, &[]);
    assert_walk(&project, "--env bare --at entered", 3, "root");
    assert_walk(&project, "--env bare --at calling", 1, "root");
    assert_walk(&project, "--env bare --at deepest", 6, "root");
    // From the first write to `%wim` up to the write to `%psr`.
    for project in [project, handler(source, &["-s"])] {
        let sweep = project.sparcwalk("sweep program --env bare");
        sweep.assert(0, &["0 refused, 0 wrong, 16 in transit"]);
    }
}

#[test]
fn a_stripped_handler_is_no_part_of_the_function_before_it() {
    let source = "
            ba 2f; nop; call reset; nop
        reset: ta 0
        2: mov %l2, %l1; jmp %l1; rett %l1 + 4";
    handler(source, &["-s"])
        .sparcwalk("sweep program --env bare --allow-refused")
        .assert(0, &[" 0 wrong"]);
}

#[test]
fn a_stripped_flat_function_does_not_take_the_window_of_the_one_before() {
    let source = "
        call before; nop
        before: save %sp, -96, %sp; call main; nop; nop
        first: st %i7, [%sp + 60]; add %sp, -96, %sp; mov %o7, %i7; call 1f; nop
            mov %i7, %o7; ld [%sp + 156], %i7; retl; sub %sp, -96, %sp
        1: retl; nop";
    stripped(source).sparcwalk("sweep program --allow-refused").assert(0, &[" 0 wrong"]);
}

#[test]
fn a_stripped_leaf_behind_padding_is_no_landing_pad() {
    let source = "
            .skip 16
        first: inc %o0; ld [%g0], %g0; call main; nop; unimp";
    assert_walk(&stripped(source), "--at fault", 1, "undecided");
}

#[test]
fn a_stripped_leaf_is_no_landing_pad() {
    let source = "
        first: inc %o0; ld [%g0], %g0; bne first; nop; ba,a first";
    assert_walk(&stripped(source), "--at fault", 1, "undecided");
}

#[test]
fn a_stripped_function_may_probe_the_stack_before_its_save() {
    let source = "
        first: mov %sp, %g1; clr [%g1 - 96]; save %sp, -96, %sp; ld [%g0], %l0; unimp";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn a_stripped_idle_loop_is_a_leaf() {
    let idle = "first: inc %o0; ld [%g0], %g0; ba,a first";
    assert_walk(&stripped(idle), "--at fault", 3, "root");
    // The same loop as the cold part of a function with a window.
    let cold = "first: save %sp, -96, %sp; ba,a 1f; .skip 16; 1: inc %o0; ld [%g0], %g0; ba,a 1b";
    assert_walk(&stripped(cold), "--at fault", 3, "root");
}

#[test]
fn stripped_reset_code_is_the_root() {
    let source = "
        .global _start
        _start: set top - 96, %sp; mov %sp, %fp; call 1f; nop; call 2f; nop; unimp
        1: retl; nop
        2: ld [%g0], %g0; retl; nop
        .bss; .align 8; .skip 512
        top:";
    assert_walk(&built(source, &["-s"]), "--at fault", 2, "root");
}

#[test]
fn a_stripped_task_that_overwrites_its_link_is_a_root() {
    let source = "
        first: set top - 96, %sp; clr %fp; jmp %g2 + task - first; nop
        task: save %sp, -96, %sp; set task, %i7; call 1f; nop; call 2f; nop
        unrelated: retl; nop
        1: retl; nop
        2: ld [%g0], %g0; retl; nop
        .bss; .align 8; .skip 512
        top:";
    assert_walk(&stripped(source), "--at fault", 2, "root");
}

#[test]
fn a_stripped_leaf_is_followed_past_any_trap() {
    let source = "
        .global _start
        _start: set table, %g1; wr %g1, %tbr; wr %g0, 2, %wim; wr %g0, 0xfa0, %psr
            set 0x40100000, %sp; call leaf; clr %fp; set unnamed, %g1; call %g1; nop
            call halt; nop
        leaf: ta 1; inc %o0; ta 1; retl; nop
        unnamed: ta 1; inc %o0; ta 1; retl; nop
        halt: wr %g0, 0xf80, %psr; ta 0
        .align 4096
        table: .skip 0x810; jmp %l2; rett %l2 + 4";
    let link = "-Wl,-N,-Ttext=0x40000000,--build-id=none";
    assert_exact(&built(source, &[link, "-s"]), "--env bare");
    // A function with a window must not take the return of the leaf behind it.
    let source = "first: save %sp, -96, %sp; ld [%g0], %l0; ta 1; retl; nop";
    assert_walk(&stripped(source), "--at fault", 3, "root");
}

#[test]
fn a_flat_function_has_its_frame_where_a_non_local_goto_lands() {
    for flags in [["-O0", "-fpie"], ["-O2", "-fpie"], ["-O2", "-fno-pie"]] {
        let project = Project::new();
        project.build("nested.c", Arch::V8Plus, &[&["-mflat", "-static"], &flags[..]].concat());
        assert_exact(&project, "--within main");
    }
}

#[test]
fn a_call_that_reads_the_pc_spoils_nothing() {
    let source = "
        .type first, #function
        first: mov %o7, %g1; mov 96, %g3; call . + 8; nop; sub %sp, %g3, %sp
            ld [%g0], %g0; unimp";
    assert_walk(&named(source), "--at fault", 3, "root");
}

#[test]
fn a_handler_that_only_its_rett_shows_is_walked() {
    let source = "
        set 2f, %l4; ld [%l4], %l4; jmp %l4; nop
        2: .word 3f
        3: jmp %l2; rett %l2 + 4";
    assert_exact(&handler(source, &[]), "--env bare");
}

#[test]
fn a_runtime_may_return_to_a_label_or_to_code_that_stands_alone() {
    let stub = json!({
        "name": "stub", "kind": "stub",
        "start": "first", "frame_complete": "first+4", "end": "leaf"
    });
    for (label, before, frames, end) in [
        ("resume", "inc %l0; inc %l0", 4, "root"),
        (".Lresume", "", 4, "root"),
        (".Lresume", "inc %l0; inc %l0", 1, "link-not-a-call"),
    ] {
        let project = named(&format!(
            "
            first: save %sp, -96, %sp; set {label} - 8, %o7; ba leaf; nop; {before}
            {label}: ret; restore
            .type leaf, #function
            leaf: ld [%g0], %g0; retl; nop"
        ));
        project.write("map.json", json!({ "format": 1, "blobs": [stub] }).to_string());
        assert_walk(&project, "--code-map map.json --at fault", frames, end);
    }
}

#[test]
fn entry_code_is_judged_and_measured_by_itself() {
    let source = "
        .global _start
        _start: sub %sp, 4, %sp
        halfway: ba reset; sub %sp, 4, %sp
        .type reset, #function
        reset: save %sp, -200, %sp; unimp";
    let stop = stop(&built(source, &[]), "program --at halfway");
    assert_eq!((&stop["violations"], &stop["frames"][0]["full_size"]), (&json!([]), &json!(4)));
}

#[test]
fn the_entry_of_a_stripped_dynamic_program_is_its_root() {
    let project = Project::new();
    project.build("tasks/library-shapes.c", Arch::V8Plus, &["-O2", "-s"]);
    let sweep = "sweep program --sysroot /usr/sparc64-linux-gnu";
    project.sparcwalk(sweep).assert(0, &["0 refused, 0 wrong"]);
}

#[test]
fn a_signal_frame_on_an_alternate_stack_has_no_size() {
    let project = Project::new();
    project.build("heuristics/alternate-stack.c", Arch::V8Plus, &["-O1", "-static"]);
    let frame = &stop(&project, "program --at handler")["frames"][1];
    assert_eq!((&frame["kind"], &frame["size"]), (&json!("signal"), &Value::Null));
}

#[test]
fn a_log_without_code_tells_a_leaf_where_it_can() {
    let project = Project::new();
    let oops = project.copy("scenarios/known-bugs/oops.log", "log").read("log");
    let youngest = |edits: &[(&str, &str)]| {
        project
            .write("log", edits.iter().fold(oops.clone(), |log, (old, new)| log.replace(old, new)));
        let frame = &stop(&project, "--crash log")["frames"][0];
        json!([frame["kind"], frame["size"]])
    };
    let (leaf, no_code) = (json!(["leaf", 0]), ("Instruction DUMP:", ""));
    // `ret; restore` becomes `retl; nop`.
    assert_eq!(youngest(&[("81c7e008  81e80000", "81c3e008  01000000")]), leaf);
    let at_entry = [no_code, ("601024", "601000"), ("601028", "601004"), ("+0x24/", "+0x0/")];
    assert_eq!(youngest(&at_entry), leaf);
    let at_null =
        [no_code, ("601024", "000000"), ("601028", "000004"), ("TPC: <ring_pop+0x24/0x80>", "")];
    assert_eq!(youngest(&at_null), leaf);
    // `%o7` lies in the function itself, so it has made a call.
    assert_eq!(youngest(&[no_code]), json!(["native", 176]));
}
