package mutants;

/** A superclass with protected members, in another package than its subclasses. */
public class Ancestor {
    protected int count;
    protected Object owner;

    protected Ancestor() {}

    protected Ancestor(int count) {
        this.count = count;
    }

    public Ancestor(long wide, Object owner) {
        this.owner = owner;
    }

    protected int next() {
        return ++count;
    }

    public Ancestor self() {
        return this;
    }
}
