//! Inline caches: a call site learns the classes of its receivers.

use std::sync::Arc;

use sparcwalk_isa::Addr;

use super::blob_of;
use crate::{
    Failure, Jvm, Result,
    emit::{Assembler, reg},
    link::Dispatch,
    memory::ReadMemory,
    services::Service,
    stubs::{self, CacheState},
};

/// A site that meets more classes than this looks its method up each time.
const MOST_CLASSES: usize = 4;

impl Jvm<'_> {
    /// Gives the method that the call is for, and patches the call so that it need not ask again.
    pub fn inline_cache_miss(&mut self) -> Result<Addr> {
        let [stub, caller] = self.calling_frames()?;
        let (start, resume) = (blob_of(&caller), caller.managed_pc());
        let site = self.vm.code.nmethods.get(&start).and_then(|nmethod| nmethod.sites.get(&resume));
        let site = site.cloned().ok_or(Failure::NoCallSite(resume))?;
        let (classes, abi, dispatch) =
            (self.vm.classes.clone(), self.guest.abi(), site.callee.dispatch);
        let method = &classes[site.callee.method];
        if dispatch == Dispatch::Direct {
            return Ok(method.address);
        }
        let receiver = stub.window.locate(reg::I0, abi).read(&self.guest.running());
        let receiver = self.class_of(abi.address(receiver.unwrap_or_default()))?;
        let target = classes.target(&receiver, method, dispatch);
        let target = target.ok_or_else(|| self.no_implementation(receiver.id, method))?;
        // Under stress every call comes here, so that its caller can be deoptimized meanwhile.
        if let (CacheState::Classes(mut seen), false) = (site.state, self.vm.options.stress.deopt) {
            seen.push((receiver.id, target));
            let state = if seen.len() > MOST_CLASSES {
                CacheState::Many(dispatch)
            } else {
                CacheState::Classes(seen)
            };
            self.patch_call(start, resume, state)?;
        }
        Ok(classes[target].address)
    }

    fn patch_call(&mut self, nmethod: Addr, resume: Addr, state: CacheState) -> Result {
        let stub = match self.vm.code.inline_caches.get(&state) {
            Some(stub) => *stub,
            None => {
                let miss = self.vm.stubs.of(Service::InlineCacheMiss);
                let code = stubs::inline_cache(self.assembler(), &state, &self.vm.classes, miss);
                let stub = self.install(code)?;
                Arc::make_mut(&mut self.vm.code.inline_caches).insert(state.clone(), stub);
                stub
            }
        };
        let mut call = Assembler::new(self.guest.abi(), resume.offset(-8));
        call.call(stub);
        self.guest.write(resume.offset(-8), &call.finish("a call")?);
        let nmethod = self.vm.code.nmethods.get_mut(&nmethod).map(Arc::make_mut);
        if let Some(site) = nmethod.and_then(|it| it.sites.get_mut(&resume)) {
            site.state = state;
        }
        Ok(())
    }
}
