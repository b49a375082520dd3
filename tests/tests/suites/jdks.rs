//! Real JDKs, their indexes, and images that jlink has compressed.

use anyhow::{Context, Result, ensure};
use loader::{Index, IndexWriter, Library};
use wholoads_tests::Jdk;

/// One class in `step`, which keeps the test quick.
fn assert_same_classes(expected: &loader::Source, actual: &loader::Source, step: usize) {
    let sorted =
        |source: &loader::Source| source.class_names().iter().copied().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted(expected), sorted(actual), "{expected:?}");
    assert_eq!(expected.packages(), actual.packages(), "{expected:?}");
    for &name in expected.class_names().iter().step_by(step) {
        let summary = expected.class(name).unwrap().unwrap();
        assert_eq!(format!("{summary:?}"), format!("{:?}", actual.class(name).unwrap().unwrap()));
    }
}

#[test]
fn an_index_gives_the_summaries_of_its_jdk() -> Result<()> {
    for version in [8, 25] {
        let real = loader::Jdk::open(&Jdk::find(version)?.home, &Library::new())?;
        assert_eq!(u32::from(real.release()), version);
        let mut writer = IndexWriter::new();
        writer.add_jdk(&real)?;
        let indexed =
            Index::read(writer.finish(), "test")?.jdk(real.version())?.context("the JDK is not in its index")?;
        assert_eq!(indexed.sources().len(), real.sources().len());
        real.sources().iter().zip(&indexed.sources()).for_each(|(real, indexed)| assert_same_classes(real, indexed, 7));
    }
    Ok(())
}

/// Updates of a release change its internals, but not these.
#[test]
fn the_built_in_indexes_agree_with_real_jdks() -> Result<()> {
    assert_eq!(loader::Jdk::built_in_releases(), [8, 11, 17, 21, 25]);
    for release in loader::Jdk::built_in_releases() {
        let real = loader::Jdk::open(&Jdk::find(release.into())?.home, &Library::new())?;
        let built_in = loader::Jdk::built_in(release).context("no index")?;
        for name in ["java/util/List", "java/lang/Deprecated", "java/sql/Driver", "javax/naming/Context"] {
            let summary = |jdk: &loader::Jdk| jdk.sources().iter().find_map(|source| source.class(name.into())?.ok());
            assert_eq!(
                format!("{:?}", summary(&real).context(name)?),
                format!("{:?}", summary(&built_in).context(name)?)
            );
        }
    }
    Ok(())
}

#[test]
fn compressed_images_give_the_same_classes() -> Result<()> {
    let (jdk, folder) = (Jdk::find(17)?, tempfile::tempdir()?);
    let logging = |home| -> Result<_> {
        let sources = loader::Jdk::open(home, &Library::new())?.sources();
        sources.into_iter().find(|source| source.location().file_name() == "java.logging").context("no java.logging")
    };
    let homes = ["1", "2"].map(|level| (level, folder.path().join(level)));
    for (level, home) in &homes {
        let compress = format!("--compress={level}:filter=/java.logging/**");
        let mut jlink = jdk.tool("jlink");
        jlink.args(["-J-XX:TieredStopAtLevel=1", "--add-modules", "java.logging", &compress, "--output"]).arg(home);
        ensure!(jlink.status()?.success(), "jlink failed");
        let (plain, compressed) = (logging(&jdk.home)?, logging(home)?);
        ensure!(plain.class_names().len() > 50);
        for &name in plain.class_names() {
            assert_eq!(
                plain.class_bytes(name).context("unreadable")?,
                compressed.class_bytes(name).context("unreadable")?
            );
        }
    }
    Ok(())
}
