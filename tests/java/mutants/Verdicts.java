package mutants;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;

/**
 * Loads and links each mutant in a loader of its own, and prints a line for it: the stage that it reached, the
 * exception and its message, and the classes that the loader defined.
 */
public final class Verdicts extends ClassLoader {
    private final Map<String, byte[]> files;
    private final TreeSet<String> defined = new TreeSet<>();

    private Verdicts(Map<String, byte[]> files) {
        super(ClassLoader.getSystemClassLoader().getParent());
        this.files = files;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = files.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        Class<?> found = defineClass(name, bytes, 0, bytes.length);
        defined.add(name);
        return found;
    }

    private String verdict(String name) throws ClassNotFoundException {
        String stage = "load";
        try {
            Class<?> loaded = Class.forName(name, false, this);
            stage = "link";
            // This links the class, and resolves nothing more while its public fields are numbers.
            loaded.getFields();
            return "linked\t\t\t" + String.join(" ", defined);
        } catch (LinkageError | SecurityException thrown) {
            String message = String.valueOf(thrown.getMessage()).replaceAll("[^!-~]+", " ");
            return stage + "\t" + thrown.getClass().getName() + "\t" + message + "\t";
        }
    }

    private static byte[] read(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    /** The file holds a count and that many names and class files, twice: the originals, then the mutants. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(arguments[0])))) {
            Map<String, byte[]> originals = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                originals.put(new String(read(in), "UTF-8"), read(in));
            }
            for (int left = in.readInt(); left > 0; left--) {
                String name = new String(read(in), "UTF-8");
                Map<String, byte[]> files = new HashMap<>(originals);
                files.put(name, read(in));
                System.out.println(new Verdicts(files).verdict(name));
            }
        }
    }
}
