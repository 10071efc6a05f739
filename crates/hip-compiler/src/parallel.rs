use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// LLVM recurses over large functions.
const STACK_BYTES: usize = 64 << 20;

/// Maps `items` on all cores. They are started in order, so `work` may wait for the result of an earlier one.
pub fn map<T: Sync, R: Send + Sync>(
    items: &[T],
    work: impl Fn(&T, &[OnceLock<R>]) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&index| index < items.len())
        {
            results[index].get_or_init(|| work(&items[index], &results));
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(items.len()) {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, worker)
                .expect("a thread starts");
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
