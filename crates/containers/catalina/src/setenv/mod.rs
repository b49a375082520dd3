//! What bin/setenv.sh or bin/setenv.bat gives the JVM. The script is read, never run: assignments and simple conditions
//! are understood, and anything else that could change the result is reported.

mod batch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::files::name_of;
use deployment::problem::not_understood;
use deployment::shell::{Script, Shell, UNKNOWN, Variables};
use deployment::{InputError, Place, Problem};
use loader::Location;

use crate::files::ConfigFiles;

/// In the order in which the JVM takes them in.
const OPTION_VARIABLES: [&str; 5] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "CATALINA_OPTS", "_JAVA_OPTIONS"];
const WATCHED: [&str; 7] = [
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "JAVA_OPTS",
    "CATALINA_OPTS",
    "_JAVA_OPTIONS",
    "CLASSPATH",
    "JAVA_ENDORSED_DIRS",
];
/// The first wins.
const JAVA_VARIABLES: [&str; 2] = ["JRE_HOME", "JAVA_HOME"];
/// A server that has both runs the one for its own system.
const SCRIPTS: [&str; 2] =
    if cfg!(windows) { ["bin/setenv.bat", "bin/setenv.sh"] } else { ["bin/setenv.sh", "bin/setenv.bat"] };

/// The variables after the script.
#[derive(Debug)]
pub(crate) struct Setenv {
    variables: BTreeMap<String, String>,
    /// The script, or catalina.sh if there is none.
    pub(crate) file: PathBuf,
    is_batch: bool,
}

impl Setenv {
    /// Reads the base's script, or else the home's, in the `environment` of a service.
    pub(crate) fn find(
        files: &ConfigFiles,
        [base, home]: [&Path; 2],
        environment: &BTreeMap<String, String>,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, InputError> {
        for file in SCRIPTS.iter().flat_map(|script| [base.join(script), home.join(script)]) {
            if let Some(bytes) = files.read(&file)? {
                let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
                return Ok(Self::read(&text, &file, [base, home], environment, problems));
            }
        }
        Ok(Self::read("", &base.join("bin/catalina.sh"), [base, home], environment, problems))
    }

    fn read(
        script: &str,
        file: &Path,
        [base, home]: [&Path; 2],
        environment: &BTreeMap<String, String>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut before = environment.clone();
        // catalina.sh empties it first.
        before.remove("CLASSPATH");
        before.insert("CATALINA_BASE".to_owned(), base.display().to_string());
        before.insert("CATALINA_HOME".to_owned(), home.display().to_string());
        let is_batch = file.extension().is_some_and(|extension| extension == "bat");
        let read = if is_batch { read_batch_file } else { read_shell_script };
        let mut variables = read(script, file, before.clone(), problems);

        // `if [ -z "$JAVA_HOME" ]` gives the script's own default, which is the best that the files have to say.
        if JAVA_VARIABLES.iter().any(|name| variables.get(*name).is_some_and(|it| it.contains(UNKNOWN))) {
            for name in JAVA_VARIABLES {
                before.entry(name.to_owned()).or_default();
            }
            let defaults = read(script, file, before, &mut Vec::new());
            variables.extend(defaults.into_iter().filter(|(name, _)| JAVA_VARIABLES.contains(&name.as_str())));
        }
        Self { variables, file: file.to_owned(), is_batch }
    }

    fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    pub(crate) fn file_name(&self) -> &'static str {
        if self.is_batch { "bin/setenv.bat" } else { "bin/setenv.sh" }
    }

    /// The variable that chooses the Java, if one is set, and its value if that is known.
    pub(crate) fn java_home(&self) -> Option<(&'static str, Option<&str>)> {
        let name = JAVA_VARIABLES.into_iter().find(|name| !self.get(name).is_empty())?;
        Some((name, Some(self.get(name).trim().trim_matches('"')).filter(|home| !home.contains(UNKNOWN))))
    }

    /// The JVM's options, split as the `eval` in catalina.sh splits them, or as Windows does.
    pub(crate) fn options(&self, release: u16) -> Vec<String> {
        let names = OPTION_VARIABLES.iter().filter(|&&name| release >= 9 || name != "JDK_JAVA_OPTIONS");
        let words = |text| if self.is_batch { batch::words(text) } else { shlex::Shlex::new(text).collect() };
        let options = names.flat_map(|name| words(self.get(name))).filter(|option| !option.contains(UNKNOWN));
        options.map(|option| self.with_local_paths(&option)).collect()
    }

