//! The product as a whole, through its library and its command line.

mod bare_metal;
mod baselines;
mod captures;
mod check;
mod code_maps;
mod conformance;
mod course;
#[cfg(unix)]
mod crashes;
mod crosscheck_command;
mod debug_command;
mod debug_session;
mod diff_command;
mod dump_command;
mod every_instruction;
mod fatal_traps;
mod guest_files;
mod heuristics;
mod hotspot_checks;
mod java;
#[cfg(unix)]
mod kept_files;
mod kernel;
mod linux_process;
#[cfg(unix)]
mod manual;
mod many_stacks;
#[cfg(unix)]
mod mishaps;
mod monitors;
mod proc_self;
mod project;
mod qemu_trace;
mod rebuilds;
mod record_command;
#[cfg(unix)]
mod record_remote;
mod registered_stops;
mod reports;
mod run_command;
mod scenarios;
mod software_stacks;
mod stack_use;
mod starting_out;
mod stored_files;
mod sweep_command;
mod sweep_reports;
mod sweep_shortcuts;
mod sweep_walkers;
#[cfg(unix)]
mod tasks;
mod test_command;
mod truth_heuristics;
mod unusual_callers;
mod view_command;
mod view_page;
mod walk_allocations;
