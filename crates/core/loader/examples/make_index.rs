//! Makes the built-in indexes from real installations: see `docs/contributing/indexes.md`.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use loader::{IndexWriter, Jdk, Keep, Library};

const USAGE: &str = "usage: make_index jdks OUT JAVA_HOME...
       make_index tomcat OUT CATALINA_HOME
       make_index jar OUT JAR";

/// The files that Tomcat reads from its own jars to decide what it loads.
const TOMCAT_FILES: [&str; 4] = ["/ServerInfo.properties", "/catalina.properties", "/web-fragment.xml", ".tld"];

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [kind, out, homes @ ..] = arguments else { return Err(USAGE.into()) };
    let (library, mut writer) = (Library::new(), IndexWriter::new());
    match (kind.as_str(), homes) {
        ("jdks", [_, ..]) => {
            for home in homes {
                writer.add_jdk(&Jdk::open(Path::new(home), &library)?)?;
            }
        }
        ("tomcat", [home]) => {
            let home = library.folder(Path::new(home), true)?;
            let is_wanted = |path: &str| TOMCAT_FILES.iter().any(|suffix| path.ends_with(suffix));
            for folder in ["bin", "lib"] {
                let mut names = home.list(folder);
                names.sort();
                for path in names.iter().filter(|name| name.ends_with(".jar")).map(|name| format!("{folder}/{name}")) {
                    writer.add(&path, &home.nested_archive(&path)?, Keep::Signatures(&is_wanted))?;
                }
            }
        }
        ("jar", [jar]) => {
            let jar = library.archive(Path::new(jar))?;
            writer.add(jar.location().file_name(), &jar, Keep::Signatures(&|_| false))?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(std::fs::write(out, writer.finish())?)
}
