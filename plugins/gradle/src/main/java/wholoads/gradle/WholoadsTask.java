package wholoads.gradle;

import java.util.ArrayList;
import java.util.Optional;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;
import org.gradle.api.tasks.VerificationException;
import wholoads.plugin.Check;
import wholoads.plugin.CheckException;
import wholoads.plugin.Options;

/** Runs {@code wholoads check} on the project's archive. */
@UntrackedTask(because = "wholoads.toml and the arguments may name files that Gradle does not know")
public abstract class WholoadsTask extends DefaultTask {
    private final transient GradleBuild build;

    // Gradle expects a task to set itself up in its constructor.
    @SuppressWarnings("this-escape")
    @Inject
    public WholoadsTask() {
        build = new GradleBuild(getProject(), getLogger());
        notCompatibleWithConfigurationCache("it resolves candidates for fixes while it runs");
    }

    /** What to check. The default is the project's WAR. */
    @InputFile
    public abstract RegularFileProperty getArchive();

    /** The Java release of the server. The default is the one that the project compiles for. */
    @Internal
    public abstract Property<Integer> getJava();

    /** The Tomcat of the server, such as 10.1. */
    @Internal
    public abstract Property<String> getTomcat();

    /** The mildest severity that fails the build: error, warning, note or never. */
    @Internal
    public abstract Property<String> getFailOn();

    /** More arguments for {@code wholoads check}. */
    @Internal
    public abstract ListProperty<String> getArguments();

    /** A wholoads binary, to use in place of the one from the project's repositories. */
    @Internal
    public abstract RegularFileProperty getExecutable();

    /** The folder for the reports. */
    @OutputDirectory
    public abstract DirectoryProperty getReports();

    @TaskAction
    public void check() {
        Options options = new Options();
        options.archive = getArchive().getAsFile().get();
        options.reports = getReports().getAsFile().get();
        options.executable = getExecutable().getAsFile().getOrNull();
        options.java = getJava().map(String::valueOf).getOrNull();
        options.tomcat = getTomcat().getOrNull();
        options.failOn = getFailOn().get();
        options.arguments = new ArrayList<>(getArguments().get());
        options.compiledFor = build.compiledFor();
        try {
            Optional<String> failure = new Check(build, options, getTemporaryDir()).run();
            if (failure.isPresent()) {
                throw new VerificationException(failure.get());
            }
        } catch (CheckException failure) {
            throw new GradleException(failure.getMessage(), failure);
        }
    }
}
