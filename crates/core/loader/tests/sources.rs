//! Folders, archives and indexes, sound and damaged.

use std::fs;
use std::path::{Path, PathBuf};

use loader::{Index, IndexWriter, Jdk, JvmOptions, Keep, Library, LoaderId, Name, Source, World};
use proptest::prelude::*;

const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// Writes the format by hand, since a zip library refuses to make the odd archives that users have.
fn zip(entries: &[(&str, &[u8])], deflated: bool) -> Vec<u8> {
    let (mut file, mut directory) = (Vec::new(), Vec::new());
    let (short, long) = (|n: usize| (n as u16).to_le_bytes(), |n: usize| (n as u32).to_le_bytes());
    let mut compressor = libdeflater::Compressor::default();
    for &(name, contents) in entries {
        let mut data = contents.to_vec();
        if deflated {
            data.resize(compressor.deflate_compress_bound(contents.len()), 0);
            let size = compressor.deflate_compress(contents, &mut data).unwrap();
            data.truncate(size);
        }
        let sizes = [libdeflater::crc32(contents).to_le_bytes(), long(data.len()), long(contents.len())].concat();
        let common =
            [&[20, 0, 0, 0, u8::from(deflated) * 8, 0, 0, 0, 0, 0], &sizes[..], &short(name.len()), &[0; 2]].concat();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &common, &[0; 10], &long(file.len()), name.as_bytes()].concat());
        file.extend([&b"PK\x03\x04"[..], &common, name.as_bytes(), &data].concat());
    }
    let (count, size, offset) = (short(entries.len()), long(directory.len()), long(file.len()));
    [&file[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &size, &offset, &[0; 2]].concat()
}

fn put(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

fn text(source: &Source, path: &str) -> String {
    String::from_utf8(source.read(path).unwrap().unwrap()).unwrap()
}

fn with_manifest(text: &str) -> Source {
    Source::in_memory("x.jar", vec![(MANIFEST.to_owned(), text.into())])
}

#[test]
fn archives_are_read_as_the_jdk_reads_them() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes =
        [&b"#!/bin/sh\n"[..], &zip(&[("a", b"first"), ("a", b"last"), ("é/b", b"data")], false), b"junk"].concat();
    let data = bytes.windows(4).position(|window| window == b"data").unwrap();
    bytes[data] = b'D';
    let jar = Library::new().archive(&put(folder.path(), "x.jar", &bytes)).unwrap();
    assert_eq!((text(&jar, "a"), text(&jar, "é/b")), ("last".to_owned(), "Data".to_owned()));
    assert_eq!(jar.list(""), ["a", "é/"]);
}

#[test]
fn a_plain_directory_reads_as_one_that_is_decoded_in_full() {
    let folder = tempfile::tempdir().unwrap();
    let entries: [(&str, &[u8]); 4] = [("é/", b""), ("é/b", b"data"), ("a", b"last"), ("a", b"last")];
    for deflated in [false, true] {
        // The repeated name is what calls for decoding in full.
        let [plain, full] = [3, 4].map(|count| {
            let bytes = [&b"#!/bin/sh\n"[..], &zip(&entries[..count], deflated)].concat();
            let jar = Library::new().archive(&put(folder.path(), "x.jar", &bytes)).unwrap();
            let entry = |path: &str| (path.to_owned(), jar.fingerprint(path), jar.read(path).unwrap());
            jar.entries().map(entry).collect::<Vec<_>>()
        });
        assert_eq!(plain, full);
        assert_eq!(plain[1].2.as_deref(), Some(&b"data"[..]));
    }
}

#[test]
fn a_count_of_entries_that_wrapped_round_loses_none() {
    let (folder, names) = (tempfile::tempdir().unwrap(), (0..66_000).map(|n| n.to_string()).collect::<Vec<_>>());
    let entries: Vec<_> = names.iter().map(|name| (name.as_str(), name.as_bytes())).collect();
    let jar = Library::new().archive(&put(folder.path(), "x.jar", &zip(&entries, false))).unwrap();
    assert_eq!((jar.entries().count(), text(&jar, "65999")), (66_000, "65999".to_owned()));
}

#[test]
fn zip64_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    writer.set_zip64_comment(Some(""));
    writer.start_file("a", zip::write::SimpleFileOptions::default().large_file(true)).unwrap();
    std::io::Write::write_all(&mut writer, b"large").unwrap();
    let path = put(folder.path(), "x.jar", &writer.finish().unwrap().into_inner());
    assert_eq!(text(&Library::new().archive(&path).unwrap(), "a"), "large");
}

