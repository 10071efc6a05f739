//! What happens before what.
//!
//! A vector clock would have an entry for each of a million threads. Instead each synchronisation adds
//! an event to a graph, and the rare question that a barrier does not settle is a search of it.

use std::collections::{BinaryHeap, HashMap};

/// An event's number, which stands for it and all that happens before it. Numbers rise with time.
pub(super) type Event = usize;

/// The start of the launch.
pub(super) const START: Event = 0;

/// A thread of the launch.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Who {
    pub block: usize,
    pub warp: u16,
    pub rank: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group {
    Thread(usize, u16),
    Warp(usize, u16),
    Block(usize),
}

impl Who {
    /// The groups that it is in, from the smallest.
    pub fn groups(self) -> [Group; 3] {
        let Self { block, warp, rank } = self;
        [Group::Thread(block, rank), Group::Warp(block, warp), Group::Block(block)]
    }
}

struct Node {
    after: [Event; 2],
    /// All that this group has done so far also happens before the event.
    covers: Option<Group>,
}

/// A search back in time. The next question often has the same root, and then goes on from here.
#[derive(Default)]
struct Search {
    root: Event,
    frontier: BinaryHeap<Event>,
    latest: HashMap<Group, Event>,
}

pub(super) struct History {
    nodes: Vec<Node>,
    search: Search,
}

impl History {
    pub fn new() -> Self {
        Self { nodes: vec![Node { after: [START; 2], covers: None }], search: Search::default() }
    }

    /// The number that the next event will get.
    pub fn now(&self) -> Event {
        self.nodes.len()
    }

    /// An event that follows another, and all that a group has done.
    pub fn cover(&mut self, after: Event, group: Group) -> Event {
        self.nodes.push(Node { after: [after, START], covers: Some(group) });
        self.now() - 1
    }

    /// An event that follows both.
    pub fn join(&mut self, a: Event, b: Event) -> Event {
        let (early, late) = (a.min(b), a.max(b));
        if early == START || early == late || self.nodes[late].after.contains(&early) {
            return late;
        }
        self.nodes.push(Node { after: [early, late], covers: None });
        self.now() - 1
    }

    /// Whether what a thread did when it was `then` happens before `root`.
    pub fn precedes(&mut self, who: Who, then: Event, root: Event) -> bool {
        let Self { nodes, search } = self;
        if search.root != root {
            *search = Search { root, frontier: [root].into(), latest: HashMap::new() };
        }
        let groups = who.groups();
        if groups.iter().any(|group| search.latest.get(group).is_some_and(|&at| at >= then)) {
            return true;
        }
        while let Some(&event) = search.frontier.peek().filter(|&&event| event >= then) {
            while search.frontier.peek() == Some(&event) {
                search.frontier.pop();
            }
            search.frontier.extend(nodes[event].after);
            if let Some(group) = nodes[event].covers {
                search.latest.entry(group).or_insert(event);
                if groups.contains(&group) {
                    return true;
                }
            }
        }
        false
    }
}