    pub(crate) fn class_path(&self) -> Vec<String> {
        let entries = self.get("CLASSPATH").split(if self.is_batch { ';' } else { ':' });
        let entries = entries.map(|entry| if self.is_batch { entry.trim().trim_matches('"') } else { entry });
        let known = entries.filter(|entry| !entry.is_empty() && !entry.contains(UNKNOWN));
        known.map(|entry| self.with_local_paths(entry)).collect()
    }

    pub(crate) fn endorsed_folders(&self) -> Option<String> {
        let folders = Some(self.get("JAVA_ENDORSED_DIRS")).filter(|it| !it.is_empty() && !it.contains(UNKNOWN));
        folders.map(|folders| self.with_local_paths(folders))
    }

    /// A copy of a Windows server may be read on another system, where the paths into it need other separators.
    fn with_local_paths(&self, text: &str) -> String {
        let is_in_server = ["CATALINA_BASE", "CATALINA_HOME"].iter().any(|name| text.contains(self.get(name)));
        if self.is_batch && is_in_server && !cfg!(windows) {
            text.replace('\\', "/").replace(';', ":")
        } else {
            text.to_owned()
        }
    }
}

/// The variables after a script that catalina.sh, or what starts that, reads as a part of itself.
pub(crate) fn read_shell_script(
    text: &str,
    file: &Path,
    before: BTreeMap<String, String>,
    problems: &mut Vec<Problem>,
) -> BTreeMap<String, String> {
    let directory = before.get("CATALINA_BASE").map_or(file.parent().unwrap_or(file), Path::new).to_owned();
    let mut shell = Shell::new(before, &WATCHED, directory);
    let mut script = Script::new(text);
    while let Some(invocation) = shell.next_invocation(&mut script) {
        let doubt = match invocation.words.first().map(String::as_str) {
            Some("." | "source") => "the file that this line runs may set more options",
            _ => "this line is not understood",
        };
        shell.variables.doubt(invocation.line, doubt);
    }
    report_doubts(shell.variables, file, problems)
}

fn read_batch_file(
    text: &str,
    file: &Path,
    before: BTreeMap<String, String>,
    problems: &mut Vec<Problem>,
) -> BTreeMap<String, String> {
    let variables = batch::read(text, file.parent().unwrap_or(file), Variables::new(before, &WATCHED));
    report_doubts(variables, file, problems)
}

