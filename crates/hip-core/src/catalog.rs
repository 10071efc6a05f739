//! Looks things up in the images that the binary holds.

use std::collections::BTreeSet;

use crate::image::{Compiled, Image};
use crate::{Error, Result};

/// The GPU architectures for which this binary holds code, sorted.
pub fn architectures() -> Vec<&'static str> {
    architectures_of(instances())
}

pub(crate) fn architectures_of(
    instances: impl IntoIterator<Item = &'static Compiled>,
) -> Vec<&'static str> {
    let code = instances.into_iter().flat_map(|instance| instance.code);
    code.map(|code| code.arch).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Each crate's copy of an instance. There is none only if some crate could not list its instances.
pub(crate) fn find(kernel: &'static str, key: &'static str) -> Result<Vec<&'static Compiled>> {
    let copies: Vec<_> = instances().filter(|instance| instance.key == key).collect();
    if copies.iter().any(|copy| copy.identity != copies[0].identity) {
        Err(Error::AmbiguousInstance { kernel, instance: key })
    } else if copies.is_empty() && !inventory::iter::<Image>().any(|image| image.unlisted) {
        Err(Error::MissingInstance { kernel, instance: key })
    } else {
        Ok(copies)
    }
}

fn instances() -> impl Iterator<Item = &'static Compiled> {
    inventory::iter::<Image>().flat_map(|image| image.kernels)
}
