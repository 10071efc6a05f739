use hip::prelude::*;
use hip::{Error, Module, Platform, Result};

use crate::ANSWER;
use crate::common::{panic_of, skip, stream};
use crate::files::FILES;

/// Runs `test` with each format that the best device takes.
fn with_each_module(test: impl Fn(&Stream, &Module) -> Result<()>) {
    let stream = stream();
    if stream.device().platform() == Platform::Cpu {
        return skip("the CPU runs no modules");
    }
    for file in FILES.iter().filter(|file| file.platform == stream.device().platform()) {
        println!("built with {}", file.flags);
        let path = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&path, &file.bytes).unwrap();
        test(&stream, &Module::open(stream.device(), &path).unwrap()).unwrap();
    }
}

#[hip::kernel]
pub fn count(limit: usize, x: Disjoint<f32>) {
    for (i, x) in x {
        assert!(i < limit);
        *x = i as f32;
    }
}

/// `count` fills `x` on one stream, and the module's kernel adds twice that to zeros on another.
fn doubled_count(stream: &Stream, module: &Module, limit: usize) -> Result<Vec<f32>> {
    let (mut x, mut y, other) = (stream.zeros(1000)?, stream.zeros(1000)?, crate::common::stream());
    count(limit, &mut x).launch(&other, 1000)?;
    let saxpy = module.kernel("saxpy")?;
    let call = saxpy.call().value(2.0f32).read(&x).write(&mut y).value(1000u32);
    // SAFETY: these are its parameters, and it stays below the length.
    unsafe { call.launch(stream, 1000) }?;
    drop(x);
    y.to_vec()
}

#[test]
fn a_kernel_is_ordered_after_ours_and_passes_on_its_panic() {
    with_each_module(|stream, module| {
        let expected: Vec<_> = (0..1000).map(|i| 2.0 * i as f32).collect();
        assert_eq!(doubled_count(stream, module, 1000)?, expected);
        assert!(panic_of(doubled_count(stream, module, 999)).message.contains("i < limit"));
        Ok(())
    });
}

#[test]
fn arguments_of_each_alignment_arrive() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Triple(i16, f64, [i32; 3]);

    with_each_module(|stream, module| {
        let (spread, mut out) = (module.kernel("spread")?, stream.zeros::<f64>(6)?);
        let call = spread.call().value(1u8).value(2.5f64).value(-3i16);
        // SAFETY: these are its parameters, and it writes six elements.
        unsafe {
            call.value(Triple(4, 5.5, [0, 0, 6])).write(&mut out).launch(stream, Shape::new(1, 1))
        }?;
        assert_eq!(out.to_vec()?, [1.0, 2.5, -3.0, 4.0, 5.5, 6.0]);
        Ok(())
    });
}

#[test]
fn a_cpp_kernel_has_its_mangled_name_its_shared_memory_and_its_bounds() {
    with_each_module(|stream, module| {
        assert!(matches!(module.kernel("reverse"), Err(Error::NoSuchKernel { .. })));
        let (reverse, mut x) = (module.kernel("_Z7reversePi")?, stream.upload(&[1, 2, 3])?);
        let mut launch = |threads: usize| {
            let shape = Shape::new(1, threads).with_shared::<i32>(threads);
            // SAFETY: it has an element and a word for each thread, or is refused.
            unsafe { reverse.call().write(&mut x).launch(stream, shape) }
        };
        launch(3)?;
        assert!(matches!(launch(65), Err(Error::ShapeTooLarge { limit: 64, .. })));
        assert_eq!(x.to_vec()?, [3, 2, 1]);
        Ok(())
    });
}

#[test]
fn ptx_runs_as_any_editor_saves_it() -> Result<()> {
    let stream = stream();
    if stream.device().platform() != Platform::Nvidia {
        skip("PTX needs an NVIDIA GPU");
        return Ok(());
    }
    let from_windows = format!("\u{feff}// caf\u{e9}\n{ANSWER}").replace('\n', "\r\n");
    for text in [ANSWER, ANSWER.trim_end(), &from_windows, &format!("{ANSWER}\0")] {
        let answer = Module::load(stream.device(), text)?.kernel("answer")?;
        let mut out = stream.zeros::<u32>(1)?;
        // SAFETY: these are its parameters, and it writes one element.
        unsafe { answer.call().write(&mut out).value(42u32).launch(&stream, Shape::new(1, 1)) }?;
        assert_eq!(out.to_vec()?, [42]);
    }
    Ok(())
}