#[test]
fn unreadable_archives_give_the_exception_of_the_jdk() {
    let folder = tempfile::tempdir().unwrap();
    let thrown = |bytes: &[u8], release| {
        let error = Library::new().archive(&put(folder.path(), "x.jar", bytes)).unwrap_err();
        assert!(error.to_string().contains("x.jar: "));
        error.thrown(release).unwrap().to_string()
    };
    assert_eq!(thrown(b"", 17), "java.util.zip.ZipException: zip file is empty");
    let cut = &zip(&[("a", b"a")], true)[..50];
    assert_eq!(thrown(cut, 17), "java.util.zip.ZipException: zip END header not found");
    assert_eq!(thrown(cut, 8), "java.util.zip.ZipException: error in opening zip file");
}

#[test]
fn a_bomb_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = zip(&[("big", b"small")], true);
    let record = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[record + 24..][..4].copy_from_slice(&(1_u32 << 31).to_le_bytes());
    let jar = Library::new().archive(&put(folder.path(), "x.jar", &bytes)).unwrap();
    assert!(jar.read("big").unwrap_err().to_string().contains("x.jar!/big: past the limit"));
    assert!(jar.nested_archive("big").unwrap_err().to_string().contains("past the limit"));

    let nest = (0..5).fold(zip(&[], true), |inner, _| zip(&[("in.jar", &inner)], true));
    let outermost = Library::new().archive(&put(folder.path(), "nest.jar", &nest)).unwrap();
    let error = (0..5).try_fold(outermost, |outer, _| outer.nested_archive("in.jar")).unwrap_err();
    assert_eq!(error.problem, "past the limit of 4 archives inside each other");
}

#[test]
fn an_understated_size_is_accepted_but_not_without_end() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = zip(&[("big", &vec![0; 16 << 20])], true);
    let record = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[record + 24..][..4].fill(0);
    let jar = Library::new().archive(&put(folder.path(), "x.jar", &bytes)).unwrap();
    assert_eq!(jar.read("big").unwrap().unwrap().len(), 16 << 20);
    assert!((0..64).find_map(|_| jar.read("big").err()).unwrap().problem.contains("understate"));
}

#[test]
fn a_war_is_read_in_place_and_shares_its_jars() {
    let (folder, library) = (tempfile::tempdir().unwrap(), Library::new());
    let jar = zip(&[("p/A.class", b"no class")], true);
    let loose = library.archive(&put(folder.path(), "x.jar", &jar)).unwrap();
    for deflated in [false, true] {
        let war = zip(&[("WEB-INF/classes/q/B.class", b"b"), ("WEB-INF/lib/x.jar", &jar)], deflated);
        let war = library.archive(&put(folder.path(), "shop.war", &war)).unwrap();
        let classes = war.subfolder("WEB-INF/classes").unwrap();
        assert_eq!((classes.class_names(), classes.packages()), (&[Name::new("q/B")][..], &[Name::new("q")][..]));
        let nested = war.nested_archive("WEB-INF/lib/x.jar").unwrap();
        assert_eq!(
            nested.location_of("p/A.class").relative_to(folder.path()),
            "shop.war!/WEB-INF/lib/x.jar!/p/A.class"
        );
        assert!(nested != loose && nested.content_id() == loose.content_id());
        let [one, other] = [&nested, &loose].map(|source| source.class("p/A".into()).unwrap().unwrap_err());
        assert!(std::sync::Arc::ptr_eq(&one, &other));
    }
}

#[test]
fn a_damaged_copy_is_no_twin() {
    let (folder, library) = (tempfile::tempdir().unwrap(), Library::new());
    let mut bytes = zip(&[("a", b"sound")], false);
    let sound = library.archive(&put(folder.path(), "1.jar", &bytes)).unwrap();
    bytes[31] = b'r';
    assert_ne!(library.archive(&put(folder.path(), "2.jar", &bytes)).unwrap().content_id(), sound.content_id());
}

#[test]
fn changes_are_noticed_and_only_they_are_read_again() {
    let (folder, library) = (tempfile::tempdir().unwrap(), Library::new());
    let path = put(folder.path(), "x.jar", &zip(&[("a", b"old")], false));
    put(folder.path(), "A.class", b"no class");
    let (jar, classes) = (library.archive(&path).unwrap(), library.folder(folder.path(), true).unwrap());
    let summary = classes.class("A".into()).unwrap().unwrap_err();
    assert!(library.archive(&path).unwrap() == jar && library.folder(folder.path(), true).unwrap() == classes);

    fs::write(&path, zip(&[("a", b"the new one")], false)).unwrap();
    assert_eq!(jar.read("a").unwrap_err().problem, "the file changed while it was being read");
    assert_eq!(text(&library.archive(&path).unwrap(), "a"), "the new one");
    let listed_again = library.folder(folder.path(), true).unwrap();
    assert_ne!(listed_again, classes);
    assert!(std::sync::Arc::ptr_eq(&summary, &listed_again.class("A".into()).unwrap().unwrap_err()));
}

