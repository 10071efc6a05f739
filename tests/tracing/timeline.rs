//! `HIP_PROFILE`, read by the rules of the Trace Event Format.

use std::collections::BTreeMap;
use std::{fs, mem, thread};

use hip::prelude::*;
use serde_json::Value;

use crate::common::stream;
use crate::{AWKWARD, double, double_three, stderr_of};

#[derive(Debug)]
struct Slice {
    process: String,
    track: String,
    category: String,
    name: String,
    /// In nanoseconds.
    start: i64,
    end: i64,
    arguments: Value,
}

/// The slices that a program writes, in the order of their starts, and its standard error.
fn timeline_of(program: impl FnOnce()) -> (Vec<Slice>, String) {
    let folder = tempfile::tempdir().unwrap();
    let stderr = stderr_of(&[("HIP_PROFILE", &folder.path().join("%p.json"))], program);
    let file = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    file.file_stem().unwrap().to_str().unwrap().parse::<u32>().expect("%p is a number");
    let events: Vec<Value> = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();

    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let nanoseconds = |value: &Value| (value.as_f64().unwrap() * 1e3).round() as i64;
    let (mut processes, mut tracks) = (BTreeMap::new(), BTreeMap::new());
    let (mut open, mut slices) = (BTreeMap::<_, Vec<Slice>>::new(), Vec::new());
    for event in &events {
        let [pid, tid] = ["pid", "tid"].map(|key| event[key].as_u64().unwrap());
        let slice = |duration| Slice {
            process: String::clone(&processes[&pid]),
            track: String::clone(&tracks[&(pid, tid)]),
            category: text(&event["cat"]),
            name: text(&event["name"]),
            start: nanoseconds(&event["ts"]),
            end: nanoseconds(&event["ts"]) + duration,
            arguments: event["args"].clone(),
        };
        match (&*text(&event["ph"]), event["name"].as_str()) {
            ("M", Some("process_name")) => _ = processes.insert(pid, text(&event["args"]["name"])),
            ("M", _) => _ = tracks.insert((pid, tid), text(&event["args"]["name"])),
            ("X", _) => slices.push(slice(nanoseconds(&event["dur"]))),
            ("B", _) => open.entry(tid).or_default().push(slice(0)),
            ("E", _) => {
                let begun = open.get_mut(&tid).and_then(Vec::pop).expect("it has begun");
                slices.push(Slice { end: nanoseconds(&event["ts"]), ..begun });
            }
            other => panic!("{other:?}"),
        }
    }
    assert!(open.values().all(Vec::is_empty), "{open:?}");
    assert!(slices.iter().all(|slice| 0 <= slice.start && slice.start <= slice.end));
    slices.sort_by_key(|slice| slice.start);
    (slices, stderr)
}

fn named<'a>(slices: &'a [Slice], name: &str) -> Vec<&'a Slice> {
    slices.iter().filter(|slice| slice.name == name).collect()
}

#[test]
fn calls_are_on_their_thread_and_work_on_its_stream() {
    let (slices, _) = timeline_of(|| {
        let work = || {
            let _range = hip::range(AWKWARD);
            double_three();
        };
        thread::Builder::new().name("a \"worker\"".into()).spawn(work).unwrap().join().unwrap();
    });
    let [range, call, kernel] =
        [AWKWARD, "Launch::launch", "double"].map(|name| named(&slices, name)[0]);
    assert_eq!((&*call.process, &*call.track), ("host", "a \"worker\""));
    assert_eq!(call.arguments["kernel"], "\"double\"");
    assert!(range.start <= call.start && call.start <= kernel.start && kernel.end <= range.end);

    let device = stream().device().to_string();
    let work: Vec<_> = slices.iter().filter(|slice| slice.process == device).collect();
    let names: Vec<_> = work.iter().map(|slice| (&*slice.category, &*slice.name)).collect();
    let copy = |name| ("copy", name);
    assert_eq!(
        names,
        [copy("copy to device"), copy("fill"), ("kernel", "double"), copy("copy to host")]
    );
    assert!(work[..3].iter().all(|slice| slice.track == "stream 0"));
    assert!(work.windows(2).all(|pair| pair[0].end <= pair[1].start), "{work:#?}");
    assert_eq!(work[0].arguments["bytes"], "12");
}

