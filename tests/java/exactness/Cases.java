package exactness;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs generated cases, each in loaders of its own. For each use it prints what the code prints, then a line with the
 * classes that were defined and what was thrown.
 */
public final class Cases extends ClassLoader {
    private static final int PARENT_FIRST = 0;
    private static final int DELEGATING_WEBAPP = 1;
    private static final int CHILD_FIRST_WEBAPP = 2;
    private static final List<String> DEFINED = new ArrayList<>();

    static {
        registerAsParallelCapable();
    }

    private final int number;
    private final int delegation;
    private final Map<String, byte[]> files = new HashMap<>();

    private Cases(int number, ClassLoader parent, int delegation) {
        super(parent);
        this.number = number;
        this.delegation = delegation;
    }

    /** Like Tomcat's, the loader of a webapp asks its parent through the JVM. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (delegation == PARENT_FIRST) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        if (delegation == CHILD_FIRST_WEBAPP && files.containsKey(name)) {
            return findClass(name);
        }
        try {
            return Class.forName(name, false, getParent());
        } catch (ClassNotFoundException missing) {
            if (delegation == DELEGATING_WEBAPP) {
                return findClass(name);
            }
            throw new ClassNotFoundException(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = files.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        Class<?> found = defineClass(name, bytes, 0, bytes.length);
        DEFINED.add(number + ":" + name);
        return found;
    }

    private static String outcome(ClassLoader loader, String name) {
        try {
            Class.forName(name, true, loader);
            return "";
        } catch (ExceptionInInitializerError wrapper) {
            return "initialiser: " + wrapper.getCause();
        } catch (LinkageError | ClassNotFoundException thrown) {
            return thrown.toString().replace('\n', ' ');
        }
    }

    private static void run(DataInputStream in) throws IOException {
        List<ClassLoader> loaders = new ArrayList<>();
        for (int count = in.readInt(); loaders.size() < count; ) {
            int parent = in.readInt();
            ClassLoader above = parent < 0 ? getSystemClassLoader() : loaders.get(parent);
            Cases loader = new Cases(loaders.size(), above, in.readInt());
            for (int left = in.readInt(); left > 0; left--) {
                String name = in.readUTF();
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                loader.files.putIfAbsent(name, bytes);
            }
            loaders.add(loader);
        }
        for (int left = in.readInt(); left > 0; left--) {
            String outcome = outcome(loaders.get(in.readInt()), in.readUTF());
            System.out.println("\t" + String.join(" ", DEFINED) + "\t" + outcome);
            DEFINED.clear();
        }
    }

    /** The argument is a file of cases. */
    public static void main(String[] arguments) throws IOException {
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out))));
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(arguments[0])))) {
            for (int left = in.readInt(); left > 0; left--) {
                run(in);
                System.out.flush();
            }
        }
    }
}
