//! Whether a type that a servlet's signatures lack stops the start, or only its requests.

use anyhow::Result;
use wholoads_tests::observation::Observation;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, compare};

#[test]
fn an_error_is_at_the_start_only_if_the_webapp_does_not_start() -> Result<()> {
    let fixture = Fixture::named("entry-points/inherited-members")?;
    for platform in fixture.platforms() {
        let real = Observation::of(&fixture, platform)?;
        let answer = Answer::of(compare::on_real_installation("check", &real)?.arg("--no-fixes"))?;
        for (path, webapp) in &real.answers.webapps {
            let stops = answer.errors()?.iter().any(|error| error["webapp"] == *path && error["phase"] == "start");
            assert_eq!(stops, !webapp.started, "{path} on {platform}");
        }
    }
    Ok(())
}
