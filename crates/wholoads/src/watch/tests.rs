//! Each test calls the scans itself, so none depends on a clock.

use std::fs::{self, File};
use std::time::SystemTime;

use tempfile::TempDir;

use super::*;

const JAR: &str = "lib/model.jar";
const SETTINGS: &str = "conf/wholoads.toml";

/// A server's folder, and beside it `elsewhere/`, which is not watched.
struct Watched {
    _folder: TempDir,
    watch: Watch,
}

impl Watched {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let server = folder.path().join("server");
        write(&server.join(JAR), "first");
        write(&server.join(SETTINGS), "java = 17");
        let mut watch = Watch::new(&server, []);
        assert_eq!([watch.scan(), watch.scan()], [None, None]);
        Self { _folder: folder, watch }
    }

    fn path(&self, file: &str) -> PathBuf {
        self.watch.root.join(file)
    }

    fn write(&self, file: &str, contents: &str) {
        write(&self.path(file), contents);
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// The first scan sees the change, the second that it is over, and the third nothing new.
    #[track_caller]
    fn reports(&mut self, files: &[&str]) {
        assert_eq!(self.watch.scan(), None);
        assert_eq!(self.watch.scan().unwrap_or_default(), files);
        assert_eq!(self.watch.scan(), None);
    }
}

fn write(file: &Path, contents: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, contents).unwrap();
}

#[test]
fn an_older_jar_of_the_same_size_is_renamed_over_a_jar() {
    let mut server = Watched::new();
    server.write("../elsewhere/old.jar", "older");
    let old = File::options().write(true).open(server.path("../elsewhere/old.jar")).unwrap();
    old.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)).unwrap();
    drop(old);
    server.rename("../elsewhere/old.jar", JAR);
    server.reports(&[JAR]);
}

#[test]
fn a_folder_appears_is_deleted_and_is_made_again() {
    let classes = "webapps/shop/WEB-INF/classes";
    let class = "webapps/shop/WEB-INF/classes/shop/Main.class";
    let mut server = Watched::new();
    server.watch.add(Area::Whole(server.path(classes)));
    server.write(class, "one");
    server.reports(&[class]);
    fs::remove_dir_all(server.path("webapps")).unwrap();
    server.reports(&[class]);
    server.write(class, "two");
    server.reports(&[class]);
}

#[test]
fn a_new_webapp_is_noticed_by_its_descriptor() {
    let mut server = Watched::new();
    server.write("webapps/blog/WEB-INF/web.xml", "<web-app/>");
    server.reports(&["webapps/blog/WEB-INF/web.xml"]);
}

#[cfg(unix)]
#[test]
fn linked_jars_are_written_through_their_other_names() {
    let mut server = Watched::new();
    server.write("../elsewhere/built.jar", "first");
    let built = server.path("../elsewhere/built.jar");
    fs::hard_link(&built, server.path("lib/hard.jar")).unwrap();
    std::os::unix::fs::symlink(&built, server.path("lib/soft.jar")).unwrap();
    server.reports(&["lib/hard.jar", "lib/soft.jar"]);
    write(&built, "the second");
    server.reports(&["lib/hard.jar", "lib/soft.jar"]);
}

#[test]
fn a_war_is_reported_once_its_copy_is_complete() {
    let mut server = Watched::new();
    for length in 1..5 {
        server.write("webapps/shop.war", &"x".repeat(length));
        assert_eq!(server.watch.scan(), None);
    }
    assert_eq!(server.watch.scan().unwrap(), ["webapps/shop.war"]);
}

#[test]
fn a_file_that_never_stops_changing_is_reported_anyway() {
    let mut server = Watched::new();
    for length in 1..MOST_CHANGING_SCANS {
        server.write("webapps/shop.war", &"x".repeat(length));
        assert_eq!(server.watch.scan(), None);
    }
    server.write("webapps/shop.war", "");
    assert_eq!(server.watch.scan().unwrap(), ["webapps/shop.war"]);
}

#[test]
fn an_editors_save_is_one_change_of_one_file() {
    let mut server = Watched::new();

    // As Vim saves. A scan falls into the moment in which there is no file.
    server.write("conf/.wholoads.toml.swp", "swap");
    server.rename(SETTINGS, "conf/wholoads.toml~");
    assert_eq!(server.watch.scan(), None);
    server.write(SETTINGS, "java = 8");
    server.reports(&[SETTINGS]);

    // Through a temporary file.
    server.write("conf/wholoads.toml.tmp", "java = 21\n");
    server.rename("conf/wholoads.toml.tmp", SETTINGS);
    server.reports(&[SETTINGS]);

    // In place, after truncating.
    server.write(SETTINGS, "");
    assert_eq!(server.watch.scan(), None);
    server.write(SETTINGS, "java = 25");
    server.reports(&[SETTINGS]);
}

#[test]
fn what_a_running_server_writes_is_no_change() {
    let mut server = Watched::new();
    server.watch.add(Area::Whole(server.path("webapps/shop")));
    for file in ["logs/gc.xml", "work/Catalina/a.jar", "temp/a.jar", "webapps/shop/a.log", "webapps/shop/.git/index"] {
        server.write(file, "text");
    }
    server.reports(&[]);
}
