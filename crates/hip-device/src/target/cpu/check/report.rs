//! Puts faults into words.

use std::fmt;

use super::history::Who;
use super::memory::{Access, Kind};
use super::{Meeting, Site};
use crate::target::cpu::Panic;
use crate::target::cpu::thread::{CURRENT, position};
use crate::{Dim3, Scope};

/// What one thread did wrong at one place. The message names the other party.
pub(super) struct Fault {
    message: String,
    who: Who,
    site: Site,
}

impl Fault {
    pub fn race(element: &str, later: Access, earlier: Access) -> Self {
        let (this, that) = (later.kind, earlier.kind);
        let other = whereabouts(earlier.who, earlier.site);
        let remedy = match (this.scope(), that.scope()) {
            (Some(_), Some(_)) => "atomics of different blocks need `Scope::Device`",
            _ if later.who.block == earlier.who.block => "put a barrier between them",
            _ => "order them by a release and an acquire of `Scope::Device`",
        };
        let message = format!(
            "race on {element}: nothing orders this {this} and the {that} at {other}: {remedy}"
        );
        Self { message, who: later.who, site: later.site }
    }

    pub fn unwritten(element: &str, who: Who, site: Site) -> Self {
        Self {
            message: format!("read of unwritten memory: no thread has set {element}"),
            who,
            site,
        }
    }

    pub fn divergence(
        (who, (this, site)): (Who, (Meeting, Site)),
        (other, (that, other_site)): (Who, (Meeting, Site)),
    ) -> Self {
        let other = whereabouts(other, other_site);
        let message = format!(
            "divergence: this thread waits at a {this}, and another at the {that} at {other}: \
             all that have not returned must reach the same call"
        );
        Self { message, who, site }
    }

    pub fn into_panic(self) -> Panic {
        let (Self { message, site, .. }, (block, thread)) = (&self, positions(self.who));
        let location = Some((site.file().into(), site.line(), site.column()));
        Panic { message: message.clone(), location, block, thread, is_fault: true }
    }
}

fn positions(who: Who) -> (Dim3, Dim3) {
    let (grid, block) = CURRENT.with(|current| (current.grid_dim.get(), current.block_dim.get()));
    (position(who.block, grid), position(who.rank.into(), block))
}

fn whereabouts(who: Who, site: Site) -> String {
    let (block, thread) = positions(who);
    format!("{site} in block {block}, thread {thread}")
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", whereabouts(self.who, self.site), self.message)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scope() == Some(Scope::Block) {
            f.write_str("block-scoped ")?;
        }
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::AtomicRead(_) => "atomic read",
            Self::AtomicWrite(_) => "atomic write",
        })
    }
}

impl fmt::Display for Meeting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Barrier { "barrier" } else { "warp operation" })
    }
}
