package greeting;

/** Words a greeting. */
public final class Greeting {
    private Greeting() {}

    public static String of(String name) {
        return of("Hello", name);
    }

    /** New in 2.0.0. */
    public static String of(String salutation, String name) {
        return salutation + ", " + name;
    }
}
