//! A thread's life: its start, its one call of `main` or `run`, and its end.

use std::ops::Range;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::Answer;
use sparcwalk_walker::code_map::{self, AddressRange, CodeMapFile};

use super::Thread;
use crate::{
    Failure, Jvm, Raise, Reply, Result,
    emit::reg,
    heap::cards,
    layout::thread,
    link::{ClassId, MethodId},
    memory::ReadMemory,
    throw,
};

const MOST_THREADS: usize = 600;
const MAIN: u32 = 1;
const THREAD_CLASS: &str = "java/lang/Thread";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    New,
    /// `main` or `run` has been called.
    Running,
    /// `Thread.exit` has.
    Exiting,
}

impl Jvm<'_> {
    /// Makes a thread with no object yet. The first is the machine's own.
    pub fn add_thread(&mut self, stack_bytes: u64) -> Result<Thread> {
        if self.vm.threads.live.len() == MOST_THREADS {
            let message = format!("unable to create native thread: the limit is {MOST_THREADS}");
            return throw("OutOfMemoryError", message);
        }
        let Some(stack) = self.new_stack(stack_bytes) else {
            return throw("OutOfMemoryError", "unable to create native thread: no memory is left");
        };
        let (abi, threads) = (self.guest.abi(), &mut self.vm.threads);
        let (lock_id, record) = match threads.spare.pop() {
            Some(spare) => spare,
            None => (threads.live.len() as u16 + 1, self.vm.metadata.take(thread::SIZE)?),
        };
        threads.last_id += 1;
        let id = threads.last_id;
        if id != MAIN {
            self.guest.spawn(id, threads.entry);
        }
        let values = [
            (reg::THREAD, record.0),
            (reg::CARDS, cards::CARDS.offset(&self.guest)),
            (reg::DECKS, cards::DECKS.offset(&self.guest)),
        ];
        let Range { start, end } = stack.range;
        let sp = Addr(end.0 - abi.fixed_area_size().next_multiple_of(abi.stack_alignment()));
        self.guest.set_stack(id, start..end, sp, &values);
        self.guest.fill(record..record.plus(thread::SIZE), 0);
        self.guest.set_number(record.offset(thread::LOCK_ID), 2, lock_id.into());

        let mut file = CodeMapFile::default();
        file.threads.push(code_map::Thread {
            id,
            anchor: Some(record.into()),
            stack: Some(AddressRange { start: start.into(), end: end.into() }),
            deopt_request: Some(record.offset(thread::DEOPT_REQUEST).into()),
        });
        let described = self.register(file)?;
        let new = Thread {
            id,
            record,
            lock_id,
            stack,
            parked_at: 0,
            stage: Stage::New,
            blocker: None,
            described,
        };
        self.restore_stack_limit(&new);
        self.vm.threads.live.insert(id, new.clone());
        Ok(new)
    }

    pub fn make_main_thread(&mut self) -> Result {
        let (object, name) = (self.new_instance_of(THREAD_CLASS)?, self.new_string("main")?);
        self.set_reference(object, "name", name)?;
        self.set_field(object, "priority", 5)?;
        self.set_field(object, "started", 1)?;
        self.guest.set_pointer(self.thread_cell(thread::OBJECT), object);
        Ok(())
    }

    pub fn start_thread(&mut self, object: Addr) -> Result {
        let new = self.add_thread(self.field(object, "stackSize")?)?;
        self.guest.set_pointer(new.record.offset(thread::OBJECT), object);
        if self.vm.threads.live.len() == 2 {
            self.begin_turn();
        }
        Ok(())
    }

    /// What `_start` asks for, again and again until the thread ends.
    pub fn run_thread(&mut self) -> Result<Reply> {
        let (id, object) = (self.thread().id, self.thread().object(&self.guest));
        self.take_blocker();
        let thread_class = self.load_class(THREAD_CLASS)?;
        match self.thread().stage {
            Stage::New if id == MAIN => {
                let class_path = self.vm.class_path.clone();
                let main = self.load_class(class_path.main_class())?;
                match self.initialize(main) {
                    Ok(Some(first)) => return Ok(first),
                    Ok(None) => {}
                    Err(Raise::Pending) => return self.next_stage(Stage::Running).run_thread(),
                    Err(other) => return Err(other),
                }
                let arguments = vec![self.program_arguments()?];
                let method = self.required_method(main, "main", "([Ljava/lang/String;)V")?;
                self.next_stage(Stage::Running);
                Ok(Reply::Call(method, arguments))
            }
            Stage::New => {
                let run =
                    self.vm.classes[self.required_method(thread_class, "run", "()V")?].clone();
                let (classes, receiver) = (&self.vm.classes, self.class_of(object)?);
                let target = classes.target(&receiver, &run, classes.dispatch_of(&run));
                self.next_stage(Stage::Running);
                Ok(Reply::Call(target.unwrap_or(run.id), vec![object]))
            }
            Stage::Running => {
                let uncaught = self.pending();
                self.vm.threads.exit_status |= u8::from(id == MAIN && uncaught.is_some());
                self.next_stage(Stage::Exiting).set_pending(Addr(0));
                let exit =
                    self.required_method(thread_class, "exit", "(Ljava/lang/Throwable;)V")?;
                Ok(Reply::Call(exit, vec![object, uncaught.unwrap_or_default()]))
            }
            Stage::Exiting => Ok(Reply::EndThread),
        }
    }

    fn next_stage(&mut self, stage: Stage) -> &mut Self {
        self.update_thread(|thread| thread.stage = stage);
        self
    }

    fn required_method(
        &self,
        class: ClassId,
        name: &'static str,
        descriptor: &'static str,
    ) -> Result<MethodId> {
        let missing = || Failure::NoSuchMethod(name, descriptor).into();
        self.vm.classes.look_up(class, name, descriptor).ok_or_else(missing)
    }

    fn program_arguments(&mut self) -> Result<Addr> {
        let (arguments, class) =
            (self.vm.arguments.clone(), self.load_class("[Ljava/lang/String;")?);
        let array = self.new_object(class, arguments.len() as u32)?;
        for (index, argument) in (0..).zip(arguments.iter()) {
            let string = self.new_string(argument)?;
            self.set_element(array, index, string);
        }
        Ok(array)
    }

    /// The program ends with its last thread that is not a daemon.
    pub fn end_thread(&mut self) -> Result<Answer> {
        let ended = self.thread().clone();
        let is_daemon = |thread: &Thread| self.field(thread.object(&self.guest), "daemon") != Ok(0);
        if self.vm.threads.all().all(|other| other.id == ended.id || is_daemon(other)) {
            return Ok(Answer::Exit(self.vm.threads.exit_status));
        }
        self.vm.threads.live.remove(&ended.id);
        self.vm.threads.spare.push((ended.lock_id, ended.record));
        self.edit_code_map(|map, _| map.remove(&ended.described));
        // Even in a deadlock, the thread that is left running must be a live one.
        let (hardware, stack) = (&mut *self.guest.hardware, ended.stack.mapped());
        self.vm.threads.live.keys().take(1).for_each(|other| hardware.switch_thread(*other));
        hardware.parked.remove(&ended.id);
        hardware.memory.unmap(stack.start.0..stack.end.0);
        self.schedule()
    }
}
