//! The broken projects of tests/projects, and the steps by which a user mends one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wholoads_tests::{Jdk, RunningTomcat, Tomcat, cache, files, repository, tomcat};

use super::release::Ran;

pub(super) struct Project {
    pub(super) name: &'static str,
    tomcat: Tomcat,
    /// Whether the real Tomcat serves its page before the fix.
    works_unmended: bool,
    /// The artifact at whose line in the build's file the finding is shown.
    blamed: Option<&'static str>,
    /// An artifact that the fix names.
    cure: &'static str,
}

pub(super) const OLD_JACKSON: Project = Project {
    name: "old-jackson",
    tomcat: Tomcat::Ten,
    works_unmended: false,
    blamed: Some("jackson-core"),
    cure: "jackson-core",
};

pub(super) const EXCLUDED: Project = Project {
    name: "excluded",
    tomcat: Tomcat::Ten,
    works_unmended: false,
    blamed: Some("jackson-databind"),
    cure: "jackson-annotations",
};

pub(super) const JAXB: Project =
    Project { name: "jaxb", tomcat: Tomcat::Nine, works_unmended: false, blamed: None, cure: "jaxb-runtime" };

pub(super) const SERVLET_API: Project = Project {
    name: "servlet-api",
    tomcat: Tomcat::Ten,
    works_unmended: true,
    blamed: Some("jakarta.servlet-api"),
    cure: "jakarta.servlet-api",
};

pub(super) trait BuildTool {
    const FILE: &str;
    const WAR: &str;
    const REPORTS: &str;

    /// Where it keeps what it downloads.
    fn downloads(&self) -> &Path;

    /// Packages and checks the project in `folder`.
    fn verify(&self, folder: &Path) -> Result<Ran>;

    /// The build's file with one line of a fix in the place of any other declaration of its artifact.
    fn paste(&self, file: &str, line: &str) -> Result<String>;
}

impl Project {
    /// A copy with a space in its path.
    pub(super) fn copy_to(&self, scratch: &Path) -> Result<PathBuf> {
        let projects = repository().join("tests/projects");
        let folder = scratch.join("my shop");
        files::copy(&projects.join(self.name), &folder)?;
        files::copy(&projects.join("settings.gradle"), &folder.join("settings.gradle"))?;
        Ok(folder)
    }

    /// The build fails and says what to paste. With that it passes, and the real Tomcat serves the page.
    pub(super) fn mend_with<T: BuildTool>(&self, tool: &T) -> Result<()> {
        let scratch = cache::scratch()?;
        let folder = self.copy_to(scratch.path())?;
        let file = folder.join(T::FILE);
        let mut text = fs::read_to_string(&file)?;
        self.forget_cure(tool.downloads())?;

        let failed = tool.verify(&folder)?.exits(1)?;
        ensure!(self.works(&folder.join(T::WAR))? == self.works_unmended, "Tomcat disagrees with:\n{}", failed.output);
        for format in ["json", "sarif", "xml", "html"] {
            files::installed(folder.join(T::REPORTS).join(format!("wholoads.{format}")))?;
        }
        let line = self.blamed.and_then(|artifact| text.lines().position(|line| line.contains(artifact)));
        let place = format!("{}{}: ", file.display(), line.map(|it| format!(":{}", it + 1)).unwrap_or_default());
        let to_paste =
            fix_at(&place, &failed.output).with_context(|| format!("no fix at {place}\n{}", failed.output))?;
        ensure!(to_paste.iter().any(|line| line.contains(self.cure)), "the fix is {to_paste:?}");

        for line in to_paste {
            text = tool.paste(&text, line)?;
        }
        fs::write(&file, &text)?;
        // The WAR plugin would pack the old jars again.
        fs::remove_dir_all(folder.join(T::WAR).with_extension("")).ok();
        tool.verify(&folder)?.exits(0).with_context(|| format!("with\n{text}"))?;
        ensure!(self.works(&folder.join(T::WAR))?, "Tomcat does not serve the page with\n{text}");
        Ok(())
    }

    /// So that the plugin has to fetch the jar.
    fn forget_cure(&self, downloads: &Path) -> Result<()> {
        let is_cure = |path: &&String| path.contains(&format!("/{}/", self.cure)) && path.ends_with(".jar");
        files::list(downloads)?.iter().filter(is_cure).try_for_each(|jar| Ok(fs::remove_file(downloads.join(jar))?))
    }

    fn works(&self, war: &Path) -> Result<bool> {
        let base = cache::scratch()?;
        tomcat::create_base(base.path())?;
        wholoads_tests::toolbox::unpack(war, ".*", &base.path().join("webapps/shop"))?;
        let mut running = RunningTomcat::boot(self.tomcat, &Jdk::find(17)?, base.path())?;
        let response = running.get("/shop/products")?;
        Ok(response.status == 200 && response.body.contains("teapot"))
    }
}

/// The lines to paste of the first finding that the log shows at `place`, if its fix has been tried.
fn fix_at<'a>(place: &str, log: &'a str) -> Option<Vec<&'a str>> {
    let mut lines = log.lines().skip_while(|line| !line.contains(place)).skip(1);
    lines.next()?.strip_prefix("  fix: ")?;
    Some(lines.map_while(|line| line.strip_prefix("    ")).collect())
}
