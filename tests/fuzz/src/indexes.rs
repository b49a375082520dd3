//! Indexes and snapshots. Checksums are mended and seeds are not compressed, or no change would get past them.

use std::fs;

use catalina::{Overrides, Tomcat};
use deployment::Container;
use loader::{Index, IndexWriter, Keep, Library, Name, Vm};

use crate::workshop::{self, read_through, world_with};

const CHECKSUM_AT: usize = "wholoads index\n".len() + 2;
const TABLE_SIZE_AT: usize = CHECKSUM_AT + 4;
const TABLE_AT: usize = TABLE_SIZE_AT + 4;

/// The first item, the offset, the compressed size and the size.
type Block = (u32, u64, u32, u32);

/// A deflate stream that holds `bytes` as they are.
pub fn stored(bytes: &[u8]) -> Vec<u8> {
    let length = u16::try_from(bytes.len()).unwrap();
    [&[1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), bytes].concat()
}

fn uncompressed(index: &[u8]) -> Vec<u8> {
    let table_size = u32::from_le_bytes(index[TABLE_SIZE_AT..TABLE_AT].try_into().unwrap());
    let (table, compressed) = index[TABLE_AT..].split_at(table_size as usize);
    let (mut blocks, rest_of_table): (Vec<Block>, _) = postcard::take_from_bytes(table).unwrap();
    let mut data = Vec::new();
    for (_, offset, compressed_size, size) in &mut blocks {
        let (block, mut plain) =
            (&compressed[*offset as usize..][..*compressed_size as usize], vec![0; *size as usize]);
        libdeflater::Decompressor::new().deflate_decompress(block, &mut plain).unwrap();
        let block = stored(&plain);
        (*offset, *compressed_size) = (data.len() as u64, block.len() as u32);
        data.extend(block);
    }
    let table = [&postcard::to_allocvec(&blocks).unwrap(), rest_of_table].concat();
    [&index[..TABLE_SIZE_AT], &(table.len() as u32).to_le_bytes(), &table, &data].concat()
}

fn with_checksum(index: &[u8]) -> Vec<u8> {
    let mut index = index.to_vec();
    if let Some(checksum) = index.get(TABLE_SIZE_AT..).map(libdeflater::crc32) {
        index[CHECKSUM_AT..TABLE_SIZE_AT].copy_from_slice(&checksum.to_le_bytes());
    }
    index
}

pub fn index_seeds() -> Vec<Vec<u8>> {
    let jar = Library::new().archive(&workshop::checkout().join("conf/lib/accounts-2.0.0.jar")).unwrap();
    let seed = |(source, keep)| {
        let mut writer = IndexWriter::new();
        writer.add("lib/a.jar", source, keep).unwrap();
        uncompressed(&writer.finish())
    };
    let signatures = Keep::Signatures(&|_| true);
    [(&jar, signatures), (&jar, Keep::Code(&|_| true)), (&*crate::classes::ORIGINALS, signatures)].map(seed).into()
}

pub fn index(input: &[u8]) {
    let Ok(index) = Index::read(with_checksum(input), "fuzzed") else { return };
    index.jdk_versions().for_each(|version| _ = index.jdk(version));
    for (_, source) in index.sources().iter().take(4) {
        read_through(source);
        let (world, loader) = world_with(vec![source.clone()]);
        let mut vm = Vm::new(world);
        for name in source.entries().filter_map(|path| path.strip_suffix(".class")).take(16) {
            _ = vm.load(loader, Name::new(name)).and_then(|class| vm.link(class));
        }
    }
}

/// The description in a snapshot of the sample. Its index has a target of its own.
pub fn snapshot_seeds() -> Vec<Vec<u8>> {
    let file = workshop::folder().join("sample.snapshot");
    Tomcat::open(workshop::checkout(), &Overrides::default(), &Library::new()).unwrap().write_snapshot(&file).unwrap();
    let mut description = fs::read(file).unwrap();
    let index = description.split_off(description.iter().position(|&byte| byte == 0).unwrap());
    workshop::write("sample.index", &index);
    vec![description]
}

pub fn snapshot(input: &[u8]) {
    let index = fs::read(workshop::folder().join("sample.index")).unwrap();
    let overrides = Overrides {
        against: Some(workshop::write("fuzzed.snapshot", &[input, &index].concat())),
        ..Overrides::default()
    };
    if let Ok(tomcat) = Tomcat::open(&workshop::checkout().join("webapps/blog"), &overrides, &Library::new()) {
        _ = tomcat.deploy_loaders(&[]);
    }
}
