//! Lets one worker run at a time, in a fixed order.

use std::sync::{Condvar, Mutex, MutexGuard};

/// A ring of workers. They are all alike, so it does not matter which comes to which seat.
pub(super) struct Turns {
    ring: Mutex<Ring>,
    wake: Vec<Condvar>,
}

struct Ring {
    joined: usize,
    /// The seats of those that have not left. The first has the turn.
    seats: Vec<usize>,
}

/// A worker leaves the ring by dropping this.
pub(in crate::target::cpu) struct Seat<'a>(&'a Turns);

impl Turns {
    pub fn new(workers: usize) -> Self {
        let ring = Mutex::new(Ring { joined: 0, seats: (0..workers).collect() });
        Self { ring, wake: (0..workers).map(|_| Condvar::new()).collect() }
    }

    /// Takes the next seat, and waits for its turn.
    pub fn join(&self) -> Seat<'_> {
        let mut ring = self.ring.lock().unwrap();
        let seat = ring.joined;
        ring.joined += 1;
        self.wait(ring, seat);
        Seat(self)
    }

    /// Waits until each of the others has had a turn.
    pub fn pass(&self) {
        let mut ring = self.ring.lock().unwrap();
        let seat = ring.seats[0];
        ring.seats.rotate_left(1);
        self.wake[ring.seats[0]].notify_one();
        self.wait(ring, seat);
    }

    fn wait(&self, ring: MutexGuard<Ring>, seat: usize) {
        drop(self.wake[seat].wait_while(ring, |ring| ring.seats[0] != seat));
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut ring = self.0.ring.lock().unwrap();
        ring.seats.remove(0);
        ring.seats.first().inspect(|&&next| self.0.wake[next].notify_one());
    }
}
