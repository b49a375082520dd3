//! The run-time image `lib/modules` of Java 9 and later (the jimage format, version 1).

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::string_sharing;
use crate::name::package_of;
use crate::source::limits::{self, Limit};
use crate::source::{Bytes, Catalogue, Fault, Place, Store, class_name, inflate, number};
use crate::{Location, Name, Source, SourceKind};

const MAGIC: u64 = 0xCAFE_DADA;
const HEADER_SIZE: usize = 28;

/// The table of contents, with the file that it describes.
struct Image {
    file: Bytes,
    locations: Vec<u8>,
    strings: Vec<u8>,
}

/// One file of the image. The parts of its name are offsets into the strings.
#[derive(Clone, Copy)]
struct Resource {
    module: u64,
    parent: u64,
    base: u64,
    extension: u64,
    offset: u64,
    compressed_size: u64,
    size: u64,
}

fn damaged() -> Fault {
    Fault::new("the run-time image is damaged")
}

/// The modules of the image, by name.
pub(super) fn modules(path: &Path) -> Result<Vec<Source>, Fault> {
    let file = Bytes::of_file(path)?;
    let header = file.read(0, HEADER_SIZE)?;
    if number(&header, 0, 4) != MAGIC || number(&header, 6, 2) != 1 {
        return Err(Fault::new("not a little-endian run-time image of version 1"));
    }
    let [table, locations, strings] = [16, 20, 24].map(|at| number(&header, at, 4));
    let mut position = HEADER_SIZE as u64 + 4 * table;
    let mut section = |size| {
        position += size;
        file.read(position - size, limits::DIRECTORY.admit(size)?)
    };
    let (offsets, locations, strings) = (section(4 * table)?, section(locations)?, section(strings)?);
    let file = file.part(position, file.len() - position)?;
    let image = Arc::new(Image { file, locations, strings });

    let mut by_module = BTreeMap::<_, Vec<_>>::new();
    for offset in offsets.chunks_exact(4) {
        let resource = image.resource(number(offset, 0, 4) as usize).ok_or_else(damaged)?;
        by_module.entry(resource.module).or_default().push(resource);
    }
    let named = by_module.into_iter().map(|(module, resources)| (image.text(module).into_owned(), resources));
    let mut modules = Vec::new();
    for (name, resources) in named.collect::<BTreeMap<_, _>>() {
        let is_descriptor =
            |it: &&Resource| image.string(it.parent).is_empty() && image.string(it.base) == b"module-info";
        // The image also lists its own folders, under names that are no modules.
        if let Some(&descriptor) = resources.iter().find(is_descriptor) {
            let store = ImageModule { image: image.clone(), resources, descriptor, listing: OnceLock::new() };
            let place = Place::new(Location::new(format!("jrt:/{name}")), SourceKind::JdkModule);
            modules.push(Source::new(place, Arc::new(store)));
        }
    }
    Ok(modules)
}

impl Image {
    fn resource(&self, offset: usize) -> Option<Resource> {
        let (mut rest, mut values) = (self.locations.get(offset..)?, [0; 8]);
        loop {
            let head = *rest.split_off_first()?;
            if head >> 3 == 0 {
                let [_, module, parent, base, extension, offset, compressed_size, size] = values;
                return Some(Resource { module, parent, base, extension, offset, compressed_size, size });
            }
            let digits = rest.split_off(..usize::from(head & 7) + 1)?;
            if let Some(value) = values.get_mut(usize::from(head >> 3)) {
                *value = digits.iter().fold(0, |sum, &digit| sum << 8 | u64::from(digit));
            }
        }
    }

    fn string(&self, offset: u64) -> &[u8] {
        self.strings.get(offset as usize..).unwrap_or_default().split(|&byte| byte == 0).next().unwrap_or_default()
    }

    fn text(&self, offset: u64) -> std::borrow::Cow<'_, str> {
        let bytes = self.string(offset);
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
    }

    fn path(&self, resource: &Resource) -> String {
        let [parent, base, extension] = [resource.parent, resource.base, resource.extension].map(|it| self.text(it));
        let (slash, dot) = (if parent.is_empty() { "" } else { "/" }, if extension.is_empty() { "" } else { "." });
        [&parent, slash, &base, dot, &extension].concat()
    }

    fn read(&self, resource: &Resource, limit: &Limit) -> Result<Vec<u8>, Fault> {
        const COMPRESSED: u64 = 0xCAFE_FAFA;
        const COMPRESSION_HEADER_SIZE: usize = 29;
        const ZLIB_HEADER_SIZE: usize = 2;
        if resource.compressed_size == 0 {
            return self.file.read(resource.offset, limit.admit(resource.size)?);
        }
        let mut bytes = self.file.read(resource.offset, limit.admit(resource.compressed_size)?)?;
        // jlink has two compressors, and may apply both.
        for _ in 0..2 {
            if number(&bytes, 0, 4) != COMPRESSED {
                break;
            }
            let data = bytes.get(COMPRESSION_HEADER_SIZE..).ok_or_else(damaged)?;
            let size = limit.admit(number(&bytes, 12, 8))?;
            bytes = match self.string(number(&bytes, 20, 4)) {
                b"zip" => inflate(data.get(ZLIB_HEADER_SIZE..).ok_or_else(damaged)?, size, limit)?,
                b"compact-cp" => string_sharing::expand(data, |offset| self.string(offset)).ok_or_else(damaged)?,
                _ => return Err(Fault::new("the run-time image is compressed in an unknown way")),
            };
        }
        Ok(bytes)
    }
}

struct ImageModule {
    image: Arc<Image>,
    resources: Vec<Resource>,
    descriptor: Resource,
    /// The catalogue, sorted by path, and the resource of each of its entries.
    listing: OnceLock<(Catalogue, Vec<usize>)>,
}

impl ImageModule {
    fn listing(&self) -> &(Catalogue, Vec<usize>) {
        self.listing.get_or_init(|| {
            let mut paths: Vec<_> = self.resources.iter().map(|resource| self.image.path(resource)).zip(0..).collect();
            paths.sort_unstable();
            let order = paths.iter().map(|&(_, index)| index).collect();
            (Catalogue::new(paths.into_iter().map(|(path, _)| path).collect()), order)
        })
    }
}

impl Store for ImageModule {
    fn catalogue(&self) -> &Catalogue {
        &self.listing().0
    }

    fn read(&self, entry: usize, limit: &Limit) -> Result<Vec<u8>, Fault> {
        self.image.read(&self.resources[self.listing().1[entry]], limit)
    }

    fn packages(&self) -> Option<Vec<Name>> {
        // Strings are stored once, so one file of each folder and extension stands for the rest.
        let files =
            self.resources.iter().filter(|it| (it.parent, it.base) != (self.descriptor.parent, self.descriptor.base));
        let examples: FxHashMap<_, _> = files.map(|it| ((it.parent, it.extension), it)).collect();
        let package = |it| Some(Name::new(package_of(class_name(&self.image.path(it))?)));
        Some(examples.into_values().filter_map(package).collect())
    }

    fn module_info(&self) -> Option<Vec<u8>> {
        self.image.read(&self.descriptor, &limits::CLASS).ok()
    }
}
