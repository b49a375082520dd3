package wholoads.plugin;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;

/** A finished run of the binary. */
final class Command {
    final int status;
    /** Its standard output and standard error. */
    final String output;

    private Command(int status, String output) {
        this.status = status;
        this.output = output;
    }

    /** The output goes to {@code log}, since to wait for a process can be interrupted, and to read a pipe cannot. */
    static Command run(List<String> words, File folder, File log) throws CheckException, IOException {
        ProcessBuilder builder = new ProcessBuilder(words).directory(folder);
        Process process = builder.redirectErrorStream(true).redirectOutput(log).start();
        try {
            process.getOutputStream().close();
            int status = process.waitFor();
            return new Command(status, new String(Files.readAllBytes(log.toPath()), StandardCharsets.UTF_8).trim());
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new CheckException("the check was interrupted", interruption);
        } finally {
            process.destroy();
        }
    }
}
