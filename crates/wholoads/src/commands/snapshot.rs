//! `wholoads snapshot`

use std::path::PathBuf;

use catalina::Tomcat;
use deployment::{Container, InputError};
use loader::Library;
use settings::Settings;
use standalone::executable::is_executable;

use super::{Run, Status};
use crate::open::PlatformFlags;
use crate::output::{Output, Text, style};
use crate::report::{Basis, ProblemReport};

/// Write one file that stands for a Tomcat, to check a WAR for it elsewhere with --against
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A CATALINA_BASE, a wholoads.toml, or a folder with conf/wholoads.toml
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    flags: PlatformFlags,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        out.progress().stage("taking a snapshot", 0);
        let (settings, overrides) = (Settings::for_path(&self.path)?, self.flags.overrides());
        if let Some(other) = settings.container.as_ref().filter(|it| !it.trim().eq_ignore_ascii_case("tomcat")) {
            return Err(settings.error(other, "snapshots can be taken only of Tomcat"));
        }
        if let Some(executable) = &settings.executable {
            return Err(settings.error(&executable.source, "snapshots can be taken only of Tomcat"));
        }
        if is_executable(&self.path) {
            return Err(InputError::in_file(&self.path, "snapshots can be taken only of Tomcat"));
        }
        if image::is_image(&self.path) || settings.image.is_some() {
            let error = InputError::in_file(&self.path, "an image needs no snapshot");
            return Err(error.with_help("--against takes the image itself"));
        }
        let chooses_jdk = settings.chooses_jdk(&overrides);
        // For a real one, the lines above have said where its Java comes from.
        let is_real_server = settings.resolve("conf/server.xml").exists();
        let tomcat = Tomcat::with_settings(&self.path, settings, &overrides, &Library::new())?;
        let mut deployment = tomcat.deploy_loaders(&[])?;
        deployment.problems = tomcat.write_snapshot(&self.out)?;

        Basis::new(&deployment, Vec::new()).print(out);
        ProblemReport::all(&deployment, |_| false).iter().for_each(|problem| problem.print(out));
        if !chooses_jdk && !is_real_server {
            let advice = "the snapshot has the default Java: name the server's own with --jdk";
            out.wrapped(Text::styled(style::WARNING, "warning").then(": "), advice.to_owned());
        }
        out.line(format!("Wrote {}", self.out.display()));
        Ok(Status::Fine)
    }
}
