//! A folder of jars, and the deployments that are made of them.

use std::collections::BTreeSet;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;
use wholoads_tests::{cache, files, tomcat, toolbox};
use zip::{CompressionMethod, ZipArchive};

/// Libraries are not scanned for components, so that a run costs the same whatever initializers they bring.
const WEB_XML: &str = r#"<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <absolute-ordering/>
</web-app>"#;

pub(crate) struct Jar {
    pub(crate) path: PathBuf,
    pub(crate) name: String,
    /// Binary names.
    pub(crate) classes: Vec<String>,
    /// The inflated size of the classes.
    class_bytes: u64,
    pub(crate) is_module: bool,
}

pub(crate) struct Corpus {
    /// Copies, sorted by name.
    pub(crate) jars: Vec<Jar>,
    scratch: TempDir,
}

impl Corpus {
    pub(crate) fn copy_of(folder: &Path) -> Result<Self> {
        let (scratch, mut jars) = (cache::scratch()?, Vec::new());
        for original in jars_in(folder)? {
            let name = original.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let path = scratch.path().join("jars").join(&name);
            files::copy(&original, &path)?;
            let entries = files::list(&path).with_context(|| format!("cannot read {}", original.display()))?;
            let classes = entries.iter().filter(|entry| is_class(entry));
            let classes = classes.map(|entry| entry.trim_end_matches(".class").replace('/', ".")).collect();
            let is_module = entries.iter().any(|entry| entry.ends_with("module-info.class"));
            jars.push(Jar { class_bytes: class_bytes_in(&path)?, path, name, classes, is_module });
        }
        Ok(Self { jars, scratch })
    }

    pub(crate) fn names(&self) -> BTreeSet<&str> {
        self.jars.iter().flat_map(|jar| &jar.classes).map(String::as_str).collect()
    }

    /// A file with the name of every class.
    pub(crate) fn names_file(&self) -> Result<PathBuf> {
        let file = self.scratch.path().join("names");
        files::write(&file, Vec::from_iter(self.names()).join("\n"))?;
        Ok(file)
    }

    /// Jars from all over the list that hold up to a tenth of the classes, and whose classes are as large on average.
    pub(crate) fn tenth(&self) -> Vec<&Jar> {
        let (all, mut seen, mut taken) = (classes_in(&self.jars), 0, 0);
        let (mean_size, mut surplus) = (bytes_in(&self.jars) as f64 / all as f64, 0.0);
        let is_taken = |jar: &&Jar| {
            seen += jar.classes.len();
            let own_surplus = jar.class_bytes as f64 - mean_size * jar.classes.len() as f64;
            let fits = 10 * taken <= seen && 10 * (taken + jar.classes.len()) <= all && surplus * own_surplus <= 0.0;
            if fits {
                (taken, surplus) = (taken + jar.classes.len(), surplus + own_surplus);
            }
            fits
        };
        self.jars.iter().filter(is_taken).collect()
    }

    /// A `CATALINA_BASE` with `webapps` webapps, each with all of `libraries`, and with `own` as its own classes.
    pub(crate) fn base(&self, webapps: usize, libraries: &[&Jar], own: &[&Jar]) -> Result<PathBuf> {
        let base = tempfile::tempdir_in(self.scratch.path())?.keep();
        tomcat::create_base(&base)?;
        for number in 0..webapps {
            let web_inf = base.join(format!("webapps/app{number}/WEB-INF"));
            files::write(&web_inf.join("web.xml"), WEB_XML)?;
            fs::create_dir(web_inf.join("lib"))?;
            // wholoads reads each link as it would a copy.
            libraries.iter().try_for_each(|jar| fs::hard_link(&jar.path, web_inf.join("lib").join(&jar.name)))?;
            for jar in own {
                toolbox::unpack(&jar.path, ".*", &web_inf.join("classes"))?;
            }
        }
        Ok(base)
    }
}

pub(crate) fn classes_in<'a>(jars: impl IntoIterator<Item = &'a Jar>) -> usize {
    jars.into_iter().map(|jar| jar.classes.len()).sum()
}

pub(crate) fn bytes_in<'a>(jars: impl IntoIterator<Item = &'a Jar>) -> u64 {
    jars.into_iter().map(|jar| jar.class_bytes).sum()
}

fn class_bytes_in(jar: &Path) -> Result<u64> {
    let mut archive = ZipArchive::new(Cursor::new(fs::read(jar)?))?;
    let mut total = 0;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        total += if is_class(entry.name()) { entry.size() } else { 0 };
    }
    Ok(total)
}

fn is_class(entry: &str) -> bool {
    entry.ends_with(".class") && !entry.starts_with("META-INF/") && entry != "module-info.class"
}

fn jars_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut jars = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    jars.retain(|path| path.extension().is_some_and(|extension| extension == "jar"));
    jars.sort();
    ensure!(!jars.is_empty(), "{} holds no jars", folder.display());
    Ok(jars)
}

/// Inflates every class on all cores, with the inflater that wholoads uses, and counts the bytes.
pub(crate) fn inflate_all(folder: &Path) -> Result<usize> {
    let inflate_jar = |path: PathBuf| {
        let bytes = fs::read(path)?;
        let mut archive = ZipArchive::new(Cursor::new(&bytes))?;
        let (mut inflater, mut class, mut total) = (libdeflater::Decompressor::new(), Vec::new(), 0);
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            if is_class(entry.name()) && entry.compression() != CompressionMethod::STORE {
                class.resize(class.len().max(entry.size() as usize), 0);
                let data = &bytes[entry.data_start() as usize..][..entry.compressed_size() as usize];
                total += inflater.deflate_decompress(data, &mut class)?;
            }
        }
        Ok(total)
    };
    jars_in(folder)?.into_iter().par_bridge().map(inflate_jar).sum()
}
