//! The files that people type.

use catalina::{Overrides, Tomcat};
use deployment::Container;
use loader::Library;
use servlet::{Namespace, ScanConfig};
use settings::Settings;
use standalone::launcher::CommandLine;

use crate::workshop::{self, in_memory, world_with};

const TAG_LIBRARY: &[u8] = include_bytes!("../seeds/tld/all.tld");
const PAGE: &[u8] = include_bytes!("../seeds/jsp/page.jsp");

/// These files name paths. Without `/` and `..` they stay within the server's folder, and the disk is not searched.
fn open_server(name: &str, file: &str, input: &[u8]) {
    let mut contents = input.to_vec();
    for at in 0..contents.len() {
        let previous = at.checked_sub(1).map(|before| input[before]);
        let leaves = match input[at] {
            b'/' => !previous.is_some_and(|previous| previous.is_ascii_lowercase()),
            b'.' => previous == Some(b'.'),
            _ => false,
        };
        if leaves {
            contents[at] = b'_';
        }
    }
    workshop::write(&format!("{name}/{file}"), &contents);
    let server = "<Server><Service><Engine name='${engine}'><Host name='localhost'/></Engine></Service></Server>";
    workshop::write(&format!("{name}/conf/server.xml"), server.as_bytes());
    // It starts fastest, having no modules to resolve.
    let overrides = Overrides { java: Some(8), tomcat: Some(catalina::TomcatVersion::V9), ..Overrides::default() };
    _ = Tomcat::open(&workshop::folder().join(name), &overrides, &Library::new());
}

pub fn setenv(input: &[u8]) {
    open_server("setenv", "bin/setenv.sh", input);
}

pub fn properties(input: &[u8]) {
    open_server("properties", "conf/catalina.properties", input);
}

fn scan(files: &[(&str, &[u8])], jar: &[(&str, &[u8])]) {
    let jar = in_memory(jar);
    let (world, loader) = world_with(vec![jar.clone()]);
    let mut app = ScanConfig::new(in_memory(files), loader, loader::LoaderId::SYSTEM, Namespace::Jakarta);
    (app.jars, app.scans_class_path) = (vec![jar], false);
    servlet::scan(&world, &app);
}

pub fn web_xml(input: &[u8]) {
    scan(&[("WEB-INF/web.xml", input), ("WEB-INF/applicationContext.xml", input)], &[]);
    scan(&[], &[("META-INF/web-fragment.xml", input)]);
}

pub fn tag_library(input: &[u8]) {
    scan(&[("WEB-INF/all.tld", input), ("index.jsp", PAGE)], &[]);
}

pub fn page(input: &[u8]) {
    let names = ["index.jsp", "document.jspx", "part.jspf", "WEB-INF/tags/own.tag"];
    scan(&[&names.map(|name| (name, input))[..], &[("WEB-INF/all.tld", TAG_LIBRARY)]].concat(), &[]);
}

pub fn argument_file(input: &[u8]) {
    workshop::write("arguments/file", input);
    _ = CommandLine::parse(&["@file".to_owned()], &workshop::folder().join("arguments"));
}

/// The manifests of three bundles, with a line of `---` between them.
pub fn bundles(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let mut manifests = text.split("---\n");
    for bundle in ["a", "b", "c"] {
        let manifest = manifests.next().unwrap_or_default();
        workshop::write(&format!("osgi/bundles/{bundle}/META-INF/MANIFEST.MF"), manifest.as_bytes());
    }
    let toml = "java = 8\ncontainer = 'osgi'\n[osgi]\nbundles = ['bundles']";
    let settings = Settings::parse(toml, &workshop::folder().join("osgi/wholoads.toml")).unwrap();
    if let Ok(framework) = standalone::osgi::Framework::open(&settings, &Overrides::default(), &Library::new()) {
        _ = framework.deploy_loaders(&[]);
    }
}

pub fn log(input: &[u8]) {
    thread_local! {
        static SAMPLE: Tomcat = Tomcat::open(workshop::checkout(), &Overrides::default(), &Library::new()).unwrap();
    }
    let options = diagnose::Options { try_fixes: false, ..diagnose::Options::default() };
    SAMPLE.with(|sample| _ = diagnose::explain_stream(sample, &[], input, &options, &|_| {}));
}
