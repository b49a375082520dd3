//! What a real Tomcat does with a fixture, and whether the fixture says so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Result, ensure};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::fixture::{Claim, Deployment, Outcome};
use crate::running::{Loaded, Response, Thrown, Webapp};
use crate::{Fixture, Jdk, Platform, RunningTomcat, cache, files, tomcat, toolbox};

/// Asked of every webapp: one class from each loader above it.
const LANDMARKS: [&str; 4] =
    ["java.util.List", "javax.sql.DataSource", "org.apache.juli.logging.Log", "org.apache.catalina.Context"];

/// What the real Tomcat answered. Sources are spelt as [`place`] spells them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answers {
    /// Every webapp that it deployed or tried to.
    pub webapps: BTreeMap<String, Webapp>,
    /// By started webapp and class name.
    pub classes: BTreeMap<String, BTreeMap<String, Loaded>>,
    /// By started webapp and resource name, in the order of `getResources`.
    pub resources: BTreeMap<String, BTreeMap<String, Vec<String>>>,
    /// By path.
    pub responses: BTreeMap<String, Response>,
}

/// A fixture that has run in a real Tomcat.
#[derive(Debug)]
pub struct Observation {
    /// Where it ran.
    pub platform: Platform,
    /// The installation of the container that ran.
    pub home: PathBuf,
    /// False for a plain JVM, to which `home` means nothing.
    pub has_container: bool,
    /// The `CATALINA_BASE`. It is shared, so copy it before changing it.
    pub base: PathBuf,
    /// The file that holds Tomcat's log.
    pub log: PathBuf,
    /// What the fixture says about this platform.
    pub claims: Vec<Claim>,
    /// What Tomcat says.
    pub answers: Answers,
}

const NOT_FOUND: &str = "java.lang.ClassNotFoundException";
const NO_DEFINITION: &str = "java.lang.NoClassDefFoundError";

#[derive(Clone, Default, Hash)]
pub(crate) struct Questions {
    pub(crate) classes: BTreeSet<String>,
    pub(crate) resources: BTreeSet<String>,
    paths: Vec<String>,
    link: bool,
}

impl Observation {
    /// Runs the fixture, unless the cache has the answers, and checks its claims.
    pub fn of(fixture: &Fixture, platform: Platform) -> Result<Self> {
        let (claims, deployment) = (fixture.claims(platform)?, fixture.build(platform.tomcat)?);
        let questions = Questions::new(&deployment, &claims);
        let (jdk, base) = (Jdk::find(platform.jdk)?, deployment.base);
        let shared = deployment.self_contained && questions.paths.is_empty() && !claims.contains(&Claim::Alone);
        let catalina = cache::stamp(&platform.tomcat.home()?.join("lib/catalina.jar"))?;
        let harness = (toolbox::probe_classes()?, include_str!("running.rs"));
        let recipe = (&base, &questions, shared, jdk.stamp()?, catalina, harness);
        let folder = cache::folder(&format!("real/{}-{platform}", fixture.name), recipe, |folder| {
            let (answers, log) = if shared {
                questions.ask_shared(platform, &jdk, &base)?
            } else {
                let _one_tomcat_at_a_time = cache::lock(&base)?;
                let mut running = RunningTomcat::boot(platform.tomcat, &jdk, &base)?;
                (questions.ask(&mut running, &base)?, running.log()?)
            };
            files::write(&folder.join("tomcat.log"), log)?;
            files::write(&folder.join("answers.json"), serde_json::to_vec_pretty(&answers)?)
        })?;
        let answers = serde_json::from_slice(&fs::read(folder.join("answers.json"))?)?;
        Self {
            platform,
            home: platform.tomcat.home()?,
            has_container: true,
            base,
            log: folder.join("tomcat.log"),
            claims,
            answers,
        }
        .checked()
    }

    /// Fails unless every claim is true.
    pub(crate) fn checked(self) -> Result<Self> {
        let untrue = self.untrue_claims()?;
        ensure!(untrue.is_empty(), "the fixture is wrong:\n  {}\n  see {}", untrue.join("\n  "), self.log.display());
        Ok(self)
    }