#[test]
fn more_jars_than_open_files_stay_readable() {
    let (folder, library) = (tempfile::tempdir().unwrap(), Library::new());
    let open = |n: usize| {
        library.archive(&put(folder.path(), &format!("{n}.jar"), &zip(&[("n", n.to_string().as_bytes())], false)))
    };
    let jars: Vec<_> = (0..300).map(|n| open(n).unwrap()).collect();
    assert!(jars.iter().enumerate().all(|(n, jar)| text(jar, "n") == n.to_string()));
}

#[test]
fn a_multi_release_jar_shows_the_newest_version_that_applies() {
    let jar = |manifest: &str| {
        let entries = [
            (MANIFEST, manifest),
            ("A.class", "8"),
            ("META-INF/versions/11/A.class", "11"),
            ("META-INF/versions/21/A.class", "21"),
        ];
        Source::in_memory("x.jar", entries.map(|(path, text)| (path.to_owned(), text.into())).to_vec())
    };
    let seen = |manifest, release| jar(manifest).for_release(release).class_bytes("A".into()).unwrap();
    assert_eq!([8, 17, 25].map(|release| seen("multi-release: TRUE\r\n", release)), [&b"8"[..], b"11", b"21"]);
    assert_eq!(seen("Multi-Release: false\n", 25), b"8");
}

#[test]
fn manifests_are_parsed_as_the_jdk_parses_them() {
    let jar = with_manifest("A: one\r\n  two\rSealed: true\n\nName: p/\n q/\nSealed: false\n\nName: r/\nSealed: false");
    let manifest = jar.manifest().unwrap();
    assert_eq!(manifest.get("a"), Some("one two"));
    assert_eq!(["p", "p/q", "r"].map(|package| manifest.seals(package)), [true, false, true]);
    for (text, problem) in [
        ("A:b\n", "invalid header field (line 1)"),
        ("\u{feff}A: b\n", "invalid header field name (line 1)"),
        ("A: b\n\nC: d\n", "invalid manifest format (line 3)"),
    ] {
        assert_eq!(with_manifest(text).manifest_error().unwrap().problem, problem);
    }
}

#[cfg(unix)]
#[test]
fn class_path_is_a_list_of_urls_relative_to_the_target_of_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = b"Class-Path: b%20c.jar absent.jar ../classes/ a.jar empty.jar\n";
    let target = put(folder.path(), "real/a.jar", &zip(&[(MANIFEST, manifest)], true));
    put(folder.path(), "real/b c.jar", &zip(&[], true));
    put(folder.path(), "real/empty.jar", b"");
    put(folder.path(), "classes/A.class", b"");
    std::os::unix::fs::symlink(target, folder.path().join("link.jar")).unwrap();
    let (sources, errors) = Library::new().class_path(&[folder.path().join("link.jar")], 17);
    assert_eq!(
        sources.iter().map(|it| it.location().file_name()).collect::<Vec<_>>(),
        ["link.jar", "b c.jar", "classes"]
    );
    assert_eq!(errors.iter().map(|it| it.location.file_name()).collect::<Vec<_>>(), ["empty.jar"]);
}

#[cfg(unix)]
#[test]
fn link_loops_end() {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "p/A.class", b"");
    for (link, target) in [("p/up", ".."), ("self", "self"), ("q", "p")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let classes = |follow| Library::new().folder(folder.path(), follow).unwrap().class_names().to_vec();
    assert_eq!(classes(true), ["p/A", "q/A"].map(Name::new));
    assert_eq!(classes(false), [Name::new("p/A")]);
}

#[test]
fn signers_are_told_apart_by_their_certificates() {
    let signed = |certificate: u8, signature: u8| {
        let block = [
            &[0x30, 22, 6, 0, 0xA0, 18, 0x30, 16][..],
            // The version, and the digest's algorithm.
            &[2, 0, 0x31, 4, 0x30, 2, 6, 0],
            &[0xA0, 3, 0x30, 1, certificate, 0x31, 1, signature],
        ]
        .concat();
        let files = [
            ("META-INF/K.RSA", &block[..]),
            ("META-INF/K.SF", b"Signature-Version: 1.0\n\nName: A.class\n"),
            (MANIFEST, b"\nName: A.class\n"),
            ("A.class", b""),
            ("B.class", b""),
        ];
        Source::in_memory("x.jar", files.map(|(path, bytes)| (path.to_owned(), bytes.to_vec())).to_vec())
    };
    let [first, resigned, other] =
        [(1, 1), (1, 2), (2, 1)].map(|(key, value)| signed(key, value).signers("A".into()).unwrap());
    assert!(first == resigned && first != other);
    assert_eq!(signed(1, 1).signers("B".into()), None);
}

