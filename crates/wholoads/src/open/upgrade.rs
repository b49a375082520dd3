//! Opens one PATH as it runs today, and on another Java or Tomcat.

use std::path::Path;

use deployment::{Container, InputError};
use loader::{ClassVersion, Jdk, Library};
use settings::TomcatVersion;

use super::namespace::needs_javax;
use super::{DeploymentFlags, Opened};

impl DeploymentFlags {
    /// These flags with the built-in index of this Java and this Tomcat, where one is given.
    pub(super) fn on(&self, java: Option<u16>, tomcat: Option<TomcatVersion>) -> Self {
        let mut flags = self.clone();
        if java.is_some() {
            (flags.platform.java, flags.platform.jdk) = (java, None);
        }
        if tomcat.is_some() {
            (flags.platform.tomcat, flags.platform.home) = (tomcat, None);
        }
        flags
    }

    /// The deployment as it runs today, on the new Java, and on the new Tomcat too.
    pub(crate) fn open_move(
        &self,
        path: &Path,
        java: Option<u16>,
        tomcat: Option<TomcatVersion>,
        library: &Library,
    ) -> Result<[Opened; 3], InputError> {
        let (today, assumed) = self.as_it_runs_today(path, library)?;
        let mut from = today.open_in(path, library)?;
        from.assumed.extend(assumed);
        from.loaders_to_judge()?;
        Ok([from, today.on(java, None).open_in(path, library)?, today.on(java, tomcat).open_in(path, library)?])
    }

    /// The defaults of other commands are a current Java and Tomcat, which would hide most of the work. So what
    /// nothing states is taken from the applications' own classes.
    fn as_it_runs_today(&self, path: &Path, library: &Library) -> Result<(Self, Vec<String>), InputError> {
        let opened = self.open_in(path, library)?;
        let (deployment, overrides) = (opened.deploy_loaders(&[])?, self.overrides());
        let applications = || deployment.applications.iter();
        let mut assumed = Vec::new();

        let is_default_tomcat = deployment.platform.name == "Tomcat"
            && deployment.platform.home.is_none()
            && (overrides.tomcat.is_none() && overrides.against.is_none() && opened.settings.tomcat.version.is_none());
        let is_old = is_default_tomcat && applications().any(|it| needs_javax(&it.location.path, library));
        assumed.extend(
            is_old.then(|| "Tomcat 9 today, since the code is written for javax.servlet (see --tomcat)".to_owned()),
        );

        let is_default_java = deployment.world.jdk().home().is_none()
            && !opened.settings.chooses_jdk(&overrides)
            && overrides.against.is_none()
            && deployment.platform.found.is_empty();
        let own_code = applications().flat_map(|application| &application.own_code);
        let versions =
            own_code.flat_map(|it| it.class_names().iter().filter_map(|&class| Some(it.class(class)?.ok()?.version)));
        let compiled_for = versions.map(|it| it.major.saturating_sub(ClassVersion::RELEASE_OFFSET)).max();
        let least = if is_old || deployment.platform.servlet_namespace == Some("javax") { 8 } else { 17 };
        let java = compiled_for.filter(|_| is_default_java).and_then(|release| {
            Jdk::built_in_releases().into_iter().filter(|&known| known >= release.max(least)).min()
        });
        assumed.extend(java.map(|java| format!("Java {java} today, going by the own classes (see --java)")));
        Ok((self.on(java, is_old.then_some(TomcatVersion::V9)), assumed))
    }
}