    /// What the fixture says becomes of each webapp.
    pub fn outcomes(&self) -> BTreeMap<&str, &Outcome> {
        let mut outcomes = BTreeMap::new();
        for claim in &self.claims {
            if let Claim::Real { webapp, outcome } = claim {
                outcomes.insert(webapp.as_str(), outcome);
            }
        }
        outcomes
    }

    /// The real exception that the fixture names for a webapp.
    pub fn thrown(&self, webapp: &str) -> Option<&Thrown> {
        let Outcome::Throws { exception, message } = self.outcomes().get(webapp)? else { return None };
        let chain = &self.answers.webapps.get(webapp)?.failure;
        let is_named = |it: &&Thrown| it.exception == *exception && wording(it.message.as_deref()).contains(message);
        let is_swallowed = chain.last().is_some_and(|cause| self.may_swallow(exception, &cause.exception));
        let in_its_place = || chain.iter().find(|it| [NO_DEFINITION, NOT_FOUND].contains(&&*it.exception));
        chain.iter().find(is_named).or_else(|| in_its_place().filter(|_| is_swallowed))
    }

    /// Tomcat 8.5.100 reports a class that it cannot define as not found. The product must still have its very words.
    fn may_swallow(&self, claimed: &str, real: &str) -> bool {
        self.platform.tomcat == crate::Tomcat::Eight && claimed.ends_with("Error") && real == NOT_FOUND
    }

    fn untrue_claims(&self) -> Result<Vec<String>> {
        let (answers, outcomes) = (&self.answers, self.outcomes());
        ensure!(!outcomes.is_empty(), "the fixture has no `real` line");
        let unclaimed = answers.webapps.iter().filter(|(name, _)| !outcomes.contains_key(name.as_str()));
        let mut untrue: Vec<_> = unclaimed.map(|(name, real)| format!("no `real` line for {name}: {real:?}")).collect();
        for claim in &self.claims {
            let (holds, real) = match claim {
                Claim::Real { webapp, outcome } => {
                    let real = answers.webapps.get(webapp);
                    let holds = match outcome {
                        Outcome::Works => real.is_some_and(Webapp::works),
                        Outcome::Fails => real.is_some_and(|real| !real.works()),
                        Outcome::Throws { .. } => self.thrown(webapp).is_some(),
                    };
                    (holds, format!("{real:?}"))
                }
                Claim::Loads { webapp, class, result } => {
                    let real = answers.classes.get(webapp).and_then(|classes| classes.get(class));
                    let words = match real {
                        Some(Loaded::Class { loader, source }) => [loader].into_iter().chain(source).cloned().collect(),
                        Some(Loaded::Refused(thrown)) => vec![thrown.exception.clone()],
                        None => Vec::new(),
                    };
                    (
                        words.starts_with(result) || words.first().is_some_and(|it| self.may_swallow(&result[0], it)),
                        format!("{real:?}"),
                    )
                }
                Claim::Resource { webapp, name, sources } => {
                    let real = answers.resources.get(webapp).and_then(|resources| resources.get(name));
                    (real == Some(sources), format!("{real:?}"))
                }
                Claim::Get { path, status, text } => {
                    let real = &answers.responses[path];
                    (real.status == *status && real.body.contains(text), format!("{real:?}"))
                }
                Claim::Logs(text) => (fs::read_to_string(&self.log)?.contains(text), "not logged".into()),
                // These are about the product, or about how to run the fixture.
                Claim::Finds { .. } | Claim::Fix { .. } | Claim::Cause { .. } | Claim::Differs { .. } => continue,
                Claim::Link | Claim::Alone | Claim::EveryPackage => continue,
            };
            if !holds {
                untrue.push(format!("{claim:?}, but really {real}"));
            }
        }
        Ok(untrue)
    }
}

impl Questions {
    pub(crate) fn new(deployment: &Deployment, claims: &[Claim]) -> Self {
        let mut questions =
            Self { classes: deployment.classes.clone(), resources: deployment.resources.clone(), ..Self::default() };
        questions.classes.extend(LANDMARKS.map(String::from));
        for claim in claims {
            match claim {
                Claim::Loads { class, .. } => questions.classes.extend([class.clone()]),
                Claim::Resource { name, .. } => questions.resources.extend([name.clone()]),
                Claim::Get { path, .. } => questions.paths.push(path.clone()),
                Claim::Link => questions.link = true,
                _ => {}
            }
        }
        questions
    }

