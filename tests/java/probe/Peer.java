package probe;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Answers each tab-separated line of standard input with a line of JSON. tests/src/peer.rs is the other end. */
abstract class Peer {
    /** A deadlocked webapp fails its own test and not the whole run. */
    private static final int PATIENCE_MINUTES = 10;

    abstract Object answer(String request, List<String> arguments) throws Exception;

    final void serve() throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        ScheduledThreadPoolExecutor watchdog = new ScheduledThreadPoolExecutor(1);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            ScheduledFuture<?> alarm =
                    watchdog.schedule(() -> Runtime.getRuntime().halt(1), PATIENCE_MINUTES, TimeUnit.MINUTES);
            answers.println("\u0001answer " + json(result(Arrays.asList(line.split("\t")))));
            answers.flush();
            alarm.cancel(false);
        }
        Runtime.getRuntime().halt(0);
    }

    private Object result(List<String> words) {
        try {
            return object("Ok", answer(words.get(0), words.subList(1, words.size())));
        } catch (Refusal refusal) {
            return object("Err", refusal.getMessage());
        } catch (Throwable thrown) {
            StringWriter trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            return object("Err", trace.toString());
        }
    }

    static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return object;
    }

    private static String json(Object value) {
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, member) -> members.add(json(key) + ":" + json(member)));
            return members.toString();
        }
        if (value instanceof Collection) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            ((Collection<?>) value).forEach(item -> items.add(json(item)));
            return items.toString();
        }
        if (!(value instanceof String)) {
            return String.valueOf(value);
        }
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : ((String) value).toCharArray()) {
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                quoted.append(c);
            } else {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            }
        }
        return quoted.append('"').toString();
    }

    /** A failure whose message says all there is to say. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }
}
