//! Zip directories, manifests and run-time images.

use std::fs;

use loader::{Jdk, Library, Name, Vm};

use crate::workshop::{self, in_memory, read_through, world_with};

pub fn zip_seeds() -> Vec<Vec<u8>> {
    let jars = [workshop::checkout().join("conf/lib/model-1.4.0.jar"), workshop::folder().join("nested.jar")];
    jars.map(|jar| fs::read(jar).unwrap()).into()
}

pub fn zip(input: &[u8]) {
    let Ok(archive) = Library::new().archive(&workshop::write("fuzzed.jar", input)) else { return };
    read_through(&archive);
    for path in archive.entries().filter(|path| path.ends_with(".jar")).take(4) {
        archive.nested_archive(path).iter().for_each(read_through);
    }
}

pub fn manifest(input: &[u8]) {
    let class = include_bytes!("../../../webapps/blog/WEB-INF/classes/blog/Main.class");
    let jar = in_memory(&[
        ("META-INF/MANIFEST.MF", input),
        ("META-INF/A.SF", input),
        ("META-INF/A.RSA", input),
        ("META-INF/maven/a/b/pom.properties", input),
        ("META-INF/versions/11/blog/Main.class", class),
        ("blog/Main.class", class),
    ]);
    read_through(&jar);
    let (world, loader) = world_with(vec![jar]);
    _ = Vm::new(world).load(loader, Name::new("blog/Main"));
}

/// An image with a module descriptor and one class, which is plain or marked as compressed in either way.
pub fn image_seeds() -> Vec<Vec<u8>> {
    const STRINGS: &[u8] = b"\0java.base\0module-info\0class\0p\0zip\0compact-cp\0";
    let [module, module_info, extension, package, zip, shared] = [1, 11, 23, 29, 31, 35];
    let descriptor = crate::classes::module_seeds().remove(0);
    let compressed = |compressor: usize, data: &[u8]| {
        let sizes = [data.len() as u64, descriptor.len() as u64].map(u64::to_le_bytes).concat();
        [&0xCAFE_FAFA_u32.to_le_bytes(), &sizes[..], &(compressor as u64).to_le_bytes(), &[1], data].concat()
    };
    let location = |attributes: [usize; 7]| {
        let attribute = |(kind, value): (u8, usize)| [kind << 3 | 1, (value >> 8) as u8, value as u8];
        (1..).zip(attributes).flat_map(attribute).chain([0]).collect::<Vec<_>>()
    };
    let image = |class: Vec<u8>| {
        let (size, compressed_size) = (descriptor.len(), if class == descriptor { 0 } else { class.len() });
        let first = location([module, 0, module_info, extension, 0, 0, size]);
        let second = location([module, package, package, extension, size, compressed_size, size]);
        let head = [0xCAFE_DADA, 1 << 16, 0, 2, 2, first.len() + second.len(), STRINGS.len(), 0, 0, 0, first.len()];
        let head = head.map(|number| (number as u32).to_le_bytes()).concat();
        [head, first, second, STRINGS.to_vec(), descriptor.clone(), class].concat()
    };
    let zlib = [vec![0x78, 1], crate::indexes::stored(&descriptor)].concat();
    [descriptor.clone(), compressed(zip, &zlib), compressed(shared, &descriptor)].map(image).into()
}

pub fn image(input: &[u8]) {
    workshop::write("jdk/release", b"JAVA_VERSION=\"17\"\n");
    workshop::write("jdk/lib/modules", input);
    if let Ok(jdk) = Jdk::open(&workshop::folder().join("jdk"), &Library::new()) {
        jdk.sources().iter().for_each(read_through);
    }
}
