package wholoads.gradle;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import wholoads.plugin.Place;

/** Finds the line that declares a dependency. Gradle keeps no lines, so the text is searched. */
final class Declarations {
    private static final Pattern NO_DECLARATION = Pattern.compile("^\\s*(//|#|/?\\*|exclude\\b)");

    private Declarations() {
    }

    /** The first line of the files that has {@code 'group:name} or {@code name: 'name'}, in any quotes. */
    static Optional<Place> find(String module, File... files) {
        String name = module.substring(module.indexOf(':') + 1);
        String asText = "['\"]" + Pattern.quote(module) + "[:@'\"]";
        String asMap = "\\bname\\s*[:=]\\s*['\"]" + Pattern.quote(name) + "['\"]";
        Pattern declaration = Pattern.compile(asText + "|" + asMap);
        for (File file : files) {
            if (!file.isFile()) {
                continue;
            }
            List<String> lines = linesOf(file);
            for (int index = 0; index < lines.size(); index++) {
                String line = lines.get(index);
                if (declaration.matcher(line).find() && !NO_DECLARATION.matcher(line).find()) {
                    return Optional.of(new Place(file, index + 1));
                }
            }
        }
        return Optional.empty();
    }

    /** Coordinates are ASCII, and Latin-1 reads any bytes. */
    private static List<String> linesOf(File file) {
        try {
            return Files.readAllLines(file.toPath(), StandardCharsets.ISO_8859_1);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
