package model;

/** Someone who can sign in. */
public class User {
    private final String name;

    public User(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }
}
