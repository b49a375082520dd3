package wholoads.plugin;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Runs {@code wholoads check} for a build, and fetches the artifacts that it wants to try as fixes. */
public final class Check {
    /** A candidate's pom may name further candidates. */
    private static final int MOST_FETCHES = 3;
    /** What is wanted is read from jars, so only a plain, fixed version is passed on to the build tool. */
    private static final Pattern COORDINATES = Pattern.compile("\\w[\\w.-]*:\\w[\\w.-]*:\\w[\\w.-]*");
    private static final int PASSED = 0;
    private static final int FAILED = 1;

    private final Build build;
    private final Options options;
    private final File scratch;
    private final Set<String> requested = new HashSet<>();

    /** Files other than the reports go in {@code scratch}. */
    public Check(Build build, Options options, File scratch) {
        this.build = build;
        this.options = options;
        this.scratch = scratch;
    }

    /** Shows the findings, and gives the message with which the build must fail, if it must. */
    public Optional<String> run() throws CheckException {
        try {
            Files.createDirectories(scratch.toPath());
            File binary = options.executable == null ? Binary.install(build, scratch) : options.executable;
            List<Dependency> dependencies = build.dependencies();
            writeDependencies(dependencies);

            Command command = check(binary);
            for (int round = 0; round < MOST_FETCHES && fetch(report().wanted); round++) {
                command = check(binary);
            }

            Report report = report();
            build.info(command.output);
            build.info("The reports are in " + options.reports);
            new Summary(build, dependencies).show(report);
            return command.status == PASSED ? Optional.empty() : Optional.of(Summary.failure(report));
        } catch (IOException failure) {
            throw new CheckException("cannot run wholoads: " + failure, failure);
        }
    }

    private File dependenciesFile() {
        return new File(scratch, "dependencies.json");
    }

    private File reportFile() {
        return new File(options.reports, "wholoads.json");
    }

    private Report report() throws CheckException, IOException {
        return Report.read(reportFile());
    }

    private void writeDependencies(List<Dependency> dependencies) throws IOException {
        JsonObject document = new JsonObject();
        document.addProperty("version", 1);
        document.addProperty("tool", build.tool());
        document.add("dependencies", new Gson().toJsonTree(dependencies));
        Files.write(dependenciesFile().toPath(), document.toString().getBytes(StandardCharsets.UTF_8));
    }

    /** Says whether another check may now find more. */
    private boolean fetch(List<String> wanted) {
        boolean hasFetched = false;
        for (String coordinates : wanted) {
            if (COORDINATES.matcher(coordinates).matches() && requested.add(coordinates)) {
                hasFetched |= build.fetch(coordinates);
            }
        }
        return hasFetched;
    }

    private Command check(File binary) throws CheckException, IOException {
        // An earlier build's report must not pass for this one's.
        Files.deleteIfExists(reportFile().toPath());
        Command command = Command.run(words(binary), build.file().getParentFile(), new File(scratch, "output.txt"));
        if (command.status != PASSED && command.status != FAILED) {
            throw new CheckException("wholoads exited with " + command.status + ": " + command.output);
        }
        return command;
    }

    private List<String> words(File binary) {
        List<String> words = new ArrayList<>();
        words.add(binary.getPath());
        words.add("check");
        words.add(options.archive.getAbsolutePath());
        words.add("--color=never");
        words.add("--fail-on=" + options.failOn);
        words.add("--reports=" + options.reports.getAbsolutePath());
        words.add("--dependencies=" + dependenciesFile().getAbsolutePath());
        for (File repository : build.repositories()) {
            if (repository.isDirectory()) {
                words.add("--repository=" + repository.getAbsolutePath());
            }
        }
        if (options.java != null) {
            words.add("--java=" + options.java);
        } else if (!isJavaChosenElsewhere()) {
            JavaRelease.toRun(options.compiledFor).ifPresent(release -> words.add("--java=" + release));
        }
        if (options.tomcat != null) {
            words.add("--tomcat=" + options.tomcat);
        }
        words.addAll(options.arguments);
        return words;
    }

    private boolean isJavaChosenElsewhere() {
        boolean hasSettings = new File(build.file().getParentFile(), "wholoads.toml").isFile();
        return hasSettings || options.arguments.stream().anyMatch(it -> it.matches("--(java|jdk|against)(=.*)?"));
    }
}
