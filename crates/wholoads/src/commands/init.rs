//! `wholoads init`

use std::io::Write;
use std::path::{Path, PathBuf};

use deployment::{Container, InputError, files};
use settings::Settings;
use standalone::executable::is_executable;

use super::{Run, Status, file_error};
use crate::describe::Description;
use crate::open::{DeploymentFlags, PlatformFlags};
use crate::output::Output;

/// Describe a real Tomcat, a WAR or an executable jar in a commented wholoads.toml
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A CATALINA_BASE, one WAR or exploded webapp, or an executable jar
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Write this file, which must not exist [default: print a file for the current folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: PlatformFlags,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let file = self.out.as_deref().unwrap_or(Path::new("wholoads.toml"));
        let root = root_of(file)?;
        let opened = DeploymentFlags::from(self.flags.clone()).open(&self.path, out.progress())?;
        let deployment = opened.deploy_loaders(&[])?;
        let is_server = self.path.join("conf/server.xml").is_file();
        let is_overlay = root == deployment.root && root.join("conf/server.xml").is_file();

        let mut jvm_options = opened.settings.jvm_options.as_deref().cloned().unwrap_or_default();
        jvm_options.extend(self.flags.overrides().jvm_options);
        if is_server && !is_overlay {
            // The server's own properties may hold passwords.
            let is_kept = |option: &&String| !option.starts_with("-D") || jvm_options.contains(option);
            jvm_options = deployment.world.options().arguments().iter().filter(is_kept).cloned().collect();
        }
        let source = files::canonical(&self.path);
        let executable = is_executable(&source).then_some(source.as_path());
        let image = image::is_image(&source).then_some(source.as_path());
        let text =
            Description { deployment: &deployment, root: &root, is_overlay, jvm_options, executable, image }.to_toml();
        match &self.out {
            Some(file) => write_new(file, &text)?,
            None => out.document(|writer| writer.write_all(text.as_bytes())),
        }
        Ok(Status::Fine)
    }
}

/// The folder that the paths in `file` will start from.
fn root_of(file: &Path) -> Result<PathBuf, InputError> {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    let folder =
        dunce::canonicalize(folder).map_err(|error| file_error(file, format!("cannot be written: {error}")))?;
    Ok(Settings::parse("", &folder.join("wholoads.toml"))?.root().to_owned())
}

fn write_new(file: &Path, text: &str) -> Result<(), InputError> {
    if file.symlink_metadata().is_ok() {
        return Err(file_error(file, "the file exists, and init never overwrites")
            .with_help("name another file, or leave out --out to see what would be written"));
    }
    files::replace(file, text.as_bytes())
}