fn report_doubts(variables: Variables, file: &Path, problems: &mut Vec<Problem>) -> BTreeMap<String, String> {
    for (line, doubt) in variables.doubts {
        let place = Place::new(Location::new(file), Some(line));
        problems.push(not_understood(format!("{} is read, not run, and {doubt}", name_of(file)), Some(place)));
    }
    variables.values
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The options, the class path, and the lines that are reported.
    type Read = (Vec<String>, Vec<String>, Vec<u32>);

    fn read(script: &str) -> Read {
        read_as("setenv.sh", script)
    }

    fn read_as(name: &str, script: &str) -> Read {
        let mut problems = Vec::new();
        let file = Path::new("/base/bin").join(name);
        let setenv = Setenv::read(script, &file, ["/base", "/home"].map(Path::new), &BTreeMap::new(), &mut problems);
        (setenv.options(17), setenv.class_path(), problems.iter().filter_map(|it| it.place.as_ref()?.line).collect())
    }

    #[test]
    fn reads_a_batch_file() {
        let script = r#"@echo off
            rem set CATALINA_OPTS=-Dno
            :: set CATALINA_OPTS=-Dno
            SET "Lib=%CATALINA_BASE%\extra"
            set "CATALINA_OPTS=%catalina_opts% -Da=1"
            set CATALINA_OPTS=%CATALINA_OPTS% -Db="x & y" ^
                -Dc=C:\c
            set JAVA_OPTS=-Xmx%HEAP%m -javaagent:%LIB%\agent.jar& set X=1
            set CLASSPATH=%LIB%\a.jar;"%~dp0b.jar";%CATALINA_HOME%\c\*
            exit /b 0
            set CATALINA_OPTS=-Dno
        "#;
        let (options, class_path, reported) = read_as("setenv.bat", &script.replace('\n', "\r\n"));
        assert_eq!(options, ["-javaagent:/base/extra/agent.jar", "-Da=1", "-Db=x & y", r"-Dc=C:\c"]);
        assert_eq!(class_path, ["/base/extra/a.jar", "/base/bin/b.jar", "/home/c/*"]);
        assert_eq!(reported, [0; 0]);
    }

    #[test]
    fn follows_the_conditions_of_a_batch_file() {
        let script = r#"if not defined JAVA_OPTS set JAVA_OPTS=-Da
            if /i "%JAVA_OPTS%" == "-DB" (
                set CATALINA_OPTS=-Dno
            ) else if "%JAVA_OPTS%"=="-Da" (
                set CATALINA_OPTS=-Dlost
                set CATALINA_OPTS=%CATALINA_OPTS% -Db
            ) else (set CATALINA_OPTS=-Dno)
            if "%JAVA_OPTS%" neq "" goto Done
            set JAVA_OPTS=-Dno
            :done
            if "%STAGE%"=="prod" set JAVA_OPTS=-Dunsure
            for %%j in (lib\*.jar) do set CLASSPATH=%%j
            call more.bat
            set JAVA_OPTS = -Dspace
            set JAVA_OPTS=%JAVA_OPTS% -Dc
        "#;
        let (options, class_path, reported) = read_as("setenv.bat", script);
        assert_eq!(options, ["-Da", "-Dc", "-Db"]);
        assert_eq!((class_path, reported), (vec![], vec![11, 12, 13, 14]));
        assert_eq!(read_as("setenv.bat", &"if a==a (".repeat(100_000)).2, [1]);
    }

    #[test]
    fn reads_the_forms_that_people_write() {
        let script = r#"#!/bin/sh
            # CATALINA_OPTS=-Dno
            LIB=$CATALINA_BASE/extra
            export CATALINA_OPTS="$CATALINA_OPTS -Da=1 \
                -Db='x y'"   # trailing
            CATALINA_OPTS+=' -Dc=3'; export CATALINA_OPTS
            JAVA_OPTS="${JAVA_OPTS:--Dd=\"p q\"} -Xmx${HEAP}m"
            CLASSPATH="${CLASSPATH:+$CLASSPATH:}${LIB}/a.jar:$CATALINA_HOME/b/*"
            umask 027; echo "done" > /dev/null 2>&1
        "#;
        for script in [script.to_owned(), script.replace('\n', "\r\n")] {
            let (options, class_path, reported) = read(&script);
            assert_eq!(options, ["-Dd=p q", "-Da=1", "-Db=x y", "-Dc=3"]);
            assert_eq!(class_path, ["/base/extra/a.jar", "/home/b/*"]);
            assert_eq!(reported, [0; 0]);
        }
    }

    #[test]
    fn follows_conditions_that_it_can_decide() {
        let script = r#"
            if [ -z "$JAVA_OPTS" ]; then JAVA_OPTS=-Da; elif true; then JAVA_OPTS=-Db; else JAVA_OPTS=-Dc; fi
            [ "$JAVA_OPTS" = -Da ] && CATALINA_OPTS=-Dd
            [ -n "$JAVA_OPTS" ] || CATALINA_OPTS=-De
        "#;
        assert_eq!(read(script), (vec!["-Da".to_owned(), "-Dd".to_owned()], vec![], vec![]));
    }

    #[test]
    fn reports_what_only_running_would_tell() {
        let script = "JAVA_OPTS=\"-Da -Db=$(hostname) `cat x`\"\nJAVA_OPTS=\"$JAVA_OPTS -Dc\"\n. ./more.sh\n\
            if [ \"$STAGE\" = prod ]; then\nCATALINA_OPTS=-Dd\nfi\nfor j in *.jar; do CLASSPATH=$j; done\n\
            CATALINA_OPTS = -De\ncase $1 in\nstart) CATALINA_OPTS=-Df;;\nesac\nCATALINA_OPTS=-Dg\nX=\"open";
        let (options, class_path, reported) = read(script);
        assert_eq!(options, ["-Da", "-Dc", "-Dg"]);
        assert_eq!((class_path, reported), (vec![], vec![1, 3, 5, 7, 8, 10, 13]));
    }

    #[test]
    fn a_here_document_sets_nothing() {
        for start in ["<<EOF", "<< 'EOF'", "<<-\"EOF\" > notes"] {
            let script = format!("JAVA_OPTS=-Da\n: {start}\nJAVA_OPTS=-Dno it's\nEOF\nCATALINA_OPTS=-Db\n. ./more.sh");
            assert_eq!(read(&script), (vec!["-Da".to_owned(), "-Db".to_owned()], vec![], vec![6]), "{start}");
        }
    }

    #[test]
    fn refuses_to_grow_without_bound() {
        assert_eq!(read(&format!("JAVA_OPTS=x\n{}", "JAVA_OPTS=$JAVA_OPTS$JAVA_OPTS\n".repeat(22))).0.len(), 0);
        assert_eq!(read(&"${a:-".repeat(100_000)).2, [1]);
    }
}
