//! The copies of device variables. On a GPU each is a buffer that is never dropped, so the ledger orders
//! its uses as it does any other's.

use std::collections::BTreeMap;
use std::sync::Mutex;

use bytemuck::Pod;
use hip_device::{Value, Variable};

use crate::order::{Access, Span};
use crate::{Device, Error, Platform, Result, Slice, Stream, traced, unpoisoned};

/// What `hip::constant!` and `hip::global!` tell the runtime.
pub struct Declaration {
    pub key: u64,
    pub name: &'static str,
    /// Calls [`create`] with the initial value.
    pub create: fn(&Stream) -> Result<Place>,
}

inventory::collect!(Declaration);

/// One GPU's copy of a variable.
#[derive(Clone, Copy)]
pub struct Place(Span);

pub fn create<T: Value>(stream: &Stream, initial: &T) -> Result<Place> {
    let buffer = std::mem::ManuallyDrop::new(stream.upload(std::slice::from_ref(initial))?);
    Ok(Place(buffer.span(Access::Read)))
}

/// The variables that one GPU has used, by key.
#[derive(Default)]
pub(crate) struct Variables(Mutex<BTreeMap<u64, Place>>);

impl Variables {
    pub fn span(&self, device: &Device, key: u64, access: Access) -> Result<Span> {
        let mut places = unpoisoned(self.0.lock());
        let create = || (declaration(key)?.create)(&device.stream()?);
        let place = places.get(&key).copied().map_or_else(create, Ok)?;
        places.insert(key, place);
        Ok(Span { access, ..place.0 })
    }
}

fn declaration(key: u64) -> Result<&'static Declaration> {
    let mut found = inventory::iter::<Declaration>().filter(|declaration| declaration.key == key);
    let first = found.next().expect("the macro that makes a variable declares it");
    found.next().map_or(Ok(first), |_| Err(Error::AmbiguousVariable { name: first.name }))
}

fn name_of(key: u64) -> &'static str {
    declaration(key).map_or("?", |declaration| declaration.name)
}

impl Stream {
    /// Sets this device's copy of a variable from `hip::constant!` or `hip::global!`.
    ///
    /// Launches that were queued earlier, on any stream, see the old value, and later ones the new.
    pub fn set<T: Pod + Value, const KEY: u64, const CONSTANT: bool>(
        &self,
        variable: &Variable<T, KEY, CONSTANT>,
        value: &T,
    ) -> Result<()> {
        traced!("Stream::set", stream = self, variable = name_of(KEY)).run(|| {
            match self.on_gpu(variable)? {
                Some(place) => {
                    // `write` counts on a borrow that keeps other threads away, and a static has none.
                    let staged = self.upload(std::slice::from_ref(value))?;
                    // SAFETY: the buffer is never dropped, and a copy on a GPU needs no such borrow.
                    self.copy(unsafe { &mut *place }, &staged)?;
                }
                // SAFETY: this is the host.
                None => unsafe { variable.slot() }.set(*value),
            }
            Ok(())
        })
    }

    /// Waits for the work that writes this device's copy of a variable, and returns its value.
    ///
    /// # Errors
    /// On a GPU, as [`read`](Self::read): the panic of a launch that could write it, until it is set.
    pub fn get<T: Pod + Value, const KEY: u64, const CONSTANT: bool>(
        &self,
        variable: &Variable<T, KEY, CONSTANT>,
    ) -> Result<T> {
        traced!("Stream::get", stream = self, variable = name_of(KEY)).run_opaque(|| {
            let Some(place) = self.on_gpu(variable)? else {
                // SAFETY: this is the host.
                return Ok(unsafe { variable.slot() }.get());
            };
            let (mut copy, mut value) = (self.zeros(1)?, T::zeroed());
            // SAFETY: as in `set`.
            self.copy(&mut copy, unsafe { &*place })?;
            self.read(std::slice::from_mut(&mut value), &copy)?;
            Ok(value)
        })
    }

    /// None on the CPU, whose copy is in the variable itself.
    fn on_gpu<T, const KEY: u64, const CONSTANT: bool>(
        &self,
        _: &Variable<T, KEY, CONSTANT>,
    ) -> Result<Option<*mut Slice<T>>> {
        self.refuse_in_capture("set or get a device variable")?;
        let device = self.device();
        if device.platform() == Platform::Cpu {
            return Ok(None);
        }
        Ok(Some(Slice::from_raw_parts(
            device.variables().span(device, KEY, Access::Read)?.start,
            1,
        )))
    }
}
