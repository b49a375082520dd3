package probe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** For the benchmark: loads and links every class that a file names, on all cores, and prints how many linked. */
final class LinkAll {
    private LinkAll() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(Files.readAllLines(Paths.get(arguments[0])).parallelStream().filter(LinkAll::links).count());
    }

    private static boolean links(String name) {
        try {
            Reflect.link(Class.forName(name, false, LinkAll.class.getClassLoader()));
            return true;
        } catch (ReflectiveOperationException | LinkageError | SecurityException refusal) {
            return false;
        }
    }
}
