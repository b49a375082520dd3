package wholoads.plugin;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/** Finds the wholoads binary for this machine. */
final class Binary {
    private Binary() {
    }

    /** A copy in {@code folder}, since a repository's files are not executable and not ours to change. */
    static File install(Build build, File folder) throws CheckException, IOException {
        String classifier = classifier(System.getProperty("os.name"), System.getProperty("os.arch"));
        File resolved = build.resolveBinary(classifier);
        File copy = new File(folder, classifier.startsWith("windows") ? "wholoads.exe" : "wholoads");
        Files.copy(resolved.toPath(), copy.toPath(), StandardCopyOption.REPLACE_EXISTING);
        if (!copy.setExecutable(true)) {
            throw new CheckException("cannot make " + copy + " executable");
        }
        return copy;
    }

    /** One of the platforms in release/platforms.py. */
    private static String classifier(String system, String processor) throws CheckException {
        String name = system.toLowerCase(Locale.ROOT);
        boolean isArm = processor.equals("aarch64") || processor.equals("arm64");
        boolean isIntel = processor.equals("amd64") || processor.equals("x86_64");
        if (isArm || isIntel) {
            String suffix = isArm ? "aarch64" : "x86_64";
            if (name.startsWith("linux")) {
                return "linux-" + suffix;
            }
            if (name.startsWith("mac")) {
                return "macos-" + suffix;
            }
            if (name.startsWith("windows")) {
                // Windows on ARM runs x86-64 programs.
                return "windows-x86_64";
            }
        }
        throw new CheckException(
                "there is no wholoads binary for " + system + " on " + processor + ": build one, and set `executable`");
    }
}
