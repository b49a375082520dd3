//! The valid class files from which mutants are made.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use classfile::ClassFile;
use wholoads_tests::toolbox::Compilation;
use wholoads_tests::{files, repository};

/// A class file, and the name under which it is found.
#[derive(Clone)]
pub(crate) struct File {
    /// With slashes.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

/// Where `part`, which is borrowed from `whole`, starts in it.
pub(crate) fn offset_in(whole: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Compiles sources below tests/java/mutants.
pub(crate) fn compile(names: &[&str], release: u32) -> Result<PathBuf> {
    let source =
        |name| Ok((format!("mutants/{name}"), fs::read_to_string(repository().join("tests/java/mutants").join(name))?));
    let sources = names.iter().map(source).collect::<Result<_>>()?;
    Compilation { sources, class_path: Vec::new(), release, options: vec!["-g".into(), "-parameters".into()] }.classes()
}

/// Before version 52 these are Java 8 classes with another number, which makes a JVM ignore what came later.
pub(crate) fn of_version(major: u16) -> Result<Vec<File>> {
    let sources = ["Ancestor.java", "subjects/Classic.java", "subjects/Modern.java"];
    let folder = if major > 52 { compile(&sources, 17)? } else { compile(&sources[..2], 8)? };
    let file = |path: String| {
        let mut bytes = fs::read(folder.join(&path))?;
        bytes[6..8].copy_from_slice(&major.to_be_bytes());
        if major <= 50 && path.ends_with("Subroutines.class") {
            write_subroutines(&mut bytes)?;
        }
        Ok(File { name: path.trim_end_matches(".class").to_owned(), bytes })
    };
    files::list(&folder)?.into_iter().map(file).collect()
}

/// A `finally` with another inside it, as compilers wrote them before Java 6. Local 3 holds another type for each caller.
#[rustfmt::skip]
const SUBROUTINES: &[u8] = &[
    0x1a, 0x99, 0, 10,       //  0: iload_0, ifeq 11
    0x2b, 0x4e,              //  4: aload_1, astore_3
    0xa8, 0, 18,             //  6: jsr 24
    0x2d, 0xb0,              //  9: aload_3, areturn
    0x2c, 0x4e,              // 11: aload_2, astore_3
    0xa8, 0, 11,             // 13: jsr 24
    0x2d, 0xb0,              // 16: aload_3, areturn
    0x4e,                    // 18: astore_3, the handler of 0..4
    0xa8, 0, 5,              // 19: jsr 24
    0x2d, 0xbf,              // 22: aload_3, athrow
    0x3a, 4,                 // 24: astore 4
    0xa8, 0, 5,              // 26: jsr 31
    0xa9, 4,                 // 29: ret 4
    0x3a, 5, 0x84, 0, 1,     // 31: astore 5, iinc 0
    0xa9, 5,                 // 36: ret 5
];

fn write_subroutines(bytes: &mut [u8]) -> Result<()> {
    let file = ClassFile::parse(bytes)?;
    let code = file.code(file.methods.last().context("no methods")?)?.context("no code")?;
    let (start, length) = (offset_in(bytes, code.bytes), code.bytes.len());
    bytes[start..start + length].fill(0);
    bytes[start..start + SUBROUTINES.len()].copy_from_slice(SUBROUTINES);
    bytes[start + length + 2..][..6].copy_from_slice(&[0, 0, 0, 4, 0, 18]);
    Ok(())
}
