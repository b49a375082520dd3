package accounts;

import model.User;

/** Knows who is signed in, for every webapp on the server. */
public final class Accounts {
    private static User current = new User("guest");

    private Accounts() {}

    public static void signIn(User user) {
        current = user;
    }

    public static String currentName() {
        return current.name();
    }
}
