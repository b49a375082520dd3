package wholoads.plugin;

import java.util.OptionalInt;

/** Works out the server's Java from the build's. */
final class JavaRelease {
    private JavaRelease() {
    }

    /**
     * The oldest release with long-term support that runs the build's classes.
     *
     * @param compiledFor such as {@code 1.8} or {@code 17}
     */
    static OptionalInt toRun(String compiledFor) {
        if (compiledFor == null || !compiledFor.matches("(1\\.)?\\d{1,3}")) {
            return OptionalInt.empty();
        }
        int release = Integer.parseInt(compiledFor.replaceFirst("^1\\.", ""));
        if (release <= 11) {
            return OptionalInt.of(release <= 8 ? 8 : 11);
        }
        int supported = 17;
        while (supported < release) {
            supported += 4;
        }
        return OptionalInt.of(supported);
    }
}
