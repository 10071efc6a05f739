use super::taints::Taints;
use super::{Access, Stamp};

/// What has been done to one allocation.
#[derive(Default)]
pub(crate) struct History {
    writer: Option<Stamp>,
    /// The last reader in each lane since that write. Each of them comes after the writer.
    readers: Vec<Stamp>,
    pub taints: Taints,
}

impl History {
    /// The operations that must be over before a new access starts.
    #[inline]
    pub fn conflicts(&self, access: Access) -> &[Stamp] {
        if access == Access::Read || self.readers.is_empty() {
            self.writer.as_slice()
        } else {
            &self.readers
        }
    }

    /// Notes an operation that has been ordered after its conflicts.
    #[inline]
    pub fn note(&mut self, stamp: Stamp, access: Access) {
        if access != Access::Read {
            self.writer = Some(stamp);
            self.readers.clear();
        } else if let Some(reader) = self.readers.iter_mut().find(|old| old.lane == stamp.lane) {
            *reader = stamp;
        } else {
            self.readers.push(stamp);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_wait_for_the_writer_and_writes_for_each_lanes_last_reader() {
        let stamp = |lane, sequence| Stamp { lane, sequence };
        let mut history = History::default();
        history.note(stamp(0, 1), Access::Overwrite);
        assert_eq!(history.conflicts(Access::Update), [stamp(0, 1)]);

        for reader in [stamp(1, 1), stamp(2, 1), stamp(1, 2)] {
            history.note(reader, Access::Read);
        }
        assert_eq!(history.conflicts(Access::Read), [stamp(0, 1)]);
        assert_eq!(history.conflicts(Access::Update), [stamp(1, 2), stamp(2, 1)]);

        history.note(stamp(2, 2), Access::Update);
        assert_eq!(history.conflicts(Access::Overwrite), [stamp(2, 2)]);
    }
}
