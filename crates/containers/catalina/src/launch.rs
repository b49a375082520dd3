//! The `java` command that catalina.sh puts together.

use std::path::{Path, PathBuf};

use deployment::files::{canonical, jars_in, place_of, unlistable};
use deployment::problem::{not_understood, skipped};
use deployment::{InputError, Problem};
use loader::{JvmOptions, image_root};

use crate::files::ConfigFiles;
use crate::setenv::Setenv;
use crate::version::{ALWAYS_OPENED, Rules};

#[derive(Default, Debug)]
pub(crate) struct Launch {
    pub(crate) options: JvmOptions,
    /// What comes before Tomcat's own jars. The paths of one group are in the order of the disk.
    pub(crate) class_path: Vec<Vec<PathBuf>>,
}

impl Launch {
    pub(crate) fn read(
        setenv: &Setenv,
        files: &ConfigFiles,
        [base, home]: [&Path; 2],
        rules: &Rules,
        release: u16,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, InputError> {
        let place = || Some(place_of(&setenv.file));
        let mut arguments = setenv.options(release);
        if rules.has_endorsed_folder {
            let default = Some(home.join("endorsed")).filter(|it| matches!(files, ConfigFiles::OnDisk) && it.is_dir());
            let folders = setenv.endorsed_folders().or(default.map(|folder| folder.display().to_string()));
            arguments.extend(folders.map(|folders| format!("-Djava.endorsed.dirs={folders}")));
        }

        let mut launch = Self::default();
        if let Err(message) = launch.options.apply(&arguments, base) {
            problems.push(not_understood(format!("the JVM's options are left out: {message}"), place()));
            launch.options = JvmOptions::default();
        }
        launch.options.apply(&opened_by_catalina_sh(rules, release), base).map_err(InputError::new)?;

        let locate = |path: &str| image_root::join(base, path);
        for entry in setenv.class_path() {
            match entry.strip_suffix('*').map(locate).ok_or_else(|| locate(&entry)) {
                Ok(folder) if folder.is_dir() => {
                    problems.extend(unlistable(&folder));
                    launch.class_path.push(jars_in(&folder));
                }
                Err(path) if path.exists() => launch.class_path.push(vec![canonical(&path)]),
                _ => {
                    let entry = image_root::shown(Path::new(&entry));
                    problems.push(skipped(
                        format!("`{}` is on the CLASSPATH, but does not exist", entry.display()),
                        place(),
                    ));
                }
            }
        }
        Ok(launch)
    }
}

pub(crate) fn opened_by_catalina_sh(rules: &Rules, release: u16) -> Vec<String> {
    let packages = ALWAYS_OPENED.iter().chain(rules.also_opened).filter(|_| release >= 9);
    packages.map(|package| format!("--add-opens={package}=ALL-UNNAMED")).collect()
}
