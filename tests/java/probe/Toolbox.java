package probe;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.Comparator;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.tools.ToolProvider;

/** Compiles, packs and unpacks on request, so that javac warms up only once. */
public final class Toolbox extends Peer {
    /** Zip files hold local time, so this is the same in every time zone. */
    private static final long ENTRY_TIME = new GregorianCalendar(2020, 0, 1).getTimeInMillis();

    private Toolbox() {}

    public static void main(String[] arguments) throws IOException {
        new Toolbox().serve();
    }

    @Override
    Object answer(String request, List<String> arguments) throws Exception {
        switch (request) {
            case "compile":
                compile(arguments);
                return null;
            case "pack":
                pack(Paths.get(arguments.get(0)), Paths.get(arguments.get(1)));
                return null;
            case "unpack":
                unpack(arguments.get(0), arguments.get(1), Paths.get(arguments.get(2)));
                return null;
            default:
                throw new Refusal("unknown request " + request);
        }
    }

    private static void compile(List<String> arguments) throws Refusal {
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, messages, messages, arguments.toArray(new String[0])) != 0) {
            throw new Refusal(messages.toString());
        }
    }

    private static void pack(Path folder, Path archive) throws IOException {
        // JarInputStream sees a manifest only at the start.
        Comparator<String> manifestFirst = Comparator.comparing(name -> !"META-INF/MANIFEST.MF".startsWith(name));
        Map<String, Path> entries = new TreeMap<>(manifestFirst.thenComparing(Comparator.naturalOrder()));
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.skip(1).forEach(path -> entries.put(folder.relativize(path) + (Files.isDirectory(path) ? "/" : ""), path));
        }
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(archive))) {
            for (Map.Entry<String, Path> file : entries.entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTime(ENTRY_TIME);
                out.putNextEntry(entry);
                if (!entry.isDirectory()) {
                    Files.copy(file.getValue(), out);
                }
            }
        }
    }

    private static void unpack(String archive, String pattern, Path folder) throws IOException {
        try (ZipFile zip = new ZipFile(archive)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!entry.isDirectory() && entry.getName().matches(pattern)) {
                    Path target = folder.resolve(entry.getName());
                    Files.createDirectories(target.getParent());
                    Files.copy(zip.getInputStream(entry), target, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        }
    }
}
