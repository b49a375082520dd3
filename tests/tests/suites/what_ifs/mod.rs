//! The report for a what-if or a tried fix, from the command line or the explorer, equals the report after the same
//! change on disk. `WHOLOADS_WHAT_IFS` is the number of fixtures, and `WHOLOADS_WHAT_IF_SEED` picks other ones.

mod base;
mod compare;
mod explorer;

use anyhow::{Context, Result, ensure};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde::Deserialize;
use serde_json::{Value, json};
use wholoads_tests::{Fixture, setting};

use self::base::{Base, Edit};
use self::explorer::Explorer;

const STEPS: usize = 2;

#[test]
fn what_ifs_on_the_fixtures_equal_the_changes_on_disk() -> Result<()> {
    let (seed, mut names) = (setting("WHOLOADS_WHAT_IF_SEED", 1)?, Fixture::names()?);
    let mut dice = Dice::new(seed);
    let mut faults = Vec::new();
    for _ in 0..setting("WHOLOADS_WHAT_IFS", 16)? {
        let Some(name) = dice.take(&mut names) else { break };
        let base = Base::of_fixture(&Fixture::named(&name)?)?;
        let outcome = random_steps(&base, &mut Dice::new(dice.0.next_u64()));
        faults.extend(outcome.err().map(|error| format!("{name}: {error:#}")));
    }
    ensure!(faults.is_empty(), "with WHOLOADS_WHAT_IF_SEED={seed}:\n{}", faults.join("\n\n"));
    Ok(())
}

#[test]
fn what_ifs_on_the_sample_equal_the_changes_on_disk() -> Result<()> {
    let seed = setting("WHOLOADS_WHAT_IF_SEED", 1)?;
    (0..3).try_for_each(|round| random_steps(&Base::of_sample()?, &mut Dice::new(seed + round)))
}

#[test]
fn a_fix_that_moves_a_jar_moves_it() -> Result<()> {
    let base = Base::of_sample()?;
    base.make(&[Edit::Remove { jar: "conf/lib/model-1.4.0.jar".into() }])?;
    let moves = |edits: &&Vec<Edit>| matches!(edits[..], [Edit::Copy { .. }, Edit::Remove { .. }]);
    let fixes = fixes_in(&base.check(&[])?)?;
    hold(&base, &[fixes.iter().find(moves).context("no fix moves a jar")?.clone()])
}

#[test]
fn a_jar_moves_beside_another_version_and_back() -> Result<()> {
    let there = Edit::moving("webapps/blog/WEB-INF/lib/greeting-2.0.0.jar", "common");
    hold(&Base::of_sample()?, &[there, Edit::moving("conf/lib/greeting-2.0.0.jar", "webapp:/blog")])
}

#[test]
fn a_jar_that_is_cut_short_is_removed_or_overwritten() -> Result<()> {
    for jar in ["webapps/shop/WEB-INF/lib/model-1.4.0.jar", "conf/lib/model-1.4.0.jar"] {
        let loader = if jar.starts_with("conf") { "common" } else { "webapp:/shop" };
        let whole = Edit::Copy { jar: "webapps/admin/WEB-INF/lib/model-1.4.0.jar".into(), loader: loader.into() };
        for edit in [Edit::Remove { jar: jar.into() }, whole] {
            let base = Base::of_sample()?;
            std::fs::File::options().write(true).open(base.root.join(jar))?.set_len(300)?;
            hold(&base, &[vec![edit]])?;
        }
    }
    Ok(())
}

/// Common follows a manifest's `Class-Path`, and a webapp's loader does not.
#[test]
fn a_jar_in_common_brings_and_takes_what_its_manifest_names() -> Result<()> {
    let text = "tomcat 10.1
--- java extra at lib/more/extra.jar
package extra; public class Extra {}
--- java front at /a
package front; public class Front { public static void run() { new extra.Extra(); } }
@file META-INF/MANIFEST.MF
Manifest-Version: 1.0
Class-Path: more/extra.jar

--- main /a
front.Front.run();";
    let fixture = Fixture::parse("what-ifs/class-path", text)?;
    let (base, up) = (Base::of_fixture(&fixture)?, Edit::moving("webapps/a/WEB-INF/lib/front.jar", "common"));
    hold(&base, &[up])?;
    ensure!(base.check(&[])?["findings"] == json!([]), "the move is no cure");
    hold(&base, &[Edit::moving("lib/front.jar", "webapp:/a")])
}

#[test]
fn common_skips_an_added_jar_that_the_jvm_refuses() -> Result<()> {
    let text = "tomcat 10.1
--- java flawed at /a
package flawed; public class Part {}
--- main /a
new flawed.Part();
--- edit webapps/a/WEB-INF/lib/flawed.jar extra=feca0900aa";
    let base = Base::of_fixture(&Fixture::parse("what-ifs/refused", text)?)?;
    let up = Edit::moving("webapps/a/WEB-INF/lib/flawed.jar", "common");
    let titles = |report: Value| -> Vec<Value> {
        report["findings"].as_array().into_iter().flatten().map(|finding| finding["title"].clone()).collect()
    };
    let tried = titles(base.check(&up)?);
    base.make(&up)?;
    ensure!(tried == titles(base.check(&[])?) && tried[0] == "/a cannot find flawed.Part", "{tried:?}");
    Ok(())
}

