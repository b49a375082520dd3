//! Fuzz targets for every parser, in one binary. `WHOLOADS_FUZZ_TARGET` names the one to run; tests/fuzz/run sets it.
//!
//! A target passes if it neither panics, nor hangs, nor runs out of memory.

#![no_main]

mod archives;
mod classes;
mod indexes;
mod texts;
mod workshop;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

struct Target {
    name: &'static str,
    run: fn(&[u8]),
    /// The valid inputs that are not files under seeds/.
    seeds: fn() -> Vec<Vec<u8>>,
}

const TARGETS: &[Target] = &[
    Target { name: "class", run: classes::link, seeds: classes::seeds },
    Target { name: "interpreter", run: classes::interpret, seeds: classes::seeds },
    Target { name: "module", run: classes::module, seeds: classes::module_seeds },
    Target { name: "zip", run: archives::zip, seeds: archives::zip_seeds },
    Target { name: "manifest", run: archives::manifest, seeds: Vec::new },
    Target { name: "jimage", run: archives::image, seeds: archives::image_seeds },
    Target { name: "index", run: indexes::index, seeds: indexes::index_seeds },
    Target { name: "snapshot", run: indexes::snapshot, seeds: indexes::snapshot_seeds },
    Target { name: "setenv", run: texts::setenv, seeds: Vec::new },
    Target { name: "properties", run: texts::properties, seeds: Vec::new },
    Target { name: "web-xml", run: texts::web_xml, seeds: Vec::new },
    Target { name: "tld", run: texts::tag_library, seeds: Vec::new },
    Target { name: "jsp", run: texts::page, seeds: Vec::new },
    Target { name: "argument-file", run: texts::argument_file, seeds: Vec::new },
    Target { name: "bundle", run: texts::bundles, seeds: Vec::new },
    Target { name: "log", run: texts::log, seeds: Vec::new },
];

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("WHOLOADS_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        std::process::exit(if name.is_empty() { 0 } else { 2 })
    })
});

fn sow() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(TARGET.name);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |input: &[u8]| (TARGET.run)(input));
