//! Scenarios give what the real Tomcat and the real JVM do.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use wholoads_tests::observation::wording;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, RunningTomcat, Tomcat, files, toolbox, wholoads};

/// A copy of a fixture's base, which a test may change.
struct Base {
    folder: TempDir,
    tomcat: Tomcat,
}

impl Base {
    fn of(fixture: &str, tomcat: Tomcat) -> Result<Self> {
        let folder = TempDir::new()?;
        files::copy(&Fixture::named(fixture)?.build(tomcat)?.base, folder.path())?;
        Ok(Self { folder, tomcat })
    }

    fn boot(&self) -> Result<RunningTomcat> {
        RunningTomcat::boot(self.tomcat, &Jdk::find(17)?, self.folder.path())
    }

    /// Runs one scenario, whose first step is on line 4.
    fn answer(&self, steps: &str) -> Result<Answer> {
        let text = format!("[[scenario]]\nname = 'it'\nsteps = [\n{}\n]\n", steps.trim());
        files::write(&self.folder.path().join("conf/wholoads.toml"), text)?;
        let mut command = wholoads()?;
        command.arg("test").arg(self.folder.path()).args(["--format", "json", "--java", "17", "--tomcat"]);
        Answer::of(command.arg(self.tomcat.version()))
    }

    fn play(&self, steps: &str, verdict: &str) -> Result<Value> {
        let answer = self.answer(steps)?;
        let test = &answer.json["suites"][0]["tests"][0];
        ensure!(test["verdict"] == verdict, "not {verdict}: {:#}", answer.json);
        ensure!(answer.status == Some(i32::from(verdict != "passed")));
        Ok(test.clone())
    }

    /// Runs a scenario that must pass, and gives its steps as they are shown.
    fn passes(&self, steps: &str) -> Result<String> {
        let lines: Vec<String> = serde_json::from_value(self.play(steps, "passed")?["details"].take())?;
        Ok(lines.join("\n"))
    }
}