#[test]
fn an_index_keeps_what_it_is_asked_to_and_refuses_damage() {
    let pom = "META-INF/maven/g/a/pom.properties";
    let files = [("A.class", "code"), ("kept.xml", "kept"), ("secret", "secret"), (pom, "version=1.2\r\n")];
    let jar = Source::in_memory("a.jar", files.map(|(path, text)| (path.to_owned(), text.into())).to_vec());
    let mut writer = IndexWriter::new();
    writer.add("lib/a.jar", &jar, Keep::Code(&|path| path.ends_with(".xml"))).unwrap();
    let mut bytes = writer.finish();
    let (_, copy) = Index::read(bytes.clone(), "x").unwrap().sources()[0].clone();
    assert_eq!((copy.class_bytes("A".into()).unwrap(), text(&copy, "kept.xml")), (b"code".to_vec(), "kept".to_owned()));
    assert_eq!((copy.read("secret").unwrap(), copy.fingerprint("secret")), (None, jar.fingerprint("secret")));
    assert_eq!(copy.coordinates()[0].version, "1.2");
    bytes.pop();
    assert_eq!(Index::read(bytes, "x").unwrap_err().to_string(), "x: the index is damaged");
}

#[test]
fn a_module_hides_the_class_path_and_java_8_does_not() {
    let class_path = Source::in_memory("x.jar", vec![("javax/xml/Extra.class".to_owned(), Vec::new())]);
    let launch = |release| {
        World::launch(
            &Jdk::built_in(release).unwrap(),
            &JvmOptions::default(),
            vec![class_path.clone()],
            &Library::new(),
        )
    };
    let owner = |world: &World, class: &str| world.locate(LoaderId::SYSTEM, class.into()).map(|found| found.loader);
    let (old, new) = (launch(8).unwrap(), launch(17).unwrap());
    assert_eq!([&old, &new].map(|world| owner(world, "javax/xml/Extra")), [Some(LoaderId::SYSTEM), None]);
    assert_eq!(
        [&old, &new].map(|world| owner(world, "java/sql/Driver")),
        [LoaderId::BOOTSTRAP, LoaderId::PLATFORM].map(Some)
    );
    let sees = |world: &World, path| world.locate_resource(LoaderId::SYSTEM, path).is_some();
    assert!(sees(&new, "java/lang/String.class") && sees(&old, "sun/net/idn/uidna.spp"));
    assert!(!sees(&new, "java/time/chrono/hijrah-config-Hijrah-umalqura_islamic-umalqura.properties"));
}

#[test]
fn options_can_be_listed_and_applied_again() {
    let given =
        "-Xmx1g -Da=b -p mods --add-opens java.base/java.lang=ALL-UNNAMED -javaagent:a.jar=key=secret -noverify";
    let (mut options, mut again, root) = (JvmOptions::default(), JvmOptions::default(), std::env::temp_dir());
    options.apply(&given.split(' ').map(str::to_owned).collect::<Vec<_>>(), &root).unwrap();
    again.apply(options.arguments(), &root).unwrap();
    assert!(options == again && !options.verifies() && options.agents() == [root.join("a.jar")]);
    assert!(
        options.apply(&["--add-opens=java.base".to_owned()], &root).unwrap_err().starts_with("--add-opens java.base:")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_to_an_archive_is_an_error_that_names_it(damage in prop::collection::vec((0_usize..1000, any::<u8>()), 1..5)) {
        let folder = tempfile::tempdir().unwrap();
        let mut bytes = zip(&[(MANIFEST, b"A: b\n"), ("p/A.class", &[7; 300])], true);
        let size = bytes.len();
        damage.into_iter().for_each(|(at, byte)| bytes[at % size] = byte);
        let read_all = |jar: Source| jar.entries().try_for_each(|path| jar.read(path).map(drop));
        if let Err(error) = Library::new().archive(&put(folder.path(), "x.jar", &bytes)).and_then(read_all) {
            prop_assert!(error.location.path.ends_with("x.jar"));
        }
    }
}