#[hip::kernel]
fn churn(rounds: u32, y: Disjoint<u32>) {
    for (_, y) in y {
        (0..rounds).for_each(|round| *y = (*y ^ round).wrapping_mul(0x9e37_79b9).rotate_left(5));
    }
}

#[test]
fn times_are_the_device_s_and_leave_out_waiting() {
    let (slices, stderr) = timeline_of(|| {
        let (first, second) = (stream(), stream());
        let (mut x, mut y) = (first.zeros(1).unwrap(), second.zeros(1).unwrap());
        // The first round loads the kernels, and the others find how long a launch of 100 ms is.
        for rounds in (0..31).map(|power| 1 << power) {
            let start = first.record().unwrap();
            churn(rounds, &mut x).launch(&first, Shape::new(1, 1)).unwrap();
            let end = first.record().unwrap();
            double(&x, &mut y).launch(&second, Shape::new(1, 1)).unwrap();
            let time = end.elapsed_since(&start).unwrap();
            if rounds > 1 && time.as_millis() >= 100 {
                return eprintln!("took {}", time.as_nanos());
            }
        }
    });
    let took = stderr.lines().find_map(|line| line.strip_prefix("took ")?.parse::<i64>().ok());
    let [long, short] = ["churn", "double"].map(|name| *named(&slices, name).last().unwrap());
    let (took, time) = (took.unwrap(), long.end - long.start);
    assert!(took / 2 < time && time <= took + 1000, "{time} against {took}");
    assert_eq!((&*long.track, &*short.track), ("stream 0", "stream 1"));
    assert!(short.start > long.end - time / 10, "{long:?} {short:?}");
}

#[test]
fn work_that_nobody_waits_for_is_there_after_an_exit() {
    let (slices, _) = timeline_of(|| {
        let launch = || {
            let stream = stream();
            let mut x = stream.zeros(1).unwrap();
            (0..25).for_each(|_| churn(500, &mut x).launch(&stream, Shape::new(1, 1)).unwrap());
            mem::forget((stream, x));
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(launch)));
    });
    for track in (0..4).map(|stream| format!("stream {stream}")) {
        assert_eq!(named(&slices, "churn").iter().filter(|slice| slice.track == track).count(), 25);
    }
}

#[test]
fn a_graph_is_timed_as_a_whole_at_each_replay() {
    let (slices, _) = timeline_of(|| {
        let stream = stream();
        let (x, mut y) = (stream.upload(&[1]).unwrap(), stream.zeros(1).unwrap());
        let mut graph = stream.capture(|stream| double(&x, &mut y).launch(stream, 1)).unwrap();
        (0..3).for_each(|_| graph.launch(&stream).unwrap());
        assert_eq!(y.to_vec().unwrap(), [2]);
    });
    assert_eq!(["graph", "double"].map(|name| named(&slices, name).len()), [3, 0]);
}

#[test]
fn a_long_timeline_is_written_as_it_goes() {
    let folder = tempfile::tempdir().unwrap();
    stderr_of(&[("HIP_PROFILE", &folder.path().join("timeline.json"))], || {
        let stream = stream();
        let mut x = stream.zeros::<u8>(1).unwrap();
        (0..300).for_each(|_| stream.fill_zeros(&mut x).unwrap());
        stream.synchronize().unwrap();
        // What a crash would leave lacks only the bracket and a few events.
        let text = fs::read_to_string(std::env::var("HIP_PROFILE").unwrap()).unwrap() + "]";
        let events: Vec<Value> = serde_json::from_str(&text).unwrap();
        assert!(events.iter().filter(|event| event["name"] == "fill").count() > 200);
    });
}

#[test]
fn a_full_disk_gets_one_warning() {
    let stderr = stderr_of(&[("HIP_PROFILE", &"/dev/full")], || {
        (0..1000).for_each(|_| drop(hip::range("step")));
    });
    assert_eq!(stderr.matches("the timeline of HIP_PROFILE is cut short").count(), 1, "{stderr}");
}