#[test]
fn a_loader_is_unloaded_when_the_real_one_is() -> Result<()> {
    for tomcat in [Tomcat::Ten, Tomcat::Nine] {
        let base = Base::of("leaks/leaks-and-cures", tomcat)?;
        let mut real = base.boot()?;
        let webapps: Vec<_> = real.webapps()?.into_keys().filter(|path| path != "/probe").collect();
        webapps.iter().try_for_each(|path| real.reload(path))?;
        let leaking: BTreeSet<_> = webapps.iter().filter(|path| path.ends_with("-leak")).cloned().collect();
        let mut held = BTreeSet::new();
        // A thread that has been told to end takes a moment to do so.
        for _ in 0..50 {
            held = real.get("/probe/held")?.body.lines().map(str::to_owned).collect();
            if held.is_subset(&leaking) {
                break;
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        assert_eq!(held, leaking);

        let mut steps = "{ deploy = '*' }, { redeploy = '*' },\n".to_owned();
        for path in &webapps {
            let result = if held.contains(path) { "held" } else { "unloaded" };
            steps += &format!("{{ collect = '{path}', expect = '{result}' }},\n");
        }
        base.passes(&steps)?;
    }
    Ok(())
}

#[test]
fn a_held_loader_is_shown_with_its_chain_and_size() -> Result<()> {
    let base = Base::of("leaks/leaks-and-cures", Tomcat::Ten)?;
    let shown = base.passes(
        "{ deploy = '/list-leak' }, { redeploy = '/list-leak' }, { redeploy = '/list-leak' },
         { collect = '/list-leak', held_by = 'watch.Shared.LISTENERS' },
         { deploy = '/driver-cleared' }, { undeploy = '/driver-cleared' },
         { deploy = '/provider-leak' }, { redeploy = '/provider-leak' }, { redeploy = '/provider-leak' },
         { collect = '/provider-leak@1', expect = 'held' }, { collect = '/provider-leak@2', expect = 'unloaded' },",
    )?;
    let bytes = base.folder.path().join("webapps/list-leak/WEB-INF/classes/app/Main.class").metadata()?.len();
    for line in [
        &format!("held, stranding 2 classes ({} bytes)", 2 * bytes),
        &format!("/list-leak@2 is held, and strands 1 class ({bytes} bytes)"),
        "-> static field watch.Shared.LISTENERS: java.util.ArrayList",
        "-> element: app.Main",
        "Tomcat clears java.sql.DriverManager -> driver: app.Db",
    ] {
        assert!(shown.contains(line), "no `{line}` in\n{shown}");
    }
    Ok(())
}

#[test]
fn a_redeployment_fails_as_the_real_one_does() -> Result<()> {
    let base = Base::of("leaks/redeployment", Tomcat::Ten)?;
    let replace = "{ replace = 'clock-1.jar', with = 'spare/clock-2.jar' },";
    let mut predicted = Vec::new();
    for path in ["/stale", "/upgraded"] {
        let test = base
            .play(&format!("{{ deploy = '*' }}, {replace} {{ request = '*' }}, {{ redeploy = '{path}' }}"), "failed")?;
        assert!(test["expected"].as_str().is_some_and(|it| it.starts_with("step 4")), "{test}");
        predicted.push((path, test["actual"].as_str().unwrap_or_default().to_owned()));
    }

    let (mut real, folder) = (base.boot()?, base.folder.path());
    let jar = folder.join("webapps/upgraded/WEB-INF/lib/clock-1.jar");
    std::fs::remove_file(&jar)?;
    files::copy(&folder.join("spare/clock-2.jar"), &jar.with_file_name("clock-2.jar"))?;
    for (path, predicted) in predicted {
        real.reload(path)?;
        let thrown = real.webapps()?[path].failure[0].clone();
        let actual = format!("throws {}: {}", thrown.exception, thrown.message.unwrap_or_default());
        assert_eq!(wording(Some(&predicted)), wording(Some(&actual)));
    }
    Ok(())
}

#[test]
fn a_stopped_loader_refuses_as_the_real_one_does() -> Result<()> {
    for tomcat in [Tomcat::Ten, Tomcat::Nine] {
        let base = Base::of("leaks/redeployment", tomcat)?;
        let mut real = base.boot()?;
        real.reload("/kept")?;
        let listener = tomcat.translate("jakarta.servlet.ServletContextListener");
        let mut steps = "{ deploy = '*' }, { redeploy = '/kept' },\n".to_owned();
        let mut refused = 0;
        for class in ["app.Main", "shelf.Shelf", "app.Late", "shelf.Unused", "java.util.BitSet", &listener] {
            let answer = real.get(&format!("/probe/first?{class}"))?.body;
            let thrown = answer.split_once(": ").map(|(name, text)| format!(", throws = '{name}', message = '{text}'"));
            refused += usize::from(thrown.is_some());
            let action = if class == listener { "service" } else { "load" };
            steps += &format!("{{ {action} = '{class}', in = '/kept@1'{} }},\n", thrown.unwrap_or_default());
        }
        assert_eq!(refused, 4, "{steps}");
        base.passes(&steps)?;
    }
    Ok(())
}

#[test]
fn initialisers_deadlock_when_the_real_ones_do() -> Result<()> {
    let base = Base::of("leaks/initialisers", Tomcat::Ten)?;
    let pairs = [["Hen", "Egg"], ["Shape", "Circle"], ["Left", "Right"], ["North", "South"]];
    let pairs = pairs.map(|pair| pair.map(|class| format!("race.{class}")));
    let classes = base.folder.path().join("webapps/race/WEB-INF/classes");
    let stuck =
        toolbox::run(Jdk::find(17)?.java().arg("-cp").arg(classes).arg("race.Race").args(pairs.as_flattened()))?;
    assert_eq!(stuck.lines().collect::<Vec<_>>(), pairs[..2].as_flattened());

    for [first, second] in pairs.iter().flat_map(|[first, second]| [[first, second], [second, first]]) {
        let result = if stuck.contains(first) { "deadlock" } else { "ok" };
        let shown = base.passes(&format!(
            "{{ deploy = '*' }}, {{ initialise = '{first}', thread = 'one' }},
             {{ initialise = '{second}', thread = 'two', expect = '{result}' }}"
        ))?;
        let names_both = shown.contains(&format!("thread one is initialising {first}, and waits for {second}"))
            && shown.contains(&format!("thread two is initialising {second}, and waits for {first}"));
        assert_eq!(names_both, result == "deadlock", "{shown}");
    }
    let shown = base.passes(
        "{ deploy = '*' }, { initialise = 'race.Hen' },
         { initialise = 'race.Hen', thread = 'one' }, { initialise = 'race.Egg', thread = 'two' }",
    )?;
    assert!(shown.contains("its initialiser has run on thread main, and does not run again"), "{shown}");
    Ok(())
}

#[test]
fn generations_and_context_loaders_are_told_apart() -> Result<()> {
    Base::of("leaks/redeployment", Tomcat::Ten)?.passes(
        "{ deploy = '/upgraded' },
         { link = 'lib.Clock', in = '/upgraded', loader = '/upgraded', source = 'WEB-INF/lib/clock-1.jar' },
         { load = 'shelf.Shelf', in = '/upgraded', loader = 'common' },
         { context_loader = '/upgraded', thread = 'worker' },
         { redeploy = '/upgraded' },
         { load = 'lib.Clock', in = '/upgraded@1', loader = '/upgraded@1' },
         { load = 'lib.Clock', in = '/upgraded', loader = '/upgraded@2' },
         { cast = 'lib.Clock', in = '/upgraded@1', to_in = '/upgraded', throws = 'ClassCastException' },
         { cast = 'shelf.Shelf', in = '/upgraded@1', to_in = '/upgraded' },
         { service = 'java.lang.Runnable', in = '/upgraded', providers = [] },
         { service = 'java.lang.Runnable', in = '/upgraded', thread = 'worker', throws = 'IllegalStateException' },
         { collect = '*', held_by = 'the thread `worker`' },
         { context_loader = 'common', thread = 'worker' },
         { collect = '*', expect = 'unloaded' },",
    )?;
    Ok(())
}

#[test]
fn replacing_a_custom_loader_is_a_hot_reload() -> Result<()> {
    let base = Base::of("leaks/redeployment", Tomcat::Ten)?;
    let text = "
        container = 'jvm'
        [[loader]]
        name = 'host'
        sources = ['webapps/upgraded/WEB-INF/lib/*.jar']
        [[loader]]
        name = 'plugin'
        parent = 'host'
        sources = ['webapps/upgraded/WEB-INF/classes']
        entries = ['app.Main#run']
        [[scenario]]
        name = 'hot reload'
        steps = [
            { deploy = '*' },
            { redeploy = 'plugin' },
            { cast = 'app.Main', in = 'plugin@1', to_in = 'plugin', throws = 'ClassCastException' },
            { cast = 'lib.Clock', in = 'plugin@1', to_in = 'plugin' },
            { replace = 'clock-1.jar', with = 'spare/clock-2.jar' },
            { redeploy = 'host', throws = 'NoSuchMethodError' },
            { load = 'lib.Clock', in = 'plugin@3', loader = 'host@2', source = 'clock-2.jar' },
            { load = 'lib.Clock', in = 'plugin@2', loader = 'host@1', source = 'clock-1.jar' },
            { collect = '*', expect = 'unloaded' },
        ]";
    let file = base.folder.path().join("plugins.toml");
    files::write(&file, text)?;
    let answer = Answer::of(wholoads()?.arg("test").arg(file).args(["--format", "json"]))?;
    assert_eq!(answer.json["passed"], 1, "{:#}", answer.json);
    Ok(())
}

#[test]
fn a_driver_is_there_once_its_webapp_has_initialised_it() -> Result<()> {
    Base::of("jdbc/driver-in-webapp", Tomcat::Ten)?.passes(
        "{ deploy = '/implicit', throws = 'SQLException', message = 'No suitable driver' },
         { deploy = '/by-name' },
         { driver = 'jdbc:h2:mem:', in = '/by-name', loader = '/by-name' },
         { driver = 'jdbc:h2:mem:', in = 'common', throws = 'java.sql.SQLException' },",
    )?;
    Ok(())
}

#[test]
fn a_missed_expectation_and_a_mistake_are_shown_at_their_lines() -> Result<()> {
    let base = Base::of("leaks/redeployment", Tomcat::Ten)?;
    let after_redeployment = |step: &str| format!("{{ deploy = '*' }}, {{ redeploy = '/kept' }},\n{{ {step} }}");
    for step in [
        "collect = '/kept', expect = 'unloaded'",
        "collect = '/kept', held_by = 'DriverManager'",
        "load = 'app.Main', in = '/kept', loader = '/kept@1'",
        "load = 'app.Main', in = '/kept', source = 'shelf.jar'",
        "load = 'app.Main', in = '/kept', throws = 'ClassNotFoundException'",
        "load = 'app.Absent', in = '/kept'",
        "load = 'app.Absent', in = '/kept', throws = 'LinkageError'",
        "service = 'java.lang.Runnable', in = '/kept', providers = ['app.Main']",
    ] {
        assert_eq!(base.play(&after_redeployment(step), "failed")?["place"]["line"], json!(5), "{step}");
    }
    for (step, complaint) in [
        ("in = '/kept'", "has no action"),
        ("lod = 'app.Main'", "did you mean `load`"),
        ("load = 'app.Main', link = 'app.Main'", "both `load` and `link`"),
        ("load = 'app.Main'", "needs `in`"),
        ("load = ' ', in = '/kept'", "is empty"),
        ("load = 'app.Main', in = '/kpet'", "did you mean `/kept`"),
        ("load = 'app.Main', in = '/kept@3'", "no loader number 3"),
        ("load = 'app.Main', in = '/kept', expect = 'held'", "cannot end so"),
        ("call = 'app.Main.absent', in = '/kept'", "no static method"),
        ("deploy = '/kept'", "running already"),
        ("deploy = '/kept', thread = 'one'", "does not go with"),
        ("undeploy = 'common'", "as long as the JVM"),
        ("collect = '/stale'", "no loader that has stopped"),
        ("replace = 'clock-1.jar'", "needs `with`"),
        ("replace = 'clock-9.jar', with = 'spare/clock-2.jar'", "did you mean `clock-1.jar`"),
        ("replace = 'clock-1.jar', with = 'absent.jar'", "absent.jar"),
    ] {
        let answer = base.answer(&after_redeployment(step))?;
        let error = answer.json.to_string();
        assert!(
            answer.status == Some(2) && error.contains(complaint) && error.contains(r#""line":5"#),
            "{step}: {error}"
        );
    }
    Ok(())
}
