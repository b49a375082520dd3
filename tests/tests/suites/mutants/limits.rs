//! Valid class files whose verification would take gigabytes or minutes if it had no limits.

use anyhow::Result;
use wholoads_tests::Jdk;

use super::originals::File;
use super::verdict::{Emulator, Stage};

const RETURN: u8 = 0xb1;

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// A class with one method, `static void Huge()`, which may use every local.
fn class(major: u8, code: &[u8], stack_map: &[u8]) -> File {
    let mut bytes = vec![0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, major, 0, 8];
    for text in ["Huge", "java/lang/Object", "()V", "Code", "StackMapTable"] {
        bytes.extend([1, 0, text.len() as u8].iter().chain(text.as_bytes()));
    }
    bytes.extend([7, 0, 1, 7, 0, 2]);
    bytes.extend([0x21, 6, 7, 0, 0, 1, 0x08, 1, 3, 1, 4].map(u16::to_be_bytes).as_flattened());
    bytes.extend(sized(&[&[0, 1, 0xff, 0xff][..], &sized(code), &[0, 0, 0, 1, 0, 5], &sized(stack_map)].concat()));
    bytes.extend([0, 0]);
    File { name: "Huge".into(), bytes }
}

fn stage(file: &File) -> Result<Stage> {
    Ok(Emulator::new(&Jdk::find(17)?)?.verdict(&[], file).stage)
}

#[test]
fn many_frames_of_every_local() -> Result<()> {
    const PAIRS: u16 = 30_000;
    let full_frame = [&[255, 0, 0, 0xff, 0xff][..], &[0; 0xffff], &[0, 0]].concat();
    let chop_and_append = [250, 0, 0, 252, 0, 0, 0].repeat(PAIRS.into());
    let stack_map = [&(2 * PAIRS + 1).to_be_bytes()[..], &full_frame, &chop_and_append].concat();
    let code = [vec![0; 2 * usize::from(PAIRS)], vec![RETURN]].concat();
    assert_eq!(stage(&class(52, &code, &stack_map))?, Stage::Linked);
    Ok(())
}

#[test]
fn many_stores_to_the_last_local_without_a_stack_map() -> Result<()> {
    let int_then_float = [0x03, 0xc4, 0x36, 0xff, 0xfe, 0x0b, 0xc4, 0x38, 0xff, 0xfe];
    let code = [int_then_float.repeat(6000), vec![RETURN]].concat();
    assert_eq!(stage(&class(49, &code, &[]))?, Stage::Linked);
    Ok(())
}

#[test]
fn deeply_nested_subroutines() -> Result<()> {
    let call_the_next_and_pop = [0xa8, 0, 3, 0x57];
    let code = [call_the_next_and_pop.repeat(16_000), vec![RETURN]].concat();
    assert_eq!(stage(&class(49, &code, &[]))?, Stage::Linked);
    Ok(())
}