    fn ask(&self, running: &mut RunningTomcat, base: &Path) -> Result<Answers> {
        let mut answers = Answers::default();
        let started: Vec<String> =
            running.webapps()?.into_iter().filter(|(_, webapp)| webapp.started).map(|(name, _)| name).collect();
        for path in &self.paths {
            answers.responses.insert(path.clone(), running.get(path)?);
        }
        if self.paths.is_empty() {
            started.iter().try_for_each(|webapp| running.call_servlets(webapp))?;
        }
        answers.webapps = running.webapps()?;
        for webapp in started {
            let classes = answers.classes.entry(webapp.clone()).or_default();
            for class in &self.classes {
                let mut loaded = running.load(&webapp, class, self.link)?;
                if let Loaded::Class { source: Some(url), .. } = &mut loaded {
                    *url = place(base, url, &format!("{}.class", class.replace('.', "/")));
                    // The code source of a packed WAR's own classes is the WAR.
                    if url.ends_with(".war") {
                        url.push_str("!/WEB-INF/classes");
                    }
                }
                classes.insert(class.clone(), loaded);
            }
            let resources = answers.resources.entry(webapp.clone()).or_default();
            for name in &self.resources {
                resources.insert(
                    name.clone(),
                    running.resources(&webapp, name)?.iter().map(|url| place(base, url, name)).collect(),
                );
            }
        }
        Ok(answers)
    }

    /// Deploys the webapps in a Tomcat that is already running, which costs a small part of a boot.
    fn ask_shared(&self, platform: Platform, jdk: &Jdk, base: &Path) -> Result<(Answers, String)> {
        static IDLE: Mutex<Vec<(Platform, PathBuf, RunningTomcat)>> = Mutex::new(Vec::new());
        let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().extract_if(.., |(other, ..)| *other == platform).next();
        let (_, own_base, mut running) = match found {
            Some(found) => found,
            None => {
                let own_base = cache::scratch()?.keep();
                tomcat::create_base(&own_base)?;
                let running = RunningTomcat::boot(platform.tomcat, jdk, &own_base)?;
                (platform, own_base, running)
            }
        };
        let logged = running.log()?.len();
        running.replace_webapps(&base.join("webapps"))?;
        let answers = self.ask(&mut running, base)?;
        let log = running.log()?.split_off(logged);
        // Undeploying now keeps what it logs out of the next fixture's log.
        running.replace_webapps(&own_base.join("webapps"))?;
        idle().push((platform, own_base, running));
        Ok((answers, log))
    }
}

/// One spelling for the jar or folder that holds `entry`, given its URL or path: with links followed,
/// relative to the base if it is inside, and `a.war!/WEB-INF/lib/b.jar` within an archive.
pub fn place(base: &Path, location: &str, entry: &str) -> String {
    static URL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:jar:|war:|file:)+(.*?)(?:#runtime)?$").expect("the pattern is valid"));
    static VERSIONED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"!/META-INF/versions/\d+/$").expect("the pattern is valid"));
    let mut path = location.to_owned();
    if let Some(url) = URL.captures(location) {
        let decoded = percent_decode_str(&url[1]).decode_utf8_lossy().replace("*/", "!/");
        path = VERSIONED.replace(decoded.strip_suffix(entry.trim_start_matches('/')).unwrap_or(&decoded), "").into();
    }
    let path = path.trim_end_matches(['!', '/']);
    let (file, inside) = path.split_at(path.find("!/").unwrap_or(path.len()));
    let file = base.join(file).canonicalize().unwrap_or_else(|_| file.into());
    format!("{}{inside}", file.strip_prefix(base).unwrap_or(&file).display())
}

/// A message without what changes from run to run, line breaks, or the verifier's dump of the frame and code.
pub fn wording(message: Option<&str>) -> String {
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(@|/)0x[0-9a-f]{4,}|(@)[0-9a-f]{4,}\b").expect("the pattern is valid"));
    let line = message.unwrap_or("null").split_whitespace().collect::<Vec<_>>().join(" ");
    let end = [" Current Frame:", " Bytecode:"].iter().filter_map(|dump| line.find(dump)).min();
    VARYING.replace_all(&line[..end.unwrap_or(line.len())], "${1}${2}id").into()
}