/// Where the disk lists a new jar is not known, so a fix may not count on its losing.
#[test]
fn a_fix_must_work_wherever_the_disk_lists_its_jar() -> Result<()> {
    let text = "tomcat 10.1
--- java new at /a
package clock; public class Clock { public void tick() {} }
--- java old at /b
package clock; public class Clock {}
package clock; public class Alarm {}
--- main /a
new clock.Alarm(); new clock.Clock().tick();
--- main /b";
    let report = Base::of_fixture(&Fixture::parse("what-ifs/either-order", text)?)?.check(&[])?;
    ensure!(report["findings"][0]["rule"] == "missing-class", "{report:#}");
    let copy = vec![Edit::Copy { jar: "webapps/b/WEB-INF/lib/old.jar".into(), loader: "webapp:/a".into() }];
    ensure!(!fixes_in(&report)?.contains(&copy), "{report:#}");
    Ok(())
}

/// Each step is chosen for the deployment as the steps before it have left it.
fn random_steps(base: &Base, dice: &mut Dice) -> Result<()> {
    let mut trial = Comparison::new(base)?;
    for _ in 0..STEPS {
        let (jars, loaders, flips) = base.possibilities()?;
        let pairs = jars.iter().flat_map(|jar| loaders.iter().map(move |loader| (jar, loader)));
        let pairs: Vec<_> = pairs.filter(|(jar, loader)| !base.is_in(jar, loader)).collect();
        let copy = |&(jar, loader): &(&String, &String)| vec![Edit::Copy { jar: jar.clone(), loader: loader.clone() }];
        let mut kinds: Vec<Vec<Vec<Edit>>> = vec![
            fixes_in(&trial.on_disk)?.into_iter().filter(|edits| base.can_make(edits, &jars, &loaders)).collect(),
            jars.iter().map(|jar| vec![Edit::Remove { jar: jar.clone() }]).collect(),
            pairs.iter().map(copy).collect(),
            pairs.iter().map(|(jar, loader)| Edit::moving(jar, loader)).collect(),
            flips.into_iter().map(|flip| vec![flip]).collect(),
        ];
        kinds.retain(|steps| !steps.is_empty());
        let Some(step) = dice.take(&mut kinds).and_then(|mut steps| dice.take(&mut steps)) else { break };
        trial.step(step)?;
    }
    Ok(())
}

fn hold(base: &Base, steps: &[Vec<Edit>]) -> Result<()> {
    let mut trial = Comparison::new(base)?;
    steps.iter().try_for_each(|step| trial.step(step.clone()))
}

/// Steps that add up in an explorer of an untouched copy, while they are made on `base`.
struct Comparison<'a> {
    base: &'a Base,
    explorer: Explorer,
    steps: Vec<Vec<Edit>>,
    on_disk: Value,
    /// Whether a step has put a new jar beside others in a folder.
    has_new_order: bool,
}

impl<'a> Comparison<'a> {
    fn new(base: &'a Base) -> Result<Self> {
        let (explorer, on_disk) = (Explorer::serve(base.twin()?)?, base.check(&[])?);
        Ok(Self { base, explorer, steps: Vec::new(), on_disk, has_new_order: false })
    }

    fn step(&mut self, edits: Vec<Edit>) -> Result<()> {
        let by_flags = self.base.check(&edits)?;
        let is_new_order = self.base.adds_beside_others(&edits)?;
        self.has_new_order |= is_new_order;
        self.base.make(&edits)?;
        let before = std::mem::replace(&mut self.on_disk, self.base.check(&[])?);
        compare::promises(&before, &json!(edits), &self.on_disk).with_context(|| format!("the fix {edits:?}"))?;
        self.steps.push(edits);
        let steps = &self.steps;
        compare::reports(&by_flags, &self.on_disk, is_new_order).with_context(|| format!("by flags, {steps:?}"))?;
        let in_explorer = self.explorer.report(steps)?;
        compare::reports(&in_explorer, &self.on_disk, self.has_new_order).with_context(|| format!("served, {steps:?}"))
    }
}

fn fixes_in(report: &Value) -> Result<Vec<Vec<Edit>>> {
    let findings = report["findings"].as_array().context("no findings")?;
    let fixes = findings.iter().flat_map(|finding| finding["fixes"].as_array().into_iter().flatten());
    fixes.map(|fix| Ok(Vec::deserialize(&fix["edits"])?)).collect()
}

struct Dice(TestRng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, [seed.to_le_bytes(); 4].as_flattened()))
    }

    fn take<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        let at = (self.0.next_u32() as usize).checked_rem(items.len())?;
        Some(items.swap_remove(at))
    }
}
