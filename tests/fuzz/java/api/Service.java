package api;

/** What the module exports, uses and provides. */
public final class Service implements Runnable {
    /** For the service loader. */
    public Service() {}

    @Override
    public void run() {}
}
