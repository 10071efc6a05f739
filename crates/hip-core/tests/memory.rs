//! Buffers, slices and copies, on whichever device `HIP_PLATFORM` picks.

use hip_core::{Device, Error, Platform, Result, Stream};

fn stream() -> Result<Stream> {
    Device::best()?.stream()
}

#[test]
fn an_upload_comes_back_unchanged() -> Result<()> {
    let padded: Vec<(u8, u32)> = (0..1000).map(|i| (i as u8, i * 3)).collect();
    assert_eq!(stream()?.upload(&padded)?.to_vec()?, padded);
    Ok(())
}

#[test]
fn zeros_are_zero_in_memory_that_was_used_before() -> Result<()> {
    let stream = stream()?;
    drop(stream.upload(&[7u8; 1001])?);
    assert_eq!(stream.zeros::<u8>(1001)?.to_vec()?, [0; 1001]);
    Ok(())
}

#[test]
fn copies_touch_only_their_slices() -> Result<()> {
    let stream = stream()?;
    let mut x = stream.upload(&[1u16, 2, 3, 4, 5, 6, 7, 8])?;
    let (front, back) = x.split_at_mut(4);
    stream.copy(&mut back[1..3], &front[..=1])?;
    stream.write(&mut front[3..], &[40])?;
    stream.fill_zeros(&mut x[..1])?;
    assert_eq!(x.to_vec()?, [0, 2, 3, 40, 5, 1, 2, 8]);

    let mut end = [0; 3];
    stream.read(&mut end, x.split_at(5).1)?;
    assert_eq!(end, [1, 2, 8]);
    Ok(())
}

#[test]
fn get_refuses_ranges_out_of_bounds() -> Result<()> {
    let x = stream()?.zeros::<u64>(4)?;
    assert_eq!(x.get(4..).map(|end| end.len()), Some(0));
    let reversed = std::ops::Range { start: 3, end: 2 };
    assert!(x.get(5..).is_none() && x.get(..5).is_none() && x.get(reversed).is_none());
    assert!(x.get(..=usize::MAX).is_none() && x.get(usize::MAX..).is_none());
    Ok(())
}

#[test]
#[should_panic = "range 2..5 is out of bounds for a slice of length 4"]
fn indexing_out_of_bounds_panics() {
    let _ = &stream().unwrap().zeros::<u8>(4).unwrap()[2..5];
}

#[test]
fn buffers_without_bytes_work() -> Result<()> {
    let stream = stream()?;
    let mut empty = stream.zeros::<f32>(0)?;
    stream.copy(&mut empty, &stream.upload(&[1.0])?[1..])?;
    assert_eq!(empty.to_vec()?, []);
    assert_eq!(stream.upload(&[(); 5])?[1..].to_vec()?.len(), 4);
    Ok(())
}

#[test]
fn elements_can_be_aligned_beyond_the_allocator() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(8192))]
    struct Page(u8);

    let pages = stream()?.upload(&[Page(1), Page(2)])?;
    let description = format!("{pages:?}");
    let address = usize::from_str_radix(description.rsplit_once("0x").unwrap().1, 16).unwrap();
    assert_eq!(address % 8192, 0);
    assert_eq!(pages[1..].to_vec()?, [Page(2)]);
    Ok(())
}

#[test]
fn a_copy_needs_equal_lengths() -> Result<()> {
    let stream = stream()?;
    let (mut x, y) = (stream.zeros::<u8>(3)?, stream.zeros(2)?);
    for copied in
        [stream.copy(&mut x, &y), stream.write(&mut x, &[1, 2]), stream.read(&mut [0; 3], &y)]
    {
        assert!(matches!(copied, Err(Error::LengthMismatch { from: 2, to: 3 })), "{copied:?}");
    }
    Ok(())
}

#[test]
fn exhausted_memory_names_the_size_and_the_program_goes_on() -> Result<()> {
    let stream = stream()?;
    for len in [stream.device().limits().memory_bytes, usize::MAX] {
        let error = stream.zeros::<u64>(len).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
        assert!(error.to_string().contains(&format!("{} bytes", len as u128 * 8)), "{error}");
    }
    assert_eq!(stream.upload(&[1])?.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_buffer_belongs_to_its_device() -> Result<()> {
    let stream = stream()?;
    let mut on_cpu = Device::cpu().stream()?.upload(&[1])?;
    let filled = stream.fill(&mut on_cpu, 1);
    match stream.device().platform() {
        Platform::Cpu => filled?,
        _ => assert!(matches!(filled, Err(Error::WrongDevice { .. })), "{filled:?}"),
    }
    assert_eq!(on_cpu.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_cast_shows_the_same_bytes_in_elements_of_another_size() -> Result<()> {
    let mut pairs = stream()?.upload(&[[1u32, 2], [3, 4]])?;
    stream()?.fill(&mut pairs.cast_mut::<u32>()[1..3], 0)?;
    assert_eq!(pairs.cast::<[u32; 4]>().to_vec()?, [[1, 0, 0, 4]]);
    Ok(())
}

#[test]
#[should_panic = "cannot cast 12 bytes to elements of 8"]
fn a_cast_needs_a_whole_number_of_elements() {
    stream().unwrap().zeros::<u32>(3).unwrap().cast::<[u32; 2]>();
}
